"""MarkushGrapher's recipe: adapt the decoder to a frozen OCSR encoder, then fuse in the layout encoder."""

import argparse
import io
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from sentencepiece import SentencePieceTrainer
from torch import Tensor, nn

from chemextract.chem import Structure
from chemextract.engines import weights
from chemextract.engines.image_encoder import ImageEncoder
from chemextract.engines.images import FRAME_PX
from chemextract.engines.markushgrapher.cells import Cell, bundled_ocr
from chemextract.engines.markushgrapher.network import SIZES, MarkushConfig, MarkushGrapher
from chemextract.engines.markushgrapher.notation import write_markush
from chemextract.engines.markushgrapher.reader import WORDS_FILE, load_network
from chemextract.engines.markushgrapher.tokenizer import END, PAD, PROMPT, PROMPT_BOX, UNKNOWN, Tokenizer
from chemextract.engines.molparser.reader import load_network as load_molparser
from training.engines import tables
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
from training.engines.structures import ABBREVIATIONS, VARIABLES, Structures, is_markush
from training.loop import Batch

ADAPTATION = Stage("adaptation", 0.3, rate=5e-4, decay=1e-3)
FUSION = Stage("fusion", 0.7, rate=5e-4, decay=1e-3, muon_rate=0.6)
MARKUSH_SHARE, DEFINED_SHARE, WORN_SHARE = 0.7, 0.5, 0.7  # in fusion
MISSED_SHARE = 0.04  # of atom labels are withheld, as OCR would miss them
BOX_ERROR = 0.003  # of the side
WORD_PIECES = 700
Synthetic = Callable[[Random, bool], Example]  # given whether Markush features are wanted
Real = Sequence[tuple[Path, Structure]]


class Translation(Objective):
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        udop = self.network.udop
        attentions = [block.layer[1].EncDecAttention for block in udop.decoder.block]
        with guidance([(one.q, one.k) for one in attentions], udop.config.num_heads, scaled=False) as guided:
            logits = self.network(batch["pixels"], batch["targets"], batch.get("ids"), batch.get("boxes"))
        tokens = nn.functional.cross_entropy(logits.flatten(0, 1), batch["targets"].flatten(), ignore_index=PAD)
        return {"tokens": tokens, "guidance": guided(batch["places"], self.progress)}


def learn_words() -> Tokenizer:
    """A SentencePiece model for the words that the renderer prints. Any other ASCII text is spelled out."""
    words = [PROMPT, "wherein where or and", *tables.GROUPS, *tables.LINKS, *tables.VERBS, *VARIABLES]
    words += [*ABBREVIATIONS, *ABBREVIATIONS.values(), *map(str, range(100)), *map(chr, range(33, 127))]
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(words * 2), model_writer=model, model_type="bpe", vocab_size=WORD_PIECES,
        hard_vocab_limit=False, character_coverage=1.0, pad_id=PAD, eos_id=END, unk_id=UNKNOWN, bos_id=-1,
        num_threads=1, minloglevel=2,
    )  # fmt: skip
    return Tokenizer(model.getvalue())


def build(config: MarkushConfig, ocsr: ImageEncoder) -> tuple[MarkushGrapher, Tokenizer]:
    tokenizer = learn_words()
    udop = config.udop | {"vocab_size": tokenizer.size}
    network = MarkushGrapher(config.model_copy(update={"encoder": ocsr.config, "udop": udop}))
    network.ocsr.load_state_dict(ocsr.state_dict())
    return network, tokenizer


def fit(
    network: MarkushGrapher, tokenizer: Tokenizer, draw: Synthetic, real: Real, arguments: argparse.Namespace
) -> None:
    config = network.config

    def item(example: Example, limit: int, fused: bool, rng: Random, found: Sequence[Cell] = ()) -> Item | None:
        text, ordered = write_markush(rooted(example.structure, example.first_atom()), example.table, 0)
        targets, atoms = tokenizer.encode(text, config.indices)
        if len(targets) > limit:
            return None
        pixels, xy, cells = example.squared(network.udop.config.image_size)
        guide = places(atoms, None if xy is None else xy[numbers(ordered)], network.ocsr.grid, limit)
        result = {"pixels": pixels[..., None], "targets": padded(targets, limit, PAD), "places": guide}
        if fused:
            ids, boxes = tokenizer.layout(found or _as_ocr_gives(cells, rng), config.most_inputs)
            result["ids"] = padded(ids, config.most_inputs, PAD)
            result["boxes"] = padded(boxes, config.most_inputs, PROMPT_BOX, np.float32)
        return result

    @cache
    def real_cells(index: int) -> list[Cell]:
        view = real_example(*real[index], Random(0), 0).squared(FRAME_PX)[0]
        return bundled_ocr([np.dstack([view] * 3)])[0]

    plain = [pair for pair in real if not is_markush(pair[1])]
    markush = [index for index, (_, structure) in enumerate(real) if is_markush(structure)]
    print(f"{len(plain)} real molecules for adaptation, {len(markush)} real Markush drawings for fusion", flush=True)

    def adaptation(rng: Random, _: Progress) -> Iterator[Item | None]:
        while True:
            use_real = plain and rng.random() < arguments.real_share
            example = real_example(*rng.choice(plain), rng, WORN_SHARE) if use_real else draw(rng, False)
            yield item(example, arguments.tokens[0], False, rng)

    def fusion(rng: Random, _: Progress) -> Iterator[Item | None]:
        while True:
            if markush and rng.random() < arguments.real_share:
                index = rng.choice(markush)
                yield item(real_example(*real[index], rng, 0), arguments.tokens[1], True, rng, real_cells(index))
            else:
                yield item(draw(rng, True), arguments.tokens[1], True, rng)

    def save() -> None:
        weights.save(network, config, arguments.run)
        (arguments.run / WORDS_FILE).write_bytes(tokenizer.model)

    if arguments.cuda_graph:
        _make_replayable(network)
    train(Translation(network), adaptation, ADAPTATION, arguments, save)
    network.projector.requires_grad_(False)
    train(Translation(network), fusion, FUSION, arguments, save)


def _make_replayable(network: MarkushGrapher) -> None:
    """UDOP picks a box's edges with a Python list. That is a copy from the host, which a CUDA graph cannot hold."""

    def middles(bias: Any, axis: int, _mask: Tensor, boxes: Tensor) -> Tensor:
        return bias.get_relative_position(boxes[..., axis::2].mean(-1))

    for axis, bias in enumerate(network.udop.encoder.relative_bias.biases[1:]):
        bias.prepare_input = partial(middles, bias, axis)


def _as_ocr_gives(cells: list[Cell], rng: Random) -> list[Cell]:
    kept = (cell for cell in cells if " " in cell.text or rng.random() > MISSED_SHARE)
    return [Cell(cell.text, tuple(np.abs([rng.gauss(edge, BOX_ERROR) for edge in cell.box]).tolist())) for cell in kept]


def options() -> argparse.ArgumentParser:
    parser = recipe_arguments(__doc__, "markushgrapher", batch=8)
    start = parser.add_mutually_exclusive_group(required=True)
    start.add_argument("--ocsr", type=Path, help="a MolParser folder, whose encoder is taken and frozen")
    start.add_argument("--start-from", type=Path, help="a MarkushGrapher folder, ours or the published one")
    parser.add_argument("--size", choices=SIZES, default="paper")
    parser.add_argument("--ocr", help="what the engine is to run: bundled, or chemicalocr:WEIGHTS")
    parser.add_argument("--atoms", type=int, default=50, help="in the largest synthetic structure")
    parser.add_argument("--tokens", type=int, nargs=2, default=(384, 511), help="the longest target of each phase")
    add_real_options(parser, share=0.4)
    return parser


def main() -> None:
    parser = options()
    arguments = parser.parse_args()
    if arguments.atoms < 6 or min(arguments.tokens) < 32:
        parser.error("--atoms must be at least 6, and --tokens at least 32")
    torch.manual_seed(arguments.seed)
    if arguments.start_from:
        network, tokenizer = load_network(arguments.start_from)
    else:
        network, tokenizer = build(SIZES[arguments.size], load_molparser(arguments.ocsr).encoder)
    network.config.ocr = arguments.ocr or network.config.ocr
    structures = Structures.from_data(arguments.data)

    def draw(rng: Random, markush: bool) -> Example:
        return synthetic(structures, rng, arguments.atoms, MARKUSH_SHARE * markush, DEFINED_SHARE, WORN_SHARE)

    fit(network, tokenizer, draw, real_drawings(real_folders(arguments)), arguments)


if __name__ == "__main__":
    main()
