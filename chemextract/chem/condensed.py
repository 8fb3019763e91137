"""Works out the bonds of a condensed formula from the valences of its atoms."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from chemextract.chem.formula import Piece, reverse_formula

VALENCES = {
    "H": (1,), "D": (1,), "F": (1,), "Cl": (1,), "Br": (1,), "I": (1,), "Li": (1,), "Na": (1,), "K": (1,),
    "O": (2,), "Mg": (2,), "Zn": (2,), "Hg": (2,), "N": (3,), "B": (3,), "Al": (3,), "C": (4,), "Si": (4,), "Ge": (4,),
    "Sn": (4,), "P": (5, 3), "As": (5, 3), "S": (6, 4, 2), "Se": (2, 4, 6), "Te": (2, 4),
}  # fmt: skip
MOST_ATOMS = 120
MOST_SPELLINGS = 12
MOST_STEPS = 600  # the search gives up here; the longest real labels take about a hundred
PEROXIDE_COST = 2.0  # MeO2S is a sulfone, not Me-O-O-S
UNSTABLE_BONDS = (
    {"O"},
    {"O", "F"},
    {"O", "Cl"},
    {"O", "Br"},
    {"O", "I"},
    {"N", "F"},
    {"N", "I"},
)  # these cost the same
KETENE_COST = 1.5
RARE_BOND_COST = 0.4  # a hydroxylamine or a sulfenate
SULFINATE_COST = 0.35  # -SO2- is a sulfone, not -S(O)O-
HYPERVALENT_COST = 0.5  # for sulfur or phosphorus with extra bonds but no oxygen
SKIPPED_ATOM_COST = 0.02  # a bond belongs to the nearest atom that has room
OTHER_WAY_COST = 0.3  # for reading against the likelier direction
MOVED_CHARGE_COST = 0.1
VARIABLE_LINK_COST = 0.2  # for a variable in the middle of a chain
R_LINK_COST = 1.8  # X and L are often there, but R seldom is


@dataclass(frozen=True)
class Site:
    """An atom or group to be bonded, or the stub of a bond that enters the label from the drawing."""

    kind: str  # a `Piece` kind, or "stub"
    text: str
    valences: tuple[int, ...]
    charge: int = 0
    order: int | None = None
    branch: "Layout | None" = None  # of a bracket that hangs off the chain; its only stub is its way in
    repeat: tuple[int, str] | None = None  # sites that share this are one repeat unit, with this count


@dataclass(frozen=True)
class Layout:
    """Sites, and the bonds between them as (site, site, order)."""

    sites: tuple[Site, ...]
    bonds: tuple[tuple[int, int, int], ...]
    cost: float


@dataclass
class _Search:
    """Each site bonds to the latest one that still has room. Ends written first (the H2 of H2N) wait for an atom."""

    sites: Sequence[Site]
    steps: int = 0
    bonds: list[tuple[int, int, int]] = field(default_factory=list)

    def solve(self, index: int, free: tuple[tuple[int, int], ...], waiting: tuple[int, ...]) -> Iterator[None]:
        self.steps += 1
        if index == len(self.sites) or self.steps > MOST_STEPS:
            if index == len(self.sites) and not free and not waiting:
                yield None
            return
        site, before = self.sites[index], len(self.bonds)
        if (
            index == len(waiting)
            and index < len(self.sites) - 1
            and (site.valences[0] == 1 or site.kind == "stub" or site.branch)
        ):
            yield from self.solve(index + 1, free, (*waiting, index))
        for valence in site.valences:
            if index == len(waiting) and (site.kind == "stub" or site.branch) and index < len(self.sites) - 1:
                continue  # it takes one bond whole, so nothing can be built on it
            if index == len(waiting):
                joins = [(other, index, site.order or self.sites[other].valences[0]) for other in waiting[-1:]]
                joins += [(other, index, self.sites[other].valences[0]) for other in waiting[:-1]]
                if any(order != self.sites[other].valences[0] for other, _, order in joins):
                    continue
                options = [(joins, valence - sum(order for _, _, order in joins), free)]
            elif free:
                parent, room = free[-1]
                options = [
                    ([(parent, index, order)], valence - order, free[:-1] + ((parent, room - order),) * (room > order))
                    for order in _orders(site, valence)
                    if order <= room and (order == 1 or _may_be_multiple(self.sites[parent], site))
                ]
            else:
                continue
            for joins, left, others in options:
                if left >= 0:
                    self.bonds += joins
                    yield from self.solve(index + 1, others + ((index, left),) * (left > 0), ())
                    del self.bonds[before:]


def _may_be_multiple(before: Site, site: Site) -> bool:
    kinds = {before.kind, site.kind}
    return "group" not in kinds and ("variable" not in kinds or "stub" in kinds or site.order is not None)


def _orders(site: Site, valence: int) -> tuple[int, ...]:
    """Of the bond to the site before, likeliest first: the O of COCH3 is a carbonyl."""
    if site.kind in ("stub", "bracket"):
        return (valence,)
    if site.order:
        return (site.order,)
    return (2, 1) if site.text in ("O", "S") else (1, 2, 3)


def lay_out_formula(
    pieces: tuple[Piece, ...], stubs: Sequence[tuple[float, int]], mirrored_first: bool = False
) -> Layout | None:
    """The likeliest bonding, read in either direction. A stub is (place among the characters, bond order)."""
    layouts = []
    for backwards in (mirrored_first, not mirrored_first):
        ordered = reverse_formula(pieces) if backwards else pieces
        for sites, cost in islice(_spellings(ordered, stubs, backwards), MOST_SPELLINGS):
            search = _Search(sites)
            for _ in islice(search.solve(0, (), ()), 6):
                layout = Layout(sites, tuple(search.bonds), 0)
                layouts.append(
                    replace(layout, cost=cost + _cost(layout) + OTHER_WAY_COST * (backwards != mirrored_first))
                )
        if layouts and min(layout.cost for layout in layouts) < OTHER_WAY_COST:
            break
    return min(layouts, key=lambda layout: layout.cost, default=None)


def starts_mirrored(pieces: tuple[Piece, ...]) -> bool:
    """H3C... and ...HN are how a program mirrors a whole label; CH3... is a chemist writing from the far end."""
    if len(pieces) < 2:
        return False
    begins = pieces[0].text in ("H", "F") and pieces[0].count != 1 and pieces[1].text == "C"
    return begins or (pieces[-2].text, pieces[-2].count, pieces[-1].text) == ("H", 1, "N")


def _cost(layout: Layout) -> float:
    sites = layout.sites
    used = Counter(index for a, b, order in layout.bonds for index in (a, b) * order)
    oxidised = {
        index
        for a, b, order in layout.bonds
        if order == 2 and "O" in (sites[a].text, sites[b].text)
        for index in (a, b)
    }
    cost = 0.0
    for a, b, order in layout.bonds:
        if order == 1 and {sites[a].text, sites[b].text} in ({"O", "N"}, {"O", "S"}) and not {a, b} & oxidised:
            cost += RARE_BOND_COST
        if order == 1 and {sites[a].text, sites[b].text} == {"O", "S"} and 4 in (used[a], used[b]):
            cost += SULFINATE_COST
        if order == 2 and sites[a].text == sites[b].text == "C" and {a, b} & oxidised:
            cost += KETENE_COST
        cost += PEROXIDE_COST * ({sites[a].text, sites[b].text} in UNSTABLE_BONDS)
        if "stub" in (sites[a].kind, sites[b].kind):
            cost += SKIPPED_ATOM_COST * sum(
                site.kind == "element" and site.valences[0] > 1 for site in sites[a + 1 : b]
            )
    for index, site in enumerate(sites):
        if site.kind == "variable":
            cost += (R_LINK_COST if site.text.startswith("R") else VARIABLE_LINK_COST) * (used[index] - 1)
        cost += HYPERVALENT_COST * (
            site.kind == "element" and used[index] > min(site.valences) and index not in oxidised
        )
        cost += site.branch.cost if site.branch else 0
    return cost


def _spellings(
    pieces: tuple[Piece, ...], stubs: Sequence[tuple[float, int]], backwards: bool
) -> Iterator[tuple[tuple[Site, ...], float]]:
    """Each way to write the pieces out as a row of sites."""

    def stubs_between(before: Piece | None, after: Piece | None) -> tuple[Site, ...]:
        low, high = (after, before) if backwards else (before, after)
        start, end = low.span[0] if low else -1e9, high.span[0] if high else 1e9
        return tuple(Site("stub", str(k), (order,)) for k, (place, order) in enumerate(stubs) if start < place <= end)

    def rows(index: int) -> Iterator[tuple[Site, ...]]:
        gap = stubs_between(pieces[index - 1] if index else None, pieces[index] if index < len(pieces) else None)
        if index == len(pieces):
            yield gap
            return
        for own in _written_out(pieces[index], backwards):
            for rest in rows(index + 1):
                yield gap + own + rest

    for row in islice(rows(0), MOST_SPELLINGS):
        if len(row) <= MOST_ATOMS:
            yield from _with_charges_placed(row)


def _written_out(piece: Piece, backwards: bool) -> Iterator[tuple[Site, ...]]:
    repeat = (piece.span[0], piece.count) if isinstance(piece.count, str) else None
    copies = piece.count if isinstance(piece.count, int) else 1
    for unit in _units(piece, backwards):
        sites = [replace(site, repeat=repeat or site.repeat) for site in unit] * copies
        sites[0] = replace(sites[0], order=piece.order or sites[0].order)
        sites[-1] = replace(sites[-1], charge=sites[-1].charge + piece.charge)
        yield tuple(sites)


def _units(piece: Piece, backwards: bool) -> Iterator[tuple[Site, ...]]:
    if piece.kind == "element":
        yield (Site("element", piece.text, VALENCES[piece.text.lstrip("0123456789")]),)
    elif piece.kind == "group":
        yield (Site("group", piece.text, (piece.text.count("*"),)),)
    elif piece.kind == "variable":
        repeated = re.fullmatch(r"(R|X)([nm])", piece.text)
        site = Site("variable", repeated[1], (1, 2), repeat=(piece.span[0], repeated[2])) if repeated else None
        yield (site or Site("variable", piece.text, (1, 2, 3, 4)),)
        if counted := re.fullmatch(r"(\D+)([234])", piece.text):  # CR2 with room for two is C(R)(R)
            yield (Site("variable", counted[1], (1,)),) * int(counted[2])
    else:
        first, last = piece.inside[0], piece.inside[-1]
        for order in (first.order,) if first.order else (1, 2) if len(piece.inside) == 1 else (1,):
            inside = (replace(first, order=None), *piece.inside[1:])
            places = (last.span[1], first.span[0])[:: 1 if backwards or starts_mirrored(inside) else -1]
            branches = (lay_out_formula(inside, [(place, order)], starts_mirrored(inside)) for place in places)
            if branch := next(filter(None, branches), None):
                yield (Site("bracket", "", (order,), branch=branch),)
        mirrored = first.text in ("H", "F")
        for row, _ in islice(_spellings(reverse_formula(piece.inside) if mirrored else piece.inside, (), False), 3):
            yield row


def _with_charges_placed(row: tuple[Site, ...]) -> Iterator[tuple[tuple[Site, ...], float]]:
    """A charge is printed at the end of a label, but may belong to any of its atoms: NMe3+, CO2-."""
    charged = [index for index, site in enumerate(row) if site.charge]
    if len(charged) != 1:
        yield tuple(_charged(site, site.charge) for site in row), 0.0
        return
    origin = charged[0]
    hosts = [
        index for index, site in enumerate(row) if site.kind == "element" and (site.valences[0] > 1 or site.text == "I")
    ]
    hosts.sort(
        key=lambda index: (
            row[index].text == "C",
            row[origin].charge < 0 and row[index].text != "O",
            abs(index - origin),
        )
    )
    for rank, host in enumerate(hosts):
        placed = tuple(_charged(site, row[origin].charge * (index == host)) for index, site in enumerate(row))
        yield placed, MOVED_CHARGE_COST * rank


def _charged(site: Site, charge: int) -> Site:
    if not charge:
        return replace(site, charge=0) if site.charge else site
    lowest = min(site.valences)
    change = -abs(charge) if site.text in ("C", "Si") else -charge if site.text in ("B", "Al") else charge
    return replace(site, charge=charge, valences=(lowest + change,))
