"""MolParser's recipe: a curriculum on synthetic drawings, then fine-tuning on real ones."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from chemextract.chem import SEPARATOR, Structure, write_esmiles
from chemextract.chem.esmiles_writer import _records
from chemextract.chem.smiles import skeleton_smiles
from chemextract.engines import weights
from chemextract.engines.molparser.network import SIZES, MolParser
from chemextract.engines.molparser.reader import load_network
from chemextract.engines.molparser.tokenizer import PAD, Tokenizer
from training.engines.examples import (
    Example,
    add_real_options,
    numbers,
    real_drawings,
    real_example,
    real_folders,
    rooted,
    synthetic,
)
from training.engines.guidance import guidance, places
from training.engines.loop import Item, Objective, Progress, Stage, padded, recipe_arguments, train
from training.engines.structures import Structures
from training.loop import Batch

PRETRAINING = Stage("pretraining", 0.9, rate=1e-4, decay=1e-2)
FINE_TUNING = Stage("fine-tuning", 0.1, rate=5e-5, decay=1e-2, muon_rate=0.1)
SMOOTHING = {PRETRAINING: 0.01, FINE_TUNING: 0.005}
CURRICULUM = (0.05, 0.5)  # of pretraining: lengths and augmentation grow between these points
TOKENS_AN_ATOM = 2.4  # allowed for; most molecules need fewer
MARKUSH_SHARE = 0.4
DEFINED_SHARE = 0.3  # of Markush drawings, at full strength: the paper's "surrounding characters"
WORN_SHARE = 0.7  # at full strength
Synthetic = Callable[[Random, int, float], Example]  # given the most atoms, and a strength from 0 to 1
Real = Sequence[tuple[Path, Structure]]


class Captioning(Objective):
    def __init__(self, network: MolParser, smoothing: float) -> None:
        super().__init__(network)
        self.smoothing = smoothing

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        decoder = self.network.decoder
        pairs = [(layer.encoder_attn.q_proj, layer.encoder_attn.k_proj) for layer in decoder.model.decoder.layers]
        with guidance(pairs, decoder.config.decoder_attention_heads, scaled=True) as guided:
            logits = self.network(batch["pixels"], batch["targets"])
        tokens = nn.functional.cross_entropy(
            logits.flatten(0, 1), batch["targets"].flatten(), ignore_index=PAD, label_smoothing=self.smoothing
        )
        return {"tokens": tokens, "guidance": guided(batch["places"], self.progress)}


def rooted_esmiles(structure: Structure, first_atom: int) -> tuple[str, list[int] | None]:
    """The text, and the structure's number for each of its atoms. With ring substituents it is the canonical text."""
    if structure.positions:
        return write_esmiles(structure).text, None
    smiles, ordered = skeleton_smiles(rooted(structure, first_atom), 0)
    return smiles + SEPARATOR + _records(ordered), numbers(ordered)


def curriculum(progress: float, first_tokens: int, last_tokens: int) -> tuple[int, float]:
    """The most tokens, and the strength of augmentation."""
    strength = float(np.interp(progress, CURRICULUM, (0, 1)))
    return round(first_tokens + strength * (last_tokens - first_tokens)), strength


def fit(network: MolParser, draw: Synthetic, real: Real, arguments: argparse.Namespace) -> None:
    tokenizer, (first, last) = Tokenizer(network.config.vocabulary), arguments.tokens
    real = [pair for pair in real if len(tokenizer.encode(write_esmiles(pair[1]).text)[0]) <= last]
    print(f"{len(real)} real drawings fit in {last} tokens", flush=True)

    def item(example: Example, first_atom: int, limit: int) -> Item | None:
        text, order = rooted_esmiles(example.structure, first_atom)
        ids, atoms = tokenizer.encode(text)
        if len(ids) > limit:
            return None
        for place, (tag, number) in enumerate(pairwise(tokenizer.vocabulary[token] for token in ids)):
            if tag in ("<a>", "<c>", "<d>"):  # a label's record is read where its atom is
                atoms[place + 2] = int(number)
        pixels, xy, _ = example.squared(network.config.encoder.size)
        guide = places(atoms, None if xy is None or order is None else xy[order], network.encoder.grid, last)
        return {"pixels": pixels[..., None], "targets": padded(ids, last, PAD), "places": guide}

    def pretraining(rng: Random, progress: Progress) -> Iterator[Item | None]:
        while True:
            limit, strength = curriculum(progress(), first, last)
            example = draw(rng, int(limit / TOKENS_AN_ATOM), strength)
            anywhere = rng.randrange(example.structure.mol.GetNumAtoms())
            yield item(example, anywhere if rng.random() < arguments.random_root else example.first_atom(), limit)

    def fine_tuning(rng: Random, _: Progress) -> Iterator[Item | None]:
        while True:
            if real and rng.random() < arguments.real_share:
                example = real_example(*rng.choice(real), rng, WORN_SHARE)
            else:
                example = draw(rng, int(last / TOKENS_AN_ATOM), 1)
            yield item(example, example.first_atom(), last)

    for stage, items in ((PRETRAINING, pretraining), (FINE_TUNING, fine_tuning)):
        objective = Captioning(network, SMOOTHING[stage])
        train(objective, items, stage, arguments, lambda: weights.save(network, network.config, arguments.run))


def options() -> argparse.ArgumentParser:
    parser = recipe_arguments(__doc__, "molparser", batch=32)
    parser.add_argument("--size", choices=SIZES, default="tiny")
    parser.add_argument("--start-from", type=Path, help="a folder that this recipe wrote, to train further")
    parser.add_argument("--from-scratch", action="store_true", help="do not download the encoder's ImageNet weights")
    parser.add_argument("--tokens", type=int, nargs=2, default=(60, 256), help="the curriculum's first and last limit")
    parser.add_argument("--random-root", type=float, default=1.0, help="the share of SMILES begun at a random atom")
    add_real_options(parser, share=0.66)
    return parser


def main() -> None:
    parser = options()
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    if arguments.start_from:
        network = load_network(arguments.start_from)
        network.config.stretch = False  # this recipe keeps a drawing's shape
    else:
        network = MolParser(SIZES[arguments.size], pretrained=not arguments.from_scratch)
    if not 12 <= arguments.tokens[0] <= arguments.tokens[1] <= network.config.most_tokens:
        parser.error(f"--tokens must rise, from at least 12 to at most {network.config.most_tokens}")
    structures = Structures.from_data(arguments.data)

    def draw(rng: Random, most_atoms: int, strength: float) -> Example:
        return synthetic(structures, rng, most_atoms, MARKUSH_SHARE, DEFINED_SHARE * strength, WORN_SHARE * strength)

    fit(network, draw, real_drawings(real_folders(arguments)), arguments)


if __name__ == "__main__":
    main()
