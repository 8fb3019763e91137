"""Losses that the graph and layout networks share. None indexes by a mask, which would stall a GPU."""

from torch import Tensor
from torch.nn import functional

from training.loop import Batch

INNER = (..., slice(1, -1), slice(1, -1))  # the outermost cells see too little to be judged


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def focal_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """Summed over each patch."""
    entropy = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    return (entropy * (logits.sigmoid() - heat).abs()).sum() / len(logits)


def text_losses(strips: Tensor, distances: Tensor, targets: Batch, judged: Tensor | int = 1) -> dict[str, Tensor]:
    entropy = functional.binary_cross_entropy_with_logits(strips, targets["text"].float(), reduction="none")
    # Mostly squared, or the rare tall box round a stacked hydrogen would be written off as an outlier.
    error = functional.smooth_l1_loss(distances, targets["box"], beta=1.2, reduction="none")
    return {"text": 15 * (entropy * judged).mean(), "box": 3 * masked_mean(error.mean(1), targets["boxed"])}
