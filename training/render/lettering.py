"""Sets text. In markup, `_` lowers the next character, `^` raises it and `~` slants it."""

import re
from dataclasses import dataclass, field

import numpy as np

from chemextract.vision.vocabulary import ALPHABET, FOREIGN, SUPERSCRIPTS
from training.render.fonts import ITALIC, font_for, glyph_shape
from training.render.sketch import Glyph, Points, Sketch, circle
from training.render.style import Style

TOKEN = re.compile(r"([_^~]?)(.)")


@dataclass
class Lettering:
    """A piece of text, set with its origin at the left end of the line through the middle of its capitals."""

    text: str  # what the label network should read
    cap_height: float
    sketch: Sketch = field(default_factory=Sketch)
    boxes: Points = field(default_factory=lambda: np.zeros((0, 4)))  # one a glyph
    line: tuple[float, float] = (0.0, 0.0)  # where the main line's ink starts and ends

    @property
    def box(self) -> Points:
        return np.concatenate([self.boxes[:, :2].min(0), self.boxes[:, 2:].max(0)])

    def port(self, right: bool) -> float:
        """The x at which a bond to the first or last letter aims."""
        start, end = self.line
        inset = (end - start) / 2 if end - start < 1.25 * self.cap_height else 0.45 * self.cap_height
        return end - inset if right else start + inset

    def stack(self, other: "Lettering", dx: float, dy: float) -> None:
        self.sketch.add(other.sketch, shift=(dx, dy))
        self.boxes = np.concatenate([self.boxes, other.boxes + np.array([dx, dy, dx, dy])])
        self.text += other.text


def formula(text: str) -> str:
    """Markup for a formula typed flat: counts are lowered, and a final charge is raised."""
    text = re.sub(r"(?<=[A-Za-z)\]])\d+", lambda count: "".join("_" + digit for digit in count[0]), text)
    return re.sub(r"(?<=[^^])([+-])$", r"^\1", text)


def set_text(markup: str, style: Style) -> Lettering:
    size = style.font_size
    cap_height = -glyph_shape(style.font, "H").box[1] * size
    lettering = Lettering("", cap_height)
    boxes, x = list[tuple[float, ...]](), 0.0
    for mark, char in TOKEN.findall(markup):
        shown = "–" if char == "-" and mark == "^" else char
        slanted = mark == "~" or (style.slant_scripts and mark and char.islower())
        font = font_for(ITALIC.get(style.font, style.font) if slanted else style.font, shown)
        gap = style.charge_gap * size * (mark == "^" and char in "+-")
        scale = style.script_size if mark in ("_", "^") else 1.0
        baseline = cap_height / 2 + size * {"_": style.script_drop, "^": -style.script_rise}.get(mark, 0.0)
        glyph = Glyph(shown, font, size * scale, x + gap * bool(boxes), baseline - gap / 2)
        x += (glyph_shape(font, shown).advance + style.tracking) * size * scale + gap
        box = glyph.box
        if style.circle_charges and mark == "^" and char in "+-":
            radius = 0.4 * glyph.size
            glyph.x += 0.15 * glyph.size
            x += 0.3 * glyph.size
            cx, cy = np.reshape(glyph.box, (2, 2)).mean(0)
            lettering.sketch.stroke(circle((cx, cy), radius), 0.06 * size)
            box = (cx - radius, cy - radius, cx + radius, cy + radius)
        lettering.sketch.glyphs.append(glyph)
        if char != " ":
            boxes.append(box)
            lettering.text += _as_read(mark, char)
    lettering.boxes = np.array(boxes)
    lettering.line = (float(lettering.boxes[:, 0].min()), float(lettering.boxes[:, 2].max()))
    return lettering


def _as_read(mark: str, char: str) -> str:
    if mark == "^" and char.isdigit():
        return SUPERSCRIPTS[int(char)]
    char = {"′": "'", "’": "'", "″": '"', "•": "·", "–": "-"}.get(char, char)
    return char if char in ALPHABET else FOREIGN
