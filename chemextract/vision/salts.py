"""Charges, counter-ions and the counts of a salt's parts."""

import re
from itertools import takewhile

import numpy as np
from rdkit import Chem

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import is_variable, read_counter_ion
from chemextract.chem.structure import ATTACHMENT, Repeat, Structure, labelled_atom
from chemextract.vision.draft import Draft
from chemextract.vision.figure import box_of, distances_to_boxes
from chemextract.vision.glyphs import bracketed_count
from chemextract.vision.markush_marks import count_of
from chemextract.vision.valence import UNWRITTEN_CHARGE_ODDS, WRONG_HYDROGENS_ODDS

LEAST_ION_ODDS = 0.1
SALT_WORDS = re.compile(
    r"^·.*[A-Z].|(?i:[a-z]{3}ate$|.dro(ch|br)|(or|om|od)ide$|salt$)(?<![Ii]ntermediate)(?<![Ss]ubstrate)"
)
CHARGE_REACH = 0.6  # bond lengths from a lone charge sign to its atom
COUNT_REACH = 0.7  # bond lengths from a bracket's foot to its count


def add_loose_charges(draft: Draft) -> None:
    for text in draft.unused_texts():
        if text.best not in ("+", "-", "*"):
            continue
        centre = (text.box[:2] + text.box[2:]) / 2
        marks = draft.figure.marks
        spans = np.array([mark.box for mark in marks])
        distances = distances_to_boxes(centre[None], spans)[0] / draft.figure.bond_px
        mark = marks[int(np.argmin(distances - [0.15 * bool(mark.text) for mark in marks]))]
        if distances.min() > CHARGE_REACH:
            continue
        atom = draft.mol.GetAtomWithIdx(draft.atoms[mark][0])
        if text.best == "*":
            if mark.valence > 1 or mark.text:  # beside an atom inside the drawing, a star marks a stereocentre
                continue
            draft.mol.ReplaceAtom(atom.GetIdx(), labelled_atom(ATTACHMENT))
        elif len(draft.atoms[mark]) == 1 and atom.GetAtomicNum() and _can_carry(atom, mark.valence, text.best):
            atom.SetFormalCharge(1 if text.best == "+" else -1)
            draft.doubts.append(1.0 if mark.text else 0.5)
        elif len(draft.atoms[mark]) > 1 or not atom.GetFormalCharge():
            draft.doubt(f"a {text.best} sign beside the structure fits no atom, and is left out", 0.5)
        draft.used_texts.append(text)


def add_counter_ions(draft: Draft) -> None:
    if not draft.figure.loose_texts:
        return
    charge = Chem.GetFormalCharge(draft.mol)
    for text in draft.unused_texts():
        likely = takewhile(lambda reading: reading[1] > LEAST_ION_ODDS, text.readings(lambda: LEAST_ION_ODDS))
        # A formula that no bond touches cannot be CH: it is ClH, with the l run into the H.
        spellings = (re.sub(r"^(CH)+$", lambda run: "ClH" * (len(run[0]) // 2), reading) for reading, _ in likely)
        ion = next(filter(None, (read_counter_ion(spelling, -charge) for spelling in spellings)), None)
        if (
            ion is None
            and charge
            and is_variable(name := text.best.translate(FLAT).strip("·.,+-"))
            and text.best[-1] in "+-"
        ):
            ion = Chem.RWMol()
            ion.AddAtom(labelled_atom(name))
            ion.GetAtomWithIdx(0).SetFormalCharge(1 if text.best[-1] == "+" else -1)
        if ion is not None:
            Chem.Kekulize(ion, clearAromaticFlags=True)
            draft.mol.InsertMol(ion)
            draft.used_texts.append(text)
    named = [text.best for text in draft.unused_texts() if SALT_WORDS.search(text.best)]
    if named and len(Chem.GetMolFrags(draft.mol)) - len(draft.floating) == 1:
        draft.doubt(f"{named[0]!r} seems to name a salt or solvate, and is left out")


def balance_charges(draft: Draft) -> None:
    """A minus sign is a few pixels. An atom drawn one hydrogen short, in a drawing with a spare plus, had one."""
    spare = Chem.GetFormalCharge(draft.mol)
    for mark in draft.figure.marks if spare > 0 else ():
        meaning, atom = draft.meanings.get(mark), draft.mol.GetAtomWithIdx(draft.atoms[mark][0])
        bare = meaning and meaning.group and meaning.group.hydrogens == 0 and not atom.GetFormalCharge()
        if spare and meaning and bare and (atom.GetSymbol(), mark.valence) in (("O", 1), ("S", 1), ("N", 2), ("C", 3)):
            beside_plus = any(other.GetFormalCharge() > 0 for other in atom.GetNeighbors())
            if beside_plus or atom.GetSymbol() != "C":
                atom.SetFormalCharge(-1)
                meaning.certainty = min(meaning.certainty / WRONG_HYDROGENS_ODDS, 0.95)
                spare -= 1


def trust_dative_bonds(draft: Draft) -> None:
    """Chemists leave the charges off a bond from nitrogen to boron, so those are no cause for doubt."""
    for stroke in draft.figure.strokes:
        if stroke.a.text and stroke.b.text and {draft.meanings[end].text for end in (stroke.a, stroke.b)} == {"N", "B"}:
            atoms = [draft.mol.GetAtomWithIdx(draft.atoms[end][0]) for end in (stroke.a, stroke.b)]
            for end in (stroke.a, stroke.b) if {atom.GetFormalCharge() for atom in atoms} == {1, -1} else ():
                draft.meanings[end].certainty = min(draft.meanings[end].certainty / UNWRITTEN_CHARGE_ODDS, 1)


def copy_counted_fragments(draft: Draft) -> None:
    """[molecule]2 in a salt is two of them; [molecule]n is a repeat."""
    for fragment in draft.figure.fragments() if draft.figure.loose_texts else ():
        foot = bracketed_count(box_of(fragment), draft.figure.blobs, draft.figure.bond_px)
        count = count_of(draft.take_text_near(foot, COUNT_REACH)) if foot is not None else ""
        atoms = {atom for mark in fragment for atom in draft.atoms[mark]}
        if count in ("2", "3", "4"):
            copy = Structure(draft.mol).without(set(range(draft.mol.GetNumAtoms())) - atoms).mol
            for _ in range(int(count) - 1):
                draft.mol.InsertMol(copy)
        elif count:
            body = {atom for atom in atoms if Structure(draft.mol).labels().get(atom) != ATTACHMENT}
            draft.repeats.append(Repeat(frozenset(body), count))


def _can_carry(atom: Chem.Atom, valence: int, sign: str) -> bool:
    room = {"C": 3, "N": 4 if sign == "+" else 2, "O": 3 if sign == "+" else 1, "S": 5}.get(atom.GetSymbol(), 6)
    return valence <= room
