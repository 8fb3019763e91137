"""Varies a skeleton the way authors do. The result is a plausible drawing, no longer the same molecule."""

from random import Random

import numpy as np

from chemextract.vision.vocabulary import Line
from training.render import wording
from training.render.bond_lines import unit_and_normal
from training.render.skeleton import Bond, Label, Skeleton, element_label, rotation

ODD_LINES = (Line.WEDGE, Line.HASH, Line.WAVY, Line.BOLD, Line.DASHED)


def vary(skeleton: Skeleton, rng: Random, label_rate: float = 0.0) -> None:
    """`label_rate` raises the share of atoms that get invented text."""
    markush, square = rng.random() < max(0.45, 0.75 * label_rate), rng.random() < 0.25
    if square or rng.random() < 0.12:
        _spell_out_carbons(skeleton, rng, rng.choice((0.4, 1.0, 1.0)), rings_too=rng.random() < 0.12)
    if rng.random() < 0.35:
        _spell_out_methyls(skeleton, rng)
    if square:
        _square_up(skeleton, rng)
    _invent_labels(skeleton, rng, markush, square, max(label_rate, rng.choice((0, 0.2, 0.5)), 0.5 * markush))
    if markush and rng.random() < 0.3:
        _add_geminal_variables(skeleton, rng)
    _restyle_bonds(skeleton, rng)
    _bend(skeleton, rng)
    if (markush or square) and rng.random() < 0.3:
        _leave_a_free_valence(skeleton, rng)
    if rng.random() < 0.15:
        _crowd_an_end(skeleton, rng)
    if rng.random() < (0.3 if markush or square else 0.08):
        _circle_aromatic_rings(skeleton)
    if markush:
        _add_floating_bonds(skeleton, rng)
        _add_attachments(skeleton, rng)
    if rng.random() < (0.45 if markush else 0.08):
        _add_brackets(skeleton, rng)


def _spell_out_carbons(skeleton: Skeleton, rng: Random, share: float, rings_too: bool) -> None:
    in_ring = {atom for ring in skeleton.rings for atom in ring}
    for atom, label in enumerate(skeleton.labels):
        if label is None and (rings_too or atom not in in_ring) and rng.random() < share:
            skeleton.labels[atom] = element_label("C", skeleton.hydrogens[atom])


def _spell_out_methyls(skeleton: Skeleton, rng: Random) -> None:
    label = rng.choice((element_label("C", 3), element_label("C", 3), Label("Me")))
    for atom, hydrogens in enumerate(skeleton.hydrogens):
        if hydrogens == 3 and skeleton.labels[atom] is None:
            skeleton.labels[atom] = label


def _square_up(skeleton: Skeleton, rng: Random) -> None:
    """Runs chains along straight lines with branches at right angles, as older patents do."""
    xy, branches = skeleton.xy, skeleton.branches()
    if not branches:
        return
    in_ring = {atom for ring in skeleton.rings for atom in ring}
    parent, child, _ = max(branches, key=lambda branch: len(branch[2]))
    dx, dy = xy[child] - xy[parent]
    xy[:] = xy @ rotation(rng.choice((0, np.pi)) - np.arctan2(dy, dx))
    came_from = {child: parent for parent, child, _ in branches}
    for parent, child, moving in branches:
        dx, dy = xy[child] - xy[parent]
        angle = wanted = np.arctan2(dy, dx)
        if parent in in_ring or parent not in came_from:
            if abs(dx) > 0.8 and rng.random() < 0.7:
                wanted = 0 if dx > 0 else np.pi
        elif skeleton.labels[parent] is not None:
            ix, iy = xy[parent] - xy[came_from[parent]]
            heading = np.round(np.arctan2(iy, ix) / (np.pi / 2)) * np.pi / 2
            siblings = sorted((b for b in branches if b[0] == parent), key=lambda branch: -len(branch[2]))
            rank = [branch[1] for branch in siblings].index(child)
            wanted = heading + (0, np.pi / 2, -np.pi / 2, 0.8, -0.8, 2.3)[rank % 6] * (1 if parent % 2 else -1)
        xy[moving] = (xy[moving] - xy[parent]) @ rotation(wanted - angle) + xy[parent]


def _invent_labels(skeleton: Skeleton, rng: Random, markush: bool, square: bool, rate: float) -> None:
    in_ring = {atom for ring in skeleton.rings for atom in ring}
    multiple = {atom for bond in skeleton.bonds if bond.line != Line.SINGLE for atom in (bond.a, bond.b)}
    for atom, around in enumerate(skeleton.neighbours()):
        label, chance = skeleton.labels[atom], rng.random()
        level = all(abs(skeleton.xy[other, 1] - skeleton.xy[atom, 1]) < 0.1 for other in around)
        if len(around) == 1 and chance < rate * (0.25 if atom in multiple else 1):
            skeleton.labels[atom] = wording.end_label(rng, markush)
        elif len(around) == 2 and atom not in in_ring and chance < rate * (0.9 if square and level else 0.2):
            skeleton.labels[atom] = wording.link_label(rng, markush, level)
        elif len(around) >= 2 and markush and chance < rate * 0.15:
            skeleton.labels[atom] = Label(wording.variable(rng))
        elif len(around) >= 2 and chance < rate * 0.025:
            skeleton.labels[atom] = Label(rng.choice(wording.words("elements")))
        elif len(around) >= 2 and chance < rate * 0.03:
            skeleton.labels[atom] = Label(
                rng.choice(("Pd", "Rh", "Ni", "Cu", "Ir")) + rng.choice(("^I^I", "^I^I^I", "L_n"))
            )
        elif label and label.head in ("F", "Cl", "Br") and chance > 0.8:
            skeleton.labels[atom] = Label("I")
        elif label and not label.mirrored and chance > 0.97:
            skeleton.labels[atom] = Label(label.head, label.tail, charge=rng.choice(("^+", "^-")))


def _add_geminal_variables(skeleton: Skeleton, rng: Random) -> None:
    """Two variables on one carbon, close enough to crowd each other."""
    for atom, around in enumerate(skeleton.neighbours()):
        if len(around) == 2 and skeleton.hydrogens[atom] == 2 and not skeleton.labels[atom] and rng.random() < 0.4:
            outwards = unit_and_normal(skeleton.xy[around].mean(0), skeleton.xy[atom])[0]
            spread, length, mark = rng.uniform(0.4, 0.9), rng.uniform(0.7, 1.1), rng.choice("^_")
            for turn in (-spread, spread):
                end = skeleton.xy[atom] + outwards @ rotation(turn) * length
                skeleton.bonds.append(Bond(atom, skeleton.add_atom(end, Label(wording.variable(rng, mark)))))


def _restyle_bonds(skeleton: Skeleton, rng: Random) -> None:
    around = skeleton.neighbours()
    rate, plain_hashes = rng.choice((0, 0, 0, 0.08, 0.25)), rng.random() < 0.12
    for bond in skeleton.bonds:
        if bond.line == Line.SINGLE and rng.random() < rate * (1 if bond.ring is None else 0.3):
            if len(around[bond.a]) < len(around[bond.b]):
                bond.a, bond.b = bond.b, bond.a
            bond.line = rng.choices(ODD_LINES, (4, 4, 1.5, 1.5, 1))[0]
        elif bond.line == Line.DOUBLE and rng.random() < rate * 0.15:
            bond.line = Line.PARTIAL if bond.ring is not None else rng.choice((Line.CROSSED, Line.TRIPLE))
        if plain_hashes and bond.line in (Line.WEDGE, Line.HASH):
            bond.line = Line.BOLD if bond.line == Line.WEDGE and rng.random() < 0.5 else bond.line
            bond.line = Line.DASHED if bond.line == Line.HASH else bond.line


def _bend(skeleton: Skeleton, rng: Random) -> None:
    """Long and short bonds, loose angles, squashed rings and an unsteady hand."""
    xy, rate = skeleton.xy, rng.choice((0, 0.05, 0.1, 0.4))
    for parent, child, moving in skeleton.branches():
        if rng.random() < rate:
            stretch = rng.choice((rng.uniform(-0.35, 0.6), rng.uniform(-0.35, 0.6), rng.uniform(0.3, 2.2)))
            xy[moving] += (xy[child] - xy[parent]) * stretch
        if rng.random() < rate / 2:
            xy[moving] = (xy[moving] - xy[parent]) @ rotation(rng.choice((-0.52, 0.52, rng.gauss(0, 0.2)))) + xy[parent]
    if rng.random() < 0.16:
        squash = rng.uniform(0.74, 1.3)
        xy[:] = xy @ np.array([[squash, 0], [rng.choice((0, 0, rng.uniform(-0.35, 0.35))), 1 / squash]])
    elif rng.random() < 0.05:  # the stencilled rings of older patents
        xy *= rng.choice(((1.26, 0.87), (1.26, 0.87), (0.87, 1.17)))
    if rng.random() < 0.2:
        xy += np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(0.01, 0.07), xy.shape)


def _leave_a_free_valence(skeleton: Skeleton, rng: Random) -> None:
    """A short, level bond to nothing, as substituents are drawn in tables."""
    xy = skeleton.xy
    for end, around in enumerate(skeleton.neighbours()):
        if len(around) == 1 and abs(xy[end, 1] - xy[around[0], 1]) < 0.2 and rng.random() < 0.6:
            skeleton.labels[end] = None
            xy[end] = xy[around[0]] + unit_and_normal(xy[around[0]], xy[end])[0] * rng.uniform(0.45, 0.9)


def _crowd_an_end(skeleton: Skeleton, rng: Random) -> None:
    """Swings an end towards some atom that it is not bonded to."""
    xy = skeleton.xy
    for end, around in enumerate(skeleton.neighbours()):
        if len(around) == 1 and len(xy) > 3 and rng.random() < 0.4:
            angles = rng.sample(range(-50, 51, 5), 21)
            places = [xy[around[0]] + (xy[end] - xy[around[0]]) @ rotation(np.radians(angle)) for angle in angles]
            others = np.delete(xy, [end, around[0]], 0)
            xy[end] = next((at for at in places if 0.5 < np.linalg.norm(others - at, axis=1).min() < 0.8), xy[end])


def _circle_aromatic_rings(skeleton: Skeleton) -> None:
    skeleton.circled_rings = skeleton.aromatic_rings
    for bond in skeleton.bonds:
        if bond.ring in skeleton.circled_rings:
            bond.line = Line.SINGLE


def _add_floating_bonds(skeleton: Skeleton, rng: Random) -> None:
    around = skeleton.neighbours()
    for ring in skeleton.rings:
        edges = [(a, b) for a, b in zip(ring, ring[1:] + ring[:1], strict=True) if len(around[a]) + len(around[b]) < 6]
        centre = skeleton.xy[list(ring)].mean(0)
        for a, b in rng.sample(edges, min(len(edges), rng.choice((0, 0, 1, 1, 2)))):
            crossing = skeleton.xy[a] + (skeleton.xy[b] - skeleton.xy[a]) * rng.triangular(0.15, 0.85)
            outwards = (crossing - centre) / max(float(np.linalg.norm(crossing - centre)), 1e-3)
            outwards = outwards @ rotation(rng.gauss(0, 0.22))
            depth = float(np.linalg.norm(crossing - centre)) * rng.choice(
                (1, rng.uniform(0.25, 1), rng.uniform(0.3, 1.1))
            )
            ends = crossing + np.outer((-depth, rng.uniform(0.45, 1.7)), outwards)
            if np.linalg.norm(skeleton.xy[None] - ends[:, None], axis=2).min() < 0.33:
                continue
            label = rng.choice(
                (wording.repeated_variable(rng), wording.end_label(rng, True), None, Label(wording.variable(rng)))
            )
            inner, outer = skeleton.add_atom(ends[0]), skeleton.add_atom(ends[1], label)
            skeleton.floating.add(inner)
            skeleton.bonds.append(Bond(inner, outer))
            onward = ends[1] + outwards @ rotation(rng.choice((-1.05, 1.05)))
            if label and len(label.head) < 4 and rng.random() < 0.25:  # a linker, and what hangs on it
                last = skeleton.add_atom(onward, rng.choice((None, wording.end_label(rng, True))))
                skeleton.bonds.append(Bond(outer, last, Line.SINGLE if skeleton.labels[last] else Line.DASHED))
            elif label and rng.random() < 0.06:
                skeleton.bonds[-1].line = Line.DASHED
            elif label is None:
                if rng.random() < 0.4:
                    skeleton.bonds.append(Bond(outer, skeleton.add_atom(onward, wording.end_label(rng, True))))
                elif rng.random() < 0.5:
                    skeleton.bonds[-1].line = Line.DASHED
                else:
                    skeleton.attachments.add(outer)


def _add_attachments(skeleton: Skeleton, rng: Random) -> None:
    around, rate = skeleton.neighbours(), rng.choice((0, 0.3, 0.6))
    for bond in skeleton.bonds:
        for end, other in ((bond.a, bond.b), (bond.b, bond.a)):
            if (
                len(around[end]) > 1
                or end in skeleton.floating | skeleton.attachments
                or bond.line != Line.SINGLE
                or rng.random() >= rate
            ):
                continue
            mark = rng.choices(("wavy", "star", "dashed", "ring"), (6, 1.3, 1.3, 1.2))[0]
            skeleton.labels[end] = Label("*") if mark == "star" else None
            if mark == "wavy":
                skeleton.attachments.add(end)
            elif mark == "dashed":
                bond.line = Line.DASHED
            elif mark == "ring":
                skeleton.abstract_rings[end] = rng.choice(
                    ("A", "B", "C", "D", "Ar", "Het", "Cy", wording.variable(rng))
                )
                skeleton.xy[end] += (skeleton.xy[end] - skeleton.xy[other]) * 0.7
    for _, child, moving in skeleton.branches():
        if len(around[child]) == 2 and skeleton.labels[child] is None and rng.random() < 0.02:
            skeleton.abstract_rings[child] = rng.choice("ABCDE")
            for atom in around[child]:
                side = [a for a in (moving if atom in moving else range(len(around))) if a != child]
                side = side if atom in moving else [a for a in side if a not in moving]
                skeleton.xy[side] += (skeleton.xy[atom] - skeleton.xy[child]) * 0.7


def _add_brackets(skeleton: Skeleton, rng: Random) -> None:
    """Brackets one atom of a chain or ring, or a polymer's whole repeat unit."""
    plain = [
        b
        for b in skeleton.bonds
        if b.line == Line.SINGLE and not {b.a, b.b} & {*skeleton.abstract_rings, *skeleton.floating}
    ]
    around = skeleton.neighbours()
    adjacent = [
        (p, q)
        for i, p in enumerate(plain)
        for q in plain[:i]
        for atom in {p.a, p.b} & {q.a, q.b}
        if len(around[atom]) == 2
    ]
    chain = [bond for bond in plain if bond.ring is None]
    ends = {atom for atom, label in enumerate(skeleton.labels) if label and len(around[atom]) == 1}
    level = [b for b in skeleton.bonds if {b.a, b.b} & ends and abs(skeleton.xy[b.a, 1] - skeleton.xy[b.b, 1]) < 0.55]
    if level and rng.random() < 0.15:
        skeleton.brackets.append((rng.choice(level), None, rng.choice(wording.COUNTS)))
    elif adjacent and rng.random() < 0.55:
        skeleton.brackets.append((*rng.choice(adjacent), rng.choice(wording.COUNTS)))
    elif chain and rng.random() < 0.3:
        skeleton.brackets.append((rng.choice(chain), None, rng.choice(wording.COUNTS)))
    elif len(chain) > 1:
        first, second = rng.sample(chain, 2)
        skeleton.brackets.append((first, second, rng.choice(wording.COUNTS)))
