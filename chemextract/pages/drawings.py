"""From the detector's boxes to one reading for each molecule. The reading has the last word on a box."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from chemextract.documents import Box, Page, Word
from chemextract.errors import NoStructureError
from chemextract.pages.boxes import area, centre, grown, intersection, share_inside, union
from chemextract.pages.rules import without_rules
from chemextract.pages.view import View
from chemextract.vision.confidence import unsure_places
from chemextract.vision.detector import Detection
from chemextract.vision.draft import UNCERTAIN
from chemextract.vision.extent import extent, ink_extent, separate_molecules
from chemextract.vision.ink import to_ink
from chemextract.vision.reader import HOPELESS, Effort, Reading, read_drawing
from chemextract.vision.scale import guess_bond_lengths
from chemextract.vision.vocabulary import Region

PDF_SCALE = 3.5  # pixels a point for the first look; a usual bond is then 35 to 60 px
SHARP_BOND_PX = 44  # small print is rendered afresh at this size
MOST_CROP_PX = 2400
MARGINS = (0.9, 0.9, 0.9, 2.6)  # bond lengths to the left, top, right and bottom, where compound numbers stand
EDGE = 0.3  # bond lengths; a structure that comes this close to its crop's edge may have been cut off
MOST_GROWTHS, GROWTH = 3, 3  # each time a crop is widened, it is by so many times more
MOST_PARTS = 8  # a box that falls into more pieces than this holds a diagram, not close neighbours
SURE_BOX = 0.5  # the detector's score above which a box is a molecule even if it reads badly
PLAUSIBLE = 0.5  # below that score, the reading must be this confident
FEWEST_BONDS = 3  # a label counts as two
UPRIGHT = 0.7  # a drawing that reads worse than this is tried on its sides too
SAME_MOLECULE = 0.75  # of the smaller box


@dataclass
class Drawing:
    """A structure on a page. Boxes and lengths are in the page's units."""

    reading: Reading
    box: Box
    bond_length: float
    atoms: np.ndarray  # (n, 2)
    label_boxes: list[Box]
    nearby_words: list[Word]  # text in the crop that is no part of the structure
    parts: list[Box]  # one for each independent molecule, if the reading holds several
    unsure: list[tuple[str, tuple[float, float]]]  # what is doubtful, and where
    bonds: np.ndarray  # (m, 2, 2)
    reach: Box  # of its lines, which go on past its box where a crop has cut a bond

    def ink_boxes(self) -> list[Box]:
        """Boxes that cover the structure, and leave out a caption that stands in a corner of its box."""
        spans = np.hstack([self.bonds.min(1), self.bonds.max(1)]).tolist()
        lines = [intersection(grown(span, 0.4 * self.bond_length), grown(self.box, 1)) for span in spans]
        return lines + [grown(box, 0.08 * self.bond_length) for box in self.label_boxes]


def find_drawings(page: Page, detections: list[Detection]) -> tuple[list[Drawing], list[Box]]:
    """The drawings, and boxes that surely hold one that could not be read."""
    drawings: list[Drawing] = []
    unread = []
    for detection in detections:
        covered = any(share_inside(detection.box, drawing.box) > SAME_MOLECULE for drawing in drawings)
        if detection.kind != Region.MOLECULE or area(detection.box) < 4 or (covered and detection.score < SURE_BOX):
            continue
        found = _read_apart(page, detection.box)
        if detection.score >= SURE_BOX and sum(area(drawing.box) for drawing in found) < 0.1 * area(detection.box):
            unread.append(detection.box)
        for drawing in found:
            bonds = len(drawing.reading.assembly.figure.strokes)
            substance = bonds + 2 * len(drawing.label_boxes)  # two bare lines are an arrow or a brace
            likely = detection.score >= SURE_BOX or drawing.reading.legibility > PLAUSIBLE
            if substance >= FEWEST_BONDS and likely and not _is_frame(drawing):
                _add(drawings, drawing)
    return drawings, [box for box in unread if not any(share_inside(box, drawing.box) > 0.5 for drawing in drawings)]


def read_apart_from(page: Page, box: Box, bond_length: float, known: list[Drawing]) -> Drawing | None:
    """The structure in `box`, if it is drawn at about `bond_length` and is none of those `known`."""
    drawing = _read_around(page, box, bond_length)
    if drawing is None or _is_frame(drawing) or any(_share_atoms(drawing, other) for other in known):
        return None
    bonds = sum(3 if stroke.order == 3 else 1 for stroke in drawing.reading.assembly.figure.strokes)
    return drawing if bonds >= FEWEST_BONDS and 0.7 < drawing.bond_length / bond_length < 1.4 else None


def _is_frame(drawing: Drawing) -> bool:
    """A square round a compound number or a key."""
    inside = any(share_inside(word.box, drawing.box) > 0.9 for word in drawing.nearby_words)
    return inside and drawing.reading.cxsmiles == "C1CCC1"


def read_box(page: Page, box: Box) -> Drawing:
    """Reads exactly what is inside `box`."""
    scale = _scale(page, box, PDF_SCALE)
    drawing = _read(page, box, scale)
    sharper = _scale(page, box, SHARP_BOND_PX / drawing.bond_length)
    return _read(page, box, sharper) if sharper > 1.5 * scale else drawing


def _read_apart(page: Page, box: Box) -> list[Drawing]:
    drawing = _read_around(page, box)
    if drawing is None or drawing.reading.is_tangled:
        return []
    if not 2 <= len(drawing.parts) <= MOST_PARTS:
        return [drawing]
    parts = (_read_around(page, part, drawing.bond_length) for part in drawing.parts)
    return [part for part in parts if part and len(part.reading.assembly.figure.strokes) > 1]


def _read_around(page: Page, box: Box, bond_length: float | None = None) -> Drawing | None:
    """Reads the structure that `box` mostly covers, and widens the crop while its edge cuts that structure."""
    if bond_length is None:
        scale = _scale(page, box, PDF_SCALE)
        bond_length = guess_bond_lengths(to_ink(page.render(box, scale)[0]))[0] / scale
    reach, drawing = box, None
    for attempt in range(1 + MOST_GROWTHS):
        crop = intersection(tuple(np.add(reach, np.multiply(MARGINS, (-1, -1, 1, 1)) * bond_length).tolist()), page.box)
        try:
            drawing = _read(page, crop, _scale(page, crop, SHARP_BOND_PX / bond_length), box, bond_length)
        except NoStructureError:
            return drawing
        needed = intersection(grown(drawing.reach, EDGE * drawing.bond_length), page.box)
        blurred = not page.is_image and drawing.bond_length < 0.6 * bond_length
        hopeless = drawing.reading.is_tangled or (drawing.reading.legibility < HOPELESS and attempt)
        if hopeless or (share_inside(needed, crop) > 0.9999 and not blurred):
            break
        bond_length = drawing.bond_length
        reach = union([reach, grown(drawing.box, GROWTH**attempt * bond_length)])
    else:
        if drawing and not blurred:
            drawing.reading.assembly.doubts.append(UNCERTAIN)
            drawing.reading.assembly.warnings.append("the structure may go on beyond its box")
    return drawing


def _scale(page: Page, box: Box, wanted: float) -> float:
    return 1.0 if page.is_image else min(wanted, MOST_CROP_PX / max(box[2] - box[0], box[3] - box[1]))


def _read(page: Page, crop: Box, scale: float, focus: Box | None = None, bond_length: float | None = None) -> Drawing:
    pixels, corner = page.render(crop, scale)
    view = View(to_ink(pixels), np.eye(2) / scale, np.array(corner, float))
    if focus and bond_length:
        cell = without_rules(view.ink, view.in_pixels(np.reshape(focus, (2, 2))).ravel(), bond_length * scale)
        view = replace(view, ink=cell)
    words = [word for word in page.typeset_words() if share_inside(word.box, crop) > 0.5]
    upright = _read_view(page, view, words, focus, bond_length and bond_length * scale)
    if not upright.reading.assembly.meanings or upright.reading.is_tangled:
        return upright
    if upright.reading.legibility > UPRIGHT and not _has_z(upright):
        return upright
    for quarters in (-1, 1):
        with suppress(NoStructureError):
            turned = _read_view(page, view.turned(quarters), [], focus, upright.bond_length * scale, quick=True)
            plain = not _has_z(turned) and _oddities(turned) <= _oddities(upright)
            if plain and turned.reading.confidence > max(upright.reading.confidence + 0.1, UPRIGHT):
                return turned
    return upright


def _has_z(drawing: Drawing) -> bool:
    """On its side, N reads as Z."""
    return any(meaning.text == "Z" for meaning in drawing.reading.assembly.meanings.values())


def _oddities(drawing: Drawing) -> int:
    """Variables and unknown labels: what most letters become on their sides."""
    meanings = drawing.reading.assembly.meanings.values()
    return sum(meaning.group is None or meaning.group.has_variables for meaning in meanings)


def _read_view(
    page: Page, view: View, words: list[Word], focus: Box | None, bond_px: float | None, quick: bool = False
) -> Drawing:
    typeset = [(word.text, view.in_pixels(centre(word.box))) for word in words]
    focus_px = None if focus is None else np.sort(view.in_pixels(np.reshape(focus, (2, 2))), 0).ravel()
    reading = read_drawing(view.ink, bond_px, focus_px, typeset, Effort.ONE_LOOK if quick else Effort.UNTIL_SURE)

    def on_page(box: np.ndarray) -> Box:
        x0, y0, x1, y1 = np.sort(view.on_page(box.reshape(2, 2) + reading.origin), 0).ravel().tolist()
        return x0, y0, x1, y1

    assembly = reading.assembly
    marks = assembly.figure.marks
    labels = [mark.text for mark in marks if mark.text] + assembly.used_texts
    loose = [text for text in assembly.figure.loose_texts if text not in assembly.used_texts and text.certainty > 0.3]
    return Drawing(
        reading,
        intersection(on_page(extent(assembly)), page.box),
        reading.measured_bond_px * float(np.abs(view.axes).max()),
        view.on_page(np.array([mark.xy for mark in marks]) + reading.origin),
        [on_page(text.box) for text in labels],
        [Word(text.best, on_page(text.box), -1) for text in loose],
        [on_page(part) for part in separate_molecules(assembly)],
        [(name, centre(on_page(np.tile(xy, 2)))) for name, xy in unsure_places(assembly)],
        view.on_page(np.array([stroke.ends for stroke in assembly.figure.strokes]) + reading.origin),
        on_page(ink_extent(assembly)),
    )


def _add(drawings: list[Drawing], new: Drawing) -> None:
    """Of two readings of the same ink, keeps the more confident, unless it is only a part of the other."""
    rivals = [old for old in drawings if _share_atoms(old, new)]
    surer = (new.reading.confidence > old.reading.confidence + 0.05 and not _extends(old, new) for old in rivals)
    if all(wins or _extends(new, old) for wins, old in zip(surer, rivals, strict=True)):
        drawings[:] = [old for old in drawings if not any(old is rival for rival in rivals)] + [new]


def _extends(whole: Drawing, part: Drawing) -> bool:
    larger = share_inside(part.box, whole.box) > 0.95 and len(whole.atoms) > len(part.atoms) + 2
    return larger and len(whole.parts) == 1 and whole.reading.legibility > UPRIGHT


def _share_atoms(a: Drawing, b: Drawing) -> bool:
    if not area(intersection(a.box, b.box)):
        return False
    apart = np.linalg.norm(a.atoms[:, None] - b.atoms, axis=2) < 0.3 * a.bond_length
    return bool(max(apart.any(0).mean(), apart.any(1).mean()) > 0.5)
