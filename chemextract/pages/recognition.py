"""From a reading to the result that users see."""

from chemextract.chem import Structure, write_esmiles
from chemextract.chem.smiles import is_definite
from chemextract.documents import Box, Page
from chemextract.errors import NoStructureError
from chemextract.pages.boxes import share_inside
from chemextract.pages.drawings import SURE_BOX, Drawing, read_box
from chemextract.pages.regions import detect_regions
from chemextract.results import Recognition
from chemextract.vision.vocabulary import Region

DOUBTFUL = 0.5  # below this confidence, a reading is more likely wrong than right


def recognition_of(drawing: Drawing) -> Recognition:
    reading = drawing.reading
    warnings = [*dict.fromkeys(reading.assembly.warnings)]
    warnings += [f"{name} at ({x:.0f}, {y:.0f}) is unclear" for name, (x, y) in drawing.unsure]
    return describe_structure(reading.assembly.structure, reading.cxsmiles, reading.confidence, warnings)


def describe_structure(structure: Structure, cxsmiles: str, confidence: float, warnings: list[str]) -> Recognition:
    esmiles = write_esmiles(structure)
    warnings = [*warnings, *(f"the E-SMILES does not hold {lost}" for lost in esmiles.lost)]
    if confidence < DOUBTFUL:
        warnings.append("this reading is probably wrong; compare it with the drawing")
    return Recognition(
        esmiles=esmiles.text,
        smiles=cxsmiles if is_definite(cxsmiles) else None,
        cxsmiles=cxsmiles,
        confidence=min(round(confidence, 3), 0.999),
        warnings=warnings,
    )


def recognize_region(page: Page, box: Box | None = None) -> Recognition:
    """Everything in `box`, or on the page, as one structure."""
    drawing = read_box(page, page.clipped(box or page.box))
    slight = len(drawing.bonds) < 3 and not drawing.reading.assembly.structure.repeats
    doubtful = drawing.reading.legibility < DOUBTFUL or slight
    if doubtful and not shows_molecule(page, drawing.box):
        raise NoStructureError("no chemical structure was found")
    result = recognition_of(drawing)
    if len(drawing.parts) > 1:
        result.warnings.append(
            f"{len(drawing.parts)} separate molecules were read as one mixture; parse the page to get each"
        )
    return result


def shows_molecule(page: Page, box: Box) -> bool:
    """Charts, tables and text all yield a few "bonds". The detector has seen more of those than any reader has."""
    boxes = (
        found.box for found in detect_regions(page) if found.kind == Region.MOLECULE and found.score > SURE_BOX / 2
    )
    return any(max(share_inside(found, box), share_inside(box, found)) > 0.5 for found in boxes)
