"""One stage of an engine's recipe. Under `accelerate launch` it runs on several GPUs."""

import argparse
import math
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel

from chemextract.engines.devices import ATTENTION
from training.engines.optimisers import adamw, muon
from training.loop import Batch, _echoed, _Stream

Progress = Callable[[], float]  # from 0 to 1 over the stage
Item = dict[str, np.ndarray]
Items = Callable[[Random, Progress], Iterator[Item | None]]  # None for an example that was too long
REPORTS = 10
MOST_MISFITS = 300  # in a row
SAVE_EVERY_S = 600
WARM_UP = 0.03  # of the stage
IGNORED = -100  # the target that cross-entropy passes over


@dataclass(frozen=True)
class Stage:
    name: str
    share: float  # of the recipe's time, or of its steps
    rate: float  # AdamW's, as in the paper
    decay: float
    muon_rate: float = 1.0  # multiplies Muon's own


class Objective(nn.Module):
    """A network with its losses, as one module so that several GPUs can share it."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("progress", torch.zeros(()))


def recipe_arguments(description: str | None, name: str, batch: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder; see docs/training.md")
    parser.add_argument("--run", type=Path, default=Path("runs") / name, help="the folder that the engine then loads")
    parser.add_argument("--minutes", type=positive, default=60, help="for all stages together")
    parser.add_argument("--steps", type=positive, help="a budget in steps, in place of --minutes")
    parser.add_argument("--batch", type=int, default=batch, help="examples a step, on each GPU")
    parser.add_argument("--workers", type=int, default=0, help="processes that render, for each GPU")
    parser.add_argument("--optimiser", choices=("adamw", "muon"), default="adamw", help="AdamW is the papers'")
    parser.add_argument("--rate", type=positive, default=1.0, help="multiplies the learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cuda-graph", action="store_true", help="replay each step; faster for a small network")
    return parser


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return float(text)


def padded(values: list, length: int, filler: object, dtype: type = np.int64) -> np.ndarray:
    return np.array([*values, *[filler] * (length - len(values))], dtype)


def train(
    objective: Objective, items: Items, stage: Stage, arguments: argparse.Namespace, save: Callable[[], None]
) -> None:
    """`objective(batch)` gives named losses. Each item's arrays must have the shapes of every other's."""
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    device, on_cuda = accelerator.device, accelerator.device.type == "cuda"
    if arguments.cuda_graph and (not on_cuda or accelerator.num_processes > 1):
        raise SystemExit("--cuda-graph needs exactly one CUDA device")
    cv2.setNumThreads(1)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    model = accelerator.prepare(objective.to(device, memory_format=torch.channels_last).train())
    with_muon = arguments.optimiser == "muon"
    optimisers = muon(objective) if with_muon else adamw(objective, stage.rate, stage.decay)
    groups = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    progress = multiprocessing.Value("d", 0.0, lock=False)  # the curriculum runs in the workers

    def batches(rng: Random) -> Iterator[Batch]:
        source = _usable(lambda: items(rng, lambda: progress.value))
        while True:
            yield torch.utils.data.default_collate([next(source) for _ in range(arguments.batch)])

    def backward(batch: Batch) -> dict[str, Tensor]:
        objective.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, on_cuda, cache_enabled=False), sdpa_kernel(ATTENTION):
            losses = model(batch)
        accelerator.backward(torch.stack(list(losses.values())).sum())
        nn.utils.clip_grad_norm_(objective.parameters(), 1.0)
        return {name: loss.detach() for name, loss in losses.items()}

    stream = _Stream(batches, f"{arguments.seed}/{stage.name}/{accelerator.process_index}")
    fork = "fork" if arguments.workers else None
    loader = torch.utils.data.DataLoader(stream, None, num_workers=arguments.workers, multiprocessing_context=fork)
    run = _Replayed(backward) if arguments.cuda_graph else backward
    began = saved = reported = 0.0
    for step, batch in enumerate(_echoed(loader, device) if on_cuda and arguments.workers else loader, 1):
        losses = run({name: value.to(device) for name, value in batch.items()})
        if step == 1:  # the first step also starts the workers and chooses kernels
            began = saved = time.monotonic()
        seconds = time.monotonic() - began
        done = (step / arguments.steps if arguments.steps else seconds / 60 / arguments.minutes) / stage.share
        if accelerator.num_processes > 1:  # all must take the same steps
            done = float(accelerator.reduce(torch.tensor(done, device=device), "mean"))
        factor = min(done / WARM_UP, (1 + math.cos(math.pi * min(done, 1))) / 2)
        for group, rate in groups:
            group["lr"] = rate * factor * arguments.rate * (stage.muon_rate if with_muon else 1)
        for optimiser in optimisers:
            optimiser.step()
        progress.value = min(done, 1)
        objective.progress.fill_(progress.value)
        if done >= min(reported + 1 / REPORTS, 1):
            reported, values = done, {name: float(loss) for name, loss in losses.items()}
            if not math.isfinite(sum(values.values())):
                raise SystemExit(f"the loss is no longer finite at step {step}; lower --rate")
            shown = ", ".join(f"{name} {value:.4f}" for name, value in values.items())
            accelerator.print(f"{stage.name}: {seconds:.0f} s, step {step}, {shown}", flush=True)
        if accelerator.is_main_process and (done >= 1 or time.monotonic() - saved > SAVE_EVERY_S):
            save()
            saved = time.monotonic()
        if done >= 1:
            break
    objective.zero_grad()
    accelerator.wait_for_everyone()


def _usable(start: Callable[[], Iterator[Item | None]]) -> Iterator[Item]:
    """One drawing in a million that RDKit or OpenCV rejects must not end hours of training."""
    items, misfits = start(), 0
    while misfits <= MOST_MISFITS:
        try:
            item = next(items)
        except (ValueError, IndexError, RuntimeError, cv2.error) as error:
            if misfits == MOST_MISFITS:
                raise
            print(f"passed over an example: {error!r}", file=sys.stderr)
            items, item = start(), None
        misfits = 0 if item else misfits + 1
        if item:
            yield item
    raise ValueError("hardly any example is short enough; raise --tokens")


class _Replayed:
    """Records a step's kernels once, so that Python's own time no longer limits a small network."""

    def __init__(self, work: Callable[[Batch], dict[str, Tensor]]) -> None:
        self.work, self.graph = work, torch.cuda.CUDAGraph()
        self.inputs: Batch = {}
        self.outputs: dict[str, Tensor] = {}

    def __call__(self, batch: Batch) -> dict[str, Tensor]:
        if not self.inputs:
            self._record(batch)
        for name, value in batch.items():
            self.inputs[name].copy_(value)
        self.graph.replay()
        return self.outputs

    def _record(self, batch: Batch) -> None:
        self.inputs, stream = {name: value.clone() for name, value in batch.items()}, torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.work(self.inputs)
        torch.cuda.current_stream().wait_stream(stream)
        with torch.cuda.graph(self.graph, stream=stream, capture_error_mode="thread_local"):
            self.outputs = self.work(self.inputs)
