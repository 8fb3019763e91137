"""Reaction schemes by RxnScribe's measure, substrate scopes, and the reactions on whole pages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from benchmarks.scoring import Row, data_arguments, labelled, matched_boxes, same_structure, share
from chemextract.documents import Box
from chemextract.parallel import in_parallel
from chemextract.reactions.extraction import extract_reactions
from chemextract.reactions.model import Reaction

Entity = tuple[Box, bool]  # and whether it is a molecule
Sides = tuple[list[Entity], list[Entity], list[Entity]]


def paired(truths: Sequence[Any], found: Sequence[Any], agree: Callable[[Any, Any], bool]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for i, truth in enumerate(truths):
        free = (j for j, other in enumerate(found) if j not in pairs.values() and agree(truth, other))
        if (j := next(free, None)) is not None:
            pairs[i] = j
    return pairs


def f1(n: Counter[str], name: str) -> str:
    return (
        f"{200 * n[name] / max(n['true'] + n['found'], 1):.1f} ({n[name]} right, {n['found']} given, {n['true']} true)"
    )


def same_boxes(truths: list[Entity], found: list[Entity]) -> bool:
    return len(truths) == len(found) == len(matched_boxes([box for box, _ in truths], [box for box, _ in found]))


def hard(truth: Sides, found: Sides) -> bool:
    return all(map(same_boxes, truth, found))


def soft(truth: Sides, found: Sides) -> bool:
    def molecules(sides: Sides) -> Sides:
        reactants, agents, products = ([entity for entity in side if entity[1]] for side in sides)
        return (reactants or sides[0]) + agents, [], products or sides[2]

    return hard(molecules(truth), molecules(found))


def true_sides(row: Row) -> list[Sides]:
    boxes = {box["id"]: (tuple(box["bbox"]), box["kind"] == "molecule") for box in row["boxes"]}
    return [
        ([boxes[k] for k in r["reactants"]], [boxes[k] for k in r["conditions"]], [boxes[k] for k in r["products"]])
        for r in row["reactions"]
    ]


def found_sides(reactions: list[Reaction]) -> list[Sides]:
    return [
        (
            [(part.bbox, part.text is None) for part in r.reactants],
            [(part.bbox, True) for part in r.agents] + [(block.bbox, False) for block in r.conditions],
            [(part.bbox, part.text is None) for part in r.products],
        )
        for r in reactions
        if r.expanded_from is None
    ]


def schemes(data: Path) -> None:
    rows, counts = labelled(data / "schemes"), defaultdict[str, Counter[str]](Counter)
    for row, reactions in zip(rows, in_parallel(lambda row: extract_reactions(row["image"]), rows), strict=True):
        truths, found = true_sides(row), found_sides(reactions)
        for layout in ("all", row["layout"]):
            counts[layout].update(true=len(truths), found=len(found))
            counts[layout].update(soft=len(paired(truths, found, soft)), hard=len(paired(truths, found, hard)))
    for layout, n in counts.items():
        print(f"| schemes, {layout} | soft {f1(n, 'soft')} | hard {f1(n, 'hard')} |", flush=True)


def scope_agrees(same: Callable[..., bool], truth: Row, found: Reaction) -> bool:
    sides = ((truth["reactants"], found.reactants + found.agents), (truth["products"], found.products))
    return all(
        len(wanted) == len(parts)
        and any(all(same(a, b.cxsmiles) for a, b in zip(wanted, order, strict=True)) for order in permutations(parts))
        for wanted, parts in sides
    )


def scopes(data: Path) -> None:
    same, n = same_structure(data), Counter[str]()
    for row in labelled(data / "scopes"):
        truths = list(row["detailed_reactions"].values())
        found = [reaction for reaction in extract_reactions(row["image"]) if reaction.expanded_from]
        n.update(
            true=len(truths), found=len(found), right=len(paired(truths, found, lambda a, b: scope_agrees(same, a, b)))
        )
    print(f"| scopes | {f1(n, 'right')} | |", flush=True)


def page_agrees(row: Row, truth: Row, found: Reaction) -> bool:
    """The same drawings in the same roles; a participant given as text must have some text in its place."""
    boxes = {molecule["id"]: (tuple(molecule["bbox"]), True) for molecule in row["molecules"]}
    return all(
        len(truth[role]) == len(parts)
        and same_boxes([boxes[k] for k in truth[role] if k in boxes], [(p.bbox, True) for p in parts if p.text is None])
        for role, parts in (("reactants", found.reactants), ("agents", found.agents), ("products", found.products))
    )


def pages(data: Path) -> None:
    n = Counter[str]()
    for row in labelled(data / "pages"):
        reactions = extract_reactions(data / "documents" / row["pdf"], [row["page"]])
        truths, found = row["reactions"], [reaction for reaction in reactions if reaction.expanded_from is None]
        pairs = paired(truths, found, lambda a, b: page_agrees(row, a, b))  # noqa: B023
        n.update(true=len(truths), found=len(found), right=len(pairs))
        n.update(yields=sum(truths[i]["yield"] == found[j].yield_percent for i, j in pairs.items()))
    print(f"| pages | {f1(n, 'right')} | yields of those {share(n['yields'], n['right'])} |")


if __name__ == "__main__":
    folder = data_arguments(__doc__).parse_args().data
    for measure in (schemes, scopes, pages):
        measure(folder)
