"""SMILES and CXSMILES."""

import html
import re

from rdkit import Chem, rdBase

from chemextract.chem.expansion import expanded
from chemextract.chem.structure import ATTACHMENT, LABEL, Repeat, Structure, Written
from chemextract.errors import NotationError

MOST_CHARACTERS = 50_000
MOST_ATOMS = 2000  # RDKit's recursive writers can overflow the stack on much larger chains


def check_length(text: str, most: int = MOST_CHARACTERS) -> None:
    if len(text) > most:
        raise NotationError(f"the structure has {len(text)} characters; the limit is {most}")


def check_size(mol: Chem.Mol) -> None:
    if mol.GetNumAtoms() > MOST_ATOMS:
        raise NotationError(f"the structure has {mol.GetNumAtoms()} atoms; the limit is {MOST_ATOMS}")


def parse_skeleton(text: str) -> Chem.RWMol:
    """The atoms in the order written, hydrogens included; not yet sanitised."""
    check_length(text)
    parameters = Chem.SmilesParserParams()
    parameters.sanitize = parameters.removeHs = parameters.parseName = False
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(text, parameters) if text.isascii() and text.isprintable() else None
    if mol is None or not mol.GetNumAtoms():
        raise NotationError(f"not valid SMILES: {text[:80]!r}")
    check_size(mol)
    return Chem.RWMol(mol)


def from_rdkit(mol: Chem.Mol) -> Structure:
    """Takes over the labels, positional bonds and repeat units that RDKit read from CXSMILES or a MOL file."""
    mol, positions = Chem.RWMol(mol), {}
    for group in Chem.GetMolSubstanceGroups(mol):
        if group.GetProp("TYPE") == "SUP" and len(group.GetAtoms()) == 1 and group.HasProp("LABEL"):
            mol.GetAtomWithIdx(group.GetAtoms()[0]).SetProp(LABEL, group.GetProp("LABEL"))
    for bond in mol.GetBonds():
        if bond.HasProp("_MolFileBondEndPts"):
            ring = frozenset(int(number) - 1 for number in bond.GetProp("_MolFileBondEndPts").strip("()").split()[1:])
            if not ring or ring & {bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} or max(ring) >= mol.GetNumAtoms():
                raise NotationError("a positional bond must list other atoms of the structure")
            stars = [a for a in (bond.GetBeginAtom(), bond.GetEndAtom()) if not a.GetAtomicNum() and a.GetDegree() == 1]
            if not stars:
                raise NotationError("a positional bond must end on a `*` atom")
            positions[min(stars, key=lambda atom: bool(_name(atom))).GetIdx()] = ring
            bond.ClearProp("_MolFileBondEndPts")
            bond.ClearProp("_MolFileBondAttach")
    groups = [group for group in Chem.GetMolSubstanceGroups(mol) if group.GetProp("TYPE") == "SRU"]
    repeats = tuple(Repeat(frozenset(g.GetAtoms()), g.GetProp("LABEL") if g.HasProp("LABEL") else "") for g in groups)
    Chem.ClearMolSubstanceGroups(mol)
    for index in range(mol.GetNumAtoms()):
        atom = mol.GetAtomWithIdx(index)
        if name := _name(atom):
            plain = Chem.Atom(0)
            plain.SetIsAromatic(atom.GetIsAromatic())
            plain.SetProp(LABEL, name)
            mol.ReplaceAtom(index, plain)
    return Structure(mol.GetMol(), positions, repeats).checked()


def read_cxsmiles(text: str) -> Structure:
    """Plain SMILES is read too."""
    return from_rdkit(parse_skeleton(text.strip()))


def skeleton_smiles(structure: Structure, first_atom: int = -1) -> tuple[str, Structure]:
    """Canonical SMILES with bare `*` atoms, and the structure renumbered to match it."""
    mol, labels = Chem.Mol(structure.mol), structure.labels()
    # From aromatic SMILES, a reader cannot tell which atoms of a ring that holds a variable carry hydrogens.
    if not any(mol.GetAtomWithIdx(index).IsInRing() for index in labels):
        Chem.SanitizeMol(mol, Chem.SANITIZE_SETAROMATICITY | Chem.SANITIZE_ADJUSTHS)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    text = Chem.MolToSmiles(mol, rootedAtAtom=first_atom)
    order = [int(index) for index in re.findall(r"\d+", mol.GetProp("_smilesAtomOutputOrder"))]
    return re.sub(r"\[\d+\*\]", "*", text), structure.renumbered(order)


def write_cxsmiles(structure: Structure) -> Written:
    """With abbreviations expanded. For a plain molecule this is its SMILES."""
    text, ordered = skeleton_smiles(expanded(structure))
    labels, sections = ordered.labels(), []
    if any(labels.values()):
        sections.append(
            "$" + ";".join(_escaped(labels.get(index, "")) for index in range(ordered.mol.GetNumAtoms())) + "$"
        )
    sections += [f"m:{end}:{'.'.join(map(str, sorted(ring)))}" for end, ring in sorted(ordered.positions.items())]
    sections += sorted(f"Sg:n:{','.join(map(str, sorted(r.atoms)))}:{_escaped(r.count)}:ht" for r in ordered.repeats)
    return Written(f"{text} |{','.join(sections)}|" if sections else text, beyond_cxsmiles(ordered))


def write_smiles(structure: Structure) -> Written:
    """With abbreviations expanded, and a bare `*` for each variable."""
    text, ordered = skeleton_smiles(expanded(structure))
    names = sorted(set(ordered.labels().values()) - {"", ATTACHMENT})
    lost = [f"the labels {', '.join(names)}"] * bool(names)
    lost += ["where ring substituents may sit"] * bool(ordered.positions) + ["repeat counts"] * bool(ordered.repeats)
    return Written(text, (*lost, *beyond_cxsmiles(ordered)))


def is_definite(cxsmiles: str) -> bool:
    """Whether it is one molecule or salt, with no variables, repeats, open ends or loose bonds."""
    return not set("*~|") & set(cxsmiles)


def beyond_cxsmiles(structure: Structure) -> tuple[str, ...]:
    """What only E-SMILES can hold."""
    labels = structure.labels()
    lost = [f"that {labels[index] or 'a `*` atom'} is a ring" for index in sorted(structure.abstract_rings())]
    return (*lost, *["arcs that close a ring"] * bool(structure.arcs), *["axial chirality"] * bool(structure.axes))


def _name(atom: Chem.Atom) -> str:
    if atom.HasProp("molFileAlias") and not (atom.GetAtomicNum() and atom.GetProp("molFileAlias") == atom.GetSymbol()):
        return str(atom.GetProp("molFileAlias"))
    if atom.GetAtomicNum():
        return ""
    if atom.HasProp("_fromAttchpt"):
        return ATTACHMENT
    for key in (LABEL, "dummyLabel"):
        if atom.HasProp(key) and atom.GetProp(key) != "*":
            name = html.unescape(atom.GetProp(key))
            return ATTACHMENT if name.startswith(ATTACHMENT) else name.removeprefix("_")
    number = atom.GetAtomMapNum() or atom.GetIsotope()
    return f"R{number}" if number else ""


def _escaped(text: str) -> str:
    return re.sub(r"[;$|,:&{}]", lambda match: f"&#{ord(match[0])};", text)
