"""Turns a U-Net's ONNX file into eight-bit arithmetic, which runs about twice as fast on a CPU."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import onnx
from onnxruntime import quantization

from chemextract.vision.graph import MARGIN_PX
from chemextract.vision.ink import padded, rescale
from chemextract.vision.vocabulary import BOND_PX
from training.molecule_sources import Molecules
from training.render.drawings import random_drawing
from training.render.wear import wear

SAMPLES = 80


class _Views(quantization.CalibrationDataReader):
    def __init__(self, molecules: Molecules) -> None:
        rng = Random(0)
        drawings = (wear(*random_drawing(molecules, rng), rng) for _ in range(SAMPLES))
        views = (padded(rescale(ink, BOND_PX / seen.bond_length), MARGIN_PX, 16) for ink, seen in drawings)
        self._inputs: Iterator[dict[str, np.ndarray]] = ({"input": v[None, None] * np.float32(1 / 255)} for v in views)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("source", type=Path, help="atoms.onnx, as the recipe wrote it")
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    # The last layer's planes differ too much in range to share eight bits.
    last = [node.name for node in onnx.load(arguments.source).graph.node if "planes" in node.output]
    quantization.quantize_static(
        arguments.source,
        arguments.target,
        _Views(Molecules(arguments.data, 30)),
        per_channel=True,
        reduce_range=True,  # without it, processors that lack VNNI overflow
        activation_type=quantization.QuantType.QUInt8,
        nodes_to_exclude=last,
        extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
    )


if __name__ == "__main__":
    main()
