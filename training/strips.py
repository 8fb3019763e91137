"""CTC training on pieces of text laid side by side, as the label and line networks read them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from chemextract.vision.label_strip import GAP_VALUE, join_labels
from chemextract.vision.vocabulary import LABEL_HEIGHT_PX, LABEL_STRIDE
from training.loop import Batch, export
from training.networks import LabelNetwork

WIDTHS_AN_OCTAVE = 8  # few distinct widths, so that PyTorch reuses its convolution plans


def strip_batches(examples: Iterator[tuple[NDArray[np.float32], str]], size: int, alphabet: str) -> Iterator[Batch]:
    classes = {char: number for number, char in enumerate(alphabet, 1)}
    while True:
        pieces, texts = zip(*islice(examples, size), strict=True)
        strip, spans = join_labels(pieces)
        step = max(2 ** (strip.shape[1].bit_length() - 1) // WIDTHS_AN_OCTAVE, LABEL_STRIDE)
        strip = np.pad(strip, ((0, 0), (0, -strip.shape[1] % step)), constant_values=GAP_VALUE)
        yield {
            "strip": torch.from_numpy((strip * 127).astype(np.int8))[None, None],
            "starts": torch.tensor([span.start for span in spans]),
            "host_widths": torch.tensor([span.stop - span.start for span in spans]),
            "classes": torch.tensor([classes[char] for text in texts for char in text]),
            "host_lengths": torch.tensor([len(text) for text in texts]),
        }


def ctc_losses(model: LabelNetwork, batch: Batch) -> dict[str, Tensor]:
    widths, lengths = batch["host_widths"], batch["host_lengths"]
    columns = model((batch["strip"] / 127).contiguous(memory_format=torch.channels_last))[0].T.float().log_softmax(1)
    steps = torch.arange(int(widths.max()), device=columns.device)[:, None]
    scores = functional.embedding((batch["starts"] + steps) % len(columns), columns)
    loss = functional.ctc_loss(
        scores, batch["classes"], widths.tolist(), lengths.tolist(), reduction="sum", zero_infinity=True
    )
    return {"ctc": 3 * loss / int(lengths.sum())}


def export_strip_reader(model: LabelNetwork, path: Path) -> None:
    export(model, torch.zeros(1, 1, LABEL_HEIGHT_PX, 16 * LABEL_STRIDE), path, ["logits"], {3: "width"})
