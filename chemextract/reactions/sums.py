"""Finds the other members of a sum: what a plus sign joins, and what simply stands alongside."""

import numpy as np

from chemextract.reactions.scene import Item, Scene
from chemextract.reactions.substances import structure_of

# In font sizes.
PLUS_REACH, TEXT_PLUS_REACH = 7.0, 3.0
ALONGSIDE = 2.2


def with_partners(
    found: list[Item], items: list[Item], ends: set[Item], opposite: list[Item], scene: Scene
) -> list[Item]:
    """`ends` are the items at which some arrow points; `opposite` is the other side of this reaction."""
    items = [item for item in items if item not in opposite]
    pairs = [pair for plus in scene.pluses if (pair := _joined_by(plus, items + opposite))]
    group = list(found)
    for member in group:
        partners = [b for pair in pairs for a, b in (pair, pair[::-1]) if a is member and b not in opposite]
        partners += [item for item in items if item not in ends and _stands_alongside(member, item, opposite, scene)]
        group += [item for item in dict.fromkeys(partners) if item not in group]
    return sorted(group, key=lambda item: item.centre @ (1, 0.5))


def _joined_by(plus: np.ndarray, items: list[Item]) -> tuple[Item, Item] | None:
    best: tuple[float, Item, Item] | None = None
    for axis in (0, 1):
        sides = [min(items, key=lambda item, way=way: _cost(plus, item, axis, way), default=None) for way in (-1, 1)]  # type: ignore[misc]
        first, second = sides
        if first and second:
            cost = _cost(plus, first, axis, -1) + _cost(plus, second, axis, 1) + axis
            best = (cost, first, second) if cost < (best[0] if best else np.inf) else best
    return best[1:] if best else None


def _cost(plus: np.ndarray, item: Item, axis: int, way: int) -> float:
    gaps = np.maximum(np.maximum(item.box[:2] - plus, plus - item.box[2:]), 0)
    reach, slack = (PLUS_REACH, 1.5) if item.is_drawn else (TEXT_PLUS_REACH, 0.3)
    if (
        way * (item.centre[axis] - plus[axis]) < 0.3 * item.size[axis] + 0.3
        or gaps[axis] > reach
        or gaps[1 - axis] > slack
    ):
        return np.inf
    return float(gaps[axis] + 3 * gaps[1 - axis] + (not item.is_drawn))


def _stands_alongside(member: Item, item: Item, opposite: list[Item], scene: Scene) -> bool:
    across, down = member.gaps(item)
    if not member.molecule or not item.molecule:
        formula = all(one.molecule or (one.text and structure_of(one.text)) for one in (member, item))
        level = abs(member.centre[1] - item.centre[1]) < 0.25 * max(member.size[1], item.size[1])
        return bool(formula and level and 0.5 < across < ALONGSIDE and (member.molecule or item.molecule))
    level = across < ALONGSIDE and -down > 0.6 * min(member.size[1], item.size[1])
    # Above one another, both must face the arrow: the rows of a scope are stacked too.
    middle = (member.centre[1] + item.centre[1]) / 2
    stacked = (
        down < ALONGSIDE
        and -across > 0.6 * min(member.size[0], item.size[0])
        and any(
            abs(end.xy[1] - middle) < 0.3 * abs(member.centre[1] - item.centre[1])
            and member.distances(end.xy[None])[0] < 5
            for arrow in scene.arrows
            for end in arrow.heads + arrow.tails
        )
    )
    return bool(level or stacked)
