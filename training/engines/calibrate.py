"""Fits an engine's confidence to the real drawings that its recipe left out, and saves the fit beside the weights."""

import argparse
from pathlib import Path
from random import Random
from typing import cast

import torch

from chemextract.chem import write_cxsmiles
from chemextract.engines.captioning import Calibration, Caption, CaptionEngine, log_odds
from chemextract.engines.checkpoints import locate
from chemextract.engines.choices import Choice, EngineError
from chemextract.engines.interface import crop_of_file
from chemextract.engines.loading import load_engine
from chemextract.engines.second_opinion import batches, identity
from chemextract.errors import NotationError
from training.engines.examples import real_drawings, real_folders

FEWEST = 20  # answers with a valid structure
LIKELIEST_SHARE = 0.2
SHRINKAGE = 0.05  # keeps the fit finite when a threshold parts right from wrong, or all answers are wrong


def fitted(probabilities: list[float], right: list[bool]) -> Calibration:
    odds, wanted = torch.tensor([log_odds(p) for p in probabilities]), torch.tensor(right).float()
    line = torch.zeros(2, requires_grad=True)
    search = torch.optim.LBFGS([line], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        search.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(line[0] * odds + line[1], wanted, reduction="sum")
        value = value + SHRINKAGE * line.square().sum()
        value.backward()
        return value

    search.step(loss)
    slope, intercept = line.tolist()
    likeliest = wanted[odds >= odds.quantile(1 - LIKELIEST_SHARE)]
    return Calibration(slope=slope, intercept=intercept, ceiling=(float(likeliest.sum()) + 1) / (len(likeliest) + 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder; see docs/training.md")
    parser.add_argument("engine", help="molparser:WEIGHTS or markushgrapher:WEIGHTS")
    parser.add_argument("--real", type=Path, nargs="*", help="labelled folders; without this, DATA/molecules/train/*")
    parser.add_argument("--count", type=int, default=1000, help="at most this many drawings")
    arguments = parser.parse_args()
    try:
        folder = locate(Choice.parse(arguments.engine))
        engine = cast(CaptionEngine, load_engine(arguments.engine))
    except EngineError as error:
        parser.error(str(error))
    drawings = real_drawings(real_folders(arguments), calibration=True)
    probabilities, right = [], []
    for batch in batches(Random(0).sample(drawings, min(arguments.count, len(drawings))), engine.batch_size):
        for (_, truth), caption in zip(batch, engine.captions([crop_of_file(p) for p, _ in batch]), strict=True):
            if isinstance(caption, Caption) and caption.finished:
                try:
                    read = write_cxsmiles(engine.reader.parse(caption.text)[0]).text
                except NotationError:
                    continue
                probabilities.append(caption.probability)
                right.append(identity(read) == identity(write_cxsmiles(truth).text))
    if len(right) < FEWEST:
        raise SystemExit(f"only {len(right)} drawings gave a valid structure; {FEWEST} are needed")
    calibration = fitted(probabilities, right)
    calibration.save(folder)
    print(f"{sum(right)} of {len(right)} valid answers are right; {calibration}")


if __name__ == "__main__":
    main()
