"""Runs MarkushGrapher: OCR first, and then the network."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence

from chemextract.chem import Structure
from chemextract.documents.page import Pixels
from chemextract.engines import devices, weights
from chemextract.engines.captioning import Caption
from chemextract.engines.checkpoints import OWN_CONFIG, is_own
from chemextract.engines.definitions import Table
from chemextract.engines.image_encoder import stacked
from chemextract.engines.images import framed, squared_ink
from chemextract.engines.markushgrapher.cells import Ocr
from chemextract.engines.markushgrapher.network import MarkushConfig, MarkushGrapher
from chemextract.engines.markushgrapher.notation import read_markush
from chemextract.engines.markushgrapher.published import read_published
from chemextract.engines.markushgrapher.tokenizer import END, PAD, Tokenizer
from chemextract.vision.ink import to_ink

WORDS_FILE = "spiece.model"
LARGEST_BATCH = 64  # each image also holds three megabytes of the host's memory for OCR


def load_network(folder: Path) -> tuple[MarkushGrapher, Tokenizer]:
    if is_own(folder):
        config = MarkushConfig.model_validate_json((folder / OWN_CONFIG).read_bytes())
        tensors = weights.read_tensors(folder)
    else:
        config, tensors = read_published(folder)
    network = MarkushGrapher(config)
    weights.load_strictly(network, tensors)
    return network, Tokenizer((folder / WORDS_FILE).read_bytes(), network.udop.config.vocab_size)


class MarkushReader:
    colour = True

    def __init__(self, network: MarkushGrapher, tokenizer: Tokenizer, ocr: Ocr) -> None:
        self.config, self.tokenizer, self.ocr, self.device = network.config, tokenizer, ocr, devices.best_device()
        self.network = network.to(self.device, devices.precision(self.device, overflows=True)).eval()
        udop = network.udop.config
        self.side = udop.image_size
        places = (self.side // udop.patch_size) ** 2 + self.config.most_inputs + self.config.most_tokens
        cache_bytes = 2 * udop.num_decoder_layers * udop.d_model * places * network.udop.dtype.itemsize
        self.batch_size = min(devices.batch_size(self.device, 2 * self.config.beams * cache_bytes), LARGEST_BATCH)

    @classmethod
    def load(cls, folder: Path, load_ocr: Callable[[str], Ocr]) -> "MarkushReader":
        network, tokenizer = load_network(folder)
        return cls(network, tokenizer, load_ocr(network.config.ocr))

    def prepare(self, pixels: Pixels) -> tuple[Pixels, Pixels]:
        """What OCR sees, and what the network sees."""
        view = framed(pixels)
        if self.config.colour:
            return view, np.asarray(Image.fromarray(view).resize((self.side, self.side), Image.Resampling.LANCZOS))
        return view, squared_ink(to_ink(pixels), self.side)[0]

    def caption(self, prepared: Sequence[tuple[Pixels, Pixels]]) -> list[Caption]:
        found, limit = self.ocr([view for view, _ in prepared]), self.config.most_inputs
        layouts = [self.tokenizer.layout(cells, limit) for cells in found]
        ids = pad_sequence([torch.tensor(ids) for ids, _ in layouts], True, PAD)
        boxes = pad_sequence([torch.tensor(boxes, dtype=torch.float32) for _, boxes in layouts], True)
        pixels = stacked([square for _, square in prepared])
        with devices.inference():
            tokens, probabilities = self.network.write(*(part.to(self.device) for part in (pixels, ids, boxes)))
        rows = zip(tokens.tolist(), probabilities.nan_to_num(0).tolist(), layouts, found, strict=True)
        return [
            Caption(self.tokenizer.decode(row), p, END in row, len(shown) >= limit, " ".join(c.text for c in cells))
            for row, p, (shown, _), cells in rows
        ]

    def parse(self, text: str) -> tuple[Structure, Table]:
        return read_markush(text)
