"""What the text at an atom means: an element, a variable, an attachment point, or a group of atoms."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rdkit import Chem, rdBase

from chemextract.chem.aryl import Aryl, read_aryl
from chemextract.chem.condensed import Layout, Site, lay_out_formula, starts_mirrored
from chemextract.chem.formula import FLAT, reverse_formula, split_formula, table
from chemextract.chem.structure import ATTACHMENT, BOND_TYPES, LABEL, Repeat, labelled_atom

LONGEST_LABEL = 80  # characters
VARIABLE = re.compile(
    r"(R\d{0,3}([a-z]{1,3}|[A-NP-QT-Z])?\d{0,2}[a-z]?|(Ar|Het|HetAr|Hal|Halo|Alk|Cy|Cyc|Ring|PG|Pg|LG|Lg|Nu|EWG|Hy)\d{0,2}[a-z]?|[AEGJLMQTUVWXYZ](\d{0,3}[a-z]?|[a-zA-E]\d{0,2})"
    r"|[BDK]\d{0,2}[a-e]?|(?i:alkyl|aryl|halogen|heteroaryl|linker))['\"]*"
)
ELEMENT = re.compile(
    r"(?P<early>[+-])?(?:H(?P<before>[2-4]?))?(?P<mass>[⁰¹²³⁴-⁹]{0,3})(?P<symbol>[A-Z][a-z]?)(?P<middle>[+-])?"
    r"(?:H(?P<after>[2-4]?))?(?P<late>[²³]?[+-])?"
)
NON_METALS = frozenset("H D C N O F Si P S Cl Br I Se Te As".split())
METALS = frozenset(
    "Li Na Mg Al Ca Ti Cr Mn Fe Co Ni Cu Zn Ga Ge Zr Mo Pd Ag Cd In Sn Sb Gd Os Ir Pt Au Hg Tl Pb Bi".split()
)
# These symbols name a variable unless the atom has at least this many bonds.
CROWDED_ELEMENTS = {"B": 3, "Ru": 3, "Rh": 3, "Re": 4, "V": 5, "W": 5}
Stub = tuple[float, int]  # where a bond meets the label, counted in characters from its left end, and the bond's order


@dataclass(frozen=True, eq=False)
class Group:
    """The atoms that a label stands for. Do not change `mol`: groups are cached."""

    mol: Chem.Mol
    ends: tuple[int, ...]  # the atom that takes each bond from the drawing
    repeats: tuple[Repeat, ...] = ()
    hydrogens: int | None = None  # for a lone element: how many were written
    oddity: float = 0.0  # 0 for an ordinary reading; more for one that needs a peroxide or the like

    @cached_property
    def has_variables(self) -> bool:
        return bool(self.repeats) or any(not atom.GetAtomicNum() for atom in self.mol.GetAtoms())


def is_variable(name: str) -> bool:
    """Whether `name`, at the end of one bond, is a variable: R1, X, Ar2."""
    return bool(VARIABLE.fullmatch(name)) and name not in table("abbreviations").keys() - {"Cy"}


@lru_cache(maxsize=20_000)
def read_label(text: str, stubs: tuple[Stub, ...] = ((0, 1),)) -> Group | None:
    """None if the label means nothing with these bonds. By default it has one single bond, on its left."""
    if not 0 < len(text) <= LONGEST_LABEL:
        return None
    ends, flat, valence = (0,) * len(stubs), text.translate(FLAT), sum(order for _, order in stubs)
    if text in ("*", "**"):
        return Group(_lone(labelled_atom(ATTACHMENT)), ends)
    if (element := _element(text, len(stubs), valence)) is not None:
        return element
    if is_variable(flat) and not re.fullmatch("[RX][nm]", flat) and not (valence > 1 and flat[-1] in "CN"):
        return Group(_lone(labelled_atom(flat)), ends)
    if counted := re.fullmatch(r"([a-z])\((.+)\)", text):  # n(H2C), written backwards at a left end
        text = f"({counted[2]}){counted[1]}"
    if valence == 1 and (aryl := read_aryl(text)):
        return _aryl_group(aryl)
    pieces = split_formula(text)
    if pieces is None:
        return None
    from_right = all(place >= len(text) for place, _ in stubs)
    if text == "NC" and stubs == ((0, 1),):
        return Group(Chem.MolFromSmiles("[N+]#[C-]"), ends)
    layout = lay_out_formula(pieces, stubs, from_right and starts_mirrored(pieces))
    for place in (0, len(text)):  # a label is not always mirrored to face its bond
        layout = layout or lay_out_formula(pieces, [(place, order) for _, order in stubs])
    return _build(layout, len(stubs)) if layout else None


@lru_cache(maxsize=5000)
def rightward_spelling(text: str, group: Group) -> str | None:
    """`text`, or its mirror image, whichever gives `group` when read with a single bond on its left."""
    pieces = split_formula(text) or ()
    for spelling in (text, "".join(text[slice(*piece.span)] for piece in reverse_formula(pieces)) if pieces else ""):
        other = read_label(spelling)
        if other and _identity(other) == _identity(group):
            return spelling
    return None


def read_counter_ion(text: str, charge_wanted: int = 0) -> Chem.Mol | None:
    """A salt or solvate printed beside a drawing, such as `·2HCl`. A bare `Cl` counts if the drawing needs an anion."""
    match = re.fullmatch(r"[·.*,-]?([1-9]?)[·.]?\(?(.+?)\)?[,;.]?", text.translate(FLAT))
    if not match or text.count("(") > text.count(")"):  # the start of a caption such as (1-23) is no iodide
        return None
    if twice := re.fullmatch(r"([A-Za-z\d]{3,}?)\1", text):  # printed side by side
        return read_counter_ion("2" + twice[1], charge_wanted)
    ions, sign = table("counter_ions"), "+" if charge_wanted > 0 else "-"
    smiles = ions.get(match[2]) or (ions.get(match[2] + sign) if charge_wanted else None)
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(".".join([smiles] * int(match[1] or 1))) if smiles else None


def _aryl_group(aryl: Aryl) -> Group | None:
    substituent = read_label(aryl.substituent, ((len(aryl.substituent), 1),))
    link = read_label(aryl.link, ((0, 1), (len(aryl.link), 1))) if aryl.link else None
    if substituent is None or substituent.repeats or (aryl.link and (link is None or link.repeats)):
        return None
    mol = Chem.RWMol(Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False))
    for place, group in [(place, substituent) for place in aryl.places] + ([(1, link)] if link else []):
        first = mol.GetNumAtoms()
        mol.InsertMol(group.mol)
        mol.AddBond(place - 1, first + group.ends[-1], Chem.BondType.SINGLE)
    mol.UpdatePropertyCache(strict=False)
    return Group(mol.GetMol(), (first + link.ends[0] if link else 0,))


def _identity(group: Group) -> str:
    marked = Chem.Mol(group.mol)
    marked.GetAtomWithIdx(group.ends[0]).SetAtomMapNum(1)
    return str(Chem.MolToSmiles(marked))


def _lone(atom: Chem.Atom) -> Chem.Mol:
    mol = Chem.RWMol()
    mol.AddAtom(atom)
    return mol


def _atom(symbol: str, charge: int = 0) -> Chem.Atom:
    name = symbol.lstrip("0123456789")
    atom = Chem.Atom("H" if name == "D" else name)
    atom.SetIsotope(2 if name == "D" else int(symbol.removesuffix(name) or 0))
    atom.SetFormalCharge(charge)
    return atom


def _element(text: str, bonds: int, valence: int) -> Group | None:
    match = ELEMENT.fullmatch(text)
    if not match or (match["before"] is not None and match["after"] is not None):
        return None
    symbol, written = match["symbol"], match["before"] if match["after"] is None else match["after"]
    sign = (match["early"] or match["middle"] or match["late"] or "").translate(FLAT)
    if symbol in CROWDED_ELEMENTS:
        is_element = bonds >= CROWDED_ELEMENTS[symbol] or written is not None or bool(sign)
    else:
        is_element = symbol in METALS or (
            symbol in NON_METALS and (symbol not in "HD" or (valence <= 1 and written is None))
        )
    if not is_element:
        return None
    charge = int(sign[:-1] or 1) * (1 if sign.endswith("+") else -1) if sign else 0
    hydrogens = 0 if written is None else int(written or 1)
    return Group(_lone(_atom(match["mass"].translate(FLAT) + symbol, charge)), (0,) * bonds, hydrogens=hydrogens)


def _build(layout: Layout, stub_count: int) -> Group | None:
    mol, repeats = Chem.RWMol(), dict[tuple[int, str], list[int]]()
    ends = _add_layout(mol, layout, repeats)
    if ends is None or len(ends) != stub_count:
        return None
    with rdBase.BlockLogs():
        mol.UpdatePropertyCache(strict=False)
    spans = tuple(Repeat(frozenset(atoms), count) for (_, count), atoms in repeats.items())
    return Group(mol.GetMol(), tuple(ends[k] for k in range(stub_count)), spans, oddity=layout.cost)


def _add_layout(mol: Chem.RWMol, layout: Layout, repeats: dict[tuple[int, str], list[int]]) -> dict[int, int] | None:
    """Adds the atoms, and gives the atom at each stub."""
    entries: list[list[int]] = []  # for each site, the atoms that take its bonds in turn
    for site in layout.sites:
        first = mol.GetNumAtoms()
        entry = _add_site(mol, site, repeats)
        if entry is None:
            return None
        entries.append(entry)
        if site.repeat:
            repeats.setdefault(site.repeat, []).extend(range(first, mol.GetNumAtoms()))
    ends = {}
    for a, b, order in layout.bonds:
        atoms = [entries[k].pop(0) if len(entries[k]) > 1 else next(iter(entries[k]), None) for k in (a, b)]
        stubs = [int(layout.sites[k].text) for k in (a, b) if layout.sites[k].kind == "stub"]
        present = [atom for atom in atoms if atom is not None]
        if not present:
            return None
        if stubs:
            ends[stubs[0]] = present[0]
        elif len(present) == 2:
            _join(mol, *present, order=order)
    return ends


def _add_site(mol: Chem.RWMol, site: Site, repeats: dict[tuple[int, str], list[int]]) -> list[int] | None:
    if site.kind == "stub" or site.text == "H":
        return []
    if site.branch:
        ends = _add_layout(mol, site.branch, repeats)
        return [ends[0]] if ends else None
    if site.kind == "element":
        return [mol.AddAtom(_atom(site.text, site.charge))]
    if site.kind == "variable":
        return [mol.AddAtom(labelled_atom(site.text.translate(FLAT)))]
    group = Chem.MolFromSmiles(site.text)
    Chem.Kekulize(group, clearAromaticFlags=True)
    placed = {atom.GetIdx(): mol.AddAtom(atom) for atom in group.GetAtoms() if atom.GetAtomicNum()}
    for bond in group.GetBonds():
        if bond.GetBeginAtomIdx() in placed and bond.GetEndAtomIdx() in placed:
            mol.AddBond(placed[bond.GetBeginAtomIdx()], placed[bond.GetEndAtomIdx()], bond.GetBondType())
    return [placed[atom.GetNeighbors()[0].GetIdx()] for atom in group.GetAtoms() if not atom.GetAtomicNum()]


def _join(mol: Chem.RWMol, *atoms: int, order: int) -> None:
    other, metal = sorted(
        (mol.GetAtomWithIdx(atom) for atom in atoms), key=lambda atom: atom.GetSymbol() in ("Li", "Na", "K")
    )
    if metal.GetSymbol() in ("Li", "Na", "K") and other.GetSymbol() in ("O", "S") and not other.HasProp(LABEL):
        metal.SetFormalCharge(1)  # CO2Na is a salt
        other.SetFormalCharge(-1)
    else:
        mol.AddBond(*atoms, BOND_TYPES[order])
