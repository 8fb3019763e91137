"""Trains the network that reads lines of text. Writes lines.onnx."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from chemextract.vision.ink import rescale
from chemextract.vision.label_strip import cut_label, label_window
from chemextract.vision.vocabulary import LINE_ALPHABET, LINE_STRETCH
from training.loop import Batch, recipe_arguments, shuffled, train
from training.networks import LabelNetwork
from training.real_drawings import DEFAULT_PROSE
from training.render.sentences import prose_line, scheme_text
from training.render.sketch import paste
from training.render.typesetting import ASCENT, BASELINE, DESCENT, FONT_PX, line_stamp, random_text_style
from training.render.wear import reproduce, scan
from training.strips import ctc_losses, export_strip_reader, strip_batches

LINES_A_BLOCK = 6  # set together, so that each shows its neighbours' ascenders and scripts
build = partial(LabelNetwork, LINE_ALPHABET, 192, (5, 5, 3, 3))


def batches(words: list[str], size: int, rng: Random) -> Iterator[Batch]:
    def stream() -> Iterator[tuple[NDArray[np.float32], str]]:
        while True:
            style, in_scheme = random_text_style(rng), rng.random() < 0.4
            markups = [scheme_text(rng) if in_scheme else prose_line(words, rng, 32) for _ in range(LINES_A_BLOCK)]
            stamps = [line_stamp(markup, style, rng) for markup in markups]
            leading = int(FONT_PX * rng.choice((rng.uniform(1.05, 1.25), rng.uniform(1.1, 1.8))))
            ink = np.zeros((leading * (len(stamps) + 1), max(stamp.ink.shape[1] for stamp in stamps) + 16), np.uint8)
            for row, stamp in enumerate(stamps):
                paste(ink, stamp.ink, 8, row * leading)
                if rng.random() < 0.08:  # an underline, a table's rule or an arrow's shaft
                    y = row * leading + int(FONT_PX * (BASELINE + rng.uniform(0.12, 0.45)))
                    ink[y : y + rng.randint(1, 2), rng.randrange(60) :] = 255
            for _ in range(2):
                worn, scale = _worn(ink, in_scheme, rng)
                for row, stamp in enumerate(stamps):
                    baseline, em = (row * leading + BASELINE * FONT_PX) * scale, FONT_PX * scale
                    box = 8 * scale, baseline - ASCENT * em, (8 + stamp.ink.shape[1]) * scale, baseline + DESCENT * em
                    window = label_window([edge + rng.gauss(0, 0.055 * em) for edge in box], 0)
                    yield cut_label(worn, window, LINE_STRETCH * rng.uniform(0.9, 1.1)), stamp.text

    return strip_batches(shuffled(stream(), 20 * size, rng), size, LINE_ALPHABET)


def _worn(ink: NDArray[np.uint8], in_scheme: bool, rng: Random) -> tuple[NDArray[np.uint8], float]:
    if rng.random() < (0.12 if in_scheme else 0.6):
        scale = rng.choice((1, 1.35, rng.uniform(0.65, 1)))
        ink = rescale(ink, scale)
        if rng.random() < 0.15:
            ink = np.asarray(cv2.dilate(ink, np.ones((2, 2), np.uint8)), np.uint8)
        return scan(ink, 1.1 * FONT_PX * scale, rng.random() < 0.35, rng), scale
    scale = rng.triangular(0.3, 1, 0.4)
    return reproduce(rescale(ink, scale), rng), scale


def main() -> None:
    parser = recipe_arguments(__doc__, "lines", 120, batch=12)
    parser.add_argument("--prose", type=Path, default=DEFAULT_PROSE, help="real text, used if the file exists")
    arguments = parser.parse_args()
    text = arguments.prose.read_text(encoding="utf-8") if arguments.prose.exists() else ""
    words = [word for word in re.sub("[_^~]", "", text).split() if len(word) < 30 and word.isprintable()]
    model = train(build, partial(batches, words, arguments.batch), ctc_losses, arguments)
    export_strip_reader(model, arguments.run / "lines.onnx")


if __name__ == "__main__":
    main()
