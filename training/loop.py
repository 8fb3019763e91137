"""The training loop that every recipe shares: seeded, resumable and bounded by time."""

import argparse
import signal
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from queue import Queue
from random import Random
from typing import Any

import cv2
import torch
from torch import Tensor, nn

Batch = dict[str, Tensor]
SAVE_EVERY_S = 60
WARM_UP_STEPS = 40
DECAY_SHARE = 0.6  # the rate holds, then falls to zero over this last share of the time
ECHO_BYTES = 6e9  # of GPU memory, for batches that may be shown again
AVERAGE_STEPS = 150  # the exported weights are a running mean over about this many steps


def recipe_arguments(description: str | None, name: str, minutes: float, batch: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder; see docs/training.md")
    parser.add_argument("--minutes", type=float, default=minutes, help="total training time, earlier starts included")
    parser.add_argument("--run", type=Path, default=Path("runs") / name, help="holds the checkpoint and the export")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, default=batch, help="examples a step; a GPU wants many more")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--workers", type=int, default=0, help="processes that render; a GPU needs several")
    parser.add_argument("--start-from", type=Path, help="weights to fine-tune, such as training/weights/graph.pt")
    parser.add_argument("--rate", type=float, default=1.0, help="multiplies the learning rate")
    return parser


class Muon(torch.optim.Optimizer):
    """Momentum whose step is orthogonalised. PyTorch's own takes only 2-D weights, and these are convolutions."""

    def __init__(self, weights: Iterable[Tensor], lr: float, decay: float) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            by_shape = defaultdict(list)  # weights of one shape share each call, which is what a GPU's time goes on
            for weight in (w for w in group["params"] if w.grad is not None):
                by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                gradients = torch.stack([weight.grad for weight in weights])
                if not (state := self.state[weights[0]]):
                    state["momentum"] = torch.zeros_like(gradients)
                momentum = state["momentum"].lerp_(gradients, 0.1)
                updates = _orthogonalise(gradients.lerp(momentum, 0.9).flatten(2)).reshape(gradients.shape)
                torch._foreach_mul_(weights, 1 - group["lr"] * group["decay"])
                torch._foreach_sub_(weights, updates.unbind(), alpha=group["lr"])


def _orthogonalise(matrices: Tensor) -> Tensor:
    _, rows, columns = matrices.shape
    if rows > columns:
        return _orthogonalise(matrices.mT).mT * (rows / columns) ** 0.5
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(4):  # Newton-Schulz, with the coefficients that Keller Jordan published
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices


class _Stream(torch.utils.data.IterableDataset[Batch]):
    def __init__(self, batches: Callable[[Random], Iterator[Batch]], seed: str) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = torch.utils.data.get_worker_info()
        return self.batches(Random(f"{self.seed}/{worker.id if worker else 0}"))


def _echoed(batches: Iterable[Batch], device: torch.device) -> Iterator[Batch]:
    """A GPU outruns the renderer. While no fresh batch is ready, it is shown a recent one again."""
    fresh: Queue[Batch | Exception] = Queue(8)
    source = iter(batches)

    def fetch() -> None:
        try:
            for batch in source:
                fresh.put(batch)
        except Exception as error:  # noqa: BLE001 - raised again on the training thread
            fresh.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    recent: deque[Batch] = deque()
    rng, size = Random(0), 0
    while True:
        if len(recent) >= WARM_UP_STEPS and fresh.empty():
            yield dict(rng.choice(recent))
            continue
        batch = fresh.get()
        if isinstance(batch, Exception):
            raise batch
        size = size or sum(value.nbytes for value in batch.values())
        recent.append(_moved(batch, device))
        if len(recent) * size > ECHO_BYTES:
            recent.popleft()
        yield dict(recent[-1])


def _moved(batch: Batch, device: torch.device) -> Batch:
    """Names that start with `host_` stay on the CPU: reading a length back from a GPU would stall it."""
    return {k: v.clone() if k.startswith("host_") else v.to(device, non_blocking=True) for k, v in batch.items()}


def train(
    build: Callable[[], nn.Module],
    batches: Callable[[Random], Iterator[Batch]],
    losses: Callable[[Any, Batch], dict[str, Tensor]],
    arguments: argparse.Namespace,
) -> Any:
    """Trains until `--minutes` are used or Ctrl-C, and returns the averaged model on the CPU."""
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(arguments.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    on_gpu = device.type == "cuda"
    torch.set_float32_matmul_precision("high" if on_gpu else "highest")
    model = build().to(device, memory_format=torch.channels_last)
    if arguments.start_from:
        model.load_state_dict(torch.load(arguments.start_from, map_location=device))
    average = {name: value.clone() for name, value in model.state_dict().items()}
    trainable = [p for p in model.parameters() if p.requires_grad]
    hidden = {p for p in trainable if p.ndim > 1 and min(p.shape[:2]) >= 8 and p.shape[0] % 8 == 0}
    optimisers = (
        Muon([p for p in trainable if p in hidden], 0.012, decay=0.03),
        torch.optim.AdamW([p for p in trainable if p not in hidden], 3e-3, (0.9, 0.98), weight_decay=0, fused=True),
    )
    path, step, used = arguments.run / "checkpoint.pt", 0, 0.0
    if path.exists():
        saved = torch.load(path, map_location=device)
        model.load_state_dict(saved["model"])
        average, step, used = saved["average"], saved["step"], saved["seconds"]
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
    arguments.run.mkdir(parents=True, exist_ok=True)
    stop: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stop.append(number))
    budget, began = arguments.minutes * 60, time.monotonic() - used
    saved_at, history = used, defaultdict(list)
    stream = _Stream(batches, f"{arguments.seed}/{step}")
    model.train()
    loader = torch.utils.data.DataLoader(stream, None, num_workers=arguments.workers, pin_memory=on_gpu)
    floats = [(average[name], value) for name, value in model.state_dict().items() if value.is_floating_point()]
    for batch in () if used >= budget else _echoed(loader, device) if on_gpu else loader:
        step += 1
        factor = arguments.rate * min(step / WARM_UP_STEPS, 1, (1 - used / budget) / DECAY_SHARE + 0.01)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu or torch.cpu._is_avx512_bf16_supported()):
            parts = losses(model, batch)
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(trainable, 10.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * factor
            optimiser.step()
            optimiser.zero_grad()
        torch._foreach_lerp_(*zip(*floats, strict=True), 1 / min(1 + step / 8, AVERAGE_STEPS))
        for name, value in parts.items():
            history[name].append(value.detach())
        used = time.monotonic() - began
        if used - saved_at > SAVE_EVERY_S or used >= budget or stop:
            state = {"model": model.state_dict(), "average": average, "step": step, "seconds": used}
            torch.save({**state, "optimisers": [o.state_dict() for o in optimisers]}, path.with_suffix(".new"))
            path.with_suffix(".new").replace(path)
            means = " ".join(f"{name} {torch.stack(values).mean():.4f}" for name, values in history.items())
            print(f"{used / 60:.1f} min, step {step}: {means}", flush=True)
            saved_at, history = used, defaultdict(list)
        if used >= budget or stop:
            break
    model.load_state_dict(average)
    halved = {name: value.half() if value.is_floating_point() else value for name, value in average.items()}
    torch.save({name: value.cpu() for name, value in halved.items()}, arguments.run / "weights.pt")
    return model.to("cpu", memory_format=torch.contiguous_format).eval()


def shuffled(items: Iterator[Any], size: int, rng: Random) -> Iterator[Any]:
    """`items` mixed through a pool, so that a batch does not hold several crops of one drawing."""
    pool = [next(items) for _ in range(size)]
    for item in items:
        index = rng.randrange(size)
        yield pool[index]
        pool[index] = item


def export(model: nn.Module, example: Tensor, path: Path, outputs: list[str], free_axes: dict[int, str]) -> None:
    axes = {"input": free_axes}
    torch.onnx.export(
        model,
        (example,),
        path,
        input_names=["input"],
        output_names=outputs,
        dynamic_axes=axes,
        dynamo=False,
        opset_version=17,
    )
