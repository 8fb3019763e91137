"""Turns the MOL files that come with US patents into CXSMILES, as for the paper's USPTO-MOL-M set.

    python -m training.engines.mol_files FOLDER > FOLDER/labels.jsonl

Each MOL file that has an image of the same name beside it gives one line.
"""

import argparse
import json
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from rdkit import Chem, rdBase

from chemextract.chem import Structure, write_cxsmiles
from chemextract.chem.labels import is_variable, read_label, rightward_spelling
from chemextract.chem.smiles import from_rdkit
from chemextract.chem.structure import ATTACHMENT, LABEL, Repeat, labelled_atom
from chemextract.errors import NotationError

IMAGE_SUFFIXES = (".tif", ".TIF", ".tiff", ".png", ".PNG")
INSIDE = 0.15  # bond lengths; a bond's end must be this far within a ring to mean "anywhere on it"


def read_patent_molfile(text: str) -> Structure:
    """The structure as it is drawn: superatoms as their labels, positional bonds recovered, captions dropped."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
    if mol is None or not mol.GetNumBonds():
        raise NotationError("not a MOL file of a drawing")
    structure = from_rdkit(_condensed(Chem.RWMol(mol)))
    labels = structure.labels()
    captions = [k for k, label in labels.items() if not structure.mol.GetAtomWithIdx(k).GetDegree() and _is_text(label)]
    return _with_copies(_with_positions(structure.without(captions).checked())).checked()


def _is_text(label: str) -> bool:
    return read_label(label, ()) is None


def _condensed(mol: Chem.RWMol) -> Chem.RWMol:
    """A superatom on one bond becomes a label, provided that the label's grammar agrees with its atoms."""
    hidden = []
    for group in Chem.GetMolSubstanceGroups(mol):
        atoms = set(group.GetAtoms())
        if group.GetProp("TYPE") != "SUP" or not group.HasProp("LABEL") or len(atoms) < 2:
            continue
        heads = [k for k in atoms for other in mol.GetAtomWithIdx(k).GetNeighbors() if other.GetIdx() not in atoms]
        if len(heads) == 1 and (label := _spelling(group.GetProp("LABEL"), mol.GetAtomWithIdx(heads[0]), len(atoms))):
            hidden.append((heads[0], label, atoms))
    mol.BeginBatchEdit()
    for head, label, atoms in hidden:
        mol.ReplaceAtom(head, labelled_atom(label))
        for atom in atoms - {head}:
            mol.RemoveAtom(atom)
    mol.CommitBatchEdit()
    return mol


def _spelling(drawn: str, head: Chem.Atom, size: int) -> str | None:
    """The label as it reads with its bond on the left: a nitrile at the left of a drawing is printed NC."""
    for meaning in filter(None, (read_label(drawn, ((place, 1),)) for place in (0, len(drawn)))):
        own = meaning.mol.GetAtomWithIdx(meaning.ends[0])
        alike = (own.GetAtomicNum(), own.GetDegree() + 1) == (head.GetAtomicNum(), head.GetDegree())
        if alike and meaning.mol.GetNumAtoms() == size:
            return rightward_spelling(drawn, meaning)
    return None


def _with_positions(structure: Structure) -> Structure:
    """V2000 has no positional bonds: the file just has a bare chain end lying inside another fragment's ring."""
    mol, labels, positions = Chem.RWMol(structure.mol), structure.labels(), dict(structure.positions)
    fragments = Chem.GetMolFrags(mol)
    if len(fragments) == 1:
        return structure
    xy = mol.GetConformer().GetPositions()[:, :2].astype(np.float32)
    length = np.median([np.linalg.norm(xy[b.GetBeginAtomIdx()] - xy[b.GetEndAtomIdx()]) for b in mol.GetBonds()])
    ends = [
        atom.GetIdx()
        for atom in mol.GetAtoms()
        if atom.GetDegree() == 1 and (atom.GetAtomicNum() == 6 or labels.get(atom.GetIdx()) == ATTACHMENT)
    ]
    for end, ring in product(ends, map(list, Chem.GetSymmSSSR(mol))):
        apart = not any(end in fragment and ring[0] in fragment for fragment in fragments)
        if apart and cv2.pointPolygonTest(xy[ring], xy[end].tolist(), True) > INSIDE * length:
            positions[end] = frozenset(ring)
    for end in positions.keys() - structure.positions.keys():
        mol.ReplaceAtom(end, labelled_atom(""))
    return replace(structure, mol=mol.GetMol(), positions=positions)


def _with_copies(structure: Structure) -> Structure:
    """An alias such as (R1)n is a variable with a count."""
    repeats = list(structure.repeats)
    for index, label in structure.labels().items():
        name, bracket, count = label.removeprefix("(").rpartition(")")
        if label.startswith("(") and bracket and count and is_variable(name):
            structure.mol.GetAtomWithIdx(index).SetProp(LABEL, name)
            repeats.append(Repeat(frozenset({index}), count))
    return replace(structure, repeats=tuple(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    for path in sorted(folder.rglob("*.[mM][oO][lL]")):
        image = next(filter(Path.exists, map(path.with_suffix, IMAGE_SUFFIXES)), None)
        text = path.read_text(encoding="latin-1")
        try:
            if image is None:
                raise NotationError("no image of the same name")
            cxsmiles = write_cxsmiles(read_patent_molfile(text)).text
        except NotationError as error:
            print(f"{path}: {error}", file=sys.stderr)
            continue
        print(json.dumps({"image": str(image.relative_to(folder)), "smiles": cxsmiles, "molblock": text}))


if __name__ == "__main__":
    main()
