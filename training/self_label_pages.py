"""Boxes the molecules on real pages with the current models, for the detector, and keeps their typeset words."""

import argparse
import csv
import pickle
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from chemextract.documents import Page, open_document
from chemextract.pages.boxes import share_inside
from chemextract.pages.drawings import SURE_BOX, find_drawings
from chemextract.pages.regions import OVERSAMPLE, page_view
from chemextract.vision.detector import detect
from chemextract.vision.ink import rescale
from chemextract.vision.vocabulary import Region
from training.real_drawings import DEFAULT_PAGES, DEFAULT_PROSE, RealPage

LEGIBLE = 0.3
NONSENSE = 0.01


def trainable_pages(data: Path) -> Iterator[Page]:
    with (data / "documents" / "index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["may_train_on"].startswith("all pages")]
    for row in rows:
        barred = {int(number) for number in re.findall(r"\d+", row["may_train_on"])}
        with open_document(data / "documents" / row["file"]) as document:
            yield from (document.page(number) for number in range(1, document.page_count + 1) if number not in barred)


def labelled_page(page: Page) -> tuple[RealPage, bool]:
    """A box that reads well is a molecule, and one that reads as nonsense is background. The rest is erased.

    Also tells whether the page has anything to teach.
    """
    ink, scale = page_view(page, OVERSAMPLE)
    detections = detect(rescale(ink, 1 / OVERSAMPLE), scale / OVERSAMPLE)
    drawings, _ = find_drawings(page, detections)
    rows = [(*drawing.box, Region.MOLECULE) for drawing in drawings if drawing.reading.legibility > LEGIBLE]
    kept = [drawing.box for drawing in drawings if drawing.reading.legibility > LEGIBLE]
    unsure = [drawing.box for drawing in drawings if NONSENSE < drawing.reading.legibility <= LEGIBLE]
    for found in detections:
        alone = not any(share_inside(found.box, box) > 0.5 or share_inside(box, found.box) > 0.5 for box in kept)
        if found.kind == Region.ARROW and found.score > SURE_BOX and kept:
            rows.append((*found.box, Region.ARROW))
        elif alone and kept and (found.score > SURE_BOX / 2 or found.kind == Region.ARROW):
            unsure.append(found.box)
    for x0, y0, x1, y1 in (np.array(unsure).reshape(-1, 4) * scale).astype(int):
        ink[y0 : y1 + 1, x0 : x1 + 1] = 0
    boxes = np.array(rows, float).reshape(-1, 5) * (scale, scale, scale, scale, 1)
    return (cv2.imencode(".png", ink)[1].tobytes(), boxes), bool(detections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", type=Path, default=DEFAULT_PAGES)
    parser.add_argument("--every", type=int, default=3, help="take one page in so many")
    parser.add_argument("--prose", type=Path, default=DEFAULT_PROSE)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    words = (word.text for page in trainable_pages(arguments.data) for word in page.typeset_words())
    arguments.prose.parent.mkdir(parents=True, exist_ok=True)
    arguments.prose.write_text(" ".join(words), encoding="utf-8", errors="ignore")
    pages = []
    for page in islice(trainable_pages(arguments.data), 0, None, arguments.every):
        labelled, instructive = labelled_page(page)
        pages += [labelled] * (4 if instructive else 1)
    arguments.store.write_bytes(pickle.dumps(pages))
    print(f"stored {len({id(page) for page in pages})} pages")


if __name__ == "__main__":
    main()
