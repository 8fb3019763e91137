"""ChemicalOCR's recipe: fine-tunes an Idefics3 model on rendered formulas, whose text and boxes are known."""

import argparse
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import torch
from torch import Tensor

from chemextract.engines.images import FRAME_PX
from chemextract.engines.markushgrapher.chemical_ocr import asked, load_idefics, write_cells
from training.engines.examples import Example, synthetic
from training.engines.loop import IGNORED, Item, Objective, Progress, Stage, padded, recipe_arguments, train
from training.engines.structures import Structures
from training.loop import Batch

FINE_TUNING = Stage("fine-tuning", 1.0, rate=1e-4, decay=1e-2, muon_rate=0.05)
BASE = "HuggingFaceTB/SmolVLM-256M-Instruct"  # the architecture of SmolDocling, from which the paper starts


class Transcription(Objective):
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"tokens": self.network(**batch, use_cache=False).loss}


def fit(model: Any, processor: Any, draw: Callable[[Random], Example], arguments: argparse.Namespace) -> None:
    tokenizer, length = processor.tokenizer, arguments.tokens

    def items(rng: Random, _: Progress) -> Iterator[Item | None]:
        while True:
            view, _xy, cells = draw(rng).squared(FRAME_PX)
            answer = write_cells(sorted(cells, key=lambda cell: (cell.box[1], cell.box[0])))
            inputs = asked(processor, [view])
            question = inputs["input_ids"][0].tolist()
            reply = [*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id]
            if len(question + reply) > length:
                yield None
            else:
                yield {
                    "pixel_values": inputs["pixel_values"][0].numpy(),
                    "input_ids": padded(question + reply, length, tokenizer.pad_token_id),  # so no mask
                    "labels": padded([IGNORED] * len(question) + reply, length, IGNORED),
                }

    def save() -> None:
        model.generation_config.update(max_new_tokens=length, eos_token_id=tokenizer.eos_token_id)
        model.save_pretrained(arguments.run)
        processor.save_pretrained(arguments.run)

    train(Transcription(model), items, FINE_TUNING, arguments, save)


def options() -> argparse.ArgumentParser:
    parser = recipe_arguments(__doc__, "chemicalocr", batch=8)
    parser.add_argument("--start-from", default=BASE, help="an Idefics3 model: a hub name or a folder")
    parser.add_argument("--atoms", type=int, default=40, help="in the largest structure")
    parser.add_argument("--tokens", type=int, default=768, help="the longest question with its answer")
    parser.add_argument("--freeze-vision", action="store_true", help="several times faster")
    return parser


def main() -> None:
    parser = options()
    arguments = parser.parse_args()
    if arguments.cuda_graph:
        parser.error("Idefics3's steps cannot be replayed, so --cuda-graph does not apply")
    torch.manual_seed(arguments.seed)
    model, processor = load_idefics(arguments.start_from)
    model.model.vision_model.requires_grad_(not arguments.freeze_vision)
    structures = Structures.from_data(arguments.data)
    fit(model, processor, lambda rng: synthetic(structures, rng, arguments.atoms, 0.8, 0.6, 0.7), arguments)


if __name__ == "__main__":
    main()
