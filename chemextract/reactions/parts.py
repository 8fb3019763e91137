"""A scheme's items as the participants that users see."""

from chemextract.chem.smiles import is_definite
from chemextract.reactions.captions import number_in
from chemextract.reactions.conditions import plain
from chemextract.reactions.model import Part
from chemextract.reactions.scene import Item, Scene
from chemextract.reactions.substances import structure_of
from chemextract.results import Molecule

READ_FROM_TEXT = 0.9  # the confidence in a structure that a formula gives


def drawn_part(molecule: Molecule) -> Part:
    return Part(**molecule.model_dump(include=set(Part.model_fields)))


def part_of(item: Item, scene: Scene) -> Part:
    if item.molecule:
        part = drawn_part(item.molecule)
        part.label = part.label or next(
            filter(None, (number_in(line.text) for line in item.caption[:1] if line.gaps(item)[1] < 1.5)), None
        )
        return part
    if item.is_drawn:
        return Part(bbox=scene.on_page(item.box))
    part = written_part(item.text, Part(bbox=scene.round_text(item)))
    part.label = part.label or (number_in(item.caption[0].text) if item.caption else None)
    return part


def written_part(text: str, blank: Part) -> Part:
    cxsmiles = structure_of(plain(text).strip("+ "))
    part = blank.model_copy(update={"text": text, "label": None if cxsmiles else number_in(text)})
    return with_structure(part, cxsmiles, READ_FROM_TEXT) if cxsmiles else part


def with_structure(part: Part, cxsmiles: str, confidence: float | None = None) -> Part:
    smiles = cxsmiles if is_definite(cxsmiles) else None
    return part.model_copy(update={"cxsmiles": cxsmiles, "smiles": smiles, "confidence": confidence or part.confidence})
