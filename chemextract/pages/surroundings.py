"""What stands round a page's drawings: arrows, plus signs and lines of text."""

from dataclasses import dataclass

import cv2
import numpy as np

from chemextract.documents import Box, Page, Word
from chemextract.pages.boxes import area, grown, intersection, share_inside, union
from chemextract.pages.drawings import Drawing
from chemextract.pages.lettering import LEGIBLE, erase
from chemextract.vision.arrows import Arrow
from chemextract.vision.ink import Ink, to_ink
from chemextract.vision.layout import find_layout
from chemextract.vision.lines import read_lines
from chemextract.vision.planes import Floats

SHARP_FONT_PX = 26
MOST_CROP_PX = 3600
REACH = (22, 7, 22, 12)  # font sizes beyond the drawings, to the left, top, right and bottom
BOND_FONT = 0.66  # the usual font size, in bond lengths
LABEL_HEIGHT = 0.8  # font sizes
SLANTED = 0.35  # the sine above which text along an arrow is not level
SLANTED_BAND = 3.2  # font sizes to each side of such an arrow
SURELY_TEXT = 0.85


@dataclass
class Surroundings:
    """In the page's units."""

    font_size: float
    arrows: list[Arrow]
    pluses: Floats
    lines: list[Word]  # those that were read from pixels


def surroundings(page: Page, drawings: list[Drawing], known: list[Word], whole: bool = False) -> Surroundings:
    """Lines that `known` already covers are not read again."""
    em = _font_size(drawings)
    reach = np.add(union(drawing.box for drawing in drawings), np.multiply(REACH, (-em, -em, em, em)))
    crop = page.box if whole else intersection(tuple(reach.tolist()), page.box)
    scale = min(SHARP_FONT_PX / em, MOST_CROP_PX / max(crop[2] - crop[0], crop[3] - crop[1]))
    scale = min(scale, 1.0) if page.is_image else scale
    pixels, corner = page.render(crop, scale)
    ink, origin = to_ink(pixels), np.array(corner, np.float32)
    labels = [grown(box, 0.05 * em) for drawing in drawings for box in drawing.label_boxes]
    erase(ink, (np.reshape(labels, (-1, 4)) - np.tile(origin, 2)) * scale)
    layout = find_layout(ink, em * scale)

    def on_page(box: Floats) -> Box:
        x0, y0, x1, y1 = (box / scale + np.tile(origin, 2)).tolist()
        return x0, y0, x1, y1

    unknown = layout.lines[[not _covered(on_page(box), known) for box in layout.lines]]
    slanted = [found for arrow in layout.arrows for found in _text_along(arrow, ink, em * scale)]
    slanted = [(text, box) for text, box in slanted if not _covered(on_page(box), known, 0.3)]
    level = [
        (line.text, line.box)
        for line in read_lines(ink, unknown)
        if line.certainty > LEGIBLE and not any(share_inside(tuple(line.box), tuple(box)) > 0.6 for _, box in slanted)
    ]
    lines = [Word(text, on_page(box), -2 - number) for number, (text, box) in enumerate(level + slanted)]
    arrows = [arrow.moved(1 / scale, origin) for arrow in layout.arrows]
    lines = [line for line in lines if not on_bonds(line, drawings)]
    return Surroundings(em, arrows, layout.pluses / scale + origin, lines)


def _font_size(drawings: list[Drawing]) -> float:
    from_bonds = BOND_FONT * float(np.median([drawing.bond_length for drawing in drawings]))
    heights = [box[3] - box[1] for drawing in drawings for box in drawing.label_boxes]
    return float(np.sqrt(from_bonds * np.median(heights) / LABEL_HEIGHT)) if heights else from_bonds


def _covered(box: Box, words: list[Word], share: float = 0.4) -> bool:
    near = (word.box for word in words if word.box[1] < box[3] and box[1] < word.box[3])
    return sum(area(intersection(box, other)) for other in near) > share * area(box)


def on_bonds(word: Word, drawings: list[Drawing]) -> bool:
    x0, y0, x1, y1 = word.box
    atoms = (drawing.atoms for drawing in drawings if share_inside(word.box, drawing.box) > 0.5)
    return any(((xy > (x0, y0)) & (xy < (x1, y1))).all(1).any() for xy in atoms)


def _text_along(arrow: Arrow, ink: Ink, font_px: float) -> list[tuple[str, Floats]]:
    """Text set parallel to an arrow that is not level, with its upright box."""
    if len(arrow.tails) != 1 or len(arrow.heads) != 1:
        return []
    step = arrow.heads[0].xy - arrow.tails[0].xy
    length = float(np.linalg.norm(step))
    if length < 2.5 * font_px or abs(step[1]) < SLANTED * length or step @ arrow.heads[0].outwards < 0.95 * length:
        return []
    along = step / length * (np.sign(step[0]) if abs(step[0]) > 0.1 * length else -np.sign(step[1]))
    size = np.array([length + 3 * font_px, 2 * SLANTED_BAND * font_px])
    axes = np.array([along, (-along[1], along[0])]).T
    to_ink_px = np.column_stack([axes, arrow.tails[0].xy + step / 2 - axes @ size / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    band = np.asarray(cv2.warpAffine(ink, to_ink_px, size.astype(int).tolist(), flags=flags), np.uint8)
    found = []
    for line in read_lines(band, find_layout(band, font_px).lines):
        if line.certainty > SURELY_TEXT and sum(map(str.isalnum, line.text)) >= 3:
            corners = line.box[[[0, 1], [2, 1], [0, 3], [2, 3]]] @ axes.T + to_ink_px[:, 2]
            found.append((line.text, np.concatenate([corners.min(0), corners.max(0)])))
    return found
