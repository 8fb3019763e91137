"""The forms of a molecule that a claim may reach: without salt or solvent, as a tautomer, or once cleaved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions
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
_PROMOIETY = "-!@[$(C=O),$(P=O),$([CX4][OX2][$(C=O),$(P=O)]),$([CH2][OH])]"
CLEAVAGES = [
    rdChemReactions.ReactionFromSmarts(smarts)
    for smarts in (
        f"[O,S;X2:1]{_PROMOIETY}>>[*:1]",
        f"[NX3:1]{_PROMOIETY}>>[N:1]",
        f"[nX3:1]{_PROMOIETY}>>[nH:1]",
        "[O;$(O[C,P,S]=O):1]-!@[#6]>>[O:1]",
        "[C:1](=[O:2])-!@[NX3]>>[C:1](=[O:2])O",
        "[C:1]=[N:2]-[OX2]>>[C:1]=[N:2]",
        "[#7+;!$(N=O):1][O-]>>[*+0:1]",
    )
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
        found = {frozenset[int](): self.mol} if self.mol.HasSubstructMatch(MOBILE_HYDROGEN) else {}
        queue = list(found.items())  # each is known by the atoms that have gained or lost a hydrogen
        for moved, mol in queue:
            kekule = Chem.Mol(mol)
            Chem.Kekulize(kekule, clearAromaticFlags=True)
            for path in (path for query in SHIFT_PATHS for path in kekule.GetSubstructMatches(query, uniquify=False)):
                if (key := moved ^ {path[0], path[-1]}) not in found and len(found) < MOST_TAUTOMERS:
                    found[key] = _shifted(kekule, path)
                    queue.append((key, found[key]))
        return [Form(other, self.needs | {"tautomers"}) for _, other in queue[1:]]

    def released(self, holds_core: Callable[[Chem.Mol], bool]) -> Iterator["Form"]:
        """What it would give if it were a prodrug, an ester or an N-oxide, one cleavage after another."""
        found, queue = set[str](), [self.mol]
        for mol in queue:
            for (product,) in (products for cleavage in CLEAVAGES for products in cleavage.RunReactants((mol,))):
                valid = not Chem.SanitizeMol(product, catchErrors=True)
                if valid and holds_core(product) and (smiles := Chem.MolToSmiles(product)) not in found:
                    found.add(smiles)
                    queue.append(product)
                    yield Form(product, self.needs)


def _shifted(kekule: Chem.Mol, path: tuple[int, ...]) -> Chem.Mol:
    """With one hydrogen moved along alternating single and double bonds."""
    shifted = Chem.RWMol(kekule)
    for step, (a, b) in enumerate(pairwise(path)):
        shifted.GetBondBetweenAtoms(a, b).SetBondType(Chem.BondType.SINGLE if step % 2 else Chem.BondType.DOUBLE)
    for index, change in ((path[0], -1), (path[-1], 1)):
        atom = shifted.GetAtomWithIdx(index)
        atom.SetNumExplicitHs(kekule.GetAtomWithIdx(index).GetTotalNumHs() + change)
        atom.SetNoImplicit(True)
    Chem.SanitizeMol(shifted)
    return shifted.GetMol()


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
