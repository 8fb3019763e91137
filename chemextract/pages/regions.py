"""Shows a page to the detector at a size that suits it."""

from chemextract.documents import Page
from chemextract.vision.detector import Detection, detect
from chemextract.vision.ink import Ink, rescale, to_ink
from chemextract.vision.scale import guess_bond_lengths

PAGE_PX = 832  # the long side; a printed bond is then 7 to 18 px, the middle of what the detector was trained on
IMAGE_BOND_PX = 13  # an image has no physical size, so its drawings set the scale
IMAGE_LIMITS_PX = (96, 1600)
OVERSAMPLE = 2  # renderers thicken hairlines; drawing larger and shrinking keeps them as thin as in a scan


def page_view(page: Page, oversample: int = 1) -> tuple[Ink, float]:
    """The page's ink as the detector sees it, or `oversample` times larger, and its pixels a unit."""
    side = max(page.width, page.height)
    if page.is_image:
        shown = min(1.0, OVERSAMPLE * IMAGE_LIMITS_PX[1] / side)
        ink = to_ink(page.render(page.box, shown)[0])
        wanted = IMAGE_BOND_PX / (guess_bond_lengths(ink)[0] / shown)
        scale = min(max(wanted, IMAGE_LIMITS_PX[0] / side, min(PAGE_PX / side, 0.15)), IMAGE_LIMITS_PX[1] / side, 1.5)
    else:
        scale = min(PAGE_PX / side, 1.5)
        shown = scale * OVERSAMPLE
        ink = to_ink(page.render(page.box, shown)[0])
    return rescale(ink, scale * oversample / shown), scale * oversample


def detect_regions(page: Page) -> list[Detection]:
    return detect(*page_view(page))
