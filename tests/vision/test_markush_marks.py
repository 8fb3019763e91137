from random import Random

import cv2
import numpy as np
import pytest
from PIL import Image
from rdkit import Chem

import chemextract
from chemextract.chem import read_structure, write_esmiles
from chemextract.vision.valence import _with_free_valence
from chemextract.vision.vocabulary import Line
from training.render.drawings import rasterise
from training.render.molecule import Depiction
from training.render.skeleton import Bond, Label, lay_out
from training.render.style import Style


def skeleton_of(smiles):
    return lay_out(Chem.MolFromSmiles(smiles))


@pytest.fixture
def read(drawing, saved):
    return lambda skeleton: chemextract.recognize(saved(drawing(skeleton))).esmiles


def esmiles(text):
    return write_esmiles(read_structure(text)).text


def test_variables_keep_their_names(read):
    assert read(skeleton_of("*Oc1ccc(*)cc1 |$R1;;;;;;X$|")) == esmiles("*Oc1ccc(*)cc1 |$R1;;;;;;X$|")


def test_a_label_with_variables_is_split_into_atoms(read):
    skeleton = skeleton_of("Nc1ccccc1")
    skeleton.labels[0] = Label("NR^1R^2", mirrored="R^2R^1N")
    assert read(skeleton) == esmiles("*N(*)c1ccccc1 |$R1;;R2$|")


def test_a_bond_into_a_ring_may_sit_anywhere_on_it(read):
    skeleton = skeleton_of("c1ccncc1")
    middle, centre = skeleton.xy[:2].mean(0), skeleton.xy.mean(0)
    inner = skeleton.add_atom(centre + 0.35 * (middle - centre))
    skeleton.bonds.append(
        Bond(inner, skeleton.add_atom(centre + 2.3 * (middle - centre), Label("(R^1)_n", mirrored="(R^1)_n")))
    )
    assert read(skeleton) == "c1ccncc1<sep><r>0:R[1]?n</r>"


@pytest.mark.parametrize("mark", ["wavy", "star", "dashed"])
def test_each_attachment_mark_is_an_attachment_point(read, mark):
    skeleton = skeleton_of("Cc1ccc(F)cc1")
    skeleton.attachments = {0} if mark == "wavy" else set()
    skeleton.labels[0] = Label("*") if mark == "star" else None
    skeleton.bonds[0].line = Line.DASHED if mark == "dashed" else Line.SINGLE
    assert read(skeleton) == "*c1ccc(F)cc1<sep><d>0:<dum></d>"


def test_brackets_with_a_count_are_a_repeat(read):
    skeleton = skeleton_of("OCCCCc1ccccc1")
    skeleton.brackets.append((skeleton.bonds[1], skeleton.bonds[3], "n"))
    assert read(skeleton) == esmiles("OCCCCc1ccccc1 |Sg:n:2,3:n:ht|")


def test_a_named_circle_is_an_abstract_ring(read):
    skeleton = skeleton_of("CC(=O)NC1CCCCC1")
    skeleton.abstract_rings[0] = "A"
    skeleton.xy[0] += 0.7 * np.subtract(*skeleton.xy[:2])
    assert read(skeleton) == "*C(=O)NC1CCCCC1<sep><c>0:A</c>"


def test_a_circle_in_a_ring_makes_it_aromatic(read):
    skeleton = skeleton_of("Oc1ccc2ncccc2c1")
    skeleton.circled_rings = skeleton.aromatic_rings
    for bond in skeleton.bonds:
        bond.line = Line.SINGLE
    assert read(skeleton) == "Oc1ccc2ncccc2c1<sep>"


@pytest.mark.parametrize(("text", "place"), [("-CH2", 4), ("CH2-", 0), ("-CO", 3)])
def test_a_typed_dash_beside_a_carbon_is_a_free_valence_and_no_charge(text, place):
    group = _with_free_valence(text, ((place, 1),))
    assert Chem.GetFormalCharge(group.mol) == 0
    assert [atom.GetProp("atomLabel") for atom in group.mol.GetAtoms() if not atom.GetAtomicNum()] == ["_AP"]


@pytest.mark.parametrize(("text", "place"), [("-O", 2), ("CO2-", 0), ("-Cl", 3), ("-CH3", 4)])
def test_other_dashes_are_not(text, place):
    assert _with_free_valence(text, ((place, 1),)) is None


@pytest.mark.parametrize(
    ("tone", "covers", "expected"),
    [
        (225, True, "*Nc1ccccc1<sep><c>0:Cy</c>"),
        (90, True, "*Nc1ccccc1<sep><c>0:Cy</c>"),
        (215, False, "CNc1ccccc1<sep>"),
    ],
    ids=["a pale ball", "a dark ball", "a highlight"],
)
def test_a_ball_at_the_end_of_a_bond_is_no_methyl(saved, tone, covers, expected):
    skeleton = skeleton_of("CNc1ccccc1")
    skeleton.xy[0] += 0.3 * np.subtract(*skeleton.xy[:2])
    ink, annotation = rasterise(Depiction(skeleton, Style(), Random(0)), 50, margin=1)
    ball = cv2.circle(np.zeros_like(ink), annotation.nodes[0].round().astype(int).tolist(), 24, 255 - tone, -1)
    ink = np.where(ball > 0, ball, ink) if covers else np.maximum(ball, ink)
    assert chemextract.recognize(saved(Image.fromarray(255 - ink))).esmiles == expected
