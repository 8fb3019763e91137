import sqlite3

import pytest
from rdkit import Chem

from benchmarks.corpus_samples import contents, write_index
from chemextract import UnfinishedError
from chemextract.claims.claim_set import Claims
from chemextract.corpus import claim_search
from chemextract.corpus.indexing import index as update
from chemextract.corpus.searching import search

ANILIDE = "{*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|}"
PYRIDONE = "{*c1ccc(=O)[nH]c1 |$R1$|}"
PATENTS = {
    "anilides": f"1. A compound of formula {ANILIDE} or a salt or prodrug thereof, wherein R1 is C1-4 alkyl; and R2 is "
    "hydroxy or halogen.\n2. The compound of claim 1, wherein R2 is a frobnicated group.\n"
    "3. The compound of claim 1, which is N-(4-chlorophenyl)acetamide.\n"
    "4. The compound of claim 1 or 2, which is N-(4-frobnicyl)acetamide.\n"
    "5. The compound of claim 1, of formula {*C(=O)Nc1ccc(F)cc1 |$R1$|}.\n6. The compound of claim 1, of formula {?}.",
    "pyridones": f"1. A compound of formula {PYRIDONE} or a tautomer thereof, wherein R1 is halogen.\n"
    "3. The compound of claim 2, wherein R1 is chloro.",
    "unread formula": "1. A compound of formula {?} wherein R1 is methyl.\n2. The compound of claim 1, being phenol.",
    "doubtful formula": "1. A compound of formula {*c1ccsc1 |$R1$| ??0.31} wherein R1 is methyl.",
    "exclusion": "1. A compound of formula {?} wherein R1 is methyl; provided that the compound is not {Oc1ccccc1}.",
    "method": "1. A method of making tea.",
    "list": "1. A compound selected from the group consisting of 2-acetoxybenzoic acid and 4-chlorobenzoic acid.",
    "chains": "1. A compound of formula {*CO |$R1$,Sg:n:1:n:ht|} wherein R1 is phenyl; and n is 0 to 3.",
    "all variables": "1. A compound of formula {*** |$R1;X;R2$|} wherein R1 is methyl; X is O; and R2 is phenyl.",
    "floating": "1. A compound of formula {c1ccncc1.** |$;;;;;;;R1$,m:6:0.1.2.4.5|} wherein R1 is halogen.",
}
MOLECULES = [
    "CC(=O)Nc1ccc(O)cc1", "CC(=O)Nc1ccc([O-])cc1.[Na+]", "CC(=O)Nc1ccc(Cl)cc1", "CC(=O)Nc1ccc(F)cc1.O",
    "CC(=O)Nc1ccc(OC(C)=O)cc1", "[2H]C([2H])([2H])C(=O)Nc1ccc(O)cc1", "CC(=O)Nc1ccc(C)cc1", "Oc1ccc(Cl)cn1",
    "O=c1ccc(Br)c[nH]1", "CC(=O)Oc1ccccc1C(=O)O", "O=C([O-])c1ccc(Cl)cc1.[K+]", "Oc1ccccc1", "OCCc1ccccc1",
    "COc1ccccc1", "Clc1cccnc1", "Cc1ccsc1", "C", "C" * 60, "CCN(CC)CC",
]  # fmt: skip


@pytest.fixture(scope="module")
def patents():
    return {name: Claims.from_text(text) for name, text in PATENTS.items()}


@pytest.fixture(scope="module")
def index(tmp_path_factory, patents):
    return write_index(tmp_path_factory.mktemp("covers") / "index", patents.items())


def verdicts(index, smiles):
    return {(hit.source, hit.claim): hit.verdict for hit in search(index, covers=smiles).hits}


@pytest.mark.parametrize("smiles", MOLECULES)
def test_the_screen_changes_no_verdict(index, patents, smiles):
    unscreened = {
        (name, match.claim): match.verdict
        for name, claims in patents.items()
        for match in claims.match(smiles, Chem.MolFromSmiles(smiles))
        if match.verdict != "not_covered"
    }
    assert unscreened and verdicts(index, smiles) == unscreened


def test_covered_claims_come_first_with_their_assignment(index):
    result = search(index, covers="CC(=O)Nc1ccc(O)cc1")
    first, *others = result.hits
    assert (first.source, first.claim, first.verdict, first.assignment["R2"].value) == ("anilides", 1, "covered", "*O")
    assert {hit.verdict for hit in others} == {"undetermined"}
    assert ("unread formula", 1) in {(hit.source, hit.claim) for hit in others}
    assert "not legal advice" in result.notes[-1]


def test_claims_without_the_core_are_not_matched(index, monkeypatch):
    asked, matches = [], claim_search._matches
    monkeypatch.setattr(claim_search, "_matches", lambda saved, *more: asked.append(saved) or matches(saved, *more))
    assert verdicts(index, "Clc1cccnc1")["floating", 1] == "covered"
    assert asked and not any("C(=O)Nc1" in saved or "acetoxy" in saved for saved in asked)


def test_a_search_out_of_time_says_so(index):
    with pytest.raises(UnfinishedError, match="ask again"):
        search(index, covers="CC(=O)Nc1ccc(O)cc1", seconds=-1)


def test_screens_from_another_matcher_are_not_trusted(tmp_path, patents, index):
    old = write_index(tmp_path / "index", patents.items())
    database = sqlite3.connect(old)
    database.executescript(
        "UPDATE claim_sets SET matcher = 'old'; DELETE FROM triggers; UPDATE claims SET verdict = 'not_covered'"
    )
    database.close()
    assert verdicts(old, "CC(=O)Nc1ccc(O)cc1") == verdicts(index, "CC(=O)Nc1ccc(O)cc1")
    assert "another version" in search(old, covers="C").notes[0]
    update([], old)
    assert contents(old) == contents(index)
