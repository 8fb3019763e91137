"""From the name or formula of a substance to its structure and its usual role."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from rdkit import Chem, rdBase

from chemextract.chem import Structure, write_cxsmiles
from chemextract.chem.labels import read_label
from chemextract.errors import NotationError

CATALYTIC = re.compile(r"(Pd|Pt|Rh|Ru|Ir|Au|Ni)(?![a-z])|Grubbs")
# Capitals alone are an acronym far more often than a formula: NIS, DBU, BHA.
FORMULA_LIKE = re.compile(r"(?=.*[a-z\d()=-]|[RXZ][A-Z]*H[OS]?$|.*[CNO]H$|HC[HN]O?$)[\w()=≡'-]{2,40}")


def _key(name: str) -> str:
    name = re.sub(r"[\s-]", "", name).replace(".", "·").replace("•", "·")
    if not name.isalpha() or re.fullmatch(r"([A-Z][a-z]?)+[Il]", name):  # many typefaces draw I and l alike
        name = name.replace("I", "l")
    return name.lower() if re.search("[A-Za-z][a-z]{4}|^[A-Za-z]{5,}$", name) else name


@cache
def _known() -> dict[str, tuple[str, str | None]]:
    lines = files(__package__).joinpath("reagents.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {_key(name): (role, smiles or None) for role, names, smiles in rows for name in names.split()}


def role_of(name: str) -> str | None:
    """`solvent`, `reagent` or `catalyst`, if the substance is known."""
    return _known()[_key(name)][0] if _key(name) in _known() else "catalyst" if CATALYTIC.search(name) else None


@lru_cache(maxsize=4096)
def structure_of(name: str) -> str | None:
    """CXSMILES. A formula is read only if it leaves no valence open."""
    if _key(name) in _known():
        smiles = _known()[_key(name)][1]
        with rdBase.BlockLogs():
            return smiles and str(Chem.CanonSmiles(smiles))
    name = re.sub(r"^(Me|Et|Pr|Bu|Bn|Ph)l$", r"\1I", name)
    text = re.sub(r"^[nist]-(?=Bu|Pr)", lambda prefix: prefix[0][0], name.replace("–", "-"))
    text = re.sub(r"^-*≡-*(.+)|(.+?)-*≡-*$", lambda alkyne: f"{alkyne[1] or alkyne[2]}C≡CH", text)
    group = read_label(text, ()) if FORMULA_LIKE.fullmatch(text) and not CATALYTIC.search(text) else None
    if group is None or group.oddity or group.hydrogens is not None or re.fullmatch(r"[A-Z][a-z]*\d*[a-z]?", text):
        return None
    mol = Chem.RWMol(group.mol)
    if mol.GetNumAtoms() == 1 and not mol.GetAtomWithIdx(0).GetAtomicNum():  # Ar-H
        mol.AddBond(0, mol.AddAtom(Chem.Atom(1)), Chem.BondType.SINGLE)
    try:
        return write_cxsmiles(Structure(mol.GetMol(), repeats=group.repeats).checked()).text
    except NotationError:
        return None
