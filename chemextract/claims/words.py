"""The meaning of one chemical word: a variable, a drawing, a name, or a formula with names and variables in it."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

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
    Reference,
    Ring,
    Term,
    alternatives,
    doubted,
)
from chemextract.claims.tidy import Rewrite, printed, rewritten_words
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
CHAIN_FIRST = re.compile(
    r"(\(?(?:<\d+-\d+>)?(?:alk(?:en|yn)?yl(?:ene)?|(?:m?eth|prop|but)ylene|(?:hetero)?(?:ar|cycloalk|cycl)ylene"
    r"|phenylene)\)?)-?(?!ene)(.+)"
)
SPELLED_OUT: list[Rewrite] = [
    (r"(?:SO2|S\(=?O\)2)(?![H\d-]\d|H\b|\d)", "S(=O)(=O)"),  # with a bond after it, it could be read as a sulfinate
    (r"S(?:O|\(O\))([m-z](?![a-z])|\d-\d)", r"S(=O)\1"),
    (r"(S\(=O\)[m-z])(?=C)", r"\1-"),
    (r"S\(=?O\)\(N(?=[RH]\w*\))", "S(=O)(=N"),
    (r"C6H5", "Ph"),
    (r"(?<=[CN])\(H\)", "H"),
    (
        r"(?<![nist]-)(?<![nist])C([3-9]|1\d)H(\d+)(?!-[nist])",
        lambda m: f"<{m[1]}-{m[1]}>alkyl" if int(m[2]) == 2 * int(m[1]) + 1 else m[0],
    ),
]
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
        if self._in_order(bare, left and not right):
            return self._formula(word)
        name = composed(bare, self.phrases)
        if name is None and re.search("[A-Z]", word):
            name = self._formula(word)
        return name or systematic(bare) or self._formula(word)

    def _in_order(self, name: str, from_left: bool) -> tuple[str, str] | None:
        """The two parts of "alkylene-aryl" or "-alkyl-aryl", which are read from left to right."""
        match = CHAIN_FIRST.fullmatch(name)
        if not match or (rest := composed(match[2], self.phrases)) is None:
            return None
        ring = all(isinstance(part, Ring) for part in alternatives(rest))
        backwards = composed(name, self.phrases)
        divalent = match[1].rstrip(")").endswith("ene") and not re.match("dioxy|oxy$|thio$", match[2])
        return (match[1], match[2]) if divalent or (from_left and ring) or backwards is None else None

    def _formula(self, word: str) -> Term | None:
        if DAMAGED_RANGE.search(word):
            return None
        left, right = word.startswith("-") or word[0] in "=≡", word.endswith("-")
        text, holes = self._with_holes(rewritten_words(word.strip("-"), SPELLED_OUT), left)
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

    def _with_holes(self, text: str, from_left: bool) -> tuple[str, dict[str, Term] | None]:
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
            *first, last = self._in_order(name, from_left or match.start() > 0) or (name,)
            chain = "".join(hole(self._name(part), part, True) for part in first)
            inside = bool(re.match(r"\)?-?[A-Z(<«]", text[match.end() :])) and not re.fullmatch(
                r".*[A-Z]\(", text[: match.start()]
            )
            return chain + hole(self._name(last), last, last.endswith("ene") or inside)

        def counted(match: re.Match[str]) -> str:  # (CH2)mheteroaryl
            apart = match[1] in self.variables and not composed(match[0]) and composed(match[2])
            return f"{match[1]}-{match[2]}" if apart else match[0]

        text = re.sub(r"(?<=\))([a-z])([a-z]{4,})", counted, text)
        text = re.sub(
            r"(?:(?<=\)[a-z])|(?<=\)\d-\d))-?H$", lambda _: hole(Hydrogen(), "H", False), text
        )  # the repeat's far end
        ordered = sorted(self.variables, key=len, reverse=True)
        names = "|".join(re.escape(name) for name in ordered if name[0].isupper() and name not in [*"BCDFHIKNOPS"])
        text = re.sub(rf"(?P<variable>(?:{names or '(?!)'})(?![a-z']|(?<=Ar)yl))|{EMBEDDED.pattern}", replaced, text)
        text = re.sub(r"(?:^|(?<=-))\((L[⁰-⁹¹²³]{3})\)(?![\da-z])|(?<=-)\((R[⁰-⁹¹²³]{3})\)$", r"\1\2", text)
        return text, None if failed else holes

    def _name(self, name: str) -> Term | None:
        return Reference(name=name) if name in self.variables else composed(name, self.phrases) or systematic(name)
