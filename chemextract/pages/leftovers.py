"""Finds the drawings of a scheme that the detector missed, or that were read together with an arrow."""

import re

import cv2
import numpy as np

from chemextract.documents import Box, Page, Word
from chemextract.documents.page import Pixels
from chemextract.pages.boxes import area, centre, grown, intersection, overlap, share_inside, union
from chemextract.pages.drawings import Drawing, read_apart_from
from chemextract.pages.lettering import erase
from chemextract.pages.surroundings import Surroundings
from chemextract.vision.glyphs import blob_boxes
from chemextract.vision.ink import INKED, darker_than, to_ink

SOUND = 0.3  # a drawing that reads this well has the right extent
FONT_PX, RING_BOND_PX = 12, 24
SMALLEST, LARGEST = 1.5, 24  # font sizes
LABEL_GAP = 0.5
MOST_PIECES = 16
GROUP = re.compile(r"Ph|Ar|R\d?|TMS|TIPS|[nt]?-?Bu")
ATOM_LABEL = re.compile(r"(?![IVX]+$|[A-G]$)[^\s\d(]\S{0,11}")


class _WithoutArrows(Page):
    def __init__(self, page: Page, around: Surroundings) -> None:
        self._page, self._width = page, 0.75 * around.font_size
        self._points = np.concatenate([route for arrow in around.arrows for route in arrow.routes])
        self.number, self.width, self.height, self.is_image = page.number, page.width, page.height, page.is_image

    def render(self, box: Box, scale: float, colour: bool = False) -> tuple[Pixels, tuple[float, float]]:
        pixels, corner = self._page.render(box, scale, colour)
        pixels, paper = pixels.copy(), float(np.median(pixels[::8, ::8]))
        dots = ((self._points - corner) * scale).astype(np.int32)
        cv2.polylines(pixels, list(np.stack([dots, dots], 1)), False, (paper,) * 3, max(1, round(self._width * scale)))
        return pixels, corner

    def words(self) -> list[Word] | None:
        return self._page.words()

    def typeset_words(self) -> list[Word]:
        return self._page.typeset_words()


def second_look(
    page: Page, drawings: list[Drawing], around: Surroundings, words: list[Word]
) -> tuple[list[Drawing], list[Drawing], list[Box]]:
    """The drawings that proved wrong, those that are new, and the boxes of those that cannot be read."""
    if not around.arrows:
        return [], [], []
    bare = _WithoutArrows(page, around)
    sound = [drawing for drawing in drawings if drawing.reading.legibility >= SOUND]
    doubtful = [drawing for drawing in drawings if drawing.reading.legibility < SOUND]
    bond_length = float(np.median([drawing.bond_length for drawing in sound or drawings]))
    confirmed, new, unread = list[Drawing](), list[Drawing](), list[Box]()
    for box in _pieces(bare, sound, around, words):
        if twin := next((drawing for drawing in doubtful if overlap(box, drawing.box) > 0.65), None):
            confirmed.append(twin)
        elif (found := read_apart_from(bare, box, bond_length, sound + new)) and _explains(found, box):
            new.append(found)
        elif _has_a_ring(bare, box, bond_length):
            stumps = [
                d
                for d in sound
                if area(intersection(grown(d.box, 0.2 * bond_length), box)) and area(d.box) < area(box) / 2
            ]
            doubtful += stumps  # the one side chain that could be read
            unread.append(union([box, *(drawing.box for drawing in stumps)]))
    for word in _lone_groups(words, around):  # Ph-≡ is too slight for the detector
        box = intersection(tuple(np.add(word.box, np.multiply((-1, 0, 1, 0), 2 * bond_length)).tolist()), page.box)
        if not any(area(intersection(word.box, drawing.box)) for drawing in drawings + new):
            found = read_apart_from(bare, box, bond_length, sound + new)
            new += [found] if found and "#" in found.reading.cxsmiles and found.reading.legibility > SOUND else []
    replaced = unread + [drawing.box for drawing in new]
    wrong = [
        drawing
        for drawing in doubtful
        if not any(drawing is other for other in confirmed)
        and (any(area(intersection(drawing.box, box)) for box in replaced) or _is_framed_text(drawing.box, words))
    ]
    return wrong, new, unread


def _lone_groups(words: list[Word], around: Surroundings) -> list[Word]:
    """Labels such as Ph that stand level with an arrow."""
    levels = np.array([route[:, 1].mean() for arrow in around.arrows for route in arrow.routes])
    groups = (word for word in words if GROUP.fullmatch(word.text))
    return [word for word in groups if np.abs(levels - centre(word.box)[1]).min() < 1.5 * around.font_size]


def _pieces(page: Page, sound: list[Drawing], around: Surroundings, words: list[Word]) -> list[Box]:
    """Each group of large strokes with the labels that touch it, once all that is understood is erased."""
    em, scale = around.font_size, FONT_PX / around.font_size
    routes = np.concatenate([route for arrow in around.arrows for route in arrow.routes])
    crop = intersection(grown((*routes.min(0).tolist(), *routes.max(0).tolist()), LARGEST * em), page.box)
    pixels, corner = page.render(crop, scale)
    ink = darker_than(to_ink(pixels), INKED / 2)
    known = [box for drawing in sound for box in drawing.ink_boxes()]
    known += [word.box for word in words if not ATOM_LABEL.fullmatch(word.text)]
    erase(ink, (np.reshape(known, (-1, 4)) - corner * 2) * scale)
    strokes = blob_boxes(ink)
    sizes = np.sort(strokes[:, 2:] - strokes[:, :2], 1) / FONT_PX
    gap = round(LABEL_GAP * FONT_PX)
    groups = blob_boxes(np.asarray(cv2.dilate(ink, np.ones((gap + 1, gap + 1), np.uint8)), np.uint8))
    large = strokes[(sizes[:, 0] > SMALLEST) & (sizes[:, 1] < LARGEST)]
    boxes = []
    for group in (g for g in groups if ((g[:2] <= large[:, :2]) & (g[2:] >= large[:, 2:])).all(1).sum()):
        box = grown(tuple((group / scale + corner * 2).tolist()), -LABEL_GAP * em / 2)
        framed = any(share_inside(drawing.box, box) > 0.5 for drawing in sound) or _is_framed_text(box, words)
        boxes += [box] * (not framed and max(box[2] - box[0], box[3] - box[1]) < LARGEST * em)
    return sorted(boxes, key=area, reverse=True)[:MOST_PIECES]


def _explains(drawing: Drawing, box: Box) -> bool:
    """The piece is this drawing, a large part of it, or a frame round it."""
    shared = overlap(box, drawing.box)
    return shared > 0.55 or (shared > 0.25 and drawing.reading.legibility > SOUND)


def _has_a_ring(page: Page, box: Box, bond_length: float) -> bool:
    lines = darker_than(to_ink(page.render(box, RING_BOND_PX / bond_length)[0]), INKED / 2)
    outlines, nesting = cv2.findContours(lines, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = (outline for k, outline in enumerate(outlines) if nesting[0, k, 3] >= 0)
    return any(0.4 < cv2.contourArea(hole) / RING_BOND_PX**2 < 5 for hole in holes)


def _is_framed_text(box: Box, words: list[Word]) -> bool:
    inside = [word.box for word in words if share_inside(word.box, box) > 0.7]
    if not inside:
        return False
    (x, y), (x0, y0, x1, y1) = centre(union(inside)), box
    central = abs(2 * x - x0 - x1) < 0.3 * (x1 - x0) and abs(2 * y - y0 - y1) < 0.3 * (y1 - y0)
    return central and sum(map(area, inside)) > (0.12 if len(inside) == 1 else 0.45) * area(box)
