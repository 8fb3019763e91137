"""Trains the network that reads text in drawings. Writes labels.onnx."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from chemextract.vision.label_strip import GAP_VALUE, cut_label, join_labels, label_window
from chemextract.vision.vocabulary import ALPHABET, LABEL_HEIGHT_PX, LABEL_STRIDE
from training.loop import Batch, export, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.networks import LabelNetwork
from training.real_drawings import DEFAULT_STORE, RealDrawings
from training.render.drawings import random_drawing
from training.render.wear import wear

BATCH = 64
REAL_SHARE = 0.2
WIDTH_STEP_PX = 256  # few distinct widths, so that PyTorch reuses its convolution plans
SMALLEST_TEXT_PX = 5.5  # nobody can read less


def batches(molecules: Molecules, real: RealDrawings, rng: Random) -> Iterator[Batch]:
    def stream() -> Iterator[tuple[NDArray[np.float32], str]]:
        while True:
            if real.items and rng.random() < REAL_SHARE:
                views = [real.sample(rng)]
            else:
                clean = random_drawing(molecules, rng, label_rate=rng.choice((0.3, 0.9, 0.9)))
                views = [wear(*clean, rng) for _ in range(3)]
            for ink, annotation in views:
                for text, box in zip(annotation.texts, annotation.boxes.reshape(-1, 4), strict=True):
                    too_small = box[3] - box[1] < SMALLEST_TEXT_PX and text[:1].isalnum()
                    if not text or too_small or (text in ("O", "N") and rng.random() < 0.5):
                        continue
                    slip = annotation.bond_length * rng.choice((0.02, 0.04))
                    window = label_window([edge + rng.gauss(0, slip) for edge in box], annotation.bond_length)
                    yield cut_label(ink, window), text

    mixed = shuffled(stream(), 3000, rng)
    while True:
        pieces, texts = zip(*islice(mixed, BATCH), strict=True)
        strip, spans = join_labels(pieces)
        strip = np.pad(strip, ((0, 0), (0, -strip.shape[1] % WIDTH_STEP_PX)), constant_values=GAP_VALUE)
        yield {
            "strip": torch.from_numpy(strip)[None, None],
            "starts": torch.tensor([span.start for span in spans]),
            "widths": torch.tensor([span.stop - span.start for span in spans]),
            "classes": torch.tensor([ALPHABET.index(char) + 1 for text in texts for char in text]),
            "lengths": torch.tensor([len(text) for text in texts]),
        }


def losses(model: LabelNetwork, batch: Batch) -> dict[str, Tensor]:
    columns = model(batch["strip"].contiguous(memory_format=torch.channels_last))[0].T.log_softmax(1)
    steps = torch.arange(int(batch["widths"].max()), device=columns.device)[:, None]
    scores = functional.embedding((batch["starts"] + steps).clamp(max=len(columns) - 1), columns)
    loss = functional.ctc_loss(
        scores, batch["classes"], batch["widths"], batch["lengths"], reduction="sum", zero_infinity=True
    )
    return {"ctc": loss / BATCH}


def main() -> None:
    parser = recipe_arguments(__doc__, "labels", 45)
    parser.add_argument(
        "--real", type=Path, default=DEFAULT_STORE, help="self-labelled drawings, used if the file exists"
    )
    arguments = parser.parse_args()
    source = partial(batches, Molecules(arguments.data, largest=22), RealDrawings(arguments.real))
    model = train(LabelNetwork, source, losses, arguments)
    export(
        model,
        torch.zeros(1, 1, LABEL_HEIGHT_PX, 16 * LABEL_STRIDE),
        arguments.run / "labels.onnx",
        ["logits"],
        {3: "width"},
    )


if __name__ == "__main__":
    main()
