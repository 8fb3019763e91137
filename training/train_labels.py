"""Trains the network that reads text in drawings. Writes labels.onnx."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from chemextract.vision.label_strip import cut_label, label_window
from chemextract.vision.vocabulary import ALPHABET
from training.loop import Batch, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.networks import LabelNetwork
from training.real_drawings import DEFAULT_STORE, RealDrawings
from training.render.drawings import random_drawing
from training.render.wear import wear
from training.strips import ctc_losses, export_strip_reader, strip_batches

REAL_SHARE = 0.2
SMALLEST_TEXT_PX = 5.5  # nobody can read less


def batches(molecules: Molecules, real: RealDrawings, size: int, rng: Random) -> Iterator[Batch]:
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

    return strip_batches(shuffled(stream(), 40 * size, rng), size, ALPHABET)


def main() -> None:
    parser = recipe_arguments(__doc__, "labels", 45, batch=64)
    parser.add_argument(
        "--real", type=Path, default=DEFAULT_STORE, help="self-labelled drawings, used if the file exists"
    )
    arguments = parser.parse_args()
    source = partial(batches, Molecules(arguments.data, largest=22), RealDrawings(arguments.real), arguments.batch)
    model = train(LabelNetwork, source, ctc_losses, arguments)
    export_strip_reader(model, arguments.run / "labels.onnx")


if __name__ == "__main__":
    main()
