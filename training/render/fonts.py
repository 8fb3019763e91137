"""Typefaces and their glyphs."""

from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
import pymupdf
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

# PyMuPDF carries these, so the renderer works on a machine with no fonts.
SANS, SERIF, CJK = "helv", "tiro", "cjk"
BUILT_IN = (SANS, SANS, SANS, SERIF, SERIF, SERIF, "hebo", "hebo", "tibo", "cour", "cobo")
ITALIC = {SANS: "heit", SERIF: "tiit", "hebo": "hebi", "tibo": "tibi"}
BOLD = {SANS: "hebo", SERIF: "tibo", "cour": "cobo"}
SYSTEM_FOLDER = Path("/usr/share/fonts")
SYSTEM_PATTERNS = (
    "Liberation*-Regular.ttf", "Liberation*-Bold.ttf", "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif.ttf",
    "DejaVuSansMono.ttf", "DejaVuSansCondensed.ttf", "Carlito-Regular.ttf", "Carlito-Bold.ttf", "Caladea-Regular.ttf",
    "OpenSans-Regular.ttf", "OpenSans-Semibold.ttf", "cmunrm.ttf", "cmunss.ttf", "cmuntt.ttf", "ComicNeue-Bold.otf",
    "ipag.ttf", "ipam.ttf", "ipagp.ttf", "C059-Roman.otf", "P052-Roman.otf", "URWGothic-Book.otf",
    "URWBookman-Light.otf", "NimbusSansNarrow-Regular.otf", "FreeMonoBold.ttf", "CharisSIL-Regular.ttf",
    "Lato-Regular.ttf", "Roboto-Regular.ttf", "STIXGeneral-Regular.otf", "EBGaramond12-Regular.otf",
    "LinLibertine_R.otf", "OldStandard-Regular.ttf", "routed-gothic.ttf",
)  # fmt: skip
HANDWRITING_PATTERNS = ("Humor-Sans.ttf", "dkg.ttf", "Breip.ttf", "Rufscript010.ttf", "ComicNeue-Regular.otf")
TYPEWRITER_PATTERNS = (
    "cmuntt.ttf", "FreeMonoBold.ttf", "LiberationMono-Regular.ttf", "NimbusMonoPS-Regular.otf", "NimbusMonoPS-Bold.otf",
)  # fmt: skip
METRIC_PX = 100


@dataclass(frozen=True)
class GlyphShape:
    """A glyph's ink box from its origin on the baseline, and its advance, at font size 1."""

    box: tuple[float, float, float, float]
    advance: float


@cache
def system_fonts(patterns: tuple[str, ...] = SYSTEM_PATTERNS) -> tuple[str, ...]:
    return tuple(sorted(str(path) for pattern in patterns for path in SYSTEM_FOLDER.rglob(pattern)))


@cache
def pdf_font(name: str) -> pymupdf.Font:
    return pymupdf.Font(fontfile=name) if "." in name else pymupdf.Font(name)


@cache
def _font_bytes(name: str) -> bytes:
    return bytes(pdf_font(name).buffer)


@lru_cache(maxsize=3000)
def _face(name: str, size_px: int) -> ImageFont.FreeTypeFont:
    source = name if "." in name else BytesIO(_font_bytes(name))
    return ImageFont.truetype(source, size_px, layout_engine=ImageFont.Layout.BASIC)


@cache
def font_for(name: str, char: str) -> str:
    """`name`, or the fallback if it lacks `char`."""
    return name if char.isascii() or pdf_font(name).has_glyph(ord(char)) else CJK


@lru_cache(maxsize=200_000)
def glyph_bitmap(name: str, char: str, size_px: int) -> tuple[NDArray[np.uint8], int, int]:
    """The glyph's ink, and its top left corner from the origin."""
    image = Image.new("L", (size_px * 3, size_px * 3))
    ImageDraw.Draw(image).text((size_px, size_px * 2), char, 255, _face(name, size_px), anchor="ls")
    box = image.getbbox() or (size_px, size_px * 2 - 1, size_px + 1, size_px * 2)
    return np.asarray(image.crop(box)), box[0] - size_px, box[1] - size_px * 2


@cache
def glyph_shape(name: str, char: str) -> GlyphShape:
    bitmap, x, y = glyph_bitmap(name, char, METRIC_PX)
    box = (x / METRIC_PX, y / METRIC_PX, (x + bitmap.shape[1]) / METRIC_PX, (y + bitmap.shape[0]) / METRIC_PX)
    return GlyphShape(box, _face(name, METRIC_PX).getlength(char) / METRIC_PX)
