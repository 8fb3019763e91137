"""Trains YOLO11 to find molecules and arrows on a page. Writes detector.onnx."""

import os
import pickle
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from chemextract.pages.regions import OVERSAMPLE
from chemextract.vision.ink import Ink, rescale
from chemextract.vision.vocabulary import Region
from training.loop import Batch, export, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.real_drawings import DEFAULT_PAGES, DEFAULT_STORE, RealDrawings, RealPage
from training.render.pages import PageComposer
from training.render.schemes import SchemeComposer
from training.render.sentences import scheme_text
from training.render.sketch import Points, paste
from training.render.stamps import MoleculeStamp, molecule_stamp, real_stamp
from training.render.typesetting import line_stamp, random_text_style
from training.render.wear import reproduce

TILE_PX = 320
SCALE = [0.5, 0.125, 1024]  # depth, width and most channels: yolo11n at half its width
STAMP_STOCK = 500
REAL_PAGE_SHARE = 0.18
SCHEME_SHARE = 0.45  # of the rest
VISIBLE_SHARE = 0.25  # a molecule cut by the tile's edge is still one if this much of it shows


def build() -> Any:
    os.environ["YOLO_OFFLINE"] = "true"  # read at import; turns telemetry and update checks off
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel, yaml_model_load

    description = yaml_model_load("yolo11n.yaml") | {"scales": {"n": SCALE}, "reg_max": 12, "activation": "nn.ReLU()"}
    model = DetectionModel(description, ch=1, nc=len(Region), verbose=False)
    model.args = get_cfg()
    return model


def batches(molecules: Molecules, real: RealDrawings, pages: list[RealPage], size: int, rng: Random) -> Iterator[Batch]:
    def fresh_stamp() -> MoleculeStamp:
        if real.items and rng.random() < 0.35:
            ink, annotation = real.sample(rng)
            bonded = [
                box
                for box in annotation.boxes
                if ((annotation.nodes > box[0]) & (annotation.nodes < box[1])).all(1).any()
            ]
            points = np.concatenate([annotation.nodes, *bonded])
            reach = 0.15 * annotation.bond_length
            (x0, y0), (x1, y1) = (points.min(0) - reach).astype(int), (points.max(0) + reach).astype(int)
            return real_stamp(ink, (x0, y0, x1, y1), annotation.bond_length)
        molecules.largest = rng.choice((8, 14, 25, 40, 60))
        return molecule_stamp(molecules, rng)

    stock = [fresh_stamp() for _ in range(STAMP_STOCK)]
    lines = [line_stamp(scheme_text(rng), random_text_style(rng), rng) for _ in range(STAMP_STOCK)]

    def tiles() -> Iterator[tuple[Ink, Points]]:
        while True:
            if pages and rng.random() < REAL_PAGE_SHARE:
                png, boxes = rng.choice(pages)
                ink, scale = (
                    np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), 0), np.uint8),
                    rng.uniform(0.7, 1.4) / OVERSAMPLE,
                )
            elif rng.random() < SCHEME_SHARE:
                scheme = SchemeComposer(800, 800, lambda: rng.choice(stock), lambda: rng.choice(lines), rng).scheme
                ink, boxes, scale = scheme.ink, scheme.regions(), rng.uniform(0.24, 0.62)
            else:
                stock[rng.randrange(STAMP_STOCK)] = fresh_stamp()
                bond_px = float(np.clip(rng.lognormvariate(2.25, 0.45), 4.5, 32))
                side = int(TILE_PX * OVERSAMPLE * rng.uniform(1.0, 1.4))
                page = PageComposer(side, side, bond_px * OVERSAMPLE, lambda: rng.choice(stock), rng)
                ink, boxes, scale = page.ink, np.array(page.boxes, float).reshape(-1, 5), 1 / OVERSAMPLE
            yield _tile(rescale(ink, scale), boxes * [scale, scale, scale, scale, 1], rng)

    mixed = shuffled(tiles(), 2, rng)
    while True:
        inks, boxes = zip(*islice(mixed, size), strict=True)
        rows = torch.from_numpy(np.concatenate(boxes)).float()
        yield {
            "img": torch.from_numpy(np.stack(inks))[:, None],
            "batch_idx": torch.repeat_interleave(torch.tensor([len(group) for group in boxes])).float(),
            "cls": rows[:, 4:],
            "bboxes": torch.cat([(rows[:, :2] + rows[:, 2:4]) / 2, rows[:, 2:4] - rows[:, :2]], 1) / TILE_PX,
        }


def _tile(ink: Ink, boxes: Points, rng: Random) -> tuple[Ink, Points]:
    x, y = (rng.randint(-12, max(side - TILE_PX, 0) + 12) for side in ink.shape[::-1])
    tile = np.zeros((TILE_PX, TILE_PX), np.uint8)
    paste(tile, ink, -x, -y)
    cut = boxes.copy()
    cut[:, :4] = (np.clip(boxes[:, :4], 0, ink.shape[::-1] * 2) - [x, y, x, y]).clip(0, TILE_PX)
    shown = np.prod(cut[:, 2:4] - cut[:, :2], 1) / np.prod(boxes[:, 2:4] - boxes[:, :2], 1).clip(1)
    for x0, y0, x1, y1, _ in cut[shown < VISIBLE_SHARE].astype(int):
        tile[y0:y1, x0:x1] = 0
    cut = cut[shown >= VISIBLE_SHARE]
    if rng.random() < 0.04:  # a table printed sideways
        tile, cut = (
            np.rot90(tile),
            np.stack([cut[:, 1], TILE_PX - cut[:, 2], cut[:, 3], TILE_PX - cut[:, 0], cut[:, 4]], 1),
        )
    tile = np.clip(tile * rng.uniform(0.7, 1.8), 0, 255).astype(np.uint8)
    if rng.random() < 0.12:  # a tinted panel
        panel = tile[rng.randrange(TILE_PX // 2) :, rng.randrange(TILE_PX // 2) :][
            : rng.randint(60, 300), : rng.randint(60, 300)
        ]
        np.maximum(panel, rng.randint(10, 60), out=panel)
    return (reproduce(np.ascontiguousarray(tile), rng) if rng.random() < 0.3 else tile), cut


def losses(model: Any, batch: Batch) -> dict[str, Tensor]:
    batch["img"] = (batch["img"] / 255).contiguous(memory_format=torch.channels_last)
    return dict(zip(("box", "class", "edges"), model.loss(batch)[0] / len(batch["img"]), strict=True))


def main() -> None:
    parser = recipe_arguments(__doc__, "detector", 60, batch=8)
    parser.add_argument(
        "--real", type=Path, default=DEFAULT_STORE, help="self-labelled drawings, used if the file exists"
    )
    parser.add_argument(
        "--pages", type=Path, default=DEFAULT_PAGES, help="self-labelled pages, used if the file exists"
    )
    arguments = parser.parse_args()
    pages = pickle.loads(arguments.pages.read_bytes()) if arguments.pages.exists() else []
    model = train(
        build,
        partial(batches, Molecules(arguments.data), RealDrawings(arguments.real), pages, arguments.batch),
        losses,
        arguments,
    )
    head = model.fuse(verbose=False).model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    export(
        model,
        torch.zeros(1, 1, TILE_PX, TILE_PX),
        arguments.run / "detector.onnx",
        ["boxes"],
        {2: "height", 3: "width"},
    )


if __name__ == "__main__":
    main()
