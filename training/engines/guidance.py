"""Teaches a decoder where to look. Neither paper does this: they have millions of images for finding that out.

The renderer knows where each atom is. In every layer but the first, one head is drawn to the atom last written and
another to the atom that comes next. No weight is added, and the loss fades to nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from training.engines.loop import IGNORED

WEIGHT = 0.3


def places(atoms: Sequence[int], xy: np.ndarray | None, grid: int, length: int) -> np.ndarray:
    """For each token, the grid cells of the last atom before it and of the first atom from it on."""
    result = np.full((length, 2), IGNORED, np.int64)
    if xy is not None:
        column, row = (xy * grid).astype(int).clip(0, grid - 1).T
        cells = np.append(row * grid + column, IGNORED)  # so that atom -1 is ignored

        def carried(values: Sequence[int]) -> list[int]:
            return list(accumulate(values, _latest))

        result[: len(atoms)] = cells[np.transpose([carried([-1, *atoms[:-1]]), carried(atoms[::-1])[::-1]])]
    return result


def _latest(kept: int, new: int) -> int:
    return kept if new < 0 else new


@contextmanager
def guidance(
    projections: Sequence[tuple[nn.Module, nn.Module]], heads: int, scaled: bool
) -> Iterator[Callable[[Tensor, Tensor], Tensor]]:
    """Watches each layer's query and key projection. Yields the loss, to call once the decoder has run."""
    seen: dict[nn.Module, Tensor] = {}

    def loss(targets: Tensor, progress: Tensor) -> Tensor:
        queries, keys = (
            torch.stack([seen[pair[k]].unflatten(-1, (heads, -1))[:, :, :2] for pair in projections[1:]])
            for k in (0, 1)
        )
        logits = torch.einsum("lbthd,lbshd->lbths", queries, keys) * (keys.shape[-1] ** -0.5 if scaled else 1)
        wanted = targets.expand(len(logits), -1, -1, -1).flatten()
        total = nn.functional.cross_entropy(logits.flatten(0, 3), wanted, reduction="sum")
        return WEIGHT * (1 - progress) * total / (wanted != IGNORED).sum().clamp(min=1)

    with ExitStack() as hooks:
        for module in (module for pair in projections for module in pair):
            hooks.enter_context(module.register_forward_hook(lambda module, _, output: seen.update({module: output})))
        yield loss
