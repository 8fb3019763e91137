"""What the matcher finds: one way in which a molecule fits, with its values and its doubts."""

from typing import NamedTuple

from chemextract.claims.subject import Site


class Binding(NamedTuple):
    name: str
    value: Site | int | str
    by: str = ""  # the words that allow it


class Miss(NamedTuple):
    name: str  # empty for a group at a place that has no variable
    site: Site


class Fit(NamedTuple):
    """One way to match. It is certain if it has no doubts and no misses."""

    doubts: tuple[str, ...] = ()
    bindings: tuple[Binding, ...] = ()
    misses: tuple[Miss, ...] = ()
    mapping: tuple[tuple[int, int], ...] = ()  # (atom of the formula, atom of the molecule)
    by: str = ""

    def joined(self, other: "Fit") -> "Fit":
        return Fit(
            self.doubts + other.doubts,
            self.bindings + other.bindings,
            self.misses + other.misses,
            self.mapping + other.mapping,
        )
