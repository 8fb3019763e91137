"""Trains the network that finds atoms, text and bonds. Writes atoms.onnx and bonds.onnx."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chemextract.vision.vocabulary import BOND_PX, BOND_SAMPLES, Channel
from training.dense_losses import INNER, focal_loss, masked_mean, text_losses
from training.graph_targets import CELLS, PATCH_PX, Patch, patches
from training.loop import Batch, export, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.networks import BondNetwork, GraphNetwork
from training.real_drawings import DEFAULT_STORE, RealDrawings
from training.render.drawings import random_drawing
from training.render.wear import wear

REAL_SHARE = 0.3
DENSE = ("heat", "kind", "offset", "text", "box", "boxed")


def batches(molecules: Molecules, real: RealDrawings, size: int, rng: Random) -> Iterator[Batch]:
    def stream() -> Iterator[Patch]:
        while True:
            use_real = real.items and rng.random() < REAL_SHARE
            drawing = real.sample(rng) if use_real else wear(*random_drawing(molecules, rng), rng)
            for _ in range(3):
                yield from patches(*drawing, rng)

    mixed = shuffled(stream(), 40 * size, rng)
    while True:
        items = list(islice(mixed, size))
        batch = {
            name: (np.concatenate if name in ("ends", "line") else np.stack)([item[name] for item in items])
            for name in items[0]
        }
        batch["owner"] = np.repeat(np.arange(size), [len(item["line"]) for item in items])
        yield {name: torch.from_numpy(value) for name, value in batch.items()}


@cache
def _samples(device: torch.device) -> Tensor:
    return torch.tensor(BOND_SAMPLES, device=device)


def bond_inputs(features: Tensor, owner: Tensor, ends: Tensor) -> Tensor:
    """The differentiable twin of `chemextract.vision.graph.bond_inputs`."""
    step = ends[:, 1] - ends[:, 0]
    cells = (ends[:, :1] + _samples(ends.device)[:, None] * step[:, None]) * (CELLS / PATCH_PX) - 0.5
    cells = cells.clamp(0, CELLS - 1.001)
    (x, y), (fx, fy) = cells.long().unbind(2), cells.frac().unbind(2)
    corner = (owner[:, None] * CELLS + y) * CELLS + x
    index = torch.stack([corner, corner + 1, corner + CELLS, corner + CELLS + 1], 2).view(-1, 4)
    weights = torch.stack([(1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy], 2).view(-1, 4)
    table = features.float().permute(0, 2, 3, 1).flatten(0, 2)
    sampled = functional.embedding_bag(index, table, per_sample_weights=weights, mode="sum").view(len(ends), -1)
    length = step.norm(dim=1, keepdim=True).clamp(min=1e-3)
    return torch.cat([sampled, 3 * step / length, 3 * length / BOND_PX], 1)


def losses(model: GraphNetwork, batch: Batch) -> dict[str, Tensor]:
    planes, features = model.atoms((batch["ink"] / 255).contiguous(memory_format=torch.channels_last))
    planes, inner = planes.float()[INNER], {name: value[INNER] for name, value in batch.items() if name in DENSE}
    near = inner["kind"] >= 0
    offset = functional.smooth_l1_loss(planes[:, Channel.OFFSET], inner["offset"], beta=0.2, reduction="none")
    kind = functional.cross_entropy(planes[:, Channel.KIND], inner["kind"], ignore_index=-1, reduction="none")
    lines = model.bonds(bond_inputs(features, batch["owner"], batch["ends"]))
    return {
        "heat": focal_loss(planes[:, : Channel.CIRCLE + 1], inner["heat"]) / 10,
        "offset": masked_mean(offset.mean(1), near),
        "kind": 2 * masked_mean(kind, near),
        **text_losses(planes[:, Channel.TEXT], planes[:, Channel.BOX], inner),
        "bond": 4 * functional.cross_entropy(lines, batch["line"]),
    }


def main() -> None:
    parser = recipe_arguments(__doc__, "graph", 130, batch=16)
    parser.add_argument(
        "--real", type=Path, default=DEFAULT_STORE, help="self-labelled drawings, used if the file exists"
    )
    arguments = parser.parse_args()
    model = train(
        GraphNetwork,
        partial(batches, Molecules(arguments.data), RealDrawings(arguments.real), arguments.batch),
        losses,
        arguments,
    )
    export(
        model.atoms,
        torch.zeros(1, 1, 64, 64),
        arguments.run / "atoms.onnx",
        ["planes", "features"],
        {2: "height", 3: "width"},
    )
    export(model.bonds, torch.zeros(2, BondNetwork.INPUTS), arguments.run / "bonds.onnx", ["logits"], {0: "pairs"})


if __name__ == "__main__":
    main()
