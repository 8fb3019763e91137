"""A figure is spoiled the way the network spoils one, and the ink must put it right."""

import numpy as np
import pytest
from PIL import ImageDraw
from rdkit import Chem

from chemextract.chem import write_cxsmiles
from chemextract.vision.assembly import assemble
from chemextract.vision.audit import audit
from chemextract.vision.figure import build_figure
from chemextract.vision.floating import find_floating_bonds
from chemextract.vision.glyphs import blob_boxes
from chemextract.vision.graph import look
from chemextract.vision.ink import to_ink
from chemextract.vision.planes import _apart
from chemextract.vision.profiles import measure_bonds
from chemextract.vision.scale import guess_bond_lengths
from chemextract.vision.scripts import rejoin_scripts
from chemextract.vision.text import read_texts
from chemextract.vision.vocabulary import Line
from training.render.skeleton import Bond, Label, lay_out
from training.render.style import Style

BOND_PX = 60


def seen(image):
    ink = to_ink(np.asarray(image))
    return build_figure(ink, blob_boxes(ink), look(ink, BOND_PX)), ink


def read(figure):
    return write_cxsmiles(assemble(figure).structure).text


def the_one(strokes):
    (stroke,) = strokes
    return stroke


@pytest.mark.parametrize(("check", "gap"), [(audit, 0.24), (measure_bonds, 0.11)], ids=["wide", "narrow"])
def test_a_missed_second_line_is_found(drawing, check, gap):
    figure, ink = seen(drawing("CC1CC=CCC1", BOND_PX, Style(double_gap=gap, line_width=0.03)))
    the_one(stroke for stroke in figure.strokes if stroke.order == 2).reweigh(Line.SINGLE, 0.999)
    assert read(figure) == "CC1CCCCC1"
    check(figure, ink)
    assert read(figure) == "CC1CC=CCC1"


def test_a_missed_ring_bond_is_found(drawing):
    figure, ink = seen(drawing("C1CCC2CCCCC2C1", BOND_PX))
    the_one(s for s in figure.strokes if len(s.a.strokes) == len(s.b.strokes) == 3).reweigh(Line.NONE, 0.999)
    assert read(figure) == "C1CCCCCCCCC1"
    audit(figure, ink)
    assert read(figure) == "C1CCC2CCCCC2C1"


def test_a_missed_methyl_is_found(drawing):
    figure, ink = seen(drawing("CC1CCCCC1", BOND_PX))
    figure.remove_marks([mark for mark in figure.marks if len(mark.strokes) == 1])
    audit(figure, ink)
    assert read(figure) == "CC1CCCCC1"


@pytest.mark.parametrize("smiles", ["c1ccc2ccccc2c1", "C[C@H](N)C(=O)OC#N", "C1CC2CCC1C2"])
def test_a_right_figure_is_left_alone(drawing, smiles):
    figure, ink = seen(drawing(smiles, BOND_PX))
    before = [(stroke.a, stroke.b, stroke.line) for stroke in figure.strokes]
    audit(figure, ink)
    measure_bonds(figure, ink)
    assert [(stroke.a, stroke.b, stroke.line) for stroke in figure.strokes] == before


def test_a_line_that_stops_short_of_a_corner_closes_no_ring(drawing):
    image = drawing("C1CCC2CCCCC2C1", BOND_PX)
    figure, _ = seen(image)
    start, end = the_one(s for s in figure.strokes if len(s.a.strokes) == len(s.b.strokes) == 3).ends
    ImageDraw.Draw(image).line([tuple(start + (end - start) * share) for share in (0.72, 0.92)], 255, 12)
    measure_bonds(figure, to_ink(np.asarray(image)))
    assert read(figure) == "CC1CCCCCCCCC1"


def test_a_line_that_a_label_has_no_room_for_is_a_methyl(drawing):
    skeleton = lay_out(Chem.MolFromSmiles("O=C1OC(C)CC1"))
    skeleton.labels[2] = Label("Cl")
    figure, _ = seen(drawing(skeleton, BOND_PX))
    chlorine = the_one(mark for mark in figure.marks if mark.text and len(mark.strokes) == 2)
    the_one(s for s in chlorine.strokes if s.other(chlorine).valence == 3).reweigh(Line.NONE, 0.3)
    assert read(figure) == Chem.CanonSmiles("CC(C)CCC(=O)Cl")


@pytest.mark.parametrize(("drawn", "expected"), [(True, "**.c1ccccc1"), (False, "c1ccccc1")])
def test_a_missed_bond_from_a_variable_into_a_ring_is_found_if_it_is_drawn(drawing, drawn, expected):
    skeleton = lay_out(Chem.MolFromSmiles("c1ccccc1"))
    middle, centre = skeleton.xy[:2].mean(0), skeleton.xy.mean(0)
    skeleton.bonds.append(
        Bond(skeleton.add_atom(centre), skeleton.add_atom(centre + 2.4 * (middle - centre), Label("R^1")))
    )
    image = drawing(skeleton, BOND_PX)
    figure, _ = seen(image)
    stroke = the_one(stroke for stroke in figure.strokes if stroke.a.text or stroke.b.text)
    figure.remove_marks([stroke.a, stroke.b])
    if not drawn:
        start, end = stroke.ends[:: 1 if stroke.a.text else -1]
        ImageDraw.Draw(image).line([tuple(start + (end - start) * share) for share in (0.25, 0.5)], 255, 12)
    find_floating_bonds(figure, to_ink(np.asarray(image)))
    assert read(figure).split()[0] == expected


def test_a_count_boxed_apart_rejoins_its_label(drawing):
    skeleton = lay_out(Chem.MolFromSmiles("Fc1ccccc1"))
    skeleton.labels[0] = Label("(R^1)_n", mirrored="(R^1)_n")
    figure, ink = seen(drawing(skeleton, BOND_PX, Style(tracking=0.15)))
    mark = the_one(mark for mark in figure.marks if mark.text)
    x0, y0, x1, y1 = mark.text.box
    count = max(figure.blobs, key=lambda blob: blob[0] * (x0 < blob[0] < x1 - 4 and y0 < blob[3] < y1 + 4))
    figure.texts = read_texts(ink, [np.array([x0, y0, count[0] - 4, y1]), count], [mark.text.strip] * 2, BOND_PX)
    mark.text = figure.texts[0]
    assert mark.text.best == "(R¹)"
    rejoin_scripts(figure, ink)
    assert [text.best for text in figure.texts] == [mark.text.best] == ["(R¹)n"]


def test_no_letter_is_in_two_boxes():
    twice, neighbours = [(0, 0, 40, 10), (6, 0, 41, 10)], [(100, 0, 138, 10), (128, 0, 150, 10)]
    strips = [(2, 4, 4, 6), (12, 4, 38, 6), (102, 4, 124, 6), (134, 4, 148, 6)]
    boxes, _ = _apart(np.array(twice + neighbours, np.float32), np.array(strips, np.float32))
    assert boxes.tolist() == [[0, 0, 41, 10], [100, 0, 129, 10], [129, 0, 150, 10]]


def test_the_only_letter_being_a_thin_o_is_not_taken_for_a_ring(drawing):
    image = drawing("CCC(C)C(=O)C(C)CC", 90, Style(font="cour", font_size=0.6, line_width=0.02))
    assert guess_bond_lengths(to_ink(np.asarray(image)))[0] > 45
