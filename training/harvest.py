"""Cuts the drawings out of your own documents, drops near-duplicates, and lists them with the least sure first.

Fill in `smiles` for the rows that you check, then pass the folder to `training.self_label --corrections`.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from chemextract import InputError
from chemextract.documents import Page, open_document
from chemextract.pages.boxes import grown
from chemextract.pages.drawings import SHARP_BOND_PX, find_drawings
from chemextract.pages.regions import detect_regions
from chemextract.vision.ink import Ink, to_ink
from chemextract.vision.reader import Effort, all_readings

HASH_SIDE = 16  # a 64-bit hash cannot tell analogues apart
SAME_PICTURE = 10  # differing bits, of 256


def perceptual_hash(ink: Ink) -> int:
    """Which of the lowest spatial frequencies are above their median."""
    small = cv2.resize(ink, (4 * HASH_SIDE,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
    low = cv2.dct(small)[:HASH_SIDE, :HASH_SIDE]
    return int.from_bytes(np.packbits(low > np.median(low)).tobytes())


def pages_of(path: Path) -> Iterator[Page]:
    with open_document(path) as document:
        yield from map(document.page, range(1, document.page_count + 1))


def new_crops(pages: Iterable[Page], hashes: list[int]) -> Iterator[tuple[Ink, int]]:
    """Each drawing that resembles none in `hashes`, which it then joins, with its page number."""
    for page in pages:
        for drawing in find_drawings(page, detect_regions(page))[0]:
            box = page.clipped(grown(drawing.box, 0.5 * drawing.bond_length))
            ink = to_ink(page.render(box, 1 if page.is_image else SHARP_BOND_PX / drawing.bond_length)[0])
            code = perceptual_hash(ink)
            if all((code ^ other).bit_count() > SAME_PICTURE for other in hashes):
                hashes.append(code)
                yield ink, page.number


def harvest(documents: list[Path], into: Path) -> int:
    into.mkdir(parents=True)  # never over a folder that may hold someone's corrections
    rows, hashes = [], list[int]()
    for path in documents:
        try:
            for ink, page in new_crops(pages_of(path), hashes):
                votes = Counter(reading.cxsmiles for reading in all_readings(ink, effort=Effort.EVERY_SCALE))
                name = f"{len(hashes):06}.png"
                (into / name).write_bytes(cv2.imencode(".png", 255 - ink)[1].tobytes())
                disagreement = 1 - max(votes.values()) / votes.total() if votes else 1.0
                readings = [text for text, _ in votes.most_common()]
                rows.append((disagreement, {"image": name, "source": str(path), "page": page, "readings": readings}))
        except InputError as error:
            print(f"skipped: {error}")
    lines = (
        json.dumps({**row, "disagreement": round(share, 2), "smiles": None})
        for share, row in sorted(rows, key=lambda row: -row[0])
    )
    (into / "labels.jsonl").write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return len(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, nargs="+")
    parser.add_argument("--into", type=Path, required=True, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    if arguments.into.exists():
        parser.error(f"{arguments.into} exists already")
    print(f"kept {harvest(arguments.documents, arguments.into)} drawings")
