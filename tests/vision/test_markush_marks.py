import numpy as np
import pytest
from rdkit import Chem

import chemextract
from chemextract.chem import read_structure, write_esmiles
from chemextract.vision.vocabulary import Line
from training.render.skeleton import Bond, Label, lay_out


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
