"""Reads what a user searches for."""

import re

from rdkit import Chem, rdBase

from chemextract.chem import read_structure, write_cxsmiles
from chemextract.claims.molecules import read_molecule
from chemextract.corpus.structures import Keys, keys_of, skeleton_of
from chemextract.errors import NotationError

ONLY_IN_SMARTS = re.compile(r"[,;!&~]|\$\(|\[\d*#")
LONGEST_QUERY = 20_000  # characters; enough for a MOL file


def exact_keys(text: str) -> Keys:
    """Of a molecule, or of a Markush structure with the same variable names."""
    try:
        cxsmiles = Chem.MolToSmiles(read_molecule(text))
    except NotationError:
        if "*" not in text and " |" not in text:
            raise
        cxsmiles = write_cxsmiles(read_structure(text)).text
    return keys_of(cxsmiles, skeleton_of(cxsmiles))


def substructure(text: str) -> Chem.Mol:
    """SMILES if it is that, so that a Kekulé ring finds an aromatic one; or else SMARTS, or any form of a molecule."""
    if len(text) > LONGEST_QUERY:
        raise NotationError(f"the query has {len(text)} characters; the limit is {LONGEST_QUERY}")
    word, query = text.strip(), None
    if word.isascii() and len(word.split()) == 1:
        with rdBase.BlockLogs():
            query = None if ONLY_IN_SMARTS.search(word) else _from_smiles(word)
            query = query or Chem.MolFromSmarts(word, mergeHs=True)
    try:
        return query or read_molecule(text)
    except NotationError as error:
        raise NotationError(f"{word[:80]!r} is not valid SMILES, SMARTS, InChI or a systematic name") from error


def _from_smiles(text: str) -> Chem.Mol | None:
    """`*` is any atom, and hydrogens that are written, as in `[OH]` or `N([H])[H]`, must be there."""
    parameters = Chem.SmilesParserParams()
    parameters.removeHs = False
    mol = Chem.MolFromSmiles(text, parameters)
    if mol is None:
        return None
    query = Chem.RWMol(mol)
    for atom in mol.GetAtoms():
        is_plain = atom.GetChiralTag() == Chem.ChiralType.CHI_UNSPECIFIED and not atom.GetIsAromatic()
        if is_plain and (atom.GetNumExplicitHs() or atom.GetNumRadicalElectrons()):
            hydrogens = f";H{atom.GetNumExplicitHs()}" * bool(atom.GetNumExplicitHs())
            smarts = f"[{atom.GetIsotope() or ''}#{atom.GetAtomicNum()}{hydrogens};{atom.GetFormalCharge():+}]"
            query.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts(smarts))
    only_dummies = Chem.AdjustQueryParameters.NoAdjustments()
    only_dummies.makeDummiesQueries = True
    return Chem.MergeQueryHs(Chem.AdjustQueryProperties(query, only_dummies))
