"""The reactions drawn on one page."""

import math
from collections.abc import Iterator

import numpy as np

from chemextract.documents import Box, Page
from chemextract.pages.boxes import union
from chemextract.pages.contents import Contents, contents_of
from chemextract.pages.drawings import Drawing, find_drawings
from chemextract.pages.leftovers import second_look
from chemextract.pages.reading_order import reading_order
from chemextract.pages.regions import detect_regions
from chemextract.pages.surroundings import Surroundings, on_bonds, surroundings
from chemextract.reactions.conditions import yield_in
from chemextract.reactions.courses import Course
from chemextract.reactions.keys import caption_entries, keys_in
from chemextract.reactions.model import Reaction, SchemePage, Step
from chemextract.reactions.parts import part_of
from chemextract.reactions.roles import assign_roles
from chemextract.reactions.scene import Item, Scene, as_one, scene_of
from chemextract.reactions.scopes import expansions
from chemextract.results import TextBlock
from chemextract.vision.vocabulary import Region

TIDY_LAYOUT = 0.95  # the confidence in the participants of a straight arrow between two drawings
UNREAD_AGENT = 0.4  # the confidence kept


def read_page(page: Page, source: str) -> SchemePage:
    """The reactions still want `finish`."""
    result = SchemePage(number=page.number, width=round(page.width, 1), height=round(page.height, 1))
    detections = detect_regions(page)
    drawings, _ = find_drawings(page, detections)
    if not drawings or not (page.is_image or any(found.kind == Region.ARROW for found in detections)):
        result.molecules = contents_of(drawings, page.words() or []).molecules
        return result
    contents, around, unread = survey(page, drawings)
    result.molecules = contents.molecules
    result.text = [TextBlock(text=line.text, bbox=line.box) for line in contents.lines if around.arrows]
    result.reactions = reactions_in(scene_of(contents, around, unread), source, page.number)
    return result


def survey(page: Page, drawings: list[Drawing]) -> tuple[Contents, Surroundings, list[Box]]:
    """Also gives the boxes of drawings that cannot be read."""
    typeset = page.typeset_words()
    around = surroundings(page, drawings, typeset, whole=page.is_image)
    wrong, new, unread = second_look(page, drawings, around, typeset + around.lines)
    words = typeset + [line for line in around.lines if not on_bonds(line, new)]
    return contents_of(drawings, words, wrong, new), around, unread


def reactions_in(scene: Scene, source: str, page: int) -> list[Reaction]:
    courses = assign_roles(scene)
    order = reading_order([scene.on_page(np.concatenate([c.route.min(0) - 1, c.route.max(0) + 1])) for c in courses])
    reactions: list[Reaction] = []
    for course in (courses[k] for k in order):
        for template in _as_drawn(
            course, courses, scene, Reaction(source=source, page=page, id="", reactants=[], products=[])
        ):
            template.id = f"r{len(reactions) + 1}"
            reactions.append(template)
            for reaction in expansions(template, course, courses, scene):
                reaction.id = f"r{len(reactions) + 1}"
                reactions.append(reaction)
    return reactions


def _as_drawn(course: Course, courses: list[Course], scene: Scene, blank: Reaction) -> Iterator[Reaction]:
    """An equilibrium is two reactions. With text on both sides, each direction takes the text on its own side."""
    there, back = (course.sources, course.targets), (course.targets, course.sources)
    if course.kind != "equilibrium":
        ways = [(*(back if course.kind == "retrosynthetic" else there), course.conditions)]
    elif len(course.conditions) == 2:
        ways = [(*there, course.conditions[:1]), (*back, course.conditions[1:])]
    else:
        ways = [(*there, course.conditions), (*back, [])]
    for number, (reactants, products, conditions) in enumerate(ways):
        reaction = blank.model_copy(deep=True)
        sides = (reactants, [] if number else course.agents, products)
        reaction.reactants, reaction.agents, reaction.products = ([part_of(i, scene) for i in side] for side in sides)
        reaction.conditions = [TextBlock(text=c.text, bbox=scene.round_text(c)) for c in conditions]
        reaction.arrow, reaction.confidence = course.kind, TIDY_LAYOUT * math.exp(-course.strain)
        if course.has_unread_agent:
            reaction.confidence *= UNREAD_AGENT
            reaction.warnings.append("a drawing at the arrow could not be read, and is left out")
        reaction.bbox = union(part.bbox for part in reaction.reactants + reaction.agents + reaction.products)
        text = "\n".join(block.text for block in conditions)
        entries = caption_entries(scene.lines, course.route.max(0)) if keys_in(text) else {}
        reaction.steps = [Step(text=entries[key]) for key in keys_in(text) if key in entries]
        printed = "\n".join([text, *(step.text for step in reaction.steps)])
        reaction.yield_percent = yield_in(printed)
        if reaction.yield_percent is None and sum(products[0] in other.targets for other in courses) <= 1:
            reaction.yield_percent = _yield_under(products)
        yield reaction


def _yield_under(products: list[Item]) -> float | None:
    lines = [line for item in products for line in item.caption]
    return yield_in(as_one(lines).text) if lines else None
