"""Trains the network that reads text in drawings. Writes labels.onnx."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from chemextract.vision.label_strip import MOST_STRETCH, cut_label, label_stretch, label_window
from chemextract.vision.vocabulary import ALPHABET, FOREIGN
from training.loop import Batch, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.networks import LabelNetwork
from training.real_drawings import DEFAULT_STORE, RealDrawings
from training.render.drawings import random_drawing
from training.render.wear import wear
from training.strips import ctc_losses, export_strip_reader, strip_batches

REAL_SHARE = 0.2
SIDEWAYS_SHARE = 0.03
PLENTIFUL = frozenset(("O", "N", "C", "H", "CH", "CH2", "CH3", "OH", "NH"))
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
                    if not text or too_small or (text in PLENTIFUL and rng.random() < 0.6):
                        continue
                    slip = annotation.bond_length * rng.choice((0.02, 0.04))
                    window = label_window([edge + rng.gauss(0, slip) for edge in box], annotation.bond_length)
                    stretch = label_stretch(window, annotation.bond_length * rng.uniform(0.8, 1.25))
                    if text[:2].isalpha() and 1 < len(text) < 5 and rng.random() < SIDEWAYS_SHARE:
                        yield _on_its_side(cut_label(ink, window), rng), FOREIGN
                    else:
                        yield cut_label(ink, window, stretch), text

    return strip_batches(shuffled(stream(), 40 * size, rng), size, ALPHABET)


def _on_its_side(piece: NDArray[np.float32], rng: Random) -> NDArray[np.float32]:
    """Such a label is to be called illegible, so that the drawing is tried the other way up."""
    turned = (np.rot90(piece, rng.choice((1, 3))) * 255).astype(np.uint8)
    return cut_label(
        turned, label_window((5, 5, turned.shape[1] - 5, len(turned) - 5), 1), rng.uniform(1, MOST_STRETCH)
    )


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
