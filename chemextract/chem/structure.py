"""The one graph from which every notation is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from rdkit import Chem, rdBase
from rdkit.Chem import rdqueries

from chemextract.errors import NotationError

LABEL = "atomLabel"  # the atom property that holds a `*` atom's text; RDKit uses the same name
ABSTRACT_RING = "abstractRing"  # set on a `*` atom that stands for a whole ring
ATTACHMENT = "_AP"
BOND_TYPES = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
_ORIGIN = "originalIndex"
_QUIETLY = Chem.RemoveHsParameters()
_QUIETLY.showWarnings = False
_STAR = rdqueries.AtomNumEqualsQueryAtom(0)


@dataclass(frozen=True)
class Repeat:
    """Atoms in brackets, such as (CH2)n or (R1)m. `count` is as printed: n, 3 or 1-4."""

    atoms: frozenset[int]
    count: str


@dataclass(frozen=True)
class Arc:
    """A curve that closes an unspecified ring between two atoms, with the labels drawn on it."""

    name: str
    ends: tuple[int, int]
    substituents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Axis:
    """Axial chirality about a bond: Ra or Sa."""

    ends: tuple[int, int]
    descriptor: str


@dataclass(frozen=True)
class Written:
    """A structure in some notation, and what that notation could not hold."""

    text: str
    lost: tuple[str, ...] = ()


@dataclass(frozen=True)
class Structure:
    """A molecule or a Markush structure.

    `mol` is in Kekulé form. Its `*` atoms carry a `LABEL`: a variable (R1), an abbreviation as drawn (OMe),
    `ATTACHMENT`, or text that was not understood. A `*` that is a key of `positions` has no label: it is the end of a
    bond that may sit on any of those ring atoms. A conformer, if any, holds the positions in the drawing, y upwards.
    """

    mol: Chem.Mol
    positions: Mapping[int, frozenset[int]] = field(default_factory=dict)
    repeats: tuple[Repeat, ...] = ()
    arcs: tuple[Arc, ...] = ()
    axes: tuple[Axis, ...] = ()

    def labels(self) -> dict[int, str]:
        """The text of each `*` atom; empty for the end of a positional bond."""
        stars = self.mol.GetAtomsMatchingQuery(_STAR)
        return {atom.GetIdx(): atom.GetProp(LABEL) if atom.HasProp(LABEL) else "" for atom in stars}

    def abstract_rings(self) -> set[int]:
        return {index for index in self.labels() if self.mol.GetAtomWithIdx(index).HasProp(ABSTRACT_RING)}

    def crossing_bonds(self, repeat: Repeat) -> list[tuple[int, int]]:
        """The bonds that leave a repeat unit, as (inner atom, outer atom)."""
        pairs = (
            (atom, other.GetIdx())
            for atom in sorted(repeat.atoms)
            for other in self.mol.GetAtomWithIdx(atom).GetNeighbors()
        )
        return [(inner, outer) for inner, outer in pairs if outer not in repeat.atoms]

    def renumbered(self, order: Iterable[int]) -> "Structure":
        """The same structure, in which atom k is what was atom `order[k]`."""
        order = list(order)
        return self._moved_to(Chem.RenumberAtoms(self.mol, order), {old: new for new, old in enumerate(order)})

    def without(self, atoms: Iterable[int]) -> "Structure":
        doomed, mol = set(atoms), Chem.RWMol(self.mol)
        for index in sorted(doomed, reverse=True):
            mol.RemoveAtom(index)
        kept = [index for index in range(self.mol.GetNumAtoms()) if index not in doomed]
        return self._moved_to(mol.GetMol(), {old: new for new, old in enumerate(kept)})

    def checked(self) -> "Structure":
        """Sanitised, in Kekulé form, with drawn hydrogens folded in and only real stereocentres marked."""
        mol = Chem.Mol(self.mol)
        labels = self.labels()
        for index, label in labels.items():
            if not label and index not in self.positions:
                labels[index] = ATTACHMENT
                mol.GetAtomWithIdx(index).SetProp(LABEL, ATTACHMENT)
        # RDKit takes all `*` atoms for equal, which would erase the centre in C(R1)(R2). Isotopes tell them apart.
        names = sorted(set(labels.values()))
        for index, label in labels.items():
            mol.GetAtomWithIdx(index).SetIsotope(names.index(label) + 1)
        try:
            with rdBase.BlockLogs():
                Chem.SanitizeMol(
                    mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_SETAROMATICITY ^ Chem.SANITIZE_CLEANUP_ORGANOMETALLICS
                )
                result = replace(self, mol=mol)._without_drawn_hydrogens()
        except Chem.MolSanitizeException as error:
            raise NotationError(f"not a valid molecule: {error}") from error
        return result

    def _without_drawn_hydrogens(self) -> "Structure":
        if self.mol.GetNumAtoms() == self.mol.GetNumHeavyAtoms() + len(self.labels()):
            return self
        for atom in self.mol.GetAtoms():
            atom.SetIntProp(_ORIGIN, atom.GetIdx())
        bare = Chem.RemoveHs(self.mol, _QUIETLY, sanitize=False)
        bare.UpdatePropertyCache(strict=False)
        Chem.GetSymmSSSR(bare)
        return self._moved_to(bare, {atom.GetIntProp(_ORIGIN): atom.GetIdx() for atom in bare.GetAtoms()})

    def _moved_to(self, mol: Chem.Mol, new: Mapping[int, int]) -> "Structure":
        def moved(atoms: Iterable[int]) -> frozenset[int]:
            return frozenset(new[atom] for atom in atoms if atom in new)

        return Structure(
            mol,
            {new[end]: moved(ring) for end, ring in self.positions.items() if end in new},
            tuple(Repeat(moved(repeat.atoms), repeat.count) for repeat in self.repeats if moved(repeat.atoms)),
            tuple(replace(a, ends=(new[a.ends[0]], new[a.ends[1]])) for a in self.arcs if len(moved(a.ends)) == 2),
            tuple(replace(a, ends=(new[a.ends[0]], new[a.ends[1]])) for a in self.axes if len(moved(a.ends)) == 2),
        )

    def with_fragment(self, other: "Structure") -> "Structure":
        """Both structures side by side; the atoms of `other` come last."""
        first = self.mol.GetNumAtoms()
        with rdBase.BlockLogs():
            mol = Chem.CombineMols(self.mol, other.mol)
        moved = other._moved_to(mol, {index: first + index for index in range(other.mol.GetNumAtoms())})
        return Structure(
            mol,
            {**self.positions, **moved.positions},
            self.repeats + moved.repeats,
            self.arcs + moved.arcs,
            self.axes + moved.axes,
        )


def labelled_atom(label: str, abstract_ring: bool = False) -> Chem.Atom:
    atom = Chem.Atom(0)
    atom.SetNoImplicit(True)
    if label:
        atom.SetProp(LABEL, label)
    if abstract_ring:
        atom.SetBoolProp(ABSTRACT_RING, True)
    return atom
