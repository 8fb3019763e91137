"""Image files. Each frame of a TIFF is a page."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from chemextract.documents.page import Box, Document, Page, Pixels, Word
from chemextract.errors import InputError

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")
MOST_PIXELS = 80_000_000  # an A3 page at 600 dpi has 70 million

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # such an image is refused below


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name} is not a PDF, PNG, JPEG, TIFF, WebP, BMP or GIF file, or its header is damaged"
        ) from error
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:  # Pillow's decoders raise all of these
        raise InputError(f"{name} is truncated or damaged: {error}") from error


def _too_large(name: str) -> InputError:
    return InputError(f"{name} is too large: the limit is {MOST_PIXELS // 1_000_000} million pixels")


class ImageDocument(Document):
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        with _decoding(path.name):
            self._image = Image.open(path, formats=FORMATS)
            self.page_count = getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1

    def _page(self, number: int) -> Page:
        name = self.path.name if self.page_count == 1 else f"page {number} of {self.path.name}"
        with self._lock, _decoding(name):
            self._image.seek(number - 1)
            if self._image.width * self._image.height > MOST_PIXELS:
                raise _too_large(name)
            return ImagePage(_displayed(ImageOps.exif_transpose(self._image)), number)

    def close(self) -> None:
        self._image.close()


class ImagePage(Page):
    is_image = True

    def __init__(self, pixels: Pixels, number: int = 1) -> None:
        self._pixels, self.number = pixels, number
        self.height, self.width = pixels.shape[:2]

    def render(self, box: Box, scale: float, colour: bool = False) -> tuple[Pixels, tuple[float, float]]:
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in box)
        pixels = self._pixels[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)]
        if scale != 1:
            size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
            pixels = np.asarray(
                cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), np.uint8
            )
        if colour != (pixels.ndim == 3):
            pixels = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB if colour else cv2.COLOR_RGB2GRAY), np.uint8)
        return pixels, (x0, y0)

    def words(self) -> list[Word] | None:
        return None


def _displayed(image: Image.Image) -> Pixels:
    """Eight-bit grey or RGB."""
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip 16-bit values, not scale them
        values = np.asarray(image)
        return np.asarray(
            cv2.convertScaleAbs(values.astype(np.float32), alpha=255 / max(float(values.max()), 1e-9)), np.uint8
        )
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        tones = image.convert("L").histogram(alpha)
        light_ink = (
            sum(tones[200:]) > 0.9 * sum(tones)
            and sum(tones) < 0.25 * image.width * image.height
            and not any(tones[:100])
        )
        backdrop = Image.new("RGB", image.size, "black" if light_ink else "white")
        backdrop.paste(image, mask=alpha)
        image = backdrop
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB"))
