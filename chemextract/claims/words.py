"""The meaning of one chemical word: a variable, a drawing, a name, or a formula with names and variables in it."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from types import UnionType

from chemextract.chem import read_cxsmiles
from chemextract.chem.labels import is_variable, read_label
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.composition import PHRASE, composed, named
from chemextract.claims.systematic import systematic
from chemextract.claims.terms import (
    SUBSTITUENT,
    Absent,
    AnyOf,
    Chain,
    Formula,
    Hydrogen,
    Placed,
    Reference,
    Ring,
    Term,
    alternatives,
    any_of,
    doubted,
)
from chemextract.claims.tidy import Rewrite, printed, rewritten_words
from chemextract.claims.vocabulary import SPACER
from chemextract.errors import NotationError

_NAME = (
    r"(?:[a-z]{2,}-?)?(?:<\d+-\d+>|«\d+»)?[a-z]*(?:-?(?:<\d+-\d+>|«\d+»|\(<\d+-\d+>[a-z]+\)(?=-?[a-z]{4})|"
    r"(?<=[a-z»)])-?[a-z]{3})[a-z]*)*"
)
EMBEDDED = re.compile(
    rf"(?:(?<![A-Z])|(?<=[ONSH])(?![aie]\b|i\()|(?=[<«]))(?=[a-z]{{4}}|(?:[a-z]{{2,}}-?)?[<«]){_NAME}"
)
DAMAGED_RANGE = re.compile(r"C[\d,]*-C[\d,]*(?:[)a-z]|$)|C1(?!\d)|C\d*-\d*[a-km-z]{3}")  # C1-C4 with a digit lost
BRACKETED_PHRASE = re.compile(r"[(\[]([^()\[\]]*[a-z>] [^()\[\]]*)[)\]]")
FIRST_PART = re.compile(
    r"(?:(\(?(?:<\d+-\d+>)?[a-z]+\)?|«\d+»)-"
    r"|(\(?(?:<\d+-\d+>)?(?:alk(?:en|yn)?yl(?:ene)?|(?:m?eth|prop|but|phen|(?:hetero)?(?:ar|cycloalk|cycl))ylene)\)?))"
    r"(?!ene)(.+)"
)
LINKING_LAST = re.compile(r"(?:di)?(?:oxy|thio|sulf[aio]nyl|carbonyl|carbamoyl).*")
SPELLED_OUT: list[Rewrite] = [
    (r"S(?:O|\(O\))([m-z](?![a-z])|\d-\d)", r"S(=O)\1"),
    (r"(S\(=O\)[m-z])(?=C)", r"\1-"),
    (r"S\(=?O\)\(N(?=[RH]\w*\))", "S(=O)(=N"),
    (r"C6H5", "Ph"),
    (r"(?<![nistc]-)(?<![nistc])(?<!iso-)(?<!sec-)(Pr|Bu)$", lambda m: "propyl" if m[1] == "Pr" else "butyl"),
    (r"(?<=[CN])\(H\)", "H"),
    (
        r"(?<![nist]-)(?<![nist])C([3-9]|1\d)H(\d+)(?!-[nist])",
        lambda m: f"<{m[1]}-{m[1]}>alkyl" if int(m[2]) == 2 * int(m[1]) + 1 else m[0],
    ),
]
REPEATS_FAR_END = re.compile(r"(?:(?<=\)[a-z])|(?<=\)\d-\d))-?H$")
_HOLE = "[LR][⁰-⁹¹²³]{3}"
# The label grammar would hang the X of -X-Y- from the Y, as it does the H of HN.
LEADING_PAIR = re.compile(rf"^(?:\({_HOLE}\)(?:[a-z]|\d-\d)?-?|{_HOLE}-|(?=L){_HOLE})(?=\(?{_HOLE})")
FIRST_HOLE = 900
LONGEST_WORD = 300
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Phrase = Callable[[str], Term | None]


def read_word(word: str, variables: Collection[str], phrase: Phrase = lambda _: None) -> Term | None:
    """None if it is not understood. `phrase` reads several words in brackets."""
    bare = word.strip("-")
    if word.startswith("{"):
        term = _drawing(word[1:-1])
    elif bare in variables:
        term = Reference(name=bare)
    elif bare == SUBSTITUENT:
        term = Reference(name=SUBSTITUENT)
    elif bare == "H" or bare.lower() in ("hydrogen", "hydrido", "hydro"):
        term = Hydrogen()
    elif bare.lower() in ("bond", "absent", "null", "nothing", "nil", "none"):
        term = Absent()
    else:
        term = _Word(variables).read(word, phrase) if len(word) <= LONGEST_WORD else None
    return term and replace(term, words=printed(word))


def _drawing(cxsmiles: str) -> Term | None:
    try:
        labels = read_cxsmiles(cxsmiles).labels() if " ??" not in cxsmiles else {}
    except NotationError:
        return None
    return Formula(text=cxsmiles, drawn=True) if ATTACHMENT in labels.values() else None


@dataclass
class _Word:
    variables: Collection[str]
    phrases: dict[str, Term] = field(default_factory=dict)

    def read(self, word: str, phrase: Phrase) -> Term | None:
        while found := BRACKETED_PHRASE.search(word):
            if PHRASE.search(found[1]) or (term := phrase(found[1])) is None:
                return None
            self.phrases[mark := f"«{len(self.phrases)}»"] = term
            word = word[: found.start()] + mark + word[found.end() :]
        word = re.sub(r"^[*#]+-|-[*#]+$", "-", word)
        bare, left, right = word.strip("-"), word.startswith("-"), word.endswith("-")
        if not left and (ring := composed(bare[2:]) if bare.startswith("N-") else None) and isinstance(ring, Ring):
            if ring.rules:  # N-methylpiperidinyl
                return replace(
                    ring, rules=tuple(replace(r, term=Placed(inner=r.term, element="N")) for r in ring.rules)
                )
            held = replace(ring, hetero=True, doubt=f'"{bare}" may mean a ring that only holds a nitrogen')
            return any_of([*filter(None, [self._formula(word)]), replace(ring, linked_by="N"), held])
        name = self._name(bare, left, right and not left)
        return (
            name
            or (self._formula(word) if re.search("[A-Z]", word) else None)
            or systematic(bare)
            or self._formula(word)
        )

    def _name(self, name: str, from_left: bool, from_right: bool = False) -> Term | None:
        """In "aryl-alkyl" the alkyl has the free bond, as in a name; but in "-aryl-alkyl" and "alkylene-aryl" the first
        part has, as in a formula.
        """
        as_name = composed(name, self.phrases)
        match = None if from_right else FIRST_PART.fullmatch(name)
        first = match and composed(match[1] or match[2], self.phrases)
        rest = first and _is_all(first, Chain | Ring | Absent) and match and self._name(match[3], True)
        if not match or not first or not rest or any(getattr(part, "rules", ()) for part in alternatives(first)):
            return as_name
        in_order = Formula(text=f"L⁹⁰⁰{SPACER}L⁹⁰¹", holes={"L900": first, "L901": rest})
        doubt, is_chain = f'"{printed(name)}" may be attached by either part', not _is_all(first, Ring)
        if as_name is None:
            return in_order
        if (match[1] or match[2]).rstrip(")").endswith("ene"):
            return AnyOf(options=(in_order, as_name)) if not _is_all(rest, Ring) and match[2] else in_order
        if LINKING_LAST.fullmatch(match[3]) or not (from_left or is_chain):
            return as_name
        if from_left and (match[1] or _is_all(rest, Ring)):
            return AnyOf(options=(in_order, *[doubted(as_name, doubt)] * (not _is_all(rest, Ring))))
        return AnyOf(options=(as_name, doubted(in_order, doubt))) if match[1] else as_name

    def _formula(self, word: str) -> Term | None:
        if DAMAGED_RANGE.search(word):
            return None
        left, right = word.startswith("-") or word[0] in "=≡", word.endswith("-")
        text, holes = self._with_holes(rewritten_words(word.strip("-"), SPELLED_OUT), left, left and right)
        order = {"=": 2, "≡": 3}.get(text[:1])
        text = text.lstrip("=≡").rstrip("=")
        if holes and len(holes) == 1 and len(text) == 4:  # C3H7, of any shape
            return next(iter(holes.values()))
        if holes is None or (is_variable(text) and text not in ("B", "D")):
            return None
        shapes = ((0, 1),), ((0, 2),), ((0, 1), (len(text), 1)), ((0, 1), (len(text), 2)), ((0, 1),) * 3
        if not any(read_label(text, stubs) for stubs in (*shapes, ((len(text), 1),))):
            return None
        term = Formula(text=text, order=order, holes=holes, from_right=right and not left)
        ends = [holes.get(name.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))) for name in (text[:4], text[-4:])]
        first, last = (isinstance(next(alternatives(end), None), Chain | Absent) if end else None for end in ends)
        if (
            not left
            and not right
            and len(text) > 4
            and first is not None
            and last is not None
            and not word[0].isupper()
        ):
            doubt = f'"{printed(word)}" may be attached at either end'
            turned = replace(term, from_right=True)
            sure, other = (turned, term) if last and not first else (term, turned)
            return named(AnyOf(options=(sure, doubted(other, doubt))), word)
        return named(replace(term, from_right=True) if last and text.startswith("H") else term, word.strip("-"))

    def _with_holes(self, text: str, from_left: bool, two_ended: bool) -> tuple[str, dict[str, Term] | None]:
        """Each name and variable is replaced by a made-up variable that the label grammar knows."""
        holes: dict[str, Term] = {}
        failed: list[str] = []

        def hole(term: Term | None, words: str, linking: bool) -> str:
            name = f"{'L' if linking else 'R'}{FIRST_HOLE + len(holes)}"
            failed.extend([words] * (term is None))
            holes[name] = replace(term or Hydrogen(), words=printed(words))
            return name.translate(_RAISED)

        def replaced(match: re.Match[str]) -> str:
            if match["variable"]:
                return hole(Reference(name=match[0]), match[0], not match[0].startswith("R"))
            name = match[0].strip("-")
            before, after = match.string[: match.start()], match.string[match.end() :]
            leads_on = re.match(r"\)?-?[A-Z(<«]", after) or (two_ended and after in ("", ")"))
            is_branch = re.search(r"[A-Z]\($", before)
            return hole(
                self._named_part(name, from_left or bool(before)),
                name,
                name.endswith("ene") or bool(leads_on and not is_branch),
            )

        def counted(match: re.Match[str]) -> str:  # (CH2)mheteroaryl
            apart = match[1] in self.variables and not composed(match[0]) and composed(match[2])
            return f"{match[1]}-{match[2]}" if apart else match[0]

        text = re.sub(r"(?<=\))([a-z])([a-z]{4,})", counted, text)
        text = REPEATS_FAR_END.sub(lambda _: hole(Hydrogen(), "H", False), text)
        ordered = sorted(self.variables, key=len, reverse=True)
        names = "|".join(re.escape(name) for name in ordered if name[0].isupper() and name not in [*"CFHINOPS"])
        text = re.sub(
            rf"(?P<variable>(?!B\(O|(?<=[CH\d])D)(?:{names or '(?!)'})(?![a-z']|(?<=Ar)yl))|{EMBEDDED.pattern}",
            replaced,
            text,
        )
        text = re.sub(r"(?:^|(?<=-))\((L[⁰-⁹¹²³]{3})\)(?![\da-z])|(?<=-)\((R[⁰-⁹¹²³]{3})\)$", r"\1\2", text)
        return LEADING_PAIR.sub(rf"\g<0>{SPACER}", text), None if failed else holes

    def _named_part(self, name: str, from_left: bool) -> Term | None:
        return Reference(name=name) if name in self.variables else self._name(name, from_left) or systematic(name)


def _is_all(term: Term, kind: type | UnionType) -> bool:
    return all(isinstance(part, kind) for part in alternatives(term))
