"""From drawn arrows to courses: one for each reaction that the arrows stand for."""

from dataclasses import dataclass, field
from itertools import permutations, product

import numpy as np

from chemextract.reactions.model import ArrowKind
from chemextract.reactions.scene import Item, Scene
from chemextract.vision.arrows import Arrow, End
from chemextract.vision.planes import Floats
from chemextract.vision.vocabulary import Head

PARALLEL = 0.93  # the cosine between two directions
CHAIN_GAP = 2.2  # font sizes between arrows that are drawn in a row for several steps
ABREAST = 1.3  # font sizes between arrows that are drawn side by side
SHORTEST = 1.0


@dataclass(eq=False)
class Course:
    """Its ends and route are geometry; the lists of items are filled in as they are found."""

    tails: list[End]
    heads: list[End]
    route: Floats
    kind: ArrowKind = "forward"
    sources: list[Item] = field(default_factory=list)
    targets: list[Item] = field(default_factory=list)
    agents: list[Item] = field(default_factory=list)
    conditions: list[Item] = field(default_factory=list)
    strain: float = 0.0  # how far the layout is from a tidy one
    wraps: bool = False
    has_unread_agent: bool = False

    @property
    def is_straight(self) -> bool:
        step = self.heads[0].xy - self.tails[0].xy
        ways = (self.heads[0].outwards, -self.tails[0].outwards)
        simple = len(self.tails) == len(self.heads) == 1
        return simple and all(step @ way > PARALLEL * np.linalg.norm(step) for way in ways)

    @property
    def direction(self) -> Floats:
        step = self.heads[0].xy - self.tails[0].xy
        return np.asarray(step / max(float(np.linalg.norm(step)), 1e-6))


def courses_of(scene: Scene) -> list[Course]:
    courses = [course for arrow in scene.arrows for course in _split(arrow)]
    while pair := next((pair for pair in permutations(courses, 2) if _absorbs(*pair, scene)), None):
        courses.remove(pair[1])
    return [course for course in courses if np.ptp(course.route, axis=0).max() > SHORTEST]


def _split(arrow: Arrow) -> list[Course]:
    route, kinds = np.concatenate(arrow.routes), {head.head for head in arrow.heads}
    first, second = max(product(arrow.heads, repeat=2), key=lambda pair: (pair[1].xy - pair[0].xy) @ (1, 0.6))
    if first.outwards @ second.outwards < 0.3 and first is not second:
        doubled = any(np.linalg.norm(tail.xy - head.xy) < ABREAST for tail in arrow.tails for head in arrow.heads)
        thin = np.abs(cross(route - first.xy, first.outwards)).max() < ABREAST / 2
        if Head.EQUILIBRIUM in kinds or (thin and (doubled or arrow.tails)):
            return [Course([first], [second], route, "equilibrium")]
    if not arrow.tails:  # resonance, or a measurement
        return []
    kind: ArrowKind = "failed" if arrow.crossed else "retrosynthetic" if Head.RETRO in kinds else "forward"
    if kinds == {Head.EQUILIBRIUM}:
        kind = "equilibrium"
    heads, tails = arrow.heads, _distinct(arrow.tails)
    if len(_distinct(heads)) > 1 and _forks(arrow):
        return [Course(tails, [head], own, kind) for head, own in zip(heads, arrow.routes, strict=True)]
    return [Course(tails, _distinct(heads), route, kind)]


def _distinct(ends: list[End]) -> list[End]:
    """Arrows drawn side by side, or head to tail, can touch. Of their ends only the outermost counts."""
    kept: list[End] = []
    for end in sorted(ends, key=lambda end: -float(end.xy @ ends[0].outwards)):
        offsets = ((other.xy - end.xy, other.outwards) for other in kept if other.outwards @ end.outwards > PARALLEL)
        if not any(abs(cross(step, way)) < ABREAST for step, way in offsets):
            kept.append(end)
    return sorted(kept, key=lambda end: -end.score)


def _forks(arrow: Arrow) -> bool:
    """Square or parallel branches are alternatives. A curved one carries off a by-product."""
    ways = np.array([head.outwards for head in arrow.heads])
    return bool((ways @ ways[0] > PARALLEL).all() or (np.abs(ways).max(1) > 0.985).all())


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def _absorbs(first: Course, second: Course, scene: Scene) -> bool:
    """Makes `first` stand for both, if they are one reaction."""
    if any(len(course.tails) > 1 or len(course.heads) > 1 for course in (first, second)):
        return False
    (tail,), (head,), (next_tail,), (next_head,) = first.tails, first.heads, second.tails, second.heads
    along, agreement = first.direction, float(first.direction @ second.direction)
    if (
        max(np.linalg.norm(head.xy - next_tail.xy), np.linalg.norm(tail.xy - next_head.xy)) < 2
        and agreement < -PARALLEL
    ):
        if along @ (1, 0.6) < 0:
            return False
        first.kind = "equilibrium"
    elif first.is_straight and second.is_straight and agreement > PARALLEL:
        step = next_tail.xy - head.xy
        between = (head.xy + next_tail.xy)[None] / 2
        blocked = step @ along > 0 and any(item.distances(between)[0] == 0 for item in scene.lines + scene.molecules)
        behind = (next_tail.xy - tail.xy) @ along < 0
        if abs(cross(step, along)) > ABREAST or step @ along > CHAIN_GAP or behind or blocked:
            return False
        first.heads = [max(head, next_head, key=lambda end: float(end.xy @ along))]
    else:
        return False
    first.route = np.concatenate([first.route, second.route])
    return True
