"""A picture of a page with its molecules boxed and numbered."""

from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from chemextract.documents import Box, Page
from chemextract.results import Molecule

LONG_SIDE_PX = 1400  # vision models shrink anything much larger
MOST_ZOOM = 6
COLOUR = (214, 39, 40)


Mark = tuple[Box, str, tuple[int, int, int]]  # a box, its name and its colour


def marked_picture(page: Page, molecules: Sequence[Molecule], box: Box | None = None) -> bytes:
    """A PNG of the page, or of `box` on it."""
    return picture_with(page, [(molecule.bbox, molecule.id, COLOUR) for molecule in molecules], box)


def picture_with(page: Page, marks: Sequence[Mark], box: Box | None) -> bytes:
    box = page.clipped(box or page.box)
    scale = min(LONG_SIDE_PX / max(box[2] - box[0], box[3] - box[1]), 2 if page.is_image else MOST_ZOOM)
    pixels, (left, top) = page.render(box, scale, colour=True)
    image = Image.fromarray(pixels)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(15)
    for marked, name, colour in marks:
        x0, y0, x1, y1 = ((edge - origin) * scale for edge, origin in zip(marked, (left, top) * 2, strict=True))
        draw.rectangle((x0 - 3, y0 - 3, x1 + 3, y1 + 3), outline=colour, width=2)
        if not name:
            continue
        corner = (x0 - 1, y0 - 19 if not 0 <= y0 < 19 else y1 + 3)
        x0, y0, x1, y1 = draw.textbbox(corner, name, font)
        draw.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), fill=colour)
        draw.text(corner, name, "white", font)
    output = BytesIO()
    image.save(output, "PNG", compress_level=3)
    return output.getvalue()
