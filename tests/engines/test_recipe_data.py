from random import Random

import numpy as np
import pytest
import torch
from rdkit import Chem
from rdkit.Chem import rdDepictor

from benchmarks.fingerprints import probe, roc_auc, scaffold_split
from chemextract.chem import read_cxsmiles, read_esmiles, write_cxsmiles, write_esmiles
from training.engines.examples import synthetic
from training.engines.guidance import places
from training.engines.loop import IGNORED
from training.engines.mol_files import read_patent_molfile
from training.engines.structures import Structures, is_held_out, is_markush
from training.engines.train_molparser import curriculum, rooted_esmiles

SMILES = ["CC(C)Cc1ccc(cc1)[C@@H](C)C(=O)NCCc1c[nH]c2ccc(Cl)cc12", "COc1cc(CCN2CCOCC2)ncc1F"]


def molfile(smiles, properties="", moved=None):
    mol = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(mol)
    xy = mol.GetConformer().GetPositions()
    for atom, place in (moved or {}).items():
        mol.GetConformer().SetAtomPosition(atom, place(xy))
    return Chem.MolToMolBlock(mol).replace("M  END", f"{properties}M  END")


def same(structure, cxsmiles):
    return write_cxsmiles(structure) == write_cxsmiles(read_cxsmiles(cxsmiles))


def test_a_superatom_becomes_its_label_read_from_the_bond():
    text = molfile("N#Cc1ccccc1", "M  STY  1   1 SUP\nM  SAL   1  2   1   2\nM  SBL   1  1   2\nM  SMT   1 NC\n")
    structure = read_patent_molfile(text)
    assert write_esmiles(structure).text == "*c1ccccc1<sep><a>0:CN</a>" and same(structure, "N#Cc1ccccc1")


def test_aliases_and_repeat_units_are_kept_and_captions_dropped():
    aliases = "A    1\nR1\nA    5\nFormula (I)\n"
    repeat = "M  STY  1   1 SRU\nM  SCN  1   1 HT \nM  SAL   1  1   3\nM  SBL   1  2   2   3\nM  SMT   1 n\n"
    assert same(read_patent_molfile(molfile("COCN.C", aliases + repeat)), "*OCN |$R1;;;$,Sg:n:2:n:ht|")


@pytest.mark.parametrize(
    ("reach", "expected"),
    [(0.2, "c1ccncc1.** |$;;;;;;;R2$,m:6:0.1.2.3.4.5,Sg:n:7:m:ht|"), (3, "c1ccncc1.C* |$;;;;;;;R2$,Sg:n:7:m:ht|")],
)
def test_a_bond_that_ends_inside_a_ring_is_positional(reach, expected):
    def along(share):
        return lambda xy: xy[:6].mean(0) + share * (xy[:2].mean(0) - xy[:6].mean(0))

    text = molfile("c1ccncc1.CC", "A    8\n(R2)m\n", {6: along(reach), 7: along(reach + 2)})
    assert same(read_patent_molfile(text), expected)


def test_every_root_gives_the_same_structure_and_atoms_lie_on_their_ink():
    rng, source = Random(0), Structures(SMILES)
    examples = [synthetic(source, rng, 16, 0.6, 0.5, 0) for _ in range(30)]
    assert any(e.table for e in examples) and any(e.structure.positions for e in examples)
    assert {is_markush(example.structure) for example in examples} == {False, True}
    for example in examples:
        root = rng.randrange(example.structure.mol.GetNumAtoms())
        text, order = rooted_esmiles(example.structure, root)
        assert write_cxsmiles(read_esmiles(text)) == write_cxsmiles(example.structure)
        assert order is None or order[0] == root
        pixels, xy, _ = example.squared(128)
        inked = np.argwhere(pixels < 200)[:, ::-1] / 128
        assert np.linalg.norm(xy[:, None] - inked, axis=2).min(1).max() < 0.06


def test_a_salt_whose_atoms_are_interleaved_can_start_anywhere():
    structure = read_cxsmiles("CCN.O=CO").renumbered([0, 3, 4, 5, 1, 2])
    assert all(same(read_esmiles(rooted_esmiles(structure, root)[0]), "CCN.O=CO") for root in range(6))


def test_held_out_structures_are_never_drawn_for_training():
    rng, source, kept = Random(0), Structures(SMILES), Structures(SMILES, held_out=True)
    seen, unseen = ({write_cxsmiles(s(rng, 9, True)).text for _ in range(n)} for s, n in ((source, 300), (kept, 15)))
    assert len(unseen) > 5 and not seen & unseen
    assert all(is_held_out(read_cxsmiles(text)) for text in unseen)


def test_the_curriculum_starts_short_and_clean():
    assert [curriculum(progress, 60, 256) for progress in (0, 0.275, 1)] == [
        (60, 0),
        (158, pytest.approx(0.5)),
        (256, 1),
    ]


def test_guidance_points_at_the_last_atom_and_the_next():
    cells = places([0, -1, 1, -1], np.array([(0.1, 0.1), (0.9, 0.6)]), 2, 5)
    assert cells.tolist() == [[IGNORED, 0], [0, 3], [0, 3], [3, IGNORED], [IGNORED, IGNORED]]


def test_roc_auc_counts_ties_as_half_and_skips_what_is_unlabelled():
    scores = torch.tensor([[0.9, 1], [0.5, 2], [0.5, 3], [0.1, 4], [0.99, 5]])
    labels = torch.tensor([[1, 1], [1, 1], [0, 1], [0, 1], [torch.nan, 1]])
    assert roc_auc(scores, labels) == pytest.approx(3.5 / 4)


def test_the_probe_learns_a_signal_and_no_scaffold_crosses_the_split():
    torch.manual_seed(0)
    features = torch.randn(400, 4)
    parts = [list(range(320)), list(range(320, 360)), list(range(360, 400))]
    assert probe(features, (features[:, :1] > 0).float(), parts, 0) > 0.9
    assert scaffold_split([f"c1ccccc1{'C' * k}" for k in range(8)] + ["C1CC1", "C1CCC1"]) == [[*range(8)], [9], [8]]
