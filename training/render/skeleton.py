"""A molecule laid out for drawing: positions in bond lengths, labels as markup, and Markush marks."""

from dataclasses import dataclass, field
from random import Random

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor

from chemextract.vision.vocabulary import Line
from training.render.lettering import formula
from training.render.sketch import Points

ORDER_LINES = {Chem.BondType.DOUBLE: Line.DOUBLE, Chem.BondType.TRIPLE: Line.TRIPLE}
DIRECTION_LINES = {Chem.BondDir.BEGINWEDGE: Line.WEDGE, Chem.BondDir.BEGINDASH: Line.HASH}


@dataclass
class Label:
    """Markup that is `head + tail` when read rightwards. The tail, such as `H_2`, may be stacked or put first."""

    head: str
    tail: str = ""
    mirrored: str = ""  # the whole label at a left end, if it is not `tail + head`
    charge: str = ""


@dataclass
class Bond:
    a: int
    b: int
    line: Line = Line.SINGLE
    ring: int | None = None  # the ring in which a double bond's second line lies


@dataclass
class Skeleton:
    xy: Points
    labels: list[Label | None]
    bonds: list[Bond]
    rings: list[tuple[int, ...]]
    hydrogens: list[int]
    aromatic_rings: list[int]
    circled_rings: list[int] = field(default_factory=list)
    attachments: set[int] = field(default_factory=set)
    abstract_rings: dict[int, str] = field(default_factory=dict)  # atom -> name
    brackets: list[tuple[Bond, Bond | None, str]] = field(default_factory=list)  # the bonds crossed, and the count
    floating: set[int] = field(default_factory=set)  # bond ends inside a ring

    def neighbours(self) -> list[list[int]]:
        around: list[list[int]] = [[] for _ in self.labels]
        for bond in self.bonds:
            around[bond.a].append(bond.b)
            around[bond.b].append(bond.a)
        return around

    def is_cage(self) -> bool:
        return any(len({*ring} & {*other}) > 2 for k, ring in enumerate(self.rings) for other in self.rings[:k]) or (
            sum(len(ring) == 4 for ring in self.rings) > 3
        )

    def add_atom(self, position: Points, label: Label | None = None) -> int:
        self.xy = np.vstack([self.xy, position])
        self.labels.append(label)
        self.hydrogens.append(0)
        return len(self.labels) - 1

    def branches(self) -> list[tuple[int, int, list[int]]]:
        """Each bond outside rings as (parent, child, the atoms that move with the child), parents first."""
        around = self.neighbours()
        parents: dict[int, int] = {}
        for root in range(len(around)):
            queue = [] if root in parents else [root]
            parents.setdefault(root, -1)
            for atom in queue:
                fresh = [other for other in around[atom] if other not in parents]
                parents.update(dict.fromkeys(fresh, atom))
                queue += fresh
        below = {atom: [atom] for atom in parents}
        for atom in reversed(parents):
            if parents[atom] >= 0:
                below[parents[atom]] += below[atom]
        in_ring = {frozenset((bond.a, bond.b)) for bond in self.bonds if bond.ring is not None}
        return [(p, c, below[c]) for c, p in parents.items() if p >= 0 and frozenset((p, c)) not in in_ring]


def rotation(angle: float) -> Points:
    """Multiply row vectors by this to turn them by `angle`."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def lay_out(mol: Chem.Mol, rng: Random | None = None) -> Skeleton:
    """A true depiction of `mol`, on its own coordinates if it has them. With `rng` it is turned at random."""
    mol = Chem.Mol(mol)
    if not mol.GetNumConformers():
        fused = [a.GetIdx() for a in mol.GetAtoms() if _needs_drawn_hydrogen(a)]
        mol = Chem.AddHs(mol, onlyOnAtoms=fused) if fused else mol
        rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
        rdDepictor.StraightenDepiction(mol)
    positions = mol.GetConformer().GetPositions()
    if rng:
        turn = rng.choices((0, rng.randrange(12) * np.pi / 6, rng.uniform(0, 7)), (0.45, 0.43, 0.12))[0]
        positions[:, :2] = positions[:, :2] @ rotation(turn) * [rng.choice((1, -1)), rng.choice((1, -1))]
        mol.GetConformer().SetPositions(positions)
    rings = sorted(mol.GetRingInfo().AtomRings(), key=lambda ring: (abs(len(ring) - 6), ring))
    aromatic = [k for k, ring in enumerate(rings) if all(mol.GetAtomWithIdx(i).GetIsAromatic() for i in ring)]
    Chem.Kekulize(mol, clearAromaticFlags=True)
    Chem.WedgeMolBonds(mol, mol.GetConformer())
    order = aromatic + [k for k in range(len(rings)) if k not in aromatic]
    bonds = []
    for bond in mol.GetBonds():
        a, b = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        line = ORDER_LINES.get(bond.GetBondType()) or DIRECTION_LINES.get(bond.GetBondDir(), Line.SINGLE)
        bonds.append(Bond(a, b, line, next((k for k in order if a in rings[k] and b in rings[k]), None)))
    xy = positions[:, :2] * [1, -1]
    if bonds:
        xy /= np.median(np.linalg.norm(xy[[b.a for b in bonds]] - xy[[b.b for b in bonds]], axis=1))
    atoms = list(mol.GetAtoms())
    return Skeleton(xy, [_label(a) for a in atoms], bonds, rings, [a.GetTotalNumHs() for a in atoms], aromatic)


def element_label(symbol: str, hydrogens: int, charge: int = 0) -> Label:
    sign = f"^{abs(charge)}" * (abs(charge) > 1) + "^+" * (charge > 0) + "^-" * (charge < 0)
    return Label(symbol, formula(f"H{hydrogens}") if hydrogens > 1 else "H" * hydrogens, charge=sign)


def _label(atom: Chem.Atom) -> Label | None:
    if atom.HasProp("atomLabel"):
        name = atom.GetProp("atomLabel")
        is_variable = name[0] in "RXYZ" and name[1:].isdigit()
        return Label(name[0] + "".join("^" + digit for digit in name[1:]) if is_variable else formula(name))
    if atom.GetAtomicNum() == 6 and atom.GetDegree() and not atom.GetFormalCharge() and not atom.GetIsotope():
        return None
    isotope = "".join("^" + digit for digit in str(atom.GetIsotope() or ""))
    return element_label(isotope + atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetFormalCharge())


def _needs_drawn_hydrogen(atom: Chem.Atom) -> bool:
    chiral = atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED
    return chiral and atom.GetTotalNumHs() == 1 and all(bond.IsInRing() for bond in atom.GetBonds())
