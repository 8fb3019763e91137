"""Runs MolParser: as a reader, and as a fingerprint."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from chemextract.chem import Structure, read_esmiles
from chemextract.chem.drawing import draw_png
from chemextract.documents.page import Pixels
from chemextract.engines import devices, weights
from chemextract.engines.captioning import Caption
from chemextract.engines.checkpoints import OWN_CONFIG, is_own
from chemextract.engines.definitions import Table
from chemextract.engines.image_encoder import stacked
from chemextract.engines.images import squared_ink
from chemextract.engines.molparser.network import ENCODER_BATCH, MolParser, MolParserConfig
from chemextract.engines.molparser.published import read_published
from chemextract.engines.molparser.tokenizer import END, Tokenizer
from chemextract.engines.second_opinion import batches
from chemextract.errors import NotationError
from chemextract.vision.ink import to_ink


def load_network(folder: Path) -> MolParser:
    if is_own(folder):
        config = MolParserConfig.model_validate_json((folder / OWN_CONFIG).read_bytes())
        tensors = weights.read_tensors(folder)
    else:
        config, tensors = read_published(folder)
    network = MolParser(config)
    weights.load_strictly(network, tensors)
    return network


class MolParserReader:
    def __init__(self, network: MolParser) -> None:
        self.config, self.device = network.config, devices.best_device()
        self.network = network.to(self.device, devices.precision(self.device)).eval()
        self.tokenizer, self.colour = Tokenizer(self.config.vocabulary), self.config.stretch
        bart, places = network.decoder.config, network.encoder.grid**2 + self.config.most_tokens
        cache_bytes = 2 * 2 * bart.decoder_layers * bart.d_model * places  # keys and values, two bytes each
        self.batch_size = devices.batch_size(self.device, 2 * cache_bytes)  # pruning copies the cache

    @classmethod
    def load(cls, folder: Path) -> "MolParserReader":
        return cls(load_network(folder))

    def prepare(self, pixels: Pixels) -> Pixels:
        side = self.config.encoder.size
        if self.config.stretch:
            return np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_LINEAR), np.uint8)
        return squared_ink(to_ink(pixels), side)[0]

    def caption(self, prepared: Sequence[Pixels]) -> list[Caption]:
        with devices.inference():
            tokens, probabilities = self.network.write(stacked(list(prepared)).to(self.device))
        rows = zip(tokens.tolist(), probabilities.nan_to_num(0).tolist(), strict=True)
        return [Caption(self.tokenizer.decode(row), probability, END in row) for row, probability in rows]

    def parse(self, text: str) -> tuple[Structure, Table]:
        if "\N{REPLACEMENT CHARACTER}" in text:
            raise NotationError("it holds a symbol that is not in the vocabulary")
        return read_esmiles(text), {}

    def fingerprints(self, structures: Sequence[Structure]) -> np.ndarray:
        """The encoder's mean feature over a drawing of each structure, as in section 6.4 of the paper."""
        rows = [np.zeros((0, self.network.encoder.width), np.float32)]
        for batch in batches(structures, min(self.batch_size, ENCODER_BATCH)):
            drawings = (cv2.imdecode(np.frombuffer(draw_png(one), np.uint8), cv2.IMREAD_COLOR_RGB) for one in batch)
            pixels = stacked([self.prepare(np.asarray(drawing, np.uint8)) for drawing in drawings])
            with devices.inference():
                rows.append(self.network.features(pixels.to(self.device)).float().mean(1).cpu().numpy())
        return np.concatenate(rows)
