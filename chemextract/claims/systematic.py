"""Groups given by a systematic name, or by a ring's name with hydro or oxo added."""

import re
from dataclasses import replace

from rdkit import Chem

from chemextract.claims.composition import MULTIPLIERS, composed, groups, named, ring_shape
from chemextract.claims.opsin import name_to_smiles
from chemextract.claims.terms import AnyOf, Content, Formula, Ring, Rule, Term

_RADICAL = re.compile(r"(yl|oxy|amino|thio|ylene|amido|ylidene|imino|ino|ido)\)?$")
_PLACED = re.compile(
    r"\d[a-z']?(\(\d*H\))?-(di|tri)?yl|(phenyl|methyl|ethyl|propyl|butyl|oxy|amino|benzyl|[oy]yl"
    r"|onyl|ido|ino)\)?$"
)
_RING_NAME = re.compile(r"(ine|ane|ole|ene|[ai]n|one)$")


def systematic(name: str) -> Term | None:
    if "<" in name or "«" in name or not re.search("[a-z]{4}", name):
        return None
    term = _modified_ring(name) or (_by_opsin(name) if _RADICAL.search(name) or _RING_NAME.search(name) else None)
    return term and named(term, name)


def _ring_named(stem: str) -> Ring | None:
    terms = (composed(stem + ending) for ending in ("", "yl", "e"))
    return next((term for term in terms if isinstance(term, Ring) and term.shapes and not term.rules), None)


def _modified_ring(name: str) -> Term | None:
    """Pyridinediyl, oxadiazolone and dihydrofuryl stand for every isomer."""
    if divalent := re.fullmatch(r"([a-z]+?)e?(?:diyl|ylene)", name):
        return _ring_named(divalent[1])
    if oxo := re.fullmatch(r"([a-z]+?)e?(di)?on(?:e|yl)", name):
        count, ring = 2 if oxo[2] else 1, _ring_named(oxo[1])
        return ring and replace(ring, rules=(Rule(Formula(text="O", order=2), count, count, in_name=True),))
    hydro = re.fullmatch(r"(di|tetra|hexa)hydro-?([a-z]+)", name)
    if not hydro or not (ring := _ring_named(hydro[2])):
        return None
    smiles = groups()[ring.noun].meaning
    loose = [re.sub(r"[cnosCNOS]", _any_form, text) for text in smiles]
    doubles = len(re.findall("[cnos]", smiles[0])) // 2 + smiles[0].count("=") - MULTIPLIERS[hydro[1]] // 2
    return replace(ring, shapes=tuple(map(_with_any_bonds, loose)), double_bonds=doubles, noun=name)


def _any_form(symbol: re.Match[str]) -> str:
    return f"[#{Chem.GetPeriodicTable().GetAtomicNumber(symbol[0].upper())}]"


def _with_any_bonds(smarts: str) -> Chem.Mol:
    shape = Chem.RWMol(Chem.MolFromSmarts(smarts))
    for index in range(shape.GetNumBonds()):
        shape.ReplaceBond(index, Chem.BondFromSmarts("~"))
    return shape.GetMol()


def _by_opsin(name: str) -> Term | None:
    smiles = name_to_smiles(name)
    mol = Chem.MolFromSmiles(smiles) if smiles else None
    if mol is None:
        return None
    rest = Chem.DeleteSubstructs(mol, Chem.MolFromSmarts("[#0]"))
    is_radical, atoms = rest.GetNumAtoms() < mol.GetNumAtoms(), [a for a in mol.GetAtoms() if a.GetAtomicNum()]
    plain = re.fullmatch(r"\d+(?:,\d+)?-([a-z]+)", name)  # 2-pyridyl, in which the number can only be the free bond's
    placed, numbered = (
        is_radical and (_PLACED.search(name) or (plain and not _is_substituted(plain[1], rest))),
        bool(re.search(r"\d|\b[omp]-", name)),
    )
    if not placed and all(atom.IsInRing() for atom in atoms):  # any position is meant
        exact: Term = Ring(shapes=(ring_shape(Chem.MolToSmiles(rest)),), noun=name)
    elif not placed and (host := _ring_atom_with_free_bond(mol)) is not None:  # 1-methylpyrazolyl
        exact = AnyOf(options=tuple(Formula(text=text, drawn=True, noun=name) for text in _radicals(mol, host)))
    elif is_radical:
        exact = Formula(text=Chem.MolToSmiles(mol), drawn=True, noun=name)
    elif any(atom.IsInRing() for atom in atoms):
        exact = AnyOf(options=tuple(Formula(text=text, drawn=True, noun=name) for text in _radicals(mol)))
    else:
        return None
    if (
        numbered
        and (placed or not isinstance(exact, Formula))
        or (placed and not any(atom.IsInRing() for atom in atoms))
    ):
        return exact
    # A name with too few locants has isomers besides the one that OPSIN chose.
    carbons = sum(atom.GetAtomicNum() == 6 for atom in atoms)
    isomer = Content(
        elements=frozenset(atom.GetSymbol() for atom in atoms),
        carbons=range(carbons, carbons + 1),
        atoms=len(atoms),
        doubt=f'"{name}" may name several isomers',
    )
    return AnyOf(options=(exact, isomer))


def _is_substituted(name: str, mol: Chem.Mol) -> bool:
    rings = sum(atom.IsInRing() for atom in mol.GetAtoms())
    return 0 < rings < mol.GetNumAtoms() or bool(getattr(composed(name), "rules", ()))


def _ring_atom_with_free_bond(mol: Chem.Mol) -> int | None:
    hosts = [atom.GetNeighbors()[0] for atom in mol.GetAtoms() if not atom.GetAtomicNum()]
    return hosts[0].GetIdx() if len(hosts) == 1 and hosts[0].IsInRing() else None


def _radicals(mol: Chem.Mol, host: int | None = None) -> list[str]:
    """The molecule with a free bond at each ring atom in turn; with a `host`, moved from there within its rings."""
    places = [atom.GetIdx() for atom in mol.GetAtoms() if atom.IsInRing()] if host is None else [host]
    for place in places:
        bonds = (bond for bond in mol.GetAtomWithIdx(place).GetBonds() if bond.IsInRing())
        places += [other for bond in bonds if (other := bond.GetOtherAtomIdx(place)) not in places]
    hydride = Chem.AddHs(mol)
    found = set()
    for end in hydride.GetAtoms():
        if end.GetAtomicNum() < 2 and end.GetNeighbors()[0].GetIdx() in places:
            radical = Chem.RWMol(hydride)
            for atom in (atom for atom in radical.GetAtoms() if atom.GetAtomicNum() < 2):
                atom.SetAtomicNum(int(atom.GetIdx() != end.GetIdx()))
            found.add(Chem.MolToSmiles(Chem.RemoveHs(radical)))
    return sorted(found)
