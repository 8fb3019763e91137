"""The papers' AdamW, and Muon for a network that has to learn from nothing in minutes."""

import math
from collections import defaultdict

import torch
from torch import Tensor, nn

from training.loop import Muon

MUON_RATE = 0.012  # of a matrix's typical singular value
VECTOR_RATE = 1.5e-3
TABLE_RATE = 0.015  # for T5's embeddings and attention biases, whose useful values are of order 1


def adamw(model: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    return [torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate, weight_decay=decay)]


def muon(model: nn.Module) -> list[torch.optim.Optimizer]:
    tables = {module.weight for module in model.modules() if isinstance(module, nn.Embedding)}
    matrices, others = defaultdict(list), defaultdict(list)
    for name, weight in model.named_parameters():
        if not weight.requires_grad:
            continue
        if name.endswith(".weight") and weight not in tables and weight.ndim > 1 and min(weight.shape[:2]) >= 8:
            matrices[MUON_RATE * _scale(weight)].append(weight)
        else:
            others[TABLE_RATE if weight in tables and ".udop." in f".{name}" else VECTOR_RATE].append(weight)
    first, second = ([{"params": weights, "lr": rate} for rate, weights in kind.items()] for kind in (matrices, others))
    fused = next(model.parameters()).is_cuda
    return [Muon(first, MUON_RATE, decay=0.03), torch.optim.AdamW(second, betas=(0.9, 0.98), fused=fused)]


def _scale(weight: Tensor) -> float:
    """To the nearest power of two, so that like matrices share a group."""
    typical = float(weight.detach().norm()) / math.sqrt(len(weight))
    return 2.0 ** round(math.log2(max(typical, 0.05)))
