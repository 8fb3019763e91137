"""The share of right answers that stay right when the same drawing is resized or saved in another colour model."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.scoring import MOLECULE_SETS, data_arguments, evenly, labelled, recognize_all, same_structure, share


def _transparent(image: Image.Image) -> Image.Image:
    result = Image.new("RGBA", image.size, "black")
    result.putalpha(ImageOps.invert(image))
    return result


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "half size.png": lambda image: image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS),
    "four times the size.png": lambda image: image.resize(
        (image.width * 4, image.height * 4), Image.Resampling.BICUBIC
    ),
    "transparent.png": _transparent,
    "inverted.png": ImageOps.invert,
    "tinted.png": lambda image: ImageOps.colorize(image, "navy", "wheat"),
    "CMYK.jpg": lambda image: image.convert("CMYK"),
    "16-bit.png": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
}


def main() -> None:
    data = data_arguments(__doc__).parse_args().data
    same = same_structure(data)
    rows = [row for name in MOLECULE_SETS for row in evenly(labelled(data / "molecules" / "dev" / name), 30)]
    answers = recognize_all([row["image"] for row in rows])
    rows = [row for row, answer in zip(rows, answers, strict=True) if same(row["smiles"], answer["cxsmiles"])]
    originals = [Image.open(row["image"]).convert("RGBA") for row in rows]
    originals = [
        Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L") for image in originals
    ]
    print("| change | still right |\n|---|---|")
    for name, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [f"{folder}/{number} {name}" for number in range(len(rows))]
            for image, path in zip(originals, paths, strict=True):
                change(image).save(path, compress_level=1)
            right = sum(same(row["smiles"], a["cxsmiles"]) for row, a in zip(rows, recognize_all(paths), strict=True))
        print(f"| {Path(name).stem} | {share(right, len(rows))} |", flush=True)


if __name__ == "__main__":
    main()
