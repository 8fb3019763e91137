"""The forms of a molecule that a claim may reach: its parent without salt or solvent, and its tautomers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from chemextract.claims.subject import Subject

SOLVENTS = frozenset(("O", "CO", "CCO", "CC(C)O", "CC(C)=O", "CC#N", "CS(C)=O", "CCOC(C)=O", "ClCCl"))
MOST_TAUTOMERS = 12
MOBILE_HYDROGEN = Chem.MolFromSmarts("[#7,#8,#16;!H0]-,:[#6,#7;!X4]~[#7,#8,#16,c]")
# An open-chain amide is left alone: its imidic acid is nobody's compound, and would multiply the work.
_DONOR, _MIDDLE, _ACCEPTOR = "[#7,#8,#16;!H0;+0;!$([#7;!R]C=O);!$(OC=O)]", "[#6,#7;+0]", "[#7,#8,#16;+0]"
SHIFT_PATHS = [
    Chem.MolFromSmarts(_DONOR + f"-{_MIDDLE}={_MIDDLE}" * extra + f"-{_MIDDLE}={_ACCEPTOR}") for extra in range(3)
]
LARGEST_COUNTER_ION = 13  # heavy atoms; citrate and tosylate are counter-ions, and anything larger may be the compound


@dataclass
class Form:
    mol: Chem.Mol
    needs: frozenset[str]  # the forms that a claim must name to reach the molecule through this one

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.mol)

    @cached_property
    def tautomers(self) -> list["Form"]:
        """Only hydrogens that move between heteroatoms: nobody means an enol by a drawn ketone."""
        found = {Chem.MolToSmiles(self.mol): self.mol} if self.mol.HasSubstructMatch(MOBILE_HYDROGEN) else {}
        queue = list(found.values())
        for mol in queue:
            for other in _shifts(mol):
                if len(found) < MOST_TAUTOMERS and found.setdefault(Chem.MolToSmiles(other), other) is other:
                    queue.append(other)
        return [Form(other, self.needs | {"tautomers"}) for other in queue[1:]]


def _shifts(mol: Chem.Mol) -> Iterator[Chem.Mol]:
    """Each result of moving one hydrogen along alternating single and double bonds."""
    kekule = Chem.Mol(mol)
    Chem.Kekulize(kekule, clearAromaticFlags=True)
    for path in (path for query in SHIFT_PATHS for path in kekule.GetSubstructMatches(query, uniquify=False)):
        shifted = Chem.RWMol(kekule)
        for step, (a, b) in enumerate(pairwise(path)):
            shifted.GetBondBetweenAtoms(a, b).SetBondType(Chem.BondType.SINGLE if step % 2 else Chem.BondType.DOUBLE)
        for index, change in ((path[0], -1), (path[-1], 1)):
            atom = shifted.GetAtomWithIdx(index)
            atom.SetNumExplicitHs(kekule.GetAtomWithIdx(index).GetTotalNumHs() + change)
            atom.SetNoImplicit(True)
        Chem.SanitizeMol(shifted)
        yield shifted.GetMol()


def forms_of(mol: Chem.Mol) -> list[Form]:
    parts = Chem.GetMolFrags(mol, asMols=True) if len(Chem.GetMolFrags(mol)) > 1 else (mol,)
    largest = max(part.GetNumHeavyAtoms() for part in parts)
    return [
        form
        for part in parts
        if part.GetNumHeavyAtoms() >= min(largest, LARGEST_COUNTER_ION + 1)
        for form in _forms(part, parts)
    ]


def _forms(part: Chem.Mol, parts: tuple[Chem.Mol, ...]) -> Iterator[Form]:
    needs = frozenset(
        "solvates" if Chem.MolToSmiles(other) in SOLVENTS else "salts" for other in parts if other is not part
    )
    if part.HasSubstructMatch(_CHARGED):
        with rdBase.BlockLogs():
            yield Form(rdMolStandardize.Uncharger().uncharge(part), needs)
    yield Form(part, needs)


_CHARGED = Chem.MolFromSmarts("[$([+;!H0]),$([-;!$(*~[+])])]")
