from random import Random

import cv2
import numpy as np
from rdkit import Chem

from chemextract.vision.vocabulary import ALPHABET, Node, Region
from training.graph_targets import PATCH_PX, patches
from training.render.drawings import random_drawing
from training.render.pages import PageComposer
from training.render.stamps import molecule_stamp
from training.render.wear import wear

SMILES = ("CC(=O)Oc1ccccc1C(=O)O", "C[C@H](N)Cc1ccc(Cl)cc1", "CCOC(=O)CCN1CCCC1")


def molecules(rng):
    return Chem.MolFromSmiles(rng.choice(SMILES))


def test_a_seed_gives_the_same_drawing_every_time():
    first, again, other = (random_drawing(molecules, Random(seed))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_annotations_stay_on_the_ink_through_wear():
    rng, on_ink = Random(0), []
    for _ in range(60):
        ink, annotation = wear(*random_drawing(molecules, rng), rng)
        reach = int(0.25 * annotation.bond_length) * 2 + 1
        near = cv2.dilate(ink, np.ones((reach, reach), np.uint8)) > 40
        x, y = annotation.nodes[annotation.kinds == Node.VERTEX].astype(int).T
        on_ink += near[y, x].tolist()
        assert set("".join(annotation.texts)) <= set(ALPHABET)
    assert np.mean(on_ink) > 0.95  # a bad scan does erase some


def test_wear_takes_a_bond_length_of_any_float_type():
    rng = Random(0)
    ink, annotation = random_drawing(molecules, rng)
    annotation.bond_length = np.float64(annotation.bond_length)
    assert all(wear(ink, annotation, rng)[0].dtype == np.uint8 for _ in range(80))


def test_a_patch_has_a_peak_at_each_end_of_its_bonds():
    rng = Random(0)
    for patch in patches(*random_drawing(molecules, rng), rng):
        x, y = (patch["ends"].reshape(-1, 2) * patch["heat"].shape[1] / PATCH_PX).astype(int).T
        assert len(x)
        assert patch["heat"][0, y, x].min() > 0.3


def test_a_composed_page_has_ink_at_the_edges_of_each_molecules_box():
    rng = Random(3)
    page = PageComposer(900, 1200, 20, lambda: molecule_stamp(molecules, rng), rng)
    boxes = [
        box[:4]
        for box in page.boxes
        if box[4] == Region.MOLECULE and min(box[:2]) >= 0 and box[2] < 900 and box[3] < 1200
    ]
    assert boxes
    for x0, y0, x1, y1 in boxes:
        piece = page.ink[y0:y1, x0:x1]
        assert all(edge.any() for edge in (piece[:3], piece[-3:], piece[:, :3], piece[:, -3:]))
