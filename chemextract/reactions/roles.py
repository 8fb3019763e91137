"""Gives each course its reactants, agents, products and conditions, by geometry."""

import re
from itertools import product

import numpy as np

from chemextract.reactions.captions import attach_captions, number_in
from chemextract.reactions.courses import Course, courses_of, cross
from chemextract.reactions.plausibility import kinship
from chemextract.reactions.scene import Item, Scene, are_stacked, as_one, blocks
from chemextract.reactions.sums import with_partners
from chemextract.vision.arrows import End
from chemextract.vision.figure import distances_to_boxes

# All in font sizes.
RAY = np.linspace(0, 14, 29, dtype=np.float32)[:, None]
MOST_END_COST = 13.0
TEXT_END_COST, WORD_END_COST, MOST_TEXT_COST = 1.0, 7.0, 6.0
FORMULA = re.compile(r"^\W?\d? ?(?!.*, )(?=.*([A-Z][a-z]?\d|[A-Za-z][a-z][A-Z]|OAc|≡|\[|[CRZ]HO|[RH]X|\w[+-]$))\S+$")
AT_ARROW = 0.9
CONDITION_REACH, AGENT_REACH = 2.2, 2.6
CONDITION_LINE_GAP, BLOCK_GAP = 1.0, 0.6
LONGEST_NAME = 32  # characters in a participant that is given as text
NO_REACTION = re.compile(
    r"\b(SAR|revised|reassigned|hit.to.lead|scaffold hop\w*|bioisostere?|optimi[sz]ation|IC50|NOESY?|HMBC)\b"
)


def assign_roles(scene: Scene) -> list[Course]:
    """The courses that are reactions, in no order."""
    courses = courses_of(scene)
    lines = [line for line in scene.lines if not line.is_prose]
    beside = {line: [_cost_beside(line, course, CONDITION_REACH) for course in courses] for line in lines}
    attach_captions(scene, {line: min(costs, default=np.inf) for line, costs in beside.items()})
    captions = {line for molecule in scene.molecules for line in molecule.caption}
    loose = [line for line in lines if line not in captions and not _is_part_of_a_drawing(line, scene)]
    names = [line for line in loose if len(line.text) <= LONGEST_NAME]
    for name, line in [pair for pair in product(names, loose) if _is_numbered_by(*pair)]:
        name.caption.append(line)
        names = [other for other in names if other is not line]
    at_arrow = {line for line in names if min(beside[line], default=np.inf) < AT_ARROW}
    for number, course in enumerate(courses):
        # What one arrow makes can be the reagent written at another.
        made = [line for line in at_arrow if beside[line][number] == np.inf and FORMULA.search(line.text)]
        _find_ends(course, scene.molecules + [line for line in names if line not in at_arrow or line in made], courses)
    names = [line for line in names if line not in at_arrow]
    taken = {item for course in courses for item in course.sources + course.targets}
    _find_agents(courses, [item for item in scene.molecules if item.molecule and item not in taken])
    _find_conditions(courses, [line for line in loose if line not in taken or line in at_arrow], beside, scene)
    used = {item for course in courses for item in course.agents + course.conditions}
    spare = [item for item in scene.molecules + names if item not in used]
    for course in courses:
        _wrap(course, courses, spare, scene)
    ends = {item for course in courses for item in course.sources + course.targets}
    unread = [item for item in scene.molecules if not item.molecule and item not in ends]
    for course in courses:
        sources = with_partners(course.sources, spare, ends, course.targets, scene)
        course.sources, course.targets = sources, with_partners(course.targets, spare, ends, sources, scene)
        course.conditions = _in_blocks(course)
        course.has_unread_agent = any(_cost_beside(item, course, AGENT_REACH) < np.inf for item in unread)
    return _without_repeats([course for course in courses if _is_reaction(course)])


def _is_numbered_by(name: Item, line: Item) -> bool:
    below = 0.5 < line.centre[1] - name.centre[1] < 2.2 and abs(line.centre[0] - name.centre[0]) < 1.5
    return bool(below and len(line.text) < 8 and number_in(line.text) and FORMULA.search(name.text))


def _is_part_of_a_drawing(line: Item, scene: Scene) -> bool:
    """A ring position, or a label that the reader left out."""
    near = (item for item in scene.molecules if len(item.ink) and line.gaps(item).max() < 0)
    return line.size[0] < 2.5 and any(distances_to_boxes(line.centre[None], item.ink).min() < 1 for item in near)


def _cost_beside(item: Item, course: Course, reach: float) -> float:
    """How badly `item` fits as something written at the arrow; infinite if it lies beyond an end."""
    if (item.box[:2] - course.route.max(0) > reach).any() or (course.route.min(0) - item.box[2:] > reach).any():
        return np.inf
    distances = item.distances(course.route)
    if distances.min() > reach:
        return np.inf
    beyond = 0.0
    for end in course.tails + course.heads:
        ahead = float((item.centre - end.xy) @ end.outwards)
        if course.is_straight or np.linalg.norm(course.route[distances.argmin()] - end.xy) < 0.7:
            if ahead > 0.2 * float(np.abs(end.outwards) @ item.size) + 0.3:
                return np.inf
            beyond = max(beyond, ahead + 0.8)
    return float(0.7 * distances.min() + 0.7 * beyond)


def _end_cost(end: End, item: Item, course: Course) -> float:
    step = item.centre - end.xy
    ahead, aside = float(step @ end.outwards), abs(float(cross(step, end.outwards)))
    if ahead < 0.2 or ahead > RAY[-1, 0] + item.size.max():
        return np.inf
    ray = end.xy + RAY * end.outwards
    misses = np.min([part.distances(ray) for part in (item, *item.caption[:4])], 0)
    cost = float((0.75 * RAY[:, 0] + 2.4 * misses).min()) + 2.5 * aside / float(np.hypot(ahead, aside))
    if item.is_drawn:
        return cost + (0 if item.molecule else TEXT_END_COST)
    if cost > MOST_TEXT_COST:
        return np.inf
    # A word that is neither a number nor a formula more often names the step than a participant.
    return cost + (TEXT_END_COST if number_in(item.text) or FORMULA.search(item.text) else WORD_END_COST)


def _find_ends(course: Course, items: list[Item], courses: list[Course]) -> None:
    options = [
        (cost, k, end, item)
        for end in course.tails + course.heads
        for k, item in enumerate(items)
        if (cost := _end_cost(end, item, course)) < MOST_END_COST and not _is_cut_off(end, item, course, courses)
    ]
    served: set[End | Item] = set()
    for cost, _, end, item in sorted(options, key=lambda option: option[:2]):
        side = course.sources if end in course.tails else course.targets
        if end not in served and (item not in served or item in side):
            served |= {end, item}
            side += [item] * (item not in side)
            course.strain = max(course.strain, (cost - 3) / 6, 2 * (0.4 - end.score))


def _is_cut_off(end: End, item: Item, own: Course, courses: list[Course]) -> bool:
    """Another arrow lies across the way to a distant item."""
    if item.distances(end.xy[None])[0] < 4:
        return False
    way = end.xy + np.linspace(0.1, 0.9, 17)[:, None] * (end.xy.clip(item.box[:2], item.box[2:]) - end.xy)
    others = (course.route for course in courses if course is not own)
    return any(np.linalg.norm(way[:, None] - route[::2], axis=2).min() < 0.35 for route in others)


def _find_agents(courses: list[Course], molecules: list[Item]) -> None:
    for item in molecules:
        costs = [_cost_beside(item, course, AGENT_REACH) for course in courses]
        for course, cost in zip(courses, costs, strict=True):
            course.agents += [item] * bool(cost < min(costs) + 0.05)


def _find_conditions(courses: list[Course], lines: list[Item], beside: dict[Item, list[float]], scene: Scene) -> None:
    """The lines at each arrow, then what is stacked on those."""
    for line in lines:
        for course, cost in zip(courses, beside[line], strict=True):
            course.conditions += [line] * bool(cost < min(beside[line]) + 0.02)
    claimed = {
        item for course in courses for item in course.sources + course.targets + course.agents + course.conditions
    }
    free = [item for item in lines + scene.molecules if item not in claimed and (item.text or item.molecule)]
    for course in (course for course in courses if course.agents):  # what seemed an agent's caption may be conditions
        course.conditions += [line for agent in course.agents for line in agent.caption if not number_in(line.text)]
    for course in courses:
        found = course.conditions + course.agents
        for item in found:
            for other in [other for other in free if _goes_on(item, other, course) and not _in_a_table(other, free)]:
                free.remove(other)
                found.append(other)
                (course.agents if other.is_drawn else course.conditions).append(other)


def _goes_on(item: Item, other: Item, course: Course) -> bool:
    gap = CONDITION_LINE_GAP + 0.5 * (item.is_drawn or other.is_drawn)
    across, down = item.gaps(other)
    if not (are_stacked(item, other, gap) or (across < 1.2 and down < -0.5 and (item.is_drawn or other.is_drawn))):
        return False
    (left, top), (right, bottom) = course.route.min(0), course.route.max(0)
    x, y = other.centre
    if right - left > bottom - top:
        return bool(left - 0.5 < x < right + 0.5 and other.size[0] < 1.6 * (right - left) + 4)
    return bool(top - 1.5 < y < bottom + 1.5)


def _in_a_table(line: Item, others: list[Item]) -> bool:
    return bool(line.text) and sum(abs(o.centre[1] - line.centre[1]) < 0.3 and line.gaps(o)[0] < 12 for o in others) > 2


def _in_blocks(course: Course) -> list[Item]:
    """One for each run of lines on each side of the arrow."""

    def side(line: Item) -> bool:
        nearest = course.route[np.linalg.norm(course.route - line.centre, axis=1).argmin()]
        return bool(cross(course.direction, line.centre - nearest) > 0)

    groups = (g for way in (False, True) for g in blocks([c for c in course.conditions if side(c) == way], BLOCK_GAP))
    return sorted(map(as_one, groups), key=lambda block: (round(float(block.centre[1]), 1), block.box[0]))


def _wrap(course: Course, courses: list[Course], items: list[Item], scene: Scene) -> None:
    """An arrow at the end of a row leads to the start of the next, and one at the start comes from the last."""
    if bool(course.sources) == bool(course.targets) or course.direction[0] < 0.9:
        return
    way, y = (1 if course.sources else -1), float(course.route[:, 1].mean())
    known = course.sources + course.targets
    ends = {item for other in courses for item in other.sources + other.targets}
    others = [
        item
        for item in items
        if (item.is_drawn or item in ends)
        and item not in known
        and way * (item.centre[1] - y) > 0.5 * item.size[1] + 0.5
        if not any(_parts(line, item, known[0]) for line in scene.lines if line.is_prose)
    ]
    if not others:
        return
    nearest = min(others, key=lambda item: way * item.centre[1])
    if abs(nearest.centre[1] - y) > 8 + 0.8 * (nearest.size[1] + known[0].size[1]):
        return
    row = sorted((item for item in others if item.gaps(nearest)[1] < -0.5), key=lambda item: way * item.centre[0])
    # Position favours the first in the row, but a ligand in a box or a stray by-product shares no skeleton.
    row = row or [nearest]
    chosen = min(row, key=lambda item: 0.25 * row.index(item) - _related(known, item) + _is_defined(item, scene))
    (course.targets if course.sources else course.sources).append(chosen)
    course.wraps, course.strain = True, course.strain + 0.3


def _is_defined(item: Item, scene: Scene) -> bool:
    """A drawing after "L =" explains an abbreviation."""
    return any(re.search(r"[=:]\W*$", line.text) and line.gaps(item).max() < 2 for line in scene.lines)


def _parts(line: Item, a: Item, b: Item) -> bool:
    """A line of running text lies between the two, or shows that they are in different columns."""
    between = min(a.centre[1], b.centre[1]) < line.centre[1] < max(a.centre[1], b.centre[1])
    return between and (line.gaps(a)[0] < 0 or line.gaps(b)[0] < 0)


def _related(known: list[Item], item: Item) -> float:
    drawn = [other.molecule.cxsmiles for other in known if other.molecule]
    return kinship(drawn, item.molecule.cxsmiles) if drawn and item.molecule else 0.5


def _is_reaction(course: Course) -> bool:
    if not course.sources or not course.targets or any(NO_REACTION.search(block.text) for block in course.conditions):
        return False
    # An arrow from a remark to a drawing points something out.
    remark = re.compile(r"([A-Za-z]?[a-z-]+ )+[a-z]{3,}\W?")
    return not any(all(remark.fullmatch(item.text) for item in side) for side in (course.sources, course.targets))


def _without_repeats(courses: list[Course]) -> list[Course]:
    """A step that is drawn both at the end of one row and at the start of the next is one step."""
    kept: list[Course] = []
    for course in courses:
        twins = (
            o
            for o in kept
            if o.wraps and set(o.sources) == set(course.sources) and set(o.targets) == set(course.targets)
        )
        if course.wraps and (twin := next(twins, None)):
            twin.agents += course.agents
            twin.conditions += course.conditions
        else:
            kept.append(course)
    return kept
