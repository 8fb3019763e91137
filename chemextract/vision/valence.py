"""Chooses what each label means, so that every atom's valence works out."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from rdkit import Chem

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import Group, Stub, read_label
from chemextract.chem.structure import ATTACHMENT, labelled_atom
from chemextract.vision.figure import Figure, Mark, Stroke, reachable
from chemextract.vision.vocabulary import Line, Node

MOST_REPAIRS = 10  # a figure that needs more is no molecule
MOST_MISFITS = 3
MOST_READINGS = 14
LEAST_READING_ODDS = 0.002
WRONG_HYDROGENS_ODDS = 0.35  # drawings do omit hydrogens, but a missed bond looks the same
UNWRITTEN_CHARGE_ODDS = 0.7
VARIABLE_ODDS = 0.6  # against an element that reads as well
RARE_ELEMENT_ODDS = 0.5
UNKNOWN_ODDS = 0.03  # a label that the grammar rejects wins only over readings less likely than this
MISFIT_ODDS = 0.1
UNBONDED_ODDS = 0.3  # of an atom or a label that ends up with no bond
CROWDED_METHYL_ODDS = 0.9
SURE_BOND = 0.995
LEAST_BOND_ODDS = 1e-3  # the network is never surer than this that an order is wrong
IMPOSSIBLE = 1e-5
COMMON_ELEMENTS = frozenset("H C N O F P S Cl Br I B Si".split())
SIDEWAYS = 0.5  # a bond steeper than this slope meets its label from above or below


@dataclass
class Meaning:
    text: str
    group: Group | None  # None if the label is not understood
    certainty: float
    score: float  # the certainty, less a bias against variables and unknown text
    fits: bool = False  # it was understood, and its hydrogens and charge suit its bonds


def settle_valences(figure: Figure) -> dict[Mark, Meaning]:
    """Reads every label, and changes a bond's order wherever the atoms at its ends gain more than the bond loses."""

    @cache
    def meaning(mark: Mark, _bonds: tuple[tuple[Stroke, int], ...]) -> Meaning:
        return _meaning(mark)

    def current(mark: Mark) -> Meaning:
        return meaning(mark, tuple((stroke, stroke.order) for stroke in mark.strokes))

    def fit(mark: Mark) -> float:
        if not mark.strokes:
            return UNBONDED_ODDS if mark.text is None or read_label(mark.text.best) else 1.0
        if mark.text:
            return current(mark).score
        return IMPOSSIBLE ** max(mark.valence - 4, 0) if mark.kind == Node.VERTEX else 1.0

    def score(stroke: Stroke, order: int) -> float:
        before = stroke.order
        stroke.redraw(order)
        value = max(stroke.certainty, LEAST_BOND_ODDS) * fit(stroke.a) * fit(stroke.b)
        stroke.redraw(before)
        return value

    fits = {mark: fit(mark) for mark in {mark for stroke in figure.candidates for mark in (stroke.a, stroke.b)}}
    doubtful = sum(stroke.certainty < 0.9 for stroke in figure.candidates)
    misfits = sum(value < UNKNOWN_ODDS for value in fits.values())
    hopeless = misfits > MOST_MISFITS and doubtful > MOST_REPAIRS  # a 3-D model or a photograph; repairs take seconds
    for _ in range(0 if hopeless else MOST_REPAIRS):
        moves = []
        for stroke in figure.candidates:
            now = max(stroke.certainty, LEAST_BOND_ODDS) * fits[stroke.a] * fits[stroke.b]
            if now > 0.5:  # no other order is that likely
                continue
            hopeful = (order for order, odds in enumerate(stroke.order_odds) if max(odds, LEAST_BOND_ODDS) > now)
            moves += [(score(stroke, order) / now, stroke, order) for order in hopeful if order != stroke.order]
        if not any(gain > 1.01 for gain, _, _ in moves):
            break
        _, stroke, order = max(moves, key=lambda move: move[0])
        stroke.redraw(order)
        fits |= {mark: fit(mark) for mark in (stroke.a, stroke.b)}
    for mark in [mark for mark in figure.marks if mark.text and len(mark.strokes) > 1]:
        group = current(mark).group
        if (
            group
            and group.hydrogens
            and usual_hydrogens(group.mol.GetAtomWithIdx(0), mark.valence) == group.hydrogens - 1
        ):
            _open_ring_at(mark)
    _keep_as_methyls(figure)
    return _with_cyclohexyl({mark: current(mark) for mark in figure.marks if mark.text})


def _open_ring_at(label: Mark) -> None:
    """An OH in a ring, with its H plainly printed, has one bond too many. The least sure one goes."""
    singles = [stroke for stroke in label.strokes if stroke.order == 1 and not stroke.other(label).text]
    weakest = min(singles, key=lambda stroke: stroke.certainty, default=None)
    if weakest and weakest.certainty < SURE_BOND and weakest.other(label) in reachable(label, (weakest,)):
        weakest.redraw(0)


def _keep_as_methyls(figure: Figure) -> None:
    """A line that is plainly drawn, but that its label has no room for, only ends near that label."""
    for stroke in figure.candidates:
        label, atom = (stroke.a, stroke.b) if stroke.a.text else (stroke.b, stroke.a)
        plain = not stroke.order and stroke.odds[Line.SINGLE] > 0.5
        if plain and label.text and label.strokes and not atom.text and 0 < atom.valence < 4:
            stroke.stop_short_of(label, CROWDED_METHYL_ODDS)


def _with_cyclohexyl(meanings: dict[Mark, Meaning]) -> dict[Mark, Meaning]:
    """Cy is "some ring" among other variables, and cyclohexyl in a drawing that has none."""
    variables = [mark for mark, meaning in meanings.items() if meaning.group and meaning.group.has_variables]
    if all(meanings[mark].text == "Cy" and mark.valence == 1 for mark in variables):
        for mark in variables:
            meanings[mark] = Meaning("cHex", read_label("cHex"), 0.8 * meanings[mark].certainty, 0)
    return meanings


def usual_hydrogens(atom: Chem.Atom, valence: int) -> int | None:
    """How many hydrogens complete the atom; None if it has too many bonds already."""
    return _usual_hydrogens(atom.GetAtomicNum(), atom.GetFormalCharge(), valence)


@cache
def _usual_hydrogens(number: int, charge: int, valence: int) -> int | None:
    table = Chem.GetPeriodicTable()
    allowed = list(table.GetValenceList(max(number - charge, 1)))
    if -1 in allowed or -1 in table.GetValenceList(number):
        return 0
    return min((total - valence for total in allowed if total >= valence), default=None)


def _stubs(mark: Mark, text: str) -> tuple[Stub, ...]:
    assert mark.text is not None
    stubs, (left, top, right, bottom) = [], mark.text.box.tolist()
    reach = min(0.8 * (bottom - top), 0.45 * (right - left))
    for stroke in mark.strokes:
        (x, y), (far_x, far_y) = stroke.ends.tolist()[:: 1 if mark is stroke.a else -1]
        dx, dy = far_x - x, far_y - y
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
    best = Meaning(mark.text.best.translate(FLAT) or "?", None, 0.0, IMPOSSIBLE)
    for rank, (reading, probability) in enumerate(mark.text.readings(lambda: max(best.score, LEAST_READING_ODDS))):  # noqa: B023
        if rank == 0:
            # Text that is a label, only not with these bonds, is more likely to have a bond wrong than to be new.
            best.score = max(probability, 0.1) * UNKNOWN_ODDS * (MISFIT_ODDS if read_label(reading) else 1)
        if probability <= best.score or rank == MOST_READINGS or probability < LEAST_READING_ODDS:
            break
        text = reading.strip(",;.:·" + "[" * ("]" not in reading) + "]" * ("[" not in reading)) or reading
        stubs = _stubs(mark, text)
        group, odds = _fitted(read_label(text, stubs), text, mark.valence)
        if opened := _with_free_valence(text, stubs):
            group, odds = opened, VARIABLE_ODDS
        if group and probability * odds > best.score:
            best = Meaning(
                text, group, probability * (1 if group.has_variables else odds), probability * odds, odds >= 0.5
            )
            if odds == 1:
                break
    return best


def _with_free_valence(text: str, stubs: tuple[Stub, ...]) -> Group | None:
    """The dash of a typed -CH2- is a bond to nothing. A carbanion, which it resembles, is far rarer."""
    at_left = bool(re.match(r"-C(?![a-z])", text)) and all(place > 0 for place, _ in stubs)
    at_right = bool(re.search(r"CH2?-$", text)) and all(place < len(text) for place, _ in stubs)
    if at_left == at_right:
        return None
    bare = text.strip("-")
    group = read_label(bare, (*((place - at_left, order) for place, order in stubs), (len(bare) * at_right, 1)))
    if group is None or (group.hydrogens is not None and group.hydrogens + sum(order for _, order in stubs) != 3):
        return None
    mol = Chem.RWMol(group.mol)
    mol.AddBond(group.ends[-1], mol.AddAtom(labelled_atom(ATTACHMENT)), Chem.BondType.SINGLE)
    return Group(mol.GetMol(), group.ends[:-1], group.repeats)


@lru_cache(maxsize=20_000)
def _fitted(group: Group | None, text: str, valence: int) -> tuple[Group | None, float]:
    """The group, with a charge added if its bonds demand one, and how well it suits them."""
    if group is None:
        return None, 0.0
    if group.hydrogens is None:
        misread = (text, valence) in (("Q", 2), ("R", 5), ("R", 3))  # =O and P with a speck
        charged_carbon = "-" in text and any(
            a.GetFormalCharge() and a.GetAtomicNum() == 6 for a in group.mol.GetAtoms()
        )
        odds = 0.25 if misread or (charged_carbon and text != "NC") else VARIABLE_ODDS if group.has_variables else 1.0
        return group, odds / (1 + max(group.oddity - 0.45, 0) ** 2)
    atom = group.mol.GetAtomWithIdx(0)
    odds = 1.0 if atom.GetSymbol() in COMMON_ELEMENTS else RARE_ELEMENT_ODDS
    odds *= 0.3 if atom.GetSymbol() == "C" and atom.GetFormalCharge() and valence < 3 else 1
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
        return Group(charged, group.ends, hydrogens=0), 0.1 if atom.GetSymbol() == "O" else UNWRITTEN_CHARGE_ODDS
    return (group, 0.05) if usual_hydrogens(atom, valence) is not None else (None, 0.0)
