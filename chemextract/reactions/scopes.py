"""Expands a drawn template into one reaction for each entry of its scope."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

from chemextract.reactions.captions import number_in
from chemextract.reactions.conditions import yield_in
from chemextract.reactions.courses import Course
from chemextract.reactions.entries import Entry, listed_entries, table_entries
from chemextract.reactions.examples import values_in
from chemextract.reactions.model import Part, Reaction
from chemextract.reactions.parts import part_of, with_structure
from chemextract.reactions.scene import Item, Scene, as_one, blocks
from chemextract.reactions.templates import Placed, Value, filled, ring_pattern, variables

LIST_REACH = 9  # font sizes from the template to a list that stands on its own
TABLE_REACH = 14
GUESSED_NAME = 0.8  # the confidence kept when two differently read variables are taken for one


def expansions(template: Reaction, course: Course, courses: list[Course], scene: Scene) -> Iterator[Reaction]:
    """Copies of `template` with concrete structures. Their SMILES, confidence and id are not yet set."""
    names = {name for part in template.products for name in variables(part.cxsmiles)}
    if not names:
        return
    drawn = {item for other in courses for item in other.sources + other.targets + other.agents}
    seen: set[tuple[str | None, ...]] = set()
    examples = [item for item in scene.molecules if item not in drawn and item.box[3] > course.route[:, 1].mean()]
    examples = [item for item in examples if not _has_nearer_template(item, course, courses, scene)]
    gridded = {item: list(_from_grid(template, item, scene)) for item in examples}
    listed = list(_from_text(template, names, course, courses, scene))
    if any(gridded.values()) and course.route[:, 1].mean() + 2 > max(other.route[:, 1].mean() for other in courses):
        template.warnings += [
            f"{item.molecule.id} has a yield but does not fit the template, so it has no reaction"
            for item, reactions in gridded.items()
            if not reactions and item.molecule and item.caption and yield_in(as_one(item.caption).text) is not None
        ]
    for reaction in chain(*gridded.values(), listed):
        key = tuple(part.cxsmiles for part in reaction.reactants + reaction.products)
        if key not in seen and not all(variables(part.cxsmiles) for part in reaction.products):
            seen.add(key)
            yield reaction


def _filled_in(template: Reaction, values: Mapping[str, Value], products: list[Part] | None = None) -> Reaction | None:
    sides = {"reactants": template.reactants, "agents": template.agents} | (
        {} if products else {"products": template.products}
    )
    update: dict[str, object] = {
        "products": products,
        "expanded_from": template.id,
        "yield_percent": None,
    }
    for side, parts in sides.items():
        copies = []
        for part in parts:
            if part.cxsmiles and variables(part.cxsmiles) & values.keys():
                if (cxsmiles := filled(part.cxsmiles, values)) is None:
                    return None
                part = with_structure(part, cxsmiles).model_copy(update={"label": None})
            copies.append(part)
        update[side] = copies
    return template.model_copy(update=update).model_copy(deep=True)


def _from_grid(template: Reaction, item: Item, scene: Scene) -> Iterator[Reaction]:
    """A drawn product gives the values of the variables, which then fill in the reactants."""
    generic = [part.cxsmiles for part in template.products if part.cxsmiles and variables(part.cxsmiles)]
    for product, text in _products(item, scene):
        matches = ((pattern, values_in(pattern, product.cxsmiles or "")) for pattern in generic)
        pattern, values = next((match for match in matches if match[1]), ("", None))
        if not values:
            continue
        wanted = {name for part in template.reactants + template.agents for name in variables(part.cxsmiles)}
        lacking, spare = wanted - values.keys(), values.keys() - wanted
        guessed = len(lacking) == len(spare) == 1 and min(lacking)[0] == min(spare)[0]
        if guessed:  # one small superscript was misread
            values[lacking.pop()] = values[spare.pop()]
            product.confidence = (product.confidence or 1) * GUESSED_NAME
        if reaction := _filled_in(template, _transferable(values, pattern, template), [product]):
            reaction.yield_percent = yield_in(text)
            reaction.entry = text.replace("\n", " ") or None
            yield reaction


def _transferable(values: dict[str, Value], pattern: str, template: Reaction) -> dict[str, Value]:
    """A place on a ring carries over only where the ring can be told to be numbered alike."""
    sources = [part.cxsmiles for part in template.reactants + template.agents if part.cxsmiles]

    def carries_over(name: str, value: Value) -> bool:
        rings = (ring_pattern(source, name) for source in sources if name in variables(source))
        return not (isinstance(value, Placed) and value.groups) or all(r == ring_pattern(pattern, name) for r in rings)

    return {name: value for name, value in values.items() if carries_over(name, value)}


def _products(item: Item, scene: Scene) -> Iterator[tuple[Part, str]]:
    """The drawn product with its caption, or each one that its caption lists."""
    part = part_of(item, scene)
    if not variables(part.cxsmiles):
        yield part, as_one(item.caption).text if item.caption else ""
    for entry in listed_entries(item.caption) if variables(part.cxsmiles) else ():
        cxsmiles = filled(part.cxsmiles or "", entry.values)
        if cxsmiles and not variables(cxsmiles):
            yield with_structure(part, cxsmiles).model_copy(update={"label": entry.label}), entry.text


def _has_nearer_template(item: Item, own: Course, courses: list[Course], scene: Scene) -> bool:
    level = float(own.route[:, 1].mean())
    return any(
        target.molecule
        and variables(target.molecule.cxsmiles)
        and values_in(target.molecule.cxsmiles, product.cxsmiles or "")
        for course in courses
        if level + 2 < course.route[:, 1].mean() < item.centre[1]
        for target in course.targets
        for product, _ in _products(item, scene)
    )


def _from_text(
    template: Reaction, names: set[str], course: Course, courses: list[Course], scene: Scene
) -> Iterator[Reaction]:
    made, used = (
        (course.sources, course.targets) if course.kind == "retrosynthetic" else (course.targets, course.sources)
    )
    own = [entry for item in made for entry in listed_entries(item.caption)]
    others = [entry for item in used + course.agents for entry in listed_entries(item.caption)]
    for entry in own:  # 1a and 3a are a pair, and a value is often printed under only one of them
        twin = next((other for other in others if _letter(other) and _letter(other) == _letter(entry)), None)
        entry.values = (twin.values if twin else {}) | entry.values
    entries, of_product = (own, True) if own else (others, False)
    if not entries:
        entries = _free_entries(names, made + used, courses, scene)
        of_product = not any(item in other.sources for other in courses for item in made)
    needed = {name for part in template.reactants + template.agents for name in variables(part.cxsmiles)}
    copies = [(e, _filled_in(template, e.values)) for e in entries if e.values.keys() & (needed & names or names)]
    for entry, reaction in copies:  # all are made before the template gets a warning that is only its own
        if reaction is None:
            template.warnings.append(f"the entry {entry.text!r} is not understood, and is left out")
        else:
            reaction.entry = entry.text
            if of_product:
                reaction.yield_percent = entry.yield_percent
                reaction.products[0].label = entry.label if len(reaction.products) == 1 else None
            yield reaction


def _letter(entry: Entry) -> str:
    return re.sub(r"^\d+", "", entry.label or number_in(entry.text) or "")


def _free_entries(names: set[str], members: list[Item], courses: list[Course], scene: Scene) -> list[Entry]:
    """From a table below the scheme, or a list beside it that is no drawing's caption."""
    whole = as_one([*members, *(line for item in members for line in item.caption)])
    level = as_one(members).centre[1]
    below = [line for line in scene.lines if line.box[1] > level]
    first = next((line for line in below if line.text.replace(" ", "") in names), None)
    if first and first.gaps(whole).max() < TABLE_REACH and (entries := table_entries(below, names)):
        return entries
    captions = {line for item in scene.molecules for line in item.caption}
    near = [line for line in scene.lines if "=" in line.text and line not in captions and not line.is_prose]
    near = [line for line in near if not any(line.gaps(block).max() < 0 for c in courses for block in c.conditions)]
    lists = (group for group in blocks(near) if as_one(group).gaps(whole).max() < LIST_REACH)
    return [entry for group in lists for entry in listed_entries(sorted(group, key=lambda line: line.centre[1]))]
