"""Reads the value of a variable as a scope prints it: a formula, a simple name, or groups with their locants."""

import re
from collections.abc import Sequence

from rdkit import Chem

from chemextract.chem.aryl import NAMED_PLACES
from chemextract.chem.labels import Group, read_label
from chemextract.errors import NotationError

NAMED_GROUPS = {
    "methyl": "Me", "ethyl": "Et", "propyl": "Pr", "n-propyl": "Pr", "isopropyl": "iPr", "butyl": "Bu", "n-butyl": "Bu",
    "tert-butyl": "tBu", "phenyl": "Ph", "benzyl": "Bn", "vinyl": "CH=CH2", "cyclohexyl": "cHex", "cy": "cHex",
    "cyclopropyl": "cPr", "p-tolyl": "Tol", "propargyl": "CH2C≡CH", "fluoro": "F", "chloro": "Cl", "bromo": "Br",
    "iodo": "I", "methoxy": "OMe", "ethoxy": "OEt", "hydroxy": "OH", "amino": "NH2", "nitro": "NO2", "cyano": "CN",
    "trifluoromethyl": "CF3", "trifluoromethoxy": "OCF3", "difluoromethoxy": "OCHF2",
}  # fmt: skip
LOCATED = re.compile(r"([2-6omp](?:,[2-6])*)-(.+?)(?:[,-]\s?(?=[2-6](?:,[2-6])*-)|$)")
ON_BENZENE = re.compile(r"([2-6omp][,-].+?)-?(?:phenyl|Ph|C6H[1-4])")


def read_substituent(text: str, orders: Sequence[int] = (1,)) -> Group | None:
    """For an atom whose bonds have these orders."""
    text = NAMED_GROUPS.get(text.lower(), text).strip("-")
    group = read_label(text, tuple((len(text) if k else 0, order) for k, order in enumerate(orders)))
    if group or list(orders) != [1] or not (aryl := ON_BENZENE.fullmatch(text)):
        return group
    mol, groups = Chem.RWMol(Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False)), located_groups(aryl[1])
    attach(mol, range(6), groups)
    mol.UpdatePropertyCache(strict=False)
    return Group(mol.GetMol(), (0,)) if not text[-1].isdigit() or int(text[-1]) + len(groups) == 5 else None


def located_groups(text: str) -> tuple[tuple[int, Group], ...]:
    """From 4-Me, 3,5-(CF3)2 or 2-fluoro-4-chloro: each group, and how many atoms round the ring it is."""
    found, groups = LOCATED.findall(text), list[tuple[int, Group]]()
    if LOCATED.sub("", text) not in ("", "H"):
        raise NotationError("a group has no position")
    for places, name in found:
        numbers = NAMED_PLACES.get(places, places).split(",")
        name = re.sub(rf"^(di|tri|bis)-?|{len(numbers)}$", "", name) if len(numbers) > 1 else name
        if (group := read_substituent(re.sub(r"^\((.+)\)$", r"\1", name))) is None:
            raise NotationError("the group is not understood")
        groups += [(int(number) - 1, group) for number in numbers]
    return tuple(groups)


def attach(mol: Chem.RWMol, ring: Sequence[int], groups: Sequence[tuple[int, Group]]) -> None:
    for place, group in groups:
        first = mol.GetNumAtoms()
        mol.InsertMol(group.mol)
        mol.AddBond(ring[place], first + group.ends[0], Chem.BondType.SINGLE)
