"""Reads E-SMILES: the MolParser paper's form and the 2.0 records."""

import re
from dataclasses import replace

from rdkit import Chem

from chemextract.chem.smiles import check_length, parse_skeleton
from chemextract.chem.structure import ABSTRACT_RING, ATTACHMENT, LABEL, Arc, Axis, Repeat, Structure, labelled_atom
from chemextract.errors import NotationError

SEPARATOR = "<sep>"
PAIR = r"\[(\d+):(\d+)\]"
COPIES = r"(?:\?([^<>?]*))?"
RECORD = re.compile(
    rf"\s*(?:<r>(?P<ring>\d+):<s>(?P<nested>(?:(?!<s>).)*?)</s>{COPIES}</r>|<s>(?P<fragment>(?:(?!<s>).)*?)</s>"
    r"|<(?P<tag>[acdgrvx])>(?P<body>.*?)</(?P=tag)>|\|Sg:(?P<whole>[^|]*)\|)\s*"
)


def read_esmiles(text: str) -> Structure:
    check_length(text)
    smiles, _, records = text.strip().partition(SEPARATOR)
    return _Reader(parse_skeleton(smiles.strip())).read(records)


class _Reader:
    def __init__(self, mol: Chem.RWMol) -> None:
        self.structure = Structure(mol)
        self.atom_count = mol.GetNumAtoms()
        self.rings = [frozenset(ring) for ring in Chem.GetSymmSSSR(mol)]
        self.arc_substituents: list[tuple[int, str]] = []
        self.arcs: dict[int, Arc] = {}

    def read(self, records: str) -> Structure:
        handlers = {
            "a": self._atom,
            "d": self._atom,
            "c": self._circle,
            "r": self._ring,
            "g": self._repeat,
            "v": self._arc,
            "x": self._axis,
        }
        position = 0
        while position < len(records):
            record = RECORD.match(records, position)
            if not record:
                raise NotationError(f"not an E-SMILES record: {records[position:][:40]!r}")
            position = record.end()
            if record["tag"]:
                handlers[record["tag"]](record["body"])
            elif record["nested"]:
                self._place_on_ring(int(record["ring"]), read_esmiles(record["nested"]), record[3])
            elif record["fragment"]:
                self.structure = self.structure.with_fragment(read_esmiles(record["fragment"]))
            else:
                labels = self.structure.labels()
                self._add_repeat(
                    {k for k in range(self.atom_count) if labels.get(k) not in ("", ATTACHMENT)}, record["whole"] or ""
                )
        for number, label in self.arc_substituents:
            if number not in self.arcs:
                raise NotationError(f"E-SMILES names arc {number}, which no <v> record defines")
            self.arcs[number] = replace(self.arcs[number], substituents=(*self.arcs[number].substituents, label))
        return replace(
            self.structure, arcs=self.structure.arcs + tuple(arc for _, arc in sorted(self.arcs.items()))
        ).checked()

    def _index(self, digits: str) -> int:
        if int(digits) >= self.atom_count:
            raise NotationError(f"E-SMILES names atom {digits}, but atoms are numbered 0 to {self.atom_count - 1}")
        return int(digits)

    def _add_repeat(self, atoms: set[int], count: str) -> None:
        self.structure = replace(self.structure, repeats=(*self.structure.repeats, Repeat(frozenset(atoms), count)))

    def _atom(self, body: str) -> Chem.Atom:
        digits, label, count = _parts(rf"(\d+):(.*?){COPIES}", body)
        atom = self.structure.mol.GetAtomWithIdx(self._index(digits))
        if atom.GetAtomicNum():
            raise NotationError(f"E-SMILES labels atom {digits}, which is {atom.GetSymbol()} and not `*`")
        atom.SetProp(LABEL, _flat(label))
        if count is not None:
            self._add_repeat({atom.GetIdx()}, count)
        return atom

    def _circle(self, body: str) -> None:
        digits, rest = _parts(r"(\d+):(.*)", body)
        labels = self.structure.labels()
        if int(digits) not in labels or labels[int(digits)]:  # the paper counts circles, not atoms
            digits = str(next((index for index, label in labels.items() if not label), digits))
        self._atom(f"{digits}:{rest}").SetBoolProp(ABSTRACT_RING, True)

    def _ring(self, body: str) -> None:
        on_arc, digits, label, count = _parts(rf"(<v>)?(\d+):(.*?){COPIES}", body)
        if on_arc:
            self.arc_substituents.append((int(digits), _flat(label) + (f"?{count}" if count is not None else "")))
            return
        substituent = Chem.RWMol()
        substituent.AddBond(
            substituent.AddAtom(labelled_atom(ATTACHMENT)),
            substituent.AddAtom(labelled_atom(_flat(label))),
            Chem.BondType.SINGLE,
        )
        self._place_on_ring(int(digits), Structure(substituent), count)

    def _place_on_ring(self, ring: int, substituent: Structure, count: str | None) -> None:
        if ring >= len(self.rings):
            raise NotationError(
                f"E-SMILES names ring {ring}, but the structure has {len(self.rings)} ring(s), numbered from 0"
            )
        end = next((index for index, label in substituent.labels().items() if label == ATTACHMENT), None)
        if end is None:
            raise NotationError("a nested ring substituent needs an attachment point")
        substituent.mol.GetAtomWithIdx(end).ClearProp(LABEL)
        first = self.structure.mol.GetNumAtoms()
        joined = self.structure.with_fragment(substituent)
        self.structure = replace(joined, positions={**joined.positions, first + end: self.rings[ring]})
        if count is not None:
            self._add_repeat(set(range(first, joined.mol.GetNumAtoms())) - {first + end}, count)

    def _repeat(self, body: str) -> None:
        boundary, count = _parts(r"((?:\[\d+:\d+\]:)+)\|Sg:([^|]*)\|", body)
        crossing = {(self._index(inner), self._index(outer)) for inner, outer in re.findall(PAIR, boundary)}
        mol, inside = self.structure.mol, sorted({inner for inner, _ in crossing})
        if any(mol.GetBondBetweenAtoms(*pair) is None for pair in crossing):
            raise NotationError(f"E-SMILES repeat {body!r} names two atoms that are not bonded")
        for atom in inside:
            others = [other.GetIdx() for other in mol.GetAtomWithIdx(atom).GetNeighbors()]
            inside += [other for other in others if other not in inside and (atom, other) not in crossing]
        self._add_repeat(set(inside), count)

    def _arc(self, body: str) -> None:
        digits, name, a, b = _parts(rf"(\d+):(.*?):{PAIR}", body)
        self.arcs[int(digits)] = Arc(name, (self._index(a), self._index(b)))

    def _axis(self, body: str) -> None:
        a, b, descriptor = _parts(rf"{PAIR}:(Ra|Sa)", body)
        self.structure = replace(
            self.structure, axes=(*self.structure.axes, Axis((self._index(a), self._index(b)), descriptor))
        )


def _parts(pattern: str, body: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, body)
    if not match:
        raise NotationError(f"malformed E-SMILES record: {body[:40]!r}")
    return match.groups()


def _flat(label: str) -> str:
    """R[1] becomes R1. A note such as <id>[DNA] keeps its brackets."""
    if label == "<dum>":
        return ATTACHMENT
    return label if label.startswith("<id>") else re.sub(r"(?<=[A-Za-z])\[([^\[\]]*)\]", r"\1", label)
