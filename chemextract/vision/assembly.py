"""Turns a figure into a `Structure`."""

import re
from dataclasses import dataclass, field

import numpy as np
from rdkit import Chem

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import rightward_spelling
from chemextract.chem.structure import ATTACHMENT, BOND_TYPES, Repeat, Structure, labelled_atom
from chemextract.errors import NoStructureError
from chemextract.vision.circles import fill_circled_rings
from chemextract.vision.draft import Draft
from chemextract.vision.figure import Figure, Mark, Stroke
from chemextract.vision.markush_marks import bracketed_units, count_of, ring_around
from chemextract.vision.planes import Floats
from chemextract.vision.salts import (
    add_counter_ions,
    add_loose_charges,
    balance_charges,
    copy_counted_fragments,
    trust_dative_bonds,
)
from chemextract.vision.stereo import assign_stereo
from chemextract.vision.text import Text
from chemextract.vision.valence import Meaning
from chemextract.vision.vocabulary import Line, Node

CROSSBAR_ARM = 0.9  # bond lengths
MANY_LABELS, ILLEGIBLE = 40, 0.5
MOL_BOND_LENGTH = 1.5


@dataclass
class Assembly:
    structure: Structure
    figure: Figure
    meanings: dict[Mark, Meaning]
    used_texts: list[Text]  # loose text that became part of the structure: counter-ions, counts, ring names
    doubts: list[float] = field(default_factory=list)  # certainties of decisions beyond marks, strokes and labels
    stereo_bonds: dict[Stroke, float] = field(default_factory=dict)  # how sure each wedge, or lack of one, is
    warnings: list[str] = field(default_factory=list)


def assemble(figure: Figure) -> Assembly:
    """Raises `NoStructureError` if nothing is left once stray lines are dropped, and `NotationError` if no molecule
    fits.
    """
    certainties = [mark.text.certainty for mark in figure.marks if mark.text]
    if len(certainties) > MANY_LABELS and np.median(certainties) < ILLEGIBLE:  # trying each reading takes seconds
        raise NoStructureError("no chemical structure was found")
    _mend_wavy_lines(figure)
    return _Assembler(figure).result()


class _Assembler(Draft):
    def result(self) -> Assembly:
        self._drop_stray_lines()
        for mark in self.figure.marks:
            self._add_mark(mark)
        bonds = []
        for stroke in self.figure.strokes:
            a, b = (self.ends[mark][mark.strokes.index(stroke)] for mark in (stroke.a, stroke.b))
            a, b = (b, a) if stroke.line in (Line.WEDGE_BACK, Line.HASH_BACK) else (a, b)
            bonds.append(self.mol.AddBond(a, b, BOND_TYPES[stroke.order]) - 1)
        add_loose_charges(self)
        fill_circled_rings(self)
        self._add_brackets()
        self._check_ring_names()
        conformer = Chem.Conformer(len(self.xy))
        conformer.Set3D(False)
        conformer.SetPositions(
            np.pad(np.array(self.xy, float) * (1, -1), ((0, 0), (0, 1))) * MOL_BOND_LENGTH / self.figure.bond_px
        )
        self.mol.AddConformer(conformer)
        add_counter_ions(self)
        balance_charges(self)
        trust_dative_bonds(self)
        stereo_bonds = assign_stereo(self.mol, dict(zip(bonds, self.figure.strokes, strict=True)))
        copy_counted_fragments(self)
        positions = {
            self.atoms[end][0]: frozenset(self.ends[mark][0] for mark in ring) for end, ring in self.floating.items()
        }
        structure = Structure(self.mol.GetMol(), positions, tuple(self.repeats)).checked()
        meanings = {mark: self.meanings[mark] for mark in self.figure.marks if mark in self.meanings}
        return Assembly(structure, self.figure, meanings, self.used_texts, self.doubts, stereo_bonds, self.warnings)

    def _drop_stray_lines(self) -> None:
        """Rules, arrows and the brackets round a salt come out as short chains of bare vertices, and so does
        the dash in a caption."""
        fragments = self.figure.fragments()
        for fragment in fragments[1:]:
            strokes = {stroke for mark in fragment for stroke in mark.strokes}
            understood = any(mark in self.meanings and self.meanings[mark].group for mark in fragment)
            dash = (
                len(strokes) == 1
                and len(fragments[0]) > 7
                and not all(mark in self.meanings and self.meanings[mark].fits for mark in fragment)
            )
            stray = dash or (not understood and len(strokes) < min(len(fragment), 4))
            if stray and not self.floating.keys() & set(fragment):
                self.figure.remove_marks(fragment)
                self.doubts.append(0.8)
        if not self.figure.marks:
            raise NoStructureError("no chemical structure was found")

    def _add_atom(self, atom: Chem.Atom, xy: Floats) -> int:
        self.xy.append(xy)
        return int(self.mol.AddAtom(atom))

    def _add_mark(self, mark: Mark) -> None:
        first, meaning = len(self.xy), self.meanings.get(mark)
        group = meaning.group if meaning else None
        self.ends[mark] = [first] * len(mark.strokes)
        if meaning is None:
            self._add_atom(self._unlabelled_atom(mark), mark.xy)
        elif meaning.text in ("Rm", "Rn") and mark.valence == 1 and mark.neighbours()[0] not in self.floating:
            self._add_atom(labelled_atom(meaning.text), mark.xy)  # one atom has no room for n of anything
        elif group is None:
            self._add_atom(labelled_atom(re.sub(r"[<>|]|[^ -~]", "?", meaning.text.translate(FLAT))), mark.xy)
            self.warnings.append(f"the label {meaning.text!r} is not understood, and is kept as text")
        elif (
            group.hydrogens is None
            and mark.valence == 1
            and not group.has_variables
            and (spelling := rightward_spelling(meaning.text, group))
        ):
            self._add_atom(labelled_atom(spelling), mark.xy)
        else:
            places = {end: stroke.end_at(mark) for end, stroke in zip(group.ends, mark.strokes, strict=True)}
            for index in range(group.mol.GetNumAtoms()):
                self._add_atom(group.mol.GetAtomWithIdx(index), places.get(index, mark.xy + np.float32(0.01 * index)))
            for bond in group.mol.GetBonds() if group.mol.GetNumBonds() else ():
                self.mol.AddBond(first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx(), bond.GetBondType())
            self.ends[mark] = [first + end for end in group.ends]
            self.repeats += [Repeat(frozenset(first + atom for atom in r.atoms), r.count) for r in group.repeats]
        self.atoms[mark] = range(first, len(self.xy))

    def _unlabelled_atom(self, mark: Mark) -> Chem.Atom:
        if mark in self.floating:
            return labelled_atom("")
        if mark.kind == Node.RIM:
            name = self.take_text_near(mark.xy, 0.3)
            self.warnings += ["a circle with no name is written Cy; look for what it stands for"] * (name is None)
            return labelled_atom(_ring_name(name) if name else "Cy", abstract_ring=True)
        if len(mark.strokes) == 1 and (mark.kind == Node.ATTACHMENT or self._is_open_end(mark)):
            return labelled_atom(ATTACHMENT)
        return Chem.Atom(6)

    def _is_open_end(self, mark: Mark) -> bool:
        """Whether a bond to nothing is a free valence and not a methyl group."""
        stroke, other = mark.strokes[0], mark.neighbours()[0]
        if stroke.line in (Line.DASHED, Line.WAVY):  # a methyl only where the line can show stereochemistry
            if stroke.line == Line.WAVY and any(s.order == 2 for s in other.strokes):
                return False
            self.doubts.append(1 - stroke.odds[Line.SINGLE])
            return (
                len(other.strokes) < 3
                or other.valence > len(other.strokes)
                or bool(other.text and other.text.best == "N")
            )
        # An author who spells out carbons would have written CH3.
        dx, dy = np.abs(stroke.ends[1] - stroke.ends[0])
        spelled = other in self.meanings and re.match(r"\(?(H\d?)?C(?![a-z])", self.meanings[other].text)
        level = bool(spelled and stroke.line == Line.SINGLE and dy < 0.1 * dx)
        if level and not self.is_generic:
            self.doubt("a bond to nothing is read as a methyl group, but may be where a substituent attaches", 0.6)
        return level and self.is_generic

    def _add_brackets(self) -> None:
        units, unpaired = bracketed_units(self.figure)
        if unpaired:
            self.doubt("a bracket was seen whose partner was not", 0.02)
        for marks, text in units:
            count, atoms = count_of(text), frozenset(atom for mark in marks for atom in self.atoms[mark])
            self.used_texts += [text] if text else []
            if not count:
                self.doubt("no count was found beside a pair of brackets", 0.15)
            self.repeats.append(Repeat(atoms, count))
            ends = [other for mark in marks for other in mark.neighbours() if other not in marks]
            if all(other.kind == Node.VERTEX and other.valence == 1 for other in ends):  # a polymer's open ends
                for other in ends:
                    self.mol.ReplaceAtom(self.atoms[other][0], labelled_atom(ATTACHMENT))

    def _check_ring_names(self) -> None:
        for text in self.unused_texts():
            ring = ring_around((text.box[:2] + text.box[2:]) / 2, self.rings)
            if ring and re.fullmatch(r"[A-GQWZ]|Ar|Het|Cy", text.best):  # an H only says that it is saturated
                self.doubt(
                    f"a ring is marked {text.best}; the text may define it as something other than what is drawn", 0.7
                )
            elif ring and len(ring) == 4 and len(text.best) > 1:
                self.doubt(f"a frame round {text.best!r} is read as a four-membered ring", 0.02)


def _ring_name(text: Text) -> str:
    """A ring is named by a letter, so an 8 is a B."""
    names = (reading.translate(FLAT) for reading, _ in text.readings())
    return next((name for name in names if re.fullmatch(r"[A-Z][A-Za-z\d']*", name)), "Cy")


def _mend_wavy_lines(figure: Figure) -> None:
    """A fine wavy line across a bond's end blurs into two short bonds, in line with each other and square to it."""
    for mark in figure.marks:
        if mark.text or mark.kind == Node.RIM:
            continue
        arms = [
            other for other in mark.neighbours() if other.kind in (Node.VERTEX, Node.ATTACHMENT) and other.valence == 1
        ]
        if len(arms) != len(mark.strokes) - 1 or not arms:
            continue
        lengths = [float(np.linalg.norm(arm.xy - mark.xy)) for arm in arms]
        crossbar = len(arms) == 2 and np.linalg.norm(arms[0].xy - arms[1].xy) > 0.98 * sum(lengths)
        short = max(lengths) < CROSSBAR_ARM * figure.bond_px
        if _is_half_a_wavy_line(mark, arms) or (short and (crossbar or mark.kind == Node.ATTACHMENT)):
            figure.remove_marks(arms)
            mark.kind, mark.certainty = Node.ATTACHMENT, 0.85


def _is_half_a_wavy_line(mark: Mark, arms: list[Mark]) -> bool:
    """A wavy or broken line to nothing, square to the only other bond of its atom."""
    if len(mark.strokes) != 2 or arms[0].strokes[0].line not in (Line.WAVY, Line.DASHED, Line.HASH, Line.HASH_BACK):
        return False
    first, second = (other.xy - mark.xy for other in mark.neighbours())
    return bool(abs(first @ second) < 0.25 * np.linalg.norm(first) * np.linalg.norm(second))
