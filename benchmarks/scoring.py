"""What every benchmark shares: the data folder, its rule for "the same structure", and box matching."""

import argparse
import json
import runpy
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from chemextract.documents import Box
from chemextract.pages.boxes import overlap

COMMAND = str(Path(sys.executable).with_name("chemextract"))
MOLECULE_SETS = ("uspto", "uob", "clef", "jpo", "usan")
Row = dict[str, Any]


def data_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder; structure_key.py must lie beside it")
    return parser


def same_structure(data: Path) -> Callable[..., bool]:
    """`same(truth, prediction, stereo=False)`, as the data's publisher defines it."""
    return runpy.run_path(str(data.resolve().parent / "structure_key.py"))["same"]


def labelled(folder: Path) -> list[Row]:
    """With each `image` made a full path."""
    rows = [json.loads(line) for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
    return [row | {"image": str(folder / row["image"])} if "image" in row else row for row in rows]


def evenly(rows: list[Row], count: int) -> list[Row]:
    return [rows[k * len(rows) // count] for k in range(count)] if count < len(rows) else rows


def recognize_all(images: Sequence[str]) -> list[Row]:
    """Through the command line, as a user would."""
    done = subprocess.run([COMMAND, "recognize", *images, "--format", "jsonl"], capture_output=True, text=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    if len(rows) != len(images):
        raise RuntimeError(done.stderr)
    return rows


def matched_boxes(truths: Sequence[Box], found: Sequence[Box]) -> dict[int, int]:
    """Pairs with an intersection over union of 0.5 or more, one to one, best first."""
    pairs: dict[int, int] = {}
    for score, i, j in sorted(
        ((overlap(a, b), i, j) for i, a in enumerate(truths) for j, b in enumerate(found)), reverse=True
    ):
        if score >= 0.5 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def share(count: float, total: float) -> str:
    return f"{100 * count / max(total, 1):.1f} ({count}/{total})"
