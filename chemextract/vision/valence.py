"""Chooses what each label means, so that every atom's valence works out."""

from dataclasses import dataclass

from rdkit import Chem

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import Group, Stub, read_label
from chemextract.vision.figure import Figure, Mark, Stroke, likeliest_line
from chemextract.vision.vocabulary import Line, Node

MOST_READINGS = 14
WRONG_HYDROGENS_ODDS = 0.35  # drawings do omit hydrogens, but a missed bond looks the same
VARIABLE_ODDS = 0.6  # against an element that reads as well
RARE_ELEMENT_ODDS = 0.5
UNKNOWN_ODDS = 0.03  # a label that the grammar rejects wins only over readings less likely than this
COMMON_ELEMENTS = frozenset("H C N O F P S Cl Br I B Si".split())
SIDEWAYS = 0.5  # a bond steeper than this slope meets its label from above or below


@dataclass
class Meaning:
    text: str
    group: Group | None  # None if the label is not understood
    certainty: float


def settle_valences(figure: Figure) -> dict[Mark, Meaning]:
    """Reads every label. Where an atom has too many bonds, the least certain one is lowered or removed."""
    meanings = {}
    queue = list(figure.marks)
    while queue:
        mark = queue.pop()
        if not mark.strokes:
            continue
        if mark.text:
            meanings[mark] = _meaning(mark)
            group = meanings[mark].group
            # An unknown label may be a known one with a bond too many.
            excess = group is None and _meaning_with_fewer_bonds(mark)
        else:
            excess = mark.kind == Node.VERTEX and mark.valence > 4
        if excess:
            queue += [mark, _weaken_a_bond(figure, mark)]
    return {mark: meaning for mark, meaning in meanings.items() if mark.strokes}


def usual_hydrogens(atom: Chem.Atom, valence: int) -> int | None:
    """How many hydrogens complete the atom; None if it has too many bonds already."""
    table, number = Chem.GetPeriodicTable(), atom.GetAtomicNum()
    allowed = list(table.GetValenceList(max(number - atom.GetFormalCharge(), 1)))
    if -1 in allowed or -1 in table.GetValenceList(number):
        return 0
    return min((total - valence for total in allowed if total >= valence), default=None)


def _stubs(mark: Mark, text: str) -> tuple[Stub, ...]:
    assert mark.text is not None
    stubs = []
    for stroke in mark.strokes:
        x = stroke.end_at(mark)[0]
        dx, dy = stroke.end_at(stroke.other(mark)) - stroke.end_at(mark)
        left, _, right, _ = mark.text.box
        reach = min(0.8 * float(mark.text.box[3] - mark.text.box[1]), 0.45 * (right - left))
        if x < left + reach and (x < right - reach or dx < 0):
            place = 0.0
        elif x > right - reach:
            place = len(text)
        elif abs(dx) * SIDEWAYS > abs(dy) or len(mark.strokes) == 2 and abs(dx) > 0.5 * abs(dy):
            place = len(text) * (dx > 0)
        else:
            place = min(((abs(at - x), k) for k, at in enumerate(mark.text.places)), default=(0, 0))[1] + 0.5
        stubs.append((place, stroke.order))
    return tuple(stubs)


def _meaning(mark: Mark) -> Meaning:
    assert mark.text is not None
    best, score = Meaning(mark.text.best.translate(FLAT) or "?", None, 0.0), 0.0
    for rank, (reading, probability) in enumerate(mark.text.readings()):
        score = score or UNKNOWN_ODDS * probability
        if probability <= score or rank == MOST_READINGS:
            break
        text = reading.strip(",;.:·") or reading
        group, odds = _fitted(read_label(text, _stubs(mark, text)), mark.valence)
        if group and probability * odds > score:
            score = probability * odds
            best = Meaning(text, group, probability if group.has_variables else score)
            if odds == 1:
                break
    return best


def _fitted(group: Group | None, valence: int) -> tuple[Group | None, float]:
    """The group, with a charge added if its bonds demand one, and how well it suits them."""
    if group is None:
        return None, 0.0
    if group.hydrogens is None:
        return group, (VARIABLE_ODDS if group.has_variables else 1.0) / (1 + group.oddity**2)
    atom = group.mol.GetAtomWithIdx(0)
    odds = 1.0 if atom.GetSymbol() in COMMON_ELEMENTS else RARE_ELEMENT_ODDS
    usual = usual_hydrogens(atom, valence + group.hydrogens)
    if usual is not None:
        hypervalent_halogen = atom.GetSymbol() == "I" and valence > 1 and not atom.GetFormalCharge()
        return group, odds * (WRONG_HYDROGENS_ODDS if usual or hypervalent_halogen else 1.0)
    charge = {"N": 1, "O": 1, "B": -1}.get(atom.GetSymbol(), 0)
    if atom.GetSymbol() == "N" and valence == 5:  # a nitro group or N-oxide drawn without charges; RDKit separates them
        return group, 0.8
    charged = Chem.Mol(group.mol)
    charged.GetAtomWithIdx(0).SetFormalCharge(charge)
    if (
        charge
        and not atom.GetFormalCharge()
        and usual_hydrogens(charged.GetAtomWithIdx(0), valence) == 0
        and not group.hydrogens
    ):
        return Group(charged, group.ends, hydrogens=0), 0.1 if atom.GetSymbol() == "O" else 0.7
    return (group, 0.15) if usual_hydrogens(atom, valence) is not None else (None, 0.0)


def _meaning_with_fewer_bonds(mark: Mark) -> bool:
    assert mark.text is not None
    doubtful = min(stroke.certainty for stroke in mark.strokes) < 0.97
    return doubtful and mark.valence > 1 and read_label(mark.text.best) is not None


def _weaken_a_bond(figure: Figure, mark: Mark) -> Mark:
    """Returns the mark at the bond's other end."""

    def lowered(stroke: Stroke) -> Line:
        return likeliest_line(stroke.odds, stroke.order - 1) if stroke.order > 1 else Line.NONE

    stroke = max(mark.strokes, key=lambda s: s.odds[lowered(s)] / s.certainty)
    stroke.line = lowered(stroke)
    if stroke.line == Line.NONE:
        figure.rejected.append(float(stroke.odds[Line.NONE]))
        figure.remove_stroke(stroke)
    return stroke.other(mark)
