"""Images a second at the papers' sizes, which needs no trained weights.

MolParser is timed from image file to result. Its weights are random, so each step's choice is replaced by the token
of the drawing's true label: the work is then that of a model that is always right and sure of it. MarkushGrapher is
timed without OCR, with five beams, each of the labels' mean length.
"""

import time
from itertools import cycle, islice
from statistics import mean

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.scoring import Row, data_arguments, evenly, labelled
from chemextract.chem import Structure, read_cxsmiles, write_esmiles
from chemextract.engines import devices
from chemextract.engines.captioning import CaptionEngine
from chemextract.engines.interface import crop_of_file
from chemextract.engines.markushgrapher import network as markush
from chemextract.engines.markushgrapher.notation import write_markush
from chemextract.engines.markushgrapher.reader import MarkushReader
from chemextract.engines.molparser.network import SIZES, MolParser
from chemextract.engines.molparser.reader import MolParserReader
from chemextract.engines.molparser.tokenizer import PAD, Tokenizer
from chemextract.results import Recognition
from training.engines.train_markushgrapher import learn_words

OCR_TOKENS = 64


class Steered(MolParser):
    script: Tensor  # the true tokens of the images still to come

    def write(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        written = super().write(pixels)
        self.script = self.script[len(pixels) :]
        return written

    def choose(self, logits: Tensor, rows: Tensor, step: int) -> tuple[Tensor, Tensor]:
        scores, _ = super().choose(logits, rows, step)
        return torch.zeros_like(scores), self.script[rows, step]


def molparser(size: str, rows: list[Row], structures: list[Structure], count: int) -> str:
    config, device = SIZES[size], devices.best_device()
    labels = [Tokenizer(config.vocabulary).encode(write_esmiles(one).text)[0] for one in structures]
    fitting = [(row["image"], ids) for row, ids in zip(rows, labels, strict=True) if len(ids) <= config.most_tokens]
    work = list(islice(cycle(fitting), count))
    with device:
        network = Steered(config)
    engine = CaptionEngine("molparser", MolParserReader(network))
    for part in (work[: max(count // 16, 1)], work):  # the first pass warms up
        network.script = pad_sequence([torch.tensor(ids) for _, ids in part], True, PAD).to(device)
        began = time.perf_counter()
        read = sum(isinstance(answer, Recognition) for answer in engine.read(crop_of_file(path) for path, _ in part))
    rate = read / (time.perf_counter() - began)
    return _line(f"MolParser {size}", network, min(engine.batch_size, count), mean(len(i) for _, i in work), rate)


def markushgrapher(size: str, structures: list[Structure], count: int) -> str:
    tokenizer, device, config = learn_words(), devices.best_device(), markush.SIZES[size]
    length = round(mean(len(tokenizer.encode(write_markush(one, {})[0], config.indices)[0]) for one in structures))
    with device:
        reader = MarkushReader(markush.MarkushGrapher(config), tokenizer, lambda views: [[] for _ in views])
    batch = min(reader.batch_size, count)
    pixels = torch.randint(256, (batch, reader.side, reader.side, 3), dtype=torch.uint8, device=device)
    ids = torch.randint(3, tokenizer.size, (batch, OCR_TOKENS), device=device)
    boxes = torch.rand(batch, OCR_TOKENS, 4, device=device)
    for tokens in (4, length):  # the first pass warms up
        began = time.perf_counter()
        with devices.inference():
            reader.network.write(pixels, ids, boxes, min_length=tokens, max_length=tokens)[1].tolist()
    return _line(f"MarkushGrapher {size}", reader.network, batch, length, batch / (time.perf_counter() - began))


def _line(name: str, network: torch.nn.Module, batch: int, tokens: float, rate: float) -> str:
    parameters = sum(weight.numel() for weight in network.parameters())
    return f"| {name} | {parameters / 1e6:.0f}M | {batch} | {tokens:.0f} | {rate:.1f} |"


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=["tiny", "small", "base", "mobile"])
    parser.add_argument("--markush-sizes", nargs="*", choices=markush.SIZES, default=["paper"])
    parser.add_argument("--count", type=int, default=2048, help="images to time; on a CPU, try 16")
    arguments = parser.parse_args()
    rows = evenly(labelled(arguments.data / "molecules" / "dev" / "uspto"), min(arguments.count, 256))
    structures, device = [read_cxsmiles(row["smiles"]) for row in rows], devices.best_device()
    print(f"On {torch.cuda.get_device_name(device) if device.type == 'cuda' else device}, torch {torch.__version__}\n")
    print("| model | parameters | batch | mean tokens | images a second |\n|---|---|---|---|---|")
    for size in arguments.sizes:
        print(molparser(size, rows, structures, arguments.count), flush=True)
        torch.cuda.empty_cache()
    for size in arguments.markush_sizes:
        print(markushgrapher(size, structures, arguments.count), flush=True)


if __name__ == "__main__":
    main()
