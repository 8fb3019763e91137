"""Turns a figure into a `Structure`."""

import re
from dataclasses import dataclass, field

import numpy as np
from rdkit import Chem, rdBase

from chemextract.chem.formula import FLAT
from chemextract.chem.labels import is_variable, read_counter_ion, rightward_spelling
from chemextract.chem.structure import ATTACHMENT, BOND_TYPES, Repeat, Structure, labelled_atom
from chemextract.errors import NoStructureError
from chemextract.vision.figure import Figure, Mark, Stroke, box_of, distances_to_boxes
from chemextract.vision.glyphs import bracketed_count
from chemextract.vision.graph import Floats
from chemextract.vision.markush_marks import bracketed_units, count_of, floating_ends, ring_around, rings_of
from chemextract.vision.stereo import assign_stereo
from chemextract.vision.text import Text
from chemextract.vision.valence import WRONG_HYDROGENS_ODDS, Meaning, settle_valences
from chemextract.vision.vocabulary import Line, Node

CHARGE_REACH = 0.6  # bond lengths from a lone charge sign to its atom
COUNT_REACH = 0.7  # bond lengths from a bracket's foot to its count
CROSSBAR_ARM = 0.9  # bond lengths
MOL_BOND_LENGTH = 1.5
UNCERTAIN = 0.3  # the certainty given to a reading in which something seen had to be left out or guessed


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
    return _Assembler(figure).result()


class _Assembler:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        _mend_wavy_lines(figure)
        self.meanings = settle_valences(figure)
        self.rings = rings_of(figure)
        self.floating = floating_ends(figure, self.rings)
        self.is_generic = any(meaning.group and meaning.group.has_variables for meaning in self.meanings.values())
        self.mol = Chem.RWMol()
        self.xy: list[Floats] = []
        self.atoms: dict[Mark, range] = {}
        self.ends: dict[Mark, list[int]] = {}  # the atom that takes each of the mark's strokes
        self.repeats: list[Repeat] = []
        self.used_texts: list[Text] = []
        self.doubts: list[float] = []
        self.warnings: list[str] = []

    def result(self) -> Assembly:
        self._drop_stray_lines()
        for mark in self.figure.marks:
            self._add_mark(mark)
        bonds = []
        for stroke in self.figure.strokes:
            a, b = (self.ends[mark][mark.strokes.index(stroke)] for mark in (stroke.a, stroke.b))
            a, b = (b, a) if stroke.line in (Line.WEDGE_BACK, Line.HASH_BACK) else (a, b)
            bonds.append(self.mol.AddBond(a, b, BOND_TYPES[stroke.order]) - 1)
        self._add_loose_charges()
        self._fill_circled_rings()
        self._add_brackets()
        self._check_ring_names()
        conformer = Chem.Conformer(len(self.xy))
        conformer.Set3D(False)
        conformer.SetPositions(
            np.pad(np.array(self.xy, float) * (1, -1), ((0, 0), (0, 1))) * MOL_BOND_LENGTH / self.figure.bond_px
        )
        self.mol.AddConformer(conformer)
        self._add_counter_ions()
        self._balance_charges()
        stereo_bonds = assign_stereo(self.mol, dict(zip(bonds, self.figure.strokes, strict=True)))
        self._copy_counted_fragments()
        positions = {
            self.atoms[end][0]: frozenset(self.ends[mark][0] for mark in ring) for end, ring in self.floating.items()
        }
        structure = Structure(self.mol.GetMol(), positions, tuple(self.repeats)).checked()
        meanings = {mark: self.meanings[mark] for mark in self.figure.marks if mark in self.meanings}
        return Assembly(structure, self.figure, meanings, self.used_texts, self.doubts, stereo_bonds, self.warnings)

    def _doubt(self, warning: str, certainty: float = UNCERTAIN) -> None:
        self.doubts.append(certainty)
        self.warnings.append(warning)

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
        elif group is None:
            self._add_atom(labelled_atom(re.sub(r"[<>|]", "", meaning.text)), mark.xy)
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
            name = self._take_text_near(mark.xy, 0.3)
            return labelled_atom(name.best.translate(FLAT) if name else "Cy", abstract_ring=True)
        if len(mark.strokes) == 1 and (mark.kind == Node.ATTACHMENT or self._is_open_end(mark)):
            return labelled_atom(ATTACHMENT)
        return Chem.Atom(6)

    def _is_open_end(self, mark: Mark) -> bool:
        """Whether a bond to nothing is a free valence and not a methyl group."""
        stroke, other = mark.strokes[0], mark.neighbours()[0]
        if stroke.line in (Line.DASHED, Line.WAVY):  # a methyl only where the line can show stereochemistry
            if stroke.line == Line.WAVY and any(s.order == 2 for s in other.strokes):
                return False
            return (
                len(other.strokes) < 3
                or other.valence > len(other.strokes)
                or bool(other.text and other.text.best == "N")
            )
        # An author who spells out carbons would have written CH3.
        dx, dy = np.abs(stroke.ends[1] - stroke.ends[0])
        spelled = other in self.meanings and re.match(r"\(?(H\d?)?C(?![a-z])", self.meanings[other].text)
        return bool(spelled and stroke.line == Line.SINGLE and dy < 0.1 * dx and self.is_generic)

    def _take_text_near(self, point: Floats, reach: float) -> Text | None:
        texts = self._unused_texts()
        distances = distances_to_boxes(point[None], np.array([text.box for text in texts]).reshape(-1, 4))[0]
        if distances.min(initial=np.inf) > reach * self.figure.bond_px:
            return None
        self.used_texts.append(texts[int(distances.argmin())])
        return self.used_texts[-1]

    def _unused_texts(self) -> list[Text]:
        return [text for text in self.figure.loose_texts if text not in self.used_texts and not text.is_foreign]

    def _add_loose_charges(self) -> None:
        for text in self._unused_texts():
            if text.best not in ("+", "-", "*"):
                continue
            centre = (text.box[:2] + text.box[2:]) / 2
            spans = np.array([mark.box for mark in self.figure.marks])
            distances = distances_to_boxes(centre[None], spans)[0] / self.figure.bond_px
            mark = self.figure.marks[int(np.argmin(distances - [0.15 * bool(mark.text) for mark in self.figure.marks]))]
            if distances.min() > CHARGE_REACH:
                continue
            atom = self.mol.GetAtomWithIdx(self.atoms[mark][0])
            if text.best == "*":
                if mark.valence > 1 or mark.text:  # beside an atom inside the drawing, a star marks a stereocentre
                    continue
                self.mol.ReplaceAtom(atom.GetIdx(), labelled_atom(ATTACHMENT))
            elif len(self.atoms[mark]) == 1 and atom.GetAtomicNum() and _can_carry(atom, mark.valence, text.best):
                atom.SetFormalCharge(1 if text.best == "+" else -1)
                self.doubts.append(1.0 if mark.text else 0.5)
            self.used_texts.append(text)

    def _fill_circled_rings(self) -> None:
        """Gives double bonds to rings drawn with a circle, or with a dashed line inside every bond."""
        circled = [ring for centre in self.figure.circles if (ring := ring_around(centre, self.rings))]
        for ring in self.rings:
            inner = [stroke for mark in ring for stroke in mark.strokes if stroke.other(mark) in ring]
            if all(stroke.line == Line.PARTIAL for stroke in inner):
                circled.append(ring)
        members = {self.ends[mark][0] for ring in circled for mark in ring if mark in self.ends}
        for stroke in self.figure.strokes:
            a, b = (self.ends[mark][mark.strokes.index(stroke)] for mark in (stroke.a, stroke.b))
            if stroke.line == Line.PARTIAL and not {a, b} <= members:
                self.mol.GetBondBetweenAtoms(a, b).SetBondType(Chem.BondType.UNSPECIFIED)
                self._doubt("a bond is drawn as single or double, and is written `~`", 0.8)
        if not members:
            return
        nitrogens = [
            i
            for i in sorted(members)
            if self.mol.GetAtomWithIdx(i).GetSymbol() == "N" and self.mol.GetAtomWithIdx(i).GetDegree() == 2
        ]
        drawn = {
            self.ends[mark][0]
            for mark, meaning in self.meanings.items()
            if mark in self.ends and meaning.group and meaning.group.hydrogens
        }
        for protonated in (drawn, *({*drawn, index} for index in nitrogens)):
            trial = Chem.RWMol(self.mol)
            for index in members:
                trial.GetAtomWithIdx(index).SetIsAromatic(True)
                trial.GetAtomWithIdx(index).SetNumExplicitHs(index in protonated and index in nitrogens)
            for ring in circled:
                for first, second in zip(ring, ring[1:] + ring[:1], strict=True):
                    bond = trial.GetBondBetweenAtoms(self.ends[first][0], self.ends[second][0])
                    if bond and bond.GetBondType() == Chem.BondType.SINGLE:
                        bond.SetBondType(Chem.BondType.AROMATIC)
                        bond.SetIsAromatic(True)
            with rdBase.BlockLogs():
                if not Chem.SanitizeMol(trial, Chem.SANITIZE_SYMMRINGS | Chem.SANITIZE_KEKULIZE, catchErrors=True):
                    self.mol = trial
                    return
        self._doubt("a ring is drawn with a circle, but its double bonds could not be placed")

    def _add_brackets(self) -> None:
        units, unpaired = bracketed_units(self.figure)
        if unpaired:
            self._doubt("a bracket was seen whose partner was not", 0.5)
        for marks, text in units:
            count, atoms = count_of(text), frozenset(atom for mark in marks for atom in self.atoms[mark])
            self.used_texts += [text] if text else []
            self.repeats.append(Repeat(atoms, count))
            ends = [other for mark in marks for other in mark.neighbours() if other not in marks]
            if all(other.kind == Node.VERTEX and other.valence == 1 for other in ends):  # a polymer's open ends
                for other in ends:
                    self.mol.ReplaceAtom(self.atoms[other][0], labelled_atom(ATTACHMENT))

    def _check_ring_names(self) -> None:
        for text in self._unused_texts():
            if re.fullmatch(r"[A-H]|Ar|Het|Cy|Q|W|Z", text.best) and ring_around(
                (text.box[:2] + text.box[2:]) / 2, self.rings
            ):
                self._doubt(
                    f"a ring is marked {text.best}; the text may define it as something other than what is drawn", 0.7
                )

    def _copy_counted_fragments(self) -> None:
        """[molecule]2 in a salt is two of them; [molecule]n is a repeat."""
        for fragment in self.figure.fragments() if self.figure.loose_texts else ():
            foot = bracketed_count(box_of(fragment), self.figure.blobs, self.figure.bond_px)
            count = count_of(self._take_text_near(foot, COUNT_REACH)) if foot is not None else ""
            atoms = {atom for mark in fragment for atom in self.atoms[mark]}
            if count in ("2", "3", "4"):
                copy = Structure(self.mol).without(set(range(self.mol.GetNumAtoms())) - atoms).mol
                for _ in range(int(count) - 1):
                    self.mol.InsertMol(copy)
            elif count:
                body = {atom for atom in atoms if Structure(self.mol).labels().get(atom) != ATTACHMENT}
                self.repeats.append(Repeat(frozenset(body), count))

    def _balance_charges(self) -> None:
        """A minus sign is a few pixels. An atom drawn one hydrogen short, in a drawing with a spare plus, had one."""
        spare = Chem.GetFormalCharge(self.mol)
        for mark in self.figure.marks if spare > 0 else ():
            meaning, atom = self.meanings.get(mark), self.mol.GetAtomWithIdx(self.atoms[mark][0])
            bare = meaning and meaning.group and meaning.group.hydrogens == 0 and not atom.GetFormalCharge()
            if (
                spare
                and meaning
                and bare
                and (atom.GetSymbol(), mark.valence) in (("O", 1), ("S", 1), ("N", 2), ("C", 3))
            ):
                beside_plus = any(other.GetFormalCharge() > 0 for other in atom.GetNeighbors())
                if beside_plus or atom.GetSymbol() != "C":
                    atom.SetFormalCharge(-1)
                    meaning.certainty = min(meaning.certainty / WRONG_HYDROGENS_ODDS, 0.95)
                    spare -= 1

    def _add_counter_ions(self) -> None:
        if not self.figure.loose_texts:
            return
        charge = Chem.GetFormalCharge(self.mol)
        for text in self._unused_texts():
            ion = read_counter_ion(text.best, -charge)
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
                self.mol.InsertMol(ion)
                self.used_texts.append(text)


def _mend_wavy_lines(figure: Figure) -> None:
    """A fine wavy line across a bond's end blurs into two short bonds, in line with each other and square to it."""
    for mark in figure.marks:
        arms = [
            other for other in mark.neighbours() if other.kind in (Node.VERTEX, Node.ATTACHMENT) and other.valence == 1
        ]
        if mark.text or mark.kind == Node.RIM or len(arms) != len(mark.strokes) - 1 or not arms:
            continue
        lengths = [float(np.linalg.norm(arm.xy - mark.xy)) for arm in arms]
        crossbar = len(arms) == 2 and np.linalg.norm(arms[0].xy - arms[1].xy) > 0.98 * sum(lengths)
        if max(lengths) < CROSSBAR_ARM * figure.bond_px and (crossbar or mark.kind == Node.ATTACHMENT):
            figure.remove_marks(arms)
            mark.kind, mark.certainty = Node.ATTACHMENT, 0.85


def _can_carry(atom: Chem.Atom, valence: int, sign: str) -> bool:
    room = {"C": 3, "N": 4 if sign == "+" else 2, "O": 3 if sign == "+" else 1, "S": 5}.get(atom.GetSymbol(), 6)
    return valence <= room
