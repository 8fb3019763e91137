"""Reads the molecules of a parsed page with another engine."""

from chemextract.documents import Page
from chemextract.engines.interface import Answer, Engine, GraphEngine, crop_of
from chemextract.engines.second_opinion import SecondOpinion
from chemextract.pages.boxes import grown
from chemextract.results import Molecule, ParsedPage, Recognition

MARGIN = 0.03  # of a box's longer side; the box is the structure's own extent, and would clip its outer strokes


def reread(page: Page, parsed: ParsedPage, engine: Engine) -> ParsedPage:
    """Boxes, ids and labels stay. A molecule that the engine cannot read is left out, with a warning."""
    answers = _answers(page, parsed.molecules, engine)
    molecules, warnings, lost = [], list(parsed.warnings), set()
    for molecule, answer in zip(parsed.molecules, answers, strict=True):
        if isinstance(answer, Recognition):
            molecules.append(molecule.model_copy(update=answer.model_dump(include=set(Recognition.model_fields))))
        else:
            lost.add(molecule.id)
            warnings.append(f"the drawing at {[round(edge) for edge in molecule.bbox]} could not be read: {answer}")
    order = [item for item in parsed.order if item not in lost]
    return parsed.model_copy(update={"molecules": molecules, "warnings": warnings, "order": order})


def _answers(page: Page, molecules: list[Molecule], engine: Engine) -> list[Answer]:
    if isinstance(engine, GraphEngine):  # parsing has read them, and with more context than a crop gives
        return list(molecules)
    boxes = [molecule.bbox for molecule in molecules]
    crops = [crop_of(page, grown(box, MARGIN * max(box[2] - box[0], box[3] - box[1]))) for box in boxes]
    if isinstance(engine, SecondOpinion):
        return engine.reviewed(crops, _answers(page, molecules, engine.first))
    return list(engine.read(crops))
