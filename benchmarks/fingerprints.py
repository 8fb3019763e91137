"""MolParser's encoder as a molecular fingerprint, beside Morgan's: the probe of the paper's section 6.4.

A two-layer network is trained on frozen features. Molecules are split 80:10:10 by scaffold, the validation part picks
the epoch, and the figure is the test part's ROC-AUC, averaged over tasks and five seeds.
"""

import csv
import gzip
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from torch import Tensor, nn

from benchmarks.scoring import data_arguments
from chemextract.api import fingerprints
from chemextract.chem import read_cxsmiles
from chemextract.engines.devices import best_device
from chemextract.errors import NotationError

# Each set's file, and its one label; the others have a label in every column but these.
SETS = {"BBBP": "p_np", "bace": "Class", "sider": None, "tox21": None, "toxcast_data": None}
NOT_LABELS = ("smiles", "mol_id")
SEEDS, EPOCHS, BATCH, HIDDEN = 5, 20, 256, 512


def read_set(data: Path, name: str) -> tuple[list[str], Tensor]:
    """The molecules that can be read, and their labels, with NaN where there is none."""
    with gzip.open(data / "moleculenet" / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if _readable(row["smiles"])]
    columns = [label] if (label := SETS[name]) else [column for column in rows[0] if column not in NOT_LABELS]
    return [row["smiles"] for row in rows], torch.tensor([[float(row[c] or "nan") for c in columns] for row in rows])


def _readable(smiles: str) -> bool:
    try:
        read_cxsmiles(smiles)
    except NotationError:
        return False
    return Chem.MolFromSmiles(smiles) is not None


def scaffold_split(smiles: list[str]) -> list[list[int]]:
    """The commonest scaffolds go to training, as in MoleculeNet."""
    groups = defaultdict(list)
    for index, one in enumerate(smiles):
        groups[MurckoScaffoldSmiles(one)].append(index)
    train, valid, test = parts = [list[int]() for _ in range(3)]
    for group in sorted(groups.values(), key=lambda group: (len(group), group[0]), reverse=True):
        size = len(train) + len(group)
        (train if size <= 0.8 * len(smiles) else valid if size + len(valid) <= 0.9 * len(smiles) else test).extend(
            group
        )
    return parts


def roc_auc(scores: Tensor, labels: Tensor) -> float:
    """The mean over the columns that have both classes; a tie counts a half."""
    scores, positive, negative = scores.T.contiguous(), labels.T == 1, labels.T == 0
    negatives = scores.masked_fill(~negative, torch.inf).sort().values
    beaten = sum(torch.searchsorted(negatives, scores, right=right) for right in (False, True)) / 2
    return float(((beaten * positive).sum(1) / (positive.sum(1) * negative.sum(1))).nanmean())


def probe(features: Tensor, labels: Tensor, parts: list[list[int]], seed: int) -> float:
    torch.manual_seed(seed)
    train, valid, test = (torch.tensor(part, device=features.device) for part in parts)
    layers = nn.Linear(features.shape[1], HIDDEN), nn.ReLU(), nn.Dropout(0.3), nn.Linear(HIDDEN, labels.shape[1])
    network = nn.Sequential(*layers).to(features.device)
    optimiser, results = torch.optim.AdamW(network.parameters(), 1e-3), []
    for _ in range(EPOCHS):
        network.train()
        for rows in train[torch.randperm(len(train))].split(BATCH):
            optimiser.zero_grad()
            wanted, known = labels[rows].nan_to_num(0), labels[rows].isfinite().float()
            nn.functional.binary_cross_entropy_with_logits(network(features[rows]), wanted, known).backward()
            optimiser.step()
        with torch.no_grad():
            results.append([roc_auc(network.eval()(features[rows]), labels[rows]) for rows in (valid, test)])
    return max(results, key=lambda pair: pair[0])[1]


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("engine", help="such as molparser:runs/molparser")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    rdBase.DisableLog("rdApp.*")
    generator, device = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048), best_device()
    drawn: dict[str, np.ndarray] = {}  # Tox21 and ToxCast share most of their molecules
    print("| set | molecules | MolParser's encoder | Morgan, radius 2 |\n|---|---|---|---|")
    for name in arguments.sets:
        smiles, labels = read_set(arguments.data, name)
        new = sorted(set(smiles) - drawn.keys())
        drawn |= zip(new, fingerprints(new, arguments.engine), strict=True)
        parts, image = scaffold_split(smiles), np.stack([drawn[one] for one in smiles])
        image = (image - image[parts[0]].mean(0)) / (image[parts[0]].std(0) + 1e-6)
        morgan = np.stack([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(one)) for one in smiles])
        cells = []
        for features in (torch.tensor(kind, dtype=torch.float32, device=device) for kind in (image, morgan)):
            runs = 100 * np.array([probe(features, labels.to(device), parts, seed) for seed in range(SEEDS)])
            cells.append(f"{runs.mean():.1f} ± {runs.std():.1f}")
        print(f"| {name} | {len(smiles)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
