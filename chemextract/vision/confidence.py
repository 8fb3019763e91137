"""The chance that a reading is exactly right."""

import json
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from rdkit import Chem

from chemextract.chem.labels import read_label
from chemextract.vision.assembly import Assembly
from chemextract.vision.figure import distances_to_boxes
from chemextract.vision.ink import INKED, Ink, rescale
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Line, Node

# Rare in real molecules, but what a benzene ring becomes when one faint double bond is missed.
DIHYDROARENE = Chem.MolFromSmarts("[#6,#7]1=[#6,#7][#6,#7]=[#6,#7][CX4;!H0][CX4;!H0]1")
UNSURE = 0.8  # a label or bond less certain than this is named in a warning
MOST_NAMED = 4
AUDIT_BOND_PX = 14
STROKE_REACH = 0.3  # bond lengths; ink this close to a bond belongs to it
AUDIT_REACH = 0.8  # bond lengths; unexplained ink further than this from the structure is someone else's


def evidence(assembly: Assembly, ink: Ink) -> dict[str, float]:
    """Reasons for doubt. Each is 0 when there is none, and about 1 for a serious one."""
    figure, meanings = assembly.figure, assembly.meanings.values()

    def surprise(certainties: list[float]) -> float:
        return float(np.log1p(-3 * np.log(np.clip(certainties, 1e-3, 1)).sum()))

    fragments = len(figure.fragments()) - len(assembly.structure.positions)
    return {
        "marks": surprise([mark.certainty for mark in figure.marks]),
        "bonds": surprise([stroke.certainty for stroke in figure.candidates]),
        "labels": surprise([meaning.certainty for meaning in meanings if meaning.group]),
        "guesses": surprise(assembly.doubts),
        "unknown_labels": float(any(meaning.group is None for meaning in meanings)),
        "variables": float(
            any(meaning.group and meaning.group.has_variables for meaning in meanings)
            or bool(assembly.structure.repeats)
        ),
        "fragments": float(np.log1p(max(fragments - 1, 0))),
        "dihydroarenes": float(assembly.structure.mol.HasSubstructMatch(DIHYDROARENE)),
        "charge": float(Chem.GetFormalCharge(assembly.structure.mol) != 0),
        "stray_ink": float(np.log1p(_stray_ink(assembly, ink))),
        "stray_text": float(np.log1p(_stray_texts(assembly))),
    }


def unsure_places(assembly: Assembly) -> list[tuple[str, Floats]]:
    """The least certain labels and bonds, each with its position in the figure."""
    places = [(m.certainty, f"the label {m.text!r}", mark.xy) for mark, m in assembly.meanings.items() if m.group]
    for stroke in assembly.figure.candidates:
        name = ("a possible bond", "the single bond", "the double bond", "the triple bond")[stroke.order]
        places.append((stroke.certainty, name, stroke.ends.mean(0)))
    places += [(chance, "the stereo bond", stroke.ends.mean(0)) for stroke, chance in assembly.stereo_bonds.items()]
    return [
        (name, xy) for chance, name, xy in sorted(places, key=lambda place: place[0])[:MOST_NAMED] if chance < UNSURE
    ]


def confidence(doubts: dict[str, float]) -> float:
    """A logistic model; `training.calibrate` fits its weights."""
    weights = _weights()
    return float(1 / (1 + np.exp(sum(weights[name] * value for name, value in doubts.items()) - weights["base"])))


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files("chemextract.models").joinpath("calibration.json").read_text(encoding="utf-8")))


def _stray_texts(assembly: Assembly) -> int:
    """Text so close to an atom that it is probably a label whose bond was missed."""
    figure, used = assembly.figure, assembly.used_texts
    boxes = np.array([text.box for text in figure.loose_texts if text not in used and _is_label(text.best)]).reshape(
        -1, 4
    )
    points = np.concatenate([stroke.ends for stroke in figure.strokes])
    return int((distances_to_boxes(points, boxes).min(0) < 1.3 * figure.bond_px).sum())


def _is_label(text: str) -> bool:
    text = text.strip("-=,.")
    return text not in ("I", "(I)", "V", "(V)", "(R)", "(S)", "(E)", "(Z)") and read_label(text) is not None


def _stray_ink(assembly: Assembly, ink: Ink) -> float:
    """Ink at or near the structure that nothing in the reading accounts for, in bonds' worth."""
    figure = assembly.figure
    scale = AUDIT_BOND_PX / figure.bond_px
    small = cv2.morphologyEx(rescale(ink, scale), cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8))  # without highlights
    explained, near = np.zeros_like(small), np.zeros_like(small)
    segments = list((np.array([stroke.ends for stroke in figure.strokes]) * scale).astype(np.int32))
    cv2.polylines(explained, segments, False, (1,), round(2 * STROKE_REACH * AUDIT_BOND_PX))
    cv2.polylines(near, segments, False, (1,), round(2 * AUDIT_REACH * AUDIT_BOND_PX))
    for text in figure.loose_texts + [mark.text for mark in figure.marks if mark.text]:
        x0, y0, x1, y1 = (text.box * scale).astype(int).tolist()
        cv2.rectangle(explained, (x0 - 1, y0 - 1), (x1 + 2, y1 + 2), (1,), -1)
    marked = [mark.xy for mark in figure.marks if mark.kind in (Node.ATTACHMENT, Node.RIM)]
    for point in [*marked, *figure.circles, *figure.brackets]:
        cv2.circle(explained, (point * scale).astype(int).tolist(), AUDIT_BOND_PX, (1,), -1)
    lines = np.maximum(small.astype(np.float32) - INKED / 3, 0)
    in_one_bond = lines[explained > 0].sum() / sum(2 - (stroke.line != Line.DOUBLE) for stroke in figure.strokes)
    return float(lines[near > explained].sum() / max(in_one_bond, 1)) * 2
