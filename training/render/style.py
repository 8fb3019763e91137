"""The look of one drawing. Lengths are in bond lengths."""

from dataclasses import dataclass
from random import Random

from training.render.fonts import BUILT_IN, HANDWRITING_PATTERNS, SANS, SERIF, TYPEWRITER_PATTERNS, system_fonts


@dataclass(frozen=True)
class Style:
    """The defaults are those of ChemDraw's ACS template."""

    font: str = SANS
    font_size: float = 0.69
    script_size: float = 0.75  # of the font size
    script_drop: float = 0.22  # of the font size
    script_rise: float = 0.38  # of the font size
    tracking: float = 0.0  # extra space between letters, of the font size
    line_width: float = 0.042
    double_gap: float = 0.18
    inner_trim: float = 0.12  # how much shorter a double bond's second line is at each end
    label_margin: float = 0.11
    wedge_width: float = 0.21
    hash_step: float = 0.17
    vertex_gap: float = 0.0  # typewritten bonds stop short of each other
    branch_gap: float = 0.0  # a typed bond stops this far short of a ring
    slip: float = 0.0  # how far a line inked after the typing misses its label
    pale_share: float = 0.0  # of the bonds that are grey, as at the back of a cage
    centre_doubles: bool = False
    mirror_labels: bool = True  # HO2C, not CO2H, at a left end
    stack_hydrogens: bool = True
    charge_gap: float = 0.0  # of the font size
    slant_scripts: bool = False  # italic letters in R^a and (CH2)_n
    punctuation: float = 0.0  # the share of end labels followed by a comma or a full stop
    circle_charges: bool = False
    crossing_gap: float = 0.0  # a bond that passes behind another is broken this far on each side
    tremor: float = 0.0  # how far a hand-drawn line strays


def random_style(rng: Random, old: bool = False) -> Style:
    """ChemDraw, a patent office's redrawing, an old typewritten or inked original, or handwriting."""
    family = "old" if old else rng.choices(("chemdraw", "patent", "old", "hand"), (0.39, 0.29, 0.26, 0.06))[0]
    any_font = rng.choice(system_fonts() if system_fonts() and rng.random() < 0.55 else BUILT_IN)
    old = family == "old"
    if family == "patent":
        font = SERIF if rng.random() < 0.7 else any_font
        size, width = rng.uniform(0.45, 0.8), rng.uniform(0.02, 0.06)
    elif family == "chemdraw":
        font = SANS if rng.random() < 0.55 else any_font
        size, width = rng.uniform(0.36, 0.9), rng.uniform(0.02, 0.085)
    elif family == "hand":
        font = rng.choice(system_fonts(HANDWRITING_PATTERNS) or BUILT_IN)
        size, width = rng.uniform(0.5, 1.0), rng.uniform(0.03, 0.09)
    else:
        font = rng.choice(system_fonts(TYPEWRITER_PATTERNS) or BUILT_IN) if rng.random() < 0.3 else any_font
        size, width = rng.uniform(0.45, 1.15), rng.uniform(0.03, 0.14)
    return Style(
        font=font,
        font_size=size,
        script_size=rng.uniform(0.6, 1.0 if old else 0.8),
        script_drop=rng.uniform(0.0, 0.5) if old else rng.uniform(0.12, 0.28),
        script_rise=rng.uniform(0.3, 0.7) if old else rng.uniform(0.3, 0.45),
        tracking=rng.uniform(-0.04, 0.2) if old and rng.random() < 0.5 else rng.uniform(-0.03, 0.03),
        line_width=width,
        double_gap=max(rng.triangular(0.08, 0.37, 0.17), width + rng.uniform(0.035, 0.12)),
        inner_trim=rng.uniform(0.05, 0.26),
        label_margin=rng.uniform(0.2, 0.45) if old and rng.random() < 0.15 else rng.uniform(0.0 if old else 0.03, 0.2),
        wedge_width=max(rng.uniform(0.13, 0.32), width * 2.4),
        hash_step=max(rng.uniform(0.09, 0.22), width * 1.7),
        vertex_gap=rng.uniform(0.05, 0.14) if old and rng.random() < 0.06 else 0.0,
        branch_gap=rng.uniform(0.08, 0.3) if old and rng.random() < 0.2 else 0.0,
        slip=rng.uniform(0, 0.13) if family == "hand" or (old and rng.random() < 0.6) else 0.0,
        pale_share=0.25 * (family == "chemdraw" and rng.random() < 0.08),
        centre_doubles=rng.random() < (0.3 if old else 0.08),
        mirror_labels=rng.random() < (0.55 if old else 0.92),
        stack_hydrogens=rng.random() < 0.85,
        charge_gap=rng.choice((0, 0, rng.uniform(0, 0.25))),
        slant_scripts=rng.random() < 0.35,
        punctuation=0.03,
        circle_charges=rng.random() < 0.3,
        crossing_gap=rng.choice((0, rng.uniform(0.08, 0.18))),
        tremor=rng.uniform(0.01, 0.045) * (family == "hand"),
    )
