"""The report's pictures, as data URLs. A redrawing is an image too, so that no label can become markup."""

import base64
from functools import lru_cache
from io import BytesIO

from PIL import Image

from chemextract.chem import read_structure
from chemextract.chem.drawing import draw_svg
from chemextract.documents import Box, Page
from chemextract.errors import NotationError
from chemextract.pages.boxes import grown

PAGE_PX = 1600  # the long side; a reaction is shown as a window on this picture
PLAIN_PAGE_PX = 800  # enough to see that a drawing was missed
CROP_PX = 720
MOST_ZOOM = 4  # pixels a point
MARGIN = 0.06  # of a box's long side; it shows whether the box cut an atom off
QUALITY = 75


def data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def page_picture(page: Page, long_side: int = PAGE_PX) -> str:
    return _rendered(page, page.box, long_side)


def crop(page: Page, box: Box) -> str:
    return _rendered(page, with_margin(page, box), CROP_PX)


def with_margin(page: Page, box: Box) -> Box:
    return page.clipped(grown(box, max(MARGIN * max(box[2] - box[0], box[3] - box[1]), 1)))


@lru_cache(maxsize=1000)
def redrawing(notation: str | None) -> str | None:
    """None if there is no structure to draw."""
    try:
        return data_url("svg+xml", draw_svg(read_structure(notation or "")).encode("ascii", "xmlcharrefreplace"))
    except NotationError:
        return None


def _rendered(page: Page, box: Box, long_side: int) -> str:
    scale = min(long_side / max(box[2] - box[0], box[3] - box[1]), 1 if page.is_image else MOST_ZOOM)
    output = BytesIO()
    Image.fromarray(page.render(box, scale, colour=True)[0]).save(output, "WEBP", quality=QUALITY, method=1)
    return data_url("webp", output.getvalue())
