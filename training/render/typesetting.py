"""Whole lines of text, as the layout and line networks learn them."""

import re
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from chemextract.vision.ink import Ink
from chemextract.vision.vocabulary import FOREIGN, LINE_ALPHABET
from training.render.fonts import BOLD, BUILT_IN, ITALIC, SANS, SERIF, font_for, system_fonts
from training.render.lettering import TOKEN, set_text
from training.render.sketch import Sketch
from training.render.style import Style

FONT_PX = 30
BASELINE, HEIGHT = 1.1, 1.6  # font sizes from a stamp's top
ASCENT, DESCENT = 0.85, 0.28  # font sizes from the baseline to the top and bottom of a line's box
LIGATURES = (("ff", "\ufb00"), ("fi", "\ufb01"), ("fl", "\ufb02"))
AS_READ = str.maketrans("′’‘″“”•–—−‐µ∆º═", "'''\"\"\"·----μΔ°=")


@dataclass
class LineStamp:
    ink: Ink  # `HEIGHT` font sizes high, and as wide as its ink
    text: str


def random_text_style(rng: Random) -> Style:
    other = rng.choice(system_fonts() or BUILT_IN)
    return Style(
        font=rng.choice((SERIF, SERIF, SERIF, SANS, SANS, SANS, rng.choice(BUILT_IN), other, other, other)),
        font_size=FONT_PX,
        script_size=rng.uniform(0.52, 0.78),
        script_drop=rng.uniform(0.06, 0.32),
        tracking=rng.choice((0, rng.uniform(-0.045, 0.04))),
        slant_scripts=rng.random() < 0.4,
    )


def line_stamp(markup: str, style: Style, rng: Random) -> LineStamp:
    """Some words are bold or italic, and the spaces are stretched as in justified text."""
    space = FONT_PX * rng.choice((0.27, 0.3, rng.uniform(0.11, 0.24), rng.uniform(0.2, 0.45), rng.uniform(0.22, 0.9)))
    variant = rng.choice((BOLD, ITALIC)).get(style.font, style.font)
    share, sketch, x = rng.choice((0, 0, 0.15, 0.15, 0.3, 1)), Sketch(), 0.0
    known = [pair for pair in LIGATURES if all(font_for(f, pair[1]) == f for f in (style.font, variant))]
    ligatures = known if rng.random() < 0.6 else []
    for word in markup.split():
        for letters, ligature in ligatures:
            word = re.sub(f"(?<![_^~]){letters}", ligature, word)
        lettering = set_text(word, replace(style, font=variant) if rng.random() < share else style)
        x -= lettering.line[0]
        sketch.add(lettering.sketch, shift=(x, FONT_PX * BASELINE - lettering.cap_height / 2))
        x += lettering.line[1] + space + 0.06 * FONT_PX
    text = "".join(char for _, char in TOKEN.findall(" ".join(markup.split()))).translate(AS_READ)
    text = re.sub(f"{FOREIGN}+", FOREIGN, "".join(char if char in LINE_ALPHABET else FOREIGN for char in text))
    width = int(np.ceil(x - space - 0.06 * FONT_PX)) + 1
    return LineStamp(sketch.to_ink(max(width, 2), int(FONT_PX * HEIGHT)), text)
