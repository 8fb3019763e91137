"""Trains the network that finds arrows, plus signs and lines of text. Writes layout.onnx."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from random import Random
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chemextract.vision.ink import Ink, rescale
from chemextract.vision.vocabulary import LAYOUT_FONT_PX, STRIDE, Layout
from training.dense_losses import INNER, focal_loss, masked_mean, text_losses
from training.dense_targets import peaks, sub_cells, text_planes
from training.graph_targets import Patch
from training.loop import Batch, export, recipe_arguments, shuffled, train
from training.molecule_sources import Molecules
from training.networks import LayoutNetwork
from training.render.schemes import EM, Scheme, SchemeComposer
from training.render.sentences import prose_line, scheme_text
from training.render.sketch import Points, paste
from training.render.stamps import molecule_stamp
from training.render.typesetting import line_stamp, random_text_style
from training.render.wear import reproduce, scan

PATCH_PX = 192
CELLS = PATCH_PX // STRIDE
SCHEME_PX = 720
STOCK = 400
PROSE_SHARE = 0.25
END_REACH = 1.6  # cells round an arrow's end in which its heading and kind are taught


def batches(molecules: Molecules, size: int, rng: Random) -> Iterator[Batch]:
    makers: tuple[Callable[[], Any], ...] = (
        lambda: molecule_stamp(molecules, rng),
        lambda: line_stamp(scheme_text(rng), random_text_style(rng), rng),
        lambda: line_stamp(prose_line((), rng), random_text_style(rng), rng),
    )
    stocks = [[make() for _ in range(STOCK)] for make in makers]
    molecule, line, prose = (partial(rng.choice, stock) for stock in stocks)

    def stream() -> Iterator[Patch]:
        while True:
            kind = rng.choice((0, 1, 1, 1, 2))
            stocks[kind][rng.randrange(STOCK)] = makers[kind]()
            columns = prose if rng.random() < PROSE_SHARE else None
            yield from _patches(SchemeComposer(SCHEME_PX, SCHEME_PX, molecule, line, rng, columns).scheme, rng)

    mixed = shuffled(stream(), 10 * size, rng)
    while True:
        items = list(islice(mixed, size))
        yield {name: torch.from_numpy(np.stack([item[name] for item in items])) for name in items[0]}


def _patches(scheme: Scheme, rng: Random) -> Iterator[Patch]:
    ink = scan(scheme.ink, 1.4 * EM, rng.random() < 0.3, rng) if rng.random() < 0.2 else scheme.ink
    for _ in range(2):
        scale = LAYOUT_FONT_PX / EM * float(np.exp(np.clip(rng.gauss(0, 0.22), -0.45, 0.45)))
        coarse = rng.choice((1, 1, rng.uniform(0.65, 1)))
        view = reproduce(rescale(rescale(ink, scale * coarse), 1 / coarse), rng)
        for _ in range(3):
            corner = np.array([rng.randint(0, max(side - PATCH_PX, 0)) for side in view.shape[::-1]])
            patch = np.zeros((PATCH_PX, PATCH_PX), np.uint8)
            paste(patch, view, *-corner)
            yield _targets(patch, scheme, scale, corner)


def _targets(patch: Ink, scheme: Scheme, scale: float, corner: Points) -> Patch:
    def placed(points: object) -> Points:
        return np.asarray(np.reshape(np.asarray(points, float), (-1, 2)) * scale - corner)

    ends = [end for arrow in scheme.arrows for end in arrow.ends]
    spots = (
        [end.xy for end in ends if end.head is not None],
        [end.xy for end in ends if end.head is None],
        scheme.pluses,
        [cross for arrow in scheme.arrows for cross in arrow.crosses],
    )
    heading, kind = np.zeros((2, CELLS, CELLS), np.float32), np.full((CELLS, CELLS), -1, np.int8)
    for end, centre in zip(ends, placed([end.xy for end in ends]) / STRIDE, strict=True):
        (x0, y0), (x1, y1) = np.round([centre - END_REACH, centre + END_REACH]).clip(0, CELLS).astype(int)
        heading[:, y0:y1, x0:x1] = end.outwards[:, None, None]
        kind[y0:y1, x0:x1] = -1 if end.head is None else end.head
    shaft = np.zeros((4 * CELLS, 4 * CELLS), np.uint8)
    paths = [placed(path).astype(np.int32) for arrow in scheme.arrows for path in arrow.paths]
    cv2.polylines(shaft, paths, False, (255,), 3)
    boxes = placed(scheme.lines).reshape(-1, 2, 2)
    height = boxes[:, 1, 1] - boxes[:, 0, 1]
    inset = np.stack([np.minimum(0.12 * height, (boxes[:, 1, 0] - boxes[:, 0, 0]) / 2), 0.34 * height], 1)
    text, box, boxed = text_planes(boxes + np.stack([inset, -inset], 1), boxes, CELLS)
    judged = np.ones((1, CELLS, CELLS), bool)  # a molecule's labels are text or not, as the network pleases
    for (x0, y0), (x1, y1) in (placed(scheme.molecules) / STRIDE).round().clip(0, CELLS).astype(int).reshape(-1, 2, 2):
        judged[:, y0:y1, x0:x1] = False
    return {
        "ink": patch[None], "heat": np.stack([peaks(placed(points), CELLS) for points in spots]).astype(np.float16),
        "heading": heading.astype(np.float16), "kind": kind, "shaft": sub_cells(rescale(shaft, 0.5)), "text": text,
        "box": box, "boxed": boxed, "judged": judged,
    }  # fmt: skip


def losses(model: LayoutNetwork, batch: Batch) -> dict[str, Tensor]:
    planes = model((batch["ink"] / 255).contiguous(memory_format=torch.channels_last)).float()[INNER]
    inner = {name: value[INNER] for name, value in batch.items()}
    heading = (planes[:, Layout.HEADING] - inner["heading"]).square().sum(1)
    kind = functional.cross_entropy(planes[:, Layout.KIND], inner["kind"].long(), ignore_index=-1, reduction="none")
    return {
        "heat": focal_loss(planes[:, Layout.HEAT], inner["heat"].float()) / 3,
        "heading": masked_mean(heading, inner["heading"].any(1)),
        "kind": masked_mean(kind, inner["kind"] >= 0),
        "shaft": 60 * functional.binary_cross_entropy_with_logits(planes[:, Layout.SHAFT], inner["shaft"] / 255),
        **text_losses(planes[:, Layout.TEXT], planes[:, Layout.BOX], inner, 2 * inner["judged"]),
    }


def main() -> None:
    arguments = recipe_arguments(__doc__, "layout", 90, batch=6).parse_args()
    model = train(LayoutNetwork, partial(batches, Molecules(arguments.data, 24), arguments.batch), losses, arguments)
    export(model, torch.zeros(1, 1, 64, 64), arguments.run / "layout.onnx", ["planes"], {2: "height", 3: "width"})


if __name__ == "__main__":
    main()
