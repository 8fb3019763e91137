import numpy as np
import pytest

from chemextract import extract_reactions

ALCOHOL, ALDEHYDE, ACID, ESTER = "OCc1ccccc1", "O=Cc1ccccc1", "O=C(O)c1ccccc1", "COC(=O)c1ccccc1"
ANILINE, AMIDE = "Nc1ccccc1", "O=C(Nc1ccccc1)c1ccccc1"


def read(path, pages=None):
    return sorted(reaction.reaction_smiles or "" for reaction in extract_reactions(path, pages))


def oxidation(paper, y=100):
    paper.molecule(110, y, ALCOHOL, "1")
    paper.molecule(330, y, ALDEHYDE, "2")


@pytest.mark.parametrize("form", ["pdf", "png"])
def test_a_sum_its_conditions_and_its_yield(paper, form):
    paper.molecule(80, 100, ACID, "1")
    paper.text(135, 103, "+")
    paper.molecule(185, 100, ANILINE, "2")
    paper.arrow((235, 100), (335, 100))
    paper.text(285, 93, "HATU, DIPEA")
    paper.text(285, 113, "DMF, 25 °C, 2 h")
    paper.molecule(420, 100, AMIDE, "3, 91%")
    (reaction,) = extract_reactions(getattr(paper, form)())
    assert reaction.reaction_smiles == f"{ACID}.{ANILINE}>>{AMIDE}"
    assert [block.text for block in reaction.conditions] == ["HATU, DIPEA", "DMF, 25 °C, 2 h"]
    assert [part.label for part in reaction.reactants + reaction.products] == ["1", "2", "3"]
    assert (reaction.yield_percent, reaction.details.solvents[0].smiles, reaction.warnings) == (91, "CN(C)C=O", [])
    assert reaction.confidence > 0.7


def test_a_structure_over_the_arrow_is_an_agent(paper):
    paper.molecule(100, 130, ACID)
    paper.molecule(230, 105, ANILINE)
    paper.arrow((170, 130), (290, 130))
    paper.molecule(380, 130, AMIDE)
    assert read(paper.pdf()) == [f"{ACID}>{ANILINE}>{AMIDE}"]


def test_a_row_that_wraps(paper):
    oxidation(paper)
    paper.arrow((180, 100), (260, 100))
    paper.arrow((400, 100), (480, 100))
    paper.molecule(110, 200, ACID, "3")
    assert read(paper.pdf()) == [f"{ALDEHYDE}>>{ACID}", f"{ALCOHOL}>>{ALDEHYDE}"]


def test_vertical_diagonal_and_curved_arrows(paper):
    oxidation(paper)
    paper.molecule(330, 250, ACID)
    paper.molecule(110, 250, ESTER)
    paper.arrow((330, 150), (330, 210))
    paper.arrow((165, 135), (270, 215))
    angles = np.linspace(-0.6, 0.6, 30)
    paper.arrow(*np.stack([220 - 100 * np.sin(angles), 180 + 100 * np.cos(angles)], 1))
    assert read(paper.pdf()) == [f"{ACID}>>{ESTER}", f"{ALDEHYDE}>>{ACID}", f"{ALCOHOL}>>{ACID}"]


def test_each_branch_is_a_reaction(paper):
    paper.molecule(100, 150, ALCOHOL)
    paper.line((155, 150), (190, 150))
    for y, smiles, reagent in ((105, ALDEHYDE, "MnO2"), (195, ACID, "KMnO4")):
        paper.arrow((190, 150), (190, y), (280, y))
        paper.text(235, y - 6, reagent)
        paper.molecule(340, y, smiles)
    found = {r.products[0].smiles: [c.text for c in r.conditions] for r in extract_reactions(paper.pdf())}
    assert found == {ALDEHYDE: ["MnO2"], ACID: ["KMnO4"]}


def test_an_equilibrium_runs_both_ways(paper):
    oxidation(paper)
    paper.line((185, 98), (255, 98))
    paper.sketch.fill([(255, 98), (247, 95), (248, 98)])
    paper.line((185, 102), (255, 102))
    paper.sketch.fill([(185, 102), (193, 105), (192, 102)])
    assert read(paper.pdf()) == [f"{ALDEHYDE}>>{ALCOHOL}", f"{ALCOHOL}>>{ALDEHYDE}"]


def test_a_retrosynthetic_step_is_given_forwards(paper):
    oxidation(paper)
    paper.line((195, 97), (240, 97))
    paper.line((195, 103), (240, 103))
    paper.line((236, 93), (244, 100), (236, 107))
    (reaction,) = extract_reactions(paper.pdf())
    assert (reaction.arrow, reaction.reaction_smiles) == ("retrosynthetic", f"{ALDEHYDE}>>{ALCOHOL}")


def test_a_crossed_out_arrow_did_not_work(paper):
    oxidation(paper)
    paper.arrow((180, 100), (260, 100))
    paper.line((212, 94), (224, 106))
    paper.line((212, 106), (224, 94))
    (reaction,) = extract_reactions(paper.pdf())
    assert reaction.arrow == "failed"
    assert "did not work" in reaction.warnings[0]


def test_an_arrow_from_a_remark_is_no_reaction(paper):
    paper.molecule(300, 100, ACID, "1")
    paper.text(130, 103, "binds to zinc")
    paper.arrow((170, 100), (245, 100))
    assert read(paper.pdf()) == []


def test_a_product_that_cannot_come_from_its_reactants_is_flagged(paper):
    paper.molecule(110, 100, "CCCCCCCCCO")
    paper.arrow((200, 100), (270, 100))
    paper.molecule(350, 100, "c1ccc2ncccc2c1")
    (reaction,) = extract_reactions(paper.pdf())
    assert "skeleton" in reaction.warnings[0]
    assert reaction.confidence < 0.5


def test_keys_are_looked_up_in_the_caption(paper):
    oxidation(paper)
    paper.arrow((180, 100), (260, 100))
    paper.text(220, 93, "b")
    paper.text(60, 170, "Scheme 1. Reagents and conditions: (a) NaBH4, MeOH, 0 °C, 99%; (b) MnO2,", left=True)
    paper.text(60, 181, "CH2Cl2, rt, 5 h, 77%; (c) KMnO4, H2O.", left=True)
    (reaction,) = extract_reactions(paper.pdf())
    assert (reaction.yield_percent, reaction.details.time, reaction.details.reagents[0].name) == (77, "5 h", "MnO2")


def test_a_number_is_resolved_from_a_page_that_was_not_asked_for(paper):
    oxidation(paper)
    paper.next_page()
    paper.text(140, 103, "2", bold=True)
    paper.arrow((165, 100), (250, 100))
    paper.molecule(320, 100, ACID, "3")
    (reaction,) = extract_reactions(paper.pdf(), [2])
    assert (reaction.reactants[0].text, reaction.reaction_smiles) == ("2", f"{ALDEHYDE}>>{ACID}")


def template(paper, *caption):
    paper.molecule(110, 100, "*C(=O)c1ccccc1 |$R$|", "1")
    paper.arrow((180, 100), (260, 100))
    paper.text(220, 93, "NaBH4")
    paper.molecule(330, 100, "*C(O)c1ccccc1 |$R$|", *caption)


def entries(path):
    drawn, *made = extract_reactions(path)
    assert drawn.expanded_from is None
    assert {reaction.expanded_from for reaction in made} == {drawn.id}
    return [(r.products[0].label, r.reactants[0].smiles, r.yield_percent) for r in made]


SCOPE = [("2a", "CC(=O)c1ccccc1", 85), ("2b", "O=C(c1ccccc1)c1ccc(Cl)cc1", 62)]


def test_a_scope_from_a_list(paper):
    template(paper, "2a: R = Me, 85%", "2b: R = 4-ClC6H4, 62%")
    assert entries(paper.pdf()) == SCOPE


def test_a_scope_from_a_table(paper):
    template(paper, "2")
    columns = (("Entry", "1", "2"), ("R", "Me", "4-ClC6H4"), ("Product", "2a", "2b"), ("Yield (%)", "85", "62"))
    for k, column in enumerate(columns):
        paper.text(100 + 80 * k, 175, *column)
    assert entries(paper.pdf()) == SCOPE


def test_a_scope_from_a_grid_leaves_out_what_is_no_example(paper):
    template(paper, "2")
    paper.molecule(110, 210, "CC(O)c1ccccc1", "2a, 85%")
    paper.molecule(260, 210, "OC(c1ccccc1)c1ccc(Cl)cc1", "2b, 62%")
    paper.molecule(420, 210, "c1ccc(nc1)-c1ccccn1", "L1")
    assert entries(paper.pdf()) == SCOPE


def test_a_lead_reagent_does_not_make_an_arrow_a_remark(paper):
    oxidation(paper)
    paper.arrow((180, 100), (260, 100))
    paper.text(220, 93, "lead acetate")
    assert read(paper.pdf()) == [f"{ALCOHOL}>>{ALDEHYDE}"]


def test_a_drawing_at_the_arrow_that_cannot_be_read_is_not_dropped_silently(paper, monkeypatch):
    oxidation(paper)
    paper.arrow((180, 100), (260, 100))
    monkeypatch.setattr("chemextract.reactions.page_reactions.second_look", lambda *_: ([], [], [(200, 60, 240, 94)]))
    (reaction,) = extract_reactions(paper.pdf())
    assert "could not be read" in reaction.warnings[0]
    assert reaction.confidence < 0.5


def test_an_example_with_a_yield_that_does_not_fit_its_template_is_named(paper):
    template(paper, "2")
    paper.molecule(110, 210, "CC(O)c1ccccc1", "2a, 85%")
    paper.molecule(300, 210, "c1ccc(nc1)-c1ccccn1", "2b, 40%")
    drawn, example = extract_reactions(paper.pdf())
    assert [warning for warning in drawn.warnings if "does not fit" in warning] == [
        "m4 has a yield but does not fit the template, so it has no reaction"
    ]
    assert not example.warnings


def test_a_level_alkyne_with_one_label_is_a_reactant(paper):
    paper.text(100, 103, "Ph")
    paper.line((108, 100), (120, 100), (135, 100))
    for y in (97.4, 102.6):
        paper.line((120, y), (135, y))
    paper.arrow((170, 100), (260, 100))
    paper.molecule(330, 100, "CC(=O)c1ccccc1")
    assert read(paper.png()) == ["C#Cc1ccccc1>>CC(=O)c1ccccc1"]
