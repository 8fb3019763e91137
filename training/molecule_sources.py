"""The molecules that training drawings are made from."""

import gzip
import json
from pathlib import Path
from random import Random

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdMolDescriptors

SMILES_SHARES = {"patent": 0.33, "drug-like": 0.27, "assorted": 0.22, "natural-products": 0.18}
PERSPECTIVE_SHARE = 0.6  # of the few molecules that suit it
CAGE_SHARE = 0.045
CAGES = (
    "C12CC3CC(CC(C3)C1)C2", "C12C3C4C1C5C2C3C45", "C12CC(C1)C2", "C12CCC(CC1)C2", "C12CCN(CC1)CC2", "C12CCC(CC1)CC2",
    "C1CC2CCC(C1)N2C", "C12C=CC(CC1)C2", "C1CC2CC1C(C)(C)C2=O", "C1C2CC1C(C)=CC2", "C12CNC(CO1)C2", "C1CC2CCCC(C1)N2",
    "C1CC2C=CC1C2", "C1CC2CCC1C2", "C12C3C4C1C5(C)C2C3C45", "C12CC(C)(C1)C2", "C1CC2C=CC1O2", "C1C2CC3CC1CC(C2)C3",
)  # fmt: skip
CAGE_GROUPS = ("N", "O", "OC(=O)", "CC(=O)N", "COC(=O)", "c9ccccc9", "c9ccccc9C", "FC(F)(F)", "C", "CCNC(=O)")
REAL_LAYOUT_SHARE = 0.15  # patent MOL files bring cages, chairs and crowded layouts that RDKit never makes


class Molecules:
    """Call it with a random generator to get a molecule of at most `largest` heavy atoms."""

    def __init__(self, data: Path, largest: int = 60) -> None:
        rdBase.DisableLog("rdApp.*")
        self.largest = largest
        self.smiles = [
            [
                line.split()[0]
                for line in gzip.decompress((data / "structures" / f"{name}.smi.gz").read_bytes()).decode().splitlines()
            ]
            for name in SMILES_SHARES
        ]
        rows = [row for name in ("uspto", "trec") for row in labelled_rows(data / "molecules" / "train" / name)]
        # Atoms inside an abbreviation (SUP) have coordinates but were never drawn.
        self.molblocks = [row["molblock"] for row in rows if row.get("molblock") and " SUP" not in row["molblock"]]

    def __call__(self, rng: Random) -> Chem.Mol:
        while True:
            if rng.random() < CAGE_SHARE:
                mol = Chem.MolFromSmiles(rng.choice(CAGE_GROUPS) + rng.choice(CAGES))
            elif rng.random() < REAL_LAYOUT_SHARE:
                mol = Chem.MolFromMolBlock(rng.choice(self.molblocks), removeHs=False)
            else:
                smiles = rng.choice(rng.choices(self.smiles, list(SMILES_SHARES.values()))[0])
                mol = Chem.MolFromSmiles(smiles) if len(smiles) < self.largest * 3 else None
            if mol is not None and 2 <= mol.GetNumAtoms() <= self.largest:
                return _in_perspective(mol, rng) if rng.random() < PERSPECTIVE_SHARE else mol


def _in_perspective(mol: Chem.Mol, rng: Random) -> Chem.Mol:
    """Small saturated ring systems as chairs and cages: a 3-D shape, seen from somewhere near its flattest side."""
    if mol.GetNumAtoms() > 20 or not rdMolDescriptors.CalcNumSaturatedRings(mol):
        return mol
    solid = Chem.Mol(mol)
    if rdDistGeom.EmbedMolecule(solid, maxAttempts=1, randomSeed=rng.getrandbits(30)) < 0:
        return mol
    xyz = solid.GetConformer().GetPositions()
    xyz = (xyz - xyz.mean(0)) @ np.linalg.svd(xyz - xyz.mean(0))[2].T
    tilt = rng.uniform(-1.1, 1.1)
    solid.GetConformer().SetPositions(
        np.stack([xyz[:, 0], xyz[:, 1:] @ (np.cos(tilt), np.sin(tilt)), 0 * xyz[:, 0]], 1)
    )
    solid.GetConformer().Set3D(False)
    return solid


def labelled_rows(folder: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
