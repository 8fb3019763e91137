"""Substituted phenyl groups written with locants: 4-MeOC6H4, 3,5-(CF3)2C6H3, C6H4-p-Cl, 2-F-Ph."""

import re
from dataclasses import dataclass

LOCANTS = r"(?P<places>[2-6](?:,[2-6])*|[omp])-"
RING = r"(?:C6H[1-4]?|Ph)"
SPELLINGS = (
    re.compile(rf"(?P<before>[A-Z][A-Za-z0-9]*?)??\(?{LOCANTS}(?P<group>.+?)\)?-?{RING}\)?"),
    re.compile(rf"(?P<before>[A-Z][A-Za-z0-9]*?)??{RING}[-(]{LOCANTS}(?P<group>.+?)\)?"),
    re.compile(rf"(?P<before>[A-Z][A-Za-z0-9]*?)??{RING}-?(?P<group>.+?)[-(](?P<places>[2-6](?:,[2-6])*|[omp])\)?"),
)
NAMED_PLACES = {"o": "2", "m": "3", "p": "4"}


@dataclass(frozen=True)
class Aryl:
    link: str  # a formula between the bond and the ring, such as O or CH2; usually empty
    places: tuple[int, ...]  # ring positions, the bonded one being 1
    substituent: str


def read_aryl(text: str) -> Aryl | None:
    match = next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None)
    if not match:
        return None
    places = tuple(int(place) for place in NAMED_PLACES.get(match["places"], match["places"]).split(","))
    group = match["group"]
    if len(places) > 1:
        counted = re.fullmatch(rf"\((.+)\){len(places)}|(.+){len(places)}|(?:di|tri)-?(.+)", group)
        if not counted or len(set(places)) < len(places):
            return None
        group = counted[1] or counted[2] or counted[3]
    elif group.count("(") == group.count(")") + 1:  # the pattern took this group's closing bracket
        group = group[1:] if group.startswith("(") else group + ")"
    hydrogens = re.search(r"C6H([1-4]?)", text)
    if hydrogens and int(hydrogens[1] or 1) + len(places) != 5:
        return None
    return Aryl(match["before"] or "", places, group)
