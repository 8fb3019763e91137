"""Where a reading lies in its image, and which of its fragments belong together."""

import numpy as np
from rdkit import Chem

from chemextract.vision.assembly import Assembly
from chemextract.vision.figure import Figure, Mark, distances_to_boxes
from chemextract.vision.markush_marks import floating_ends, rings_of
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Node

REACH = {Node.VERTEX: 0.06, Node.PORT: 0.06, Node.ATTACHMENT: 0.35, Node.RIM: 0.75}  # bond lengths of ink round a mark
FOCUS_SLACK = 0.4  # bond lengths by which a detector's box may fall short
ION_REACH = 1.5  # bond lengths beyond the box at which text with a salt's dot or a charge still belongs to it


def extent(assembly: Assembly) -> Floats:
    boxes = np.array(
        [_box(assembly.figure.marks, assembly.figure.bond_px), *(text.box for text in assembly.used_texts)]
    )
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def ink_extent(assembly: Assembly) -> Floats:
    """With the ink that is joined to its vertices, up to a bond's length further."""
    figure, box = assembly.figure, extent(assembly)
    vertices = np.reshape([mark.xy for mark in figure.marks if not mark.text], (-1, 2))
    boxes = np.vstack([box, figure.blobs[(distances_to_boxes(vertices, figure.blobs) == 0).any(0)]])
    low, high = box[:2] - figure.bond_px, box[2:] + figure.bond_px
    return np.concatenate([np.maximum(boxes[:, :2].min(0), low), np.minimum(boxes[:, 2:].max(0), high)])


def separate_molecules(assembly: Assembly) -> list[Floats]:
    """A box for each molecule. The ions of a salt, and a ring with its floating substituents, count as one."""
    figure = assembly.figure
    groups = _joined_fragments(figure)
    _, top, _, bottom = _box(figure.marks, figure.bond_px)
    dotted = any(text.best.startswith("·") and top < text.box[1] < bottom for text in figure.loose_texts)
    mol = assembly.structure.mol
    if (
        len(groups) == 1
        or dotted
        or any(sum(mol.GetAtomWithIdx(k).GetFormalCharge() for k in part) for part in Chem.GetMolFrags(mol))
    ):
        return [extent(assembly)]
    return [_box(group, figure.bond_px) for group in groups]


def keep_within(figure: Figure, focus: Floats) -> None:
    """Drops the neighbours that a crop has caught, and marks the text beyond `focus` as no part of the structure."""
    groups = _joined_fragments(figure)
    slack = FOCUS_SLACK * figure.bond_px
    inside = [distances_to_boxes(np.array([mark.xy for mark in group]), focus[None])[:, 0] < slack for group in groups]
    most = max((int(flags.sum()) for flags in inside), default=0)
    for group, flags in zip(groups, inside, strict=True):
        if not flags.any() or (flags.sum() < most and flags.mean() < 0.9):
            figure.texts = [text for text in figure.texts if not any(mark.text is text for mark in group)]
            figure.remove_marks(group)
    for text in figure.loose_texts:
        distance = distances_to_boxes((text.box[None, :2] + text.box[None, 2:]) / 2, focus[None])[0, 0]
        is_ion = text.best.startswith("·") or text.best.endswith(("+", "-"))
        text.is_foreign = distance > (ION_REACH * figure.bond_px if is_ion else slack)


def _joined_fragments(figure: Figure) -> list[list[Mark]]:
    groups = figure.fragments()
    for end, ring in floating_ends(figure, rings_of(figure)).items() if len(groups) > 1 else ():
        own, host = (next(group for group in groups if mark in group) for mark in (end, ring[0]))
        if own is not host:
            host += own
            groups.remove(own)
    return groups


def _box(marks: list[Mark], bond_px: float) -> Floats:
    boxes = np.array([mark.box for mark in marks])
    reach = np.array([[REACH[mark.kind] * bond_px] for mark in marks], np.float32)
    return np.concatenate([(boxes[:, :2] - reach).min(0), (boxes[:, 2:] + reach).max(0)])
