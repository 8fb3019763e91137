"""What a definition says, as a tree. Terms compare by identity, so the matcher can cache by them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from rdkit import Chem

MANY = 999
Saturation = Literal["saturated", "unsaturated", "partly aromatic", "aromatic"]
SATURATIONS: frozenset[Saturation] = frozenset(("saturated", "unsaturated", "partly aromatic", "aromatic"))


@dataclass(frozen=True, eq=False, kw_only=True)
class Term:
    words: str = ""  # as the claim has them
    doubt: str = ""  # if set, a match by this term is not certain, for this reason


@dataclass(frozen=True, eq=False, kw_only=True)
class Hydrogen(Term):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Absent(Term):
    """A bond, or nothing at all."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Anything(Term):
    """With a doubt, this is what words that were not understood become."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Numbers(Term):
    values: frozenset[int]


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference(Term):
    name: str


@dataclass(frozen=True, eq=False, kw_only=True)
class AnyOf(Term):
    options: tuple[Term, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class AllOf(Term):
    parts: tuple[Term, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed(Term):
    """A substituent that may sit only on atoms of one element."""

    inner: Term
    element: str


@dataclass(frozen=True, eq=False)
class Rule:
    """Between `least` and `most` branches of a skeleton are `term`. Hydrogen fills the rest, if the term allows it."""

    term: Term
    least: int = 0
    most: int = MANY
    atoms: frozenset[int] | None = None  # of the skeleton; None for any
    order: int = 1  # of the bond as drawn
    in_name: bool = False  # part of a name such as haloalkyl, and not an added substituent
    count: str = ""  # the variable that gives the number


@dataclass(frozen=True, eq=False, kw_only=True)
class Skeleton(Term):
    """A term that can bear substituents."""

    noun: str = ""  # by which a later clause can name it: "said phenyl"
    rules: tuple[Rule, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(Skeleton):
    carbons: range = range(1, MANY)
    bonds: frozenset[str] = frozenset(("alkyl",))  # of alkyl, alkenyl and alkynyl
    shapes: frozenset[str] = frozenset(("linear", "branched"))


@dataclass(frozen=True)
class Amount:
    """So many ring atoms of these elements. No elements means any but carbon."""

    counts: frozenset[int]
    elements: frozenset[str] = frozenset()
    additional: bool = False  # beyond those that the formula draws


@dataclass(frozen=True)
class Contents:
    amounts: tuple[Amount, ...]
    sizes: frozenset[int] | None = None
    open_ended: bool = False  # "comprising" may admit other heteroatoms


@dataclass(frozen=True, eq=False, kw_only=True)
class Ring(Skeleton):
    hetero: bool | None = None
    saturations: frozenset[Saturation] = SATURATIONS
    arguable: frozenset[Saturation] = frozenset()  # which some patents count in and others do not
    sizes: frozenset[int] | None = None
    carbons: range = range(MANY)
    cycles: frozenset[int] | None = None
    linked_by: str = ""
    contents: tuple[Contents, ...] = ()  # alternatives
    shapes: tuple[Chem.Mol, ...] = ()  # for a named ring


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula(Skeleton):
    """A condensed formula, or a drawn fragment in CXSMILES. `holes` are the terms that its variables stand for."""

    text: str
    drawn: bool = False
    order: int | None = None  # of its first bond, if written
    holes: Mapping[str, Term] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Content(Term):
    """Any group of these elements with this many carbons, such as hydrocarbyl."""

    elements: frozenset[str]
    carbons: range = range(1, MANY)
    atoms: int | None = None


def unknown(words: str) -> Term:
    return Anything(words=words, doubt=f'"{words}" was not understood')


def any_of(options: list[Term], words: str = "") -> Term:
    return options[0] if len(options) == 1 else AnyOf(options=tuple(options), words=words)


def subterms(root: Term) -> Iterator[Term]:
    yield root
    children = root.options if isinstance(root, AnyOf) else root.parts if isinstance(root, AllOf) else ()
    children += (root.inner,) if isinstance(root, Placed) else ()
    children += tuple(rule.term for rule in root.rules) if isinstance(root, Skeleton) else ()
    children += tuple(root.holes.values()) if isinstance(root, Formula) else ()
    for child in children:
        yield from subterms(child)


def with_rule(root: Term, rule: Rule, wanted: Callable[[Skeleton], bool] = lambda _: True) -> Term:
    """`root`, with `rule` on the outermost skeletons in it that are `wanted`."""
    if isinstance(root, AnyOf):
        return replace(root, options=tuple(with_rule(option, rule, wanted) for option in root.options))
    if isinstance(root, Placed):
        return replace(root, inner=with_rule(root.inner, rule, wanted))
    if not isinstance(root, Skeleton):
        return root
    chosen = wanted(root)
    inner_wanted = (lambda _: True) if chosen else wanted
    if isinstance(root, Formula) and any(isinstance(hole, Skeleton | AnyOf) for hole in root.holes.values()):
        return replace(root, holes={name: with_rule(hole, rule, inner_wanted) for name, hole in root.holes.items()})
    # In "substituted arylalkyl" the substituent may be on either part.
    inner = replace(rule, least=0) if chosen else rule
    carriers = (Ring, Chain)
    rules = tuple(
        replace(own, term=with_rule(own.term, inner, inner_wanted))
        if own.in_name and (isinstance(own.term, carriers) or not chosen)
        else own
        for own in root.rules
    )
    shared = any(own.in_name and isinstance(own.term, carriers) for own in root.rules)
    return replace(root, rules=rules + ((inner if shared else rule),) * chosen)
