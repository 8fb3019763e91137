"""The text that belongs to a drawing: its number, its name, its yield and its list of substituents."""

import re

from chemextract.pages.compound_numbers import CORE, NOT_A_NUMBER
from chemextract.reactions.scene import Item, Scene, are_stacked

NUMBER_START = re.compile(
    rf"(?:\([+±RSEZ,-]+\)-|(?:rac|cis|trans|ent)-)?[(\[]?(?P<number>{CORE}|[A-Z])[)\]]?(?![\w%°.)])"
)
REACH = 2.6  # font sizes below a drawing
LINE_GAP = 0.8
MOST_LINES = 30


def number_in(text: str) -> str | None:
    """The compound number with which `text` starts."""
    match = NUMBER_START.match(text)
    if (
        not match
        or NOT_A_NUMBER.fullmatch(match["number"])
        or re.match(r"\s*(=|%|°|h\b|min|eq|mol|steps)", text[match.end() :])
    ):
        return None
    return match["number"]


def caption_cost(line: Item, molecule: Item) -> float:
    """Below about 1, the line is surely this molecule's caption; infinite if it cannot be."""
    across, down = line.gaps(molecule)
    (_, top, _, bottom), width = molecule.box, molecule.size[0]
    own_number = bool(molecule.molecule and molecule.molecule.label and molecule.molecule.label in line.text)
    inside = across < 0 and down < 0
    low = line.centre[1] > top + 0.55 * (bottom - top)
    if line.is_prose or down > REACH + own_number or across > (0.5 if own_number else -0.3) or not (low or inside):
        return float("inf")
    off_centre = abs(line.centre[0] - molecule.centre[0]) / (width + 2)
    return float(0.35 * max(down, 0) + 3 * off_centre + (0 if own_number else 0.3 if number_in(line.text) else 1.0))


def attach_captions(scene: Scene, rival_costs: dict[Item, float]) -> None:
    """`rival_costs` says how well each line would serve as an arrow's conditions."""
    free = set(scene.lines)
    options = [
        (cost, k, line, molecule)
        for k, line in enumerate(scene.lines)
        for molecule in scene.molecules
        if line.box[1] < molecule.box[3] + REACH + 1 and line.box[3] > molecule.box[1]
        if (cost := caption_cost(line, molecule)) < min(rival_costs.get(line, 3), 3)
    ]
    for *_, line, molecule in sorted(options, key=lambda option: option[:2]):
        if line in free and not any(other.box[3] < line.box[1] - LINE_GAP for other in molecule.caption[:1]):
            molecule.caption.append(line)
            free.remove(line)
    for molecule in scene.molecules:
        for line in molecule.caption:
            below = (other for other in scene.lines if other in free and 0 < other.centre[1] - line.centre[1] < 2.2)
            for other in [other for other in below if are_stacked(line, other, LINE_GAP) and not other.is_prose]:
                if rival_costs.get(other, 9) > 1.5 and len(molecule.caption) < MOST_LINES:
                    molecule.caption.append(other)
                    free.remove(other)
        molecule.caption.sort(key=lambda line: line.centre[1])
