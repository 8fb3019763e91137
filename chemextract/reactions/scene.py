"""A scheme as geometry. Lengths are in font sizes, so that one set of rules serves every resolution."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from chemextract.documents import Box
from chemextract.pages.boxes import union
from chemextract.pages.contents import Contents
from chemextract.pages.surroundings import Surroundings
from chemextract.results import Molecule
from chemextract.vision.arrows import Arrow
from chemextract.vision.figure import distances_to_boxes
from chemextract.vision.planes import Floats

PROSE_WORDS, PROSE_WIDTH = 5, 15  # a line with this many plain words, and this wide, is running text
TEXT_MARGINS = np.array([-0.22, -0.12, 0.22, 0.08], np.float32)
SAME_LINE_GAP = 0.75
NEXT_LINE_GAP = 0.75


@dataclass(eq=False)
class Item:
    """A molecule, or a piece of text."""

    box: Floats
    text: str = ""
    molecule: Molecule | None = None
    ink: Floats = field(default_factory=lambda: np.zeros((0, 4), np.float32))  # a molecule's bonds and labels, as boxes
    caption: list["Item"] = field(default_factory=list)

    @property
    def is_drawn(self) -> bool:
        """Even a drawing that could not be read takes part in its reaction."""
        return not self.text

    @property
    def centre(self) -> Floats:
        return np.asarray((self.box[:2] + self.box[2:]) / 2)

    @property
    def size(self) -> Floats:
        return np.asarray(self.box[2:] - self.box[:2])

    @cached_property
    def is_prose(self) -> bool:
        plain = sum(word.isalpha() and word.islower() and len(word) > 1 for word in self.text.split())
        return plain >= PROSE_WORDS and self.size[0] > PROSE_WIDTH

    def distances(self, points: Floats) -> Floats:
        """To its box, or for a molecule partly to its ink: a large box has empty corners."""
        to_box = distances_to_boxes(points, self.box[None])[:, 0]
        return 0.65 * to_box + 0.35 * distances_to_boxes(points, self.ink).min(1) if len(self.ink) else to_box

    def gaps(self, other: "Item") -> Floats:
        """Across and down; negative where the two overlap."""
        return np.asarray(np.maximum(self.box[:2] - other.box[2:], other.box[:2] - self.box[2:]))


@dataclass
class Scene:
    font_size: float  # in the page's units
    molecules: list[Item]
    lines: list[Item]
    arrows: list[Arrow]
    pluses: Floats

    def on_page(self, box: Floats) -> Box:
        x0, y0, x1, y1 = (box * self.font_size).tolist()
        return x0, y0, x1, y1

    def round_text(self, item: Item) -> Box:
        return self.on_page(item.box + TEXT_MARGINS)


def scene_of(contents: Contents, around: Surroundings, unread: list[Box]) -> Scene:
    em = around.font_size

    def scaled(values: object) -> Floats:
        return np.asarray(values, np.float32) / np.float32(em)

    molecules = [
        Item(
            scaled(m.bbox), molecule=m, ink=scaled([*np.tile(d.bonds.mean(1), 2), *np.tile(d.atoms, 2), *d.label_boxes])
        )
        for d, m in zip(contents.drawings, contents.molecules, strict=True)
    ]
    arrows = [arrow.moved(1 / em, np.zeros(2, np.float32)) for arrow in around.arrows]
    molecules = [item for item in molecules if not _is_an_arrow(item, arrows)]
    arrows = [arrow for arrow in arrows if not _is_in_a_drawing(arrow, molecules)]
    blanks = [Item(scaled(box)) for box in unread]
    lines = [Item(scaled(line.box), line.text) for line in contents.lines]
    lines = [
        line
        for line in lines
        if not any(line.gaps(item).max() < -0.7 * line.size.min() and line.size[0] < 4 for item in blanks)
    ]
    pluses = [*scaled(around.pluses), *(line.centre for line in lines if line.text == "+")]
    pluses = [xy for xy in pluses if not any(distances_to_boxes(xy[None], item.ink).min() < 0.45 for item in molecules)]
    lines = _rejoined([line for line in lines if any(map(str.isalnum, line.text))])
    return Scene(em, molecules + blanks, lines, arrows, np.reshape(pluses, (-1, 2)))


def _is_an_arrow(item: Item, arrows: list[Arrow]) -> bool:
    """The reader can take an arrow and the text on it for a small molecule."""
    if not arrows or not item.molecule or item.molecule.confidence > 0.9:
        return False
    points = np.concatenate([route for arrow in arrows for route in arrow.routes])
    return bool((distances_to_boxes(points, item.ink).min(0) < 0.3).mean() > 0.5)


def _is_in_a_drawing(arrow: Arrow, molecules: list[Item]) -> bool:
    """A curly arrow, or a wedge taken for an arrowhead."""
    ends = np.array([end.xy for end in arrow.heads + arrow.tails])
    points = np.concatenate(arrow.routes)
    for item in molecules:
        inside = (distances_to_boxes(points, item.box[None]) < 0.1).mean()
        if inside > 0.85 and distances_to_boxes(ends, item.ink).min(1).max() < 1.1:
            return True
    return False


def _rejoined(lines: list[Item]) -> list[Item]:
    """A PDF often starts a new line at each script or change of font."""
    joined: list[Item] = []
    for line in sorted(lines, key=lambda line: line.box[0]):
        for other in reversed(joined):
            if line.box[1] > other.box[3] or other.box[1] > line.box[3]:
                continue
            across, down = line.gaps(other)
            if -0.5 < across < SAME_LINE_GAP * 0.5 and -down > 0.55 * min(line.size[1], other.size[1]):
                other.text += " " * bool(across > 0.15) + line.text
                other.box = _around([other, line])
                break
        else:
            joined.append(line)
    return sorted(joined, key=lambda line: (line.box[1], line.box[0]))


def _around(items: list[Item]) -> Floats:
    return np.array(union(tuple(item.box.tolist()) for item in items), np.float32)


def as_one(lines: list[Item]) -> Item:
    rows = sorted(lines, key=lambda line: line.centre[1])
    text = ""
    while rows:
        row = [line for line in rows if line.centre[1] - rows[0].centre[1] < 0.45]
        text += " ".join(line.text for line in sorted(row, key=lambda line: line.box[0])) + "\n"
        rows = rows[len(row) :]
    return Item(_around(lines), text.strip())


def are_stacked(a: Item, b: Item, gap: float = NEXT_LINE_GAP) -> bool:
    across, down = a.gaps(b)
    return bool(across < -0.3 * min(a.size[0], b.size[0]) and down < gap)


def blocks(lines: list[Item], gap: float = NEXT_LINE_GAP) -> list[list[Item]]:
    """Lines grouped with those just above, below and beside them."""
    groups: list[list[Item]] = []
    for line in lines:
        near = [g for g in groups if any(are_stacked(line, o, gap) or _are_abreast(line, o) for o in g)]
        groups = [group for group in groups if group not in near] + [[*(o for group in near for o in group), line]]
    return groups


def _are_abreast(a: Item, b: Item) -> bool:
    across, down = a.gaps(b)
    return bool(across < SAME_LINE_GAP and down < -0.5)
