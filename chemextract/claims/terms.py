"""What a definition says, as a tree. Terms compare by identity, so the matcher can cache by them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from types import UnionType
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
    rules: tuple["Rule", ...] = ()  # substituents that whatever it stands for may bear here


@dataclass(frozen=True, eq=False, kw_only=True)
class AnyOf(Term):
    options: tuple[Term, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class AllOf(Term):
    parts: tuple[Term, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed(Term):
    """A substituent that may sit only on atoms of one element, or only on a ring."""

    inner: Term
    element: str = ""
    on_ring: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Without(Term):
    """As in "alkyl other than methyl"."""

    inner: Term
    barred: Term


@dataclass(frozen=True, eq=False, kw_only=True)
class Fused(Term):
    """In a rule: a ring that shares a bond with the skeleton."""

    inner: Term


@dataclass(frozen=True, eq=False)
class Rule:
    """Between `least` and `most` branches of a skeleton are `term`. Hydrogen fills the rest, if the term allows it."""

    term: Term
    least: int = 0
    most: int = MANY
    atoms: frozenset[int] | None = None  # of the skeleton; None for any
    order: int = 1  # of the bond as drawn
    in_name: bool = False  # part of a name such as haloalkyl, and not an added substituent
    count: str = ""  # the variable that gives the number, in a drawing
    times: str = ""  # the variable that gives it in words; `Vocabulary.counted` then sets the bounds
    skipped: frozenset[int] = frozenset()  # numbers between the bounds that are not allowed


@dataclass(frozen=True, eq=False, kw_only=True)
class Skeleton(Term):
    """A term that can bear substituents."""

    noun: str = ""  # the part of a name that it is: alkyl, in alkoxy too
    names: frozenset[str] = frozenset()  # whole names, by which a later clause can mean it: "said phenyl"
    rules: tuple[Rule, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(Skeleton):
    carbons: range = range(1, MANY)
    bonds: frozenset[str] = frozenset(("alkyl",))  # of alkyl, alkenyl and alkynyl
    shapes: frozenset[str] = frozenset(("linear", "branched"))
    no_hydrogen: bool = False  # as in perfluoroalkyl
    inserts: Rule | None = None  # two-ended groups within the chain
    inserts_replace: bool = False  # each counts as one of its carbons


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
    junctions: frozenset[str] = frozenset()  # of fused, bridged and spiro; none for any
    double_bonds: int | None = None  # within it, for names such as dihydrofuryl
    linked_by: str = ""
    contents: tuple[Contents, ...] = ()  # alternatives
    shapes: tuple[Chem.Mol, ...] = ()  # for a named ring


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula(Skeleton):
    """A condensed formula, or a drawn fragment in CXSMILES. `holes` are the terms that its variables stand for."""

    text: str
    drawn: bool = False
    order: int | None = None  # of its first bond, if written
    from_right: bool = False  # written with its free bond last, as in alkyl-O-
    holes: Mapping[str, Term] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Content(Skeleton):
    """Any group of these elements with this many carbons, such as hydrocarbyl. No elements means any."""

    elements: frozenset[str] = frozenset()
    carbons: range = range(1, MANY)
    atoms: int | None = None
    terminal: bool = False  # it has one bond only
    acyclic: bool = False
    saturated: bool = False
    holds: Chem.Mol | None = None  # a functional group that it must have
    hetero: bool = False  # it must have an atom that is not carbon


Change = Callable[[Skeleton | Reference], Term | None]
SUBSTITUENT = "substituent"  # the name under which a claim's own list for "substituted" is kept


def unknown(words: str) -> Term:
    return Anything(words=words, doubt=f'"{words}" was not understood')


def any_of(options: list[Term], words: str = "") -> Term:
    return options[0] if len(options) == 1 else AnyOf(options=tuple(options), words=words)


def doubted(term: Term, doubt: str) -> Term:
    return AllOf(parts=(term,), doubt=doubt, words=term.words) if doubt else term


def doubted_rule(rule: Rule, doubt: str) -> Rule:
    return replace(rule, least=0, term=doubted(rule.term, doubt)) if doubt else rule


def narrowed(broad: Term, narrow: Term) -> Term:
    plain = isinstance(broad, AllOf) and not broad.doubt
    return AllOf(parts=(*(broad.parts if plain and isinstance(broad, AllOf) else (broad,)), narrow), words=narrow.words)


def alternatives(root: Term) -> Iterator[Term]:
    """The groups that a list names, without their substituents."""
    if isinstance(root, AnyOf | AllOf):
        for child in root.options if isinstance(root, AnyOf) else root.parts:
            yield from alternatives(child)
    elif isinstance(root, Placed | Without):
        yield from alternatives(root.inner)
    else:
        yield root


def is_unlisted(term: Term) -> bool:
    """Whether it is the substituent of a bare "substituted"."""
    return all(isinstance(part, Reference) and part.name == SUBSTITUENT for part in alternatives(term))


def subterms(root: Term) -> list[Term]:
    found, seen = [root], {root}
    for term in found:
        children = term.options if isinstance(term, AnyOf) else term.parts if isinstance(term, AllOf) else ()
        children += (term.inner,) if isinstance(term, Placed | Without | Fused) else ()
        children += tuple(rule.term for rule in term.rules) if isinstance(term, Skeleton | Reference) else ()
        children += tuple(term.holes.values()) if isinstance(term, Formula) else ()
        found += [child for child in dict.fromkeys(children) if child not in seen]
        seen.update(children)
    return found


def rewritten(root: Term, change: Change) -> Term:
    """`root`, with `change` made to the outermost groups that it takes. Substituents are left as they are."""
    if isinstance(root, AnyOf):
        return replace(root, options=tuple(rewritten(option, change) for option in root.options))
    if isinstance(root, AllOf):
        return replace(root, parts=tuple(rewritten(part, change) for part in root.parts))
    if isinstance(root, Placed | Without | Fused):
        return replace(root, inner=rewritten(root.inner, change))
    if not isinstance(root, Skeleton | Reference):
        return root
    if changed := change(root):
        return changed
    if isinstance(root, Formula):
        root = replace(root, holes={name: rewritten(hole, change) for name, hole in root.holes.items()})
    return replace(
        root, rules=tuple(replace(own, term=rewritten(own.term, change)) if own.in_name else own for own in root.rules)
    )


def with_rule(root: Term, rule: Rule) -> Term:
    return rewritten(root, lambda group: bearing(group, rule))


def with_rules(root: Term, rules: Iterable[Rule]) -> Term:
    return reduce(with_rule, rules, root)


def bearing(group: Skeleton | Reference, rule: Rule) -> Term:
    """In "substituted arylalkyl" or "substituted alkoxy-C(O)-", the substituent may be on any named part."""
    if isinstance(group, Content):
        wider = Content(doubt=f'substituents on "{group.words or group.noun}" cannot be told from the group itself')
        return wider if rule.least else AnyOf(options=(group, wider), words=group.words)
    holes = dict(group.holes) if isinstance(group, Formula) else {}
    parts: list[str | int | None] = [name for name, hole in holes.items() if _has_skeleton(hole, Skeleton)]
    parts += [k for k, own in enumerate(group.rules) if own.in_name and _has_skeleton(own.term, Ring | Chain)]
    if not parts or not isinstance(group, Formula) or group.noun == "amino":
        parts.append(None)  # the skeleton itself

    def required_on(chosen: str | int | None) -> Term:
        on = {part: rule if part == chosen else replace(rule, least=0) for part in parts}
        rules = [replace(own, term=with_rule(own.term, on[k])) if k in on else own for k, own in enumerate(group.rules)]
        result = replace(group, rules=(*rules, on[None]) if None in on else tuple(rules))
        if isinstance(result, Formula):
            return replace(result, holes={k: with_rule(hole, on[k]) if k in on else hole for k, hole in holes.items()})
        return result

    return any_of([required_on(part) for part in (parts if rule.least else parts[:1])], group.words)


def _has_skeleton(term: Term, kind: type | UnionType) -> bool:
    return any(
        isinstance(part, kind)
        or (isinstance(part, Formula) and any(_has_skeleton(h, kind) for h in part.holes.values()))
        for part in alternatives(term)
    )
