"""Reads the right-hand side of a definition: lists, nested lists of substituents, and "wherein said ..." clauses."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from lark import Token

from chemextract.claims.entries import numbers_in, parsed, read_entry, tokens_of
from chemextract.claims.terms import (
    MANY,
    AllOf,
    Anything,
    Numbers,
    Placed,
    Reference,
    Ring,
    Rule,
    Skeleton,
    Term,
    any_of,
    subterms,
    unknown,
    with_rule,
)  # fmt: skip
from chemextract.claims.vocabulary import SUBSTITUENT
from chemextract.claims.words import printed, same_noun

SEPARATORS = ("COMMA", "OR", "AND", "SEMICOLON")
LEADS_ON = ("QUALITY", "SIZE", "UNSUBSTITUTED")  # an entry cannot end with one of these
CLAUSE = re.compile(
    r"[,;]? (?:and )?(?:wherein|where|in which|whereby)\b,? ?|(?<!the),? (?:and )?(?=(?:the )?said |such "
    r"(?!as))|, (?=the \S+ (?:\w+ )?(?:being|is) )"
)
NARROWING = re.compile(
    r"\b(not|no|except|other than|excluding|but|unless|only|provided|when|if|which|that|each|both|having|with)\b"
)
PLACE = re.compile(r"(?:attached|bonded|bound) to an? (?:\S+ )?(?:ring )?(carbon|nitrogen)(?: atom)? and (?:is )?")
ALL_GROUPS = re.compile(
    r"(each|any|all)( of)?( (these|which|them|the(se)? (foregoing|above|aforementioned)))?( groups?)?|these groups"
)
SCOPE_DOUBT = "which groups a substitution clause applies to is ambiguous"


@dataclass
class DefinitionReader:
    variables: Collection[str]
    unparsed: list[str] = field(default_factory=list)
    _text: str = ""

    def read(self, text: str) -> Term:
        """What is not understood is added to `unparsed`, and makes the term broader but doubtful."""
        if placed := PLACE.match(text):
            return Placed(inner=self.read(text[placed.end() :]), element=placed[1][0].upper())
        main, *clauses = CLAUSE.split(text)
        term = self._listed(main)
        for clause in filter(None, clauses):
            term = self.modified(term, clause) or self.clouded(term, clause)
        return replace(term, words=printed(main)) if isinstance(term, Numbers) else term

    def clouded(self, term: Term, words: str) -> Term:
        """Words that were not understood may narrow the term or widen it."""
        self.unparsed.append(printed(words))
        return unknown(printed(words))

    def modified(self, term: Term, clause: str, doubt: str = "") -> Term | None:
        """Applies "said phenyl is optionally substituted with ..." or "said ring has 5 ring atoms"."""
        self._text, tokens = clause, tokens_of(clause)
        verb = next(
            (
                k
                for k, token in enumerate(tokens)
                if token.type in ("SUBSTITUTED_WITH", "HAVING") or token.type == "OPTIONALLY_SUBSTITUTED"
            ),
            0,
        )
        subject = re.sub(
            r"\b(said|the|each|any|such|independently|is|are|may|be|being)\b| (in|of|for) \S+(,? (and |or )?[A-Z]\S*)*",
            " ",
            clause[: tokens[verb].start_pos] if verb else "",
        )
        nouns = [token for token in tokens_of(subject) if token.type in ("WORD", "NOUN_RING")]
        everything = bool(verb and ALL_GROUPS.fullmatch(clause[: tokens[verb].start_pos].strip())) or (
            nouns and all(noun in self.variables for noun in nouns)
        )

        def wanted(skeleton: Skeleton) -> bool:
            general = isinstance(skeleton, Ring) and any(noun in ("ring", "rings", "cyclic") for noun in nouns)
            return bool(everything or general or any(same_noun(noun, skeleton.noun) for noun in nouns))

        if not any(isinstance(part, Skeleton) and wanted(part) for part in subterms(term)):
            return None
        start = next((k for k in range(verb, len(tokens)) if tokens[k].type == "SUBSTITUTED_WITH"), len(tokens))
        if tokens[verb].type == "HAVING":
            extra = read_entry([Token("NOUN_RING", "ring"), *_stripped(tokens[verb:start])], self.variables)
            if not isinstance(extra, Ring) or not isinstance(term, Ring):
                return None
            term = replace(term, sizes=extra.sizes or term.sizes, contents=extra.contents or term.contents)
        elif tokens[verb].type == "OPTIONALLY_SUBSTITUTED":
            return with_rule(term, Rule(Reference(name=SUBSTITUENT)), wanted) if verb == len(tokens) - 1 else None
        if start == len(tokens):
            return term
        rules, end = self._rules(tokens, start, greedy=True)
        for rule in rules:
            term = with_rule(term, _doubted(rule, doubt) if doubt else rule, wanted)
        return term if end >= len(tokens) else None

    def _listed(self, text: str) -> Term:
        self._text, lexed = text, tokens_of(text.rstrip(". "))
        tokens = _stripped(lexed[1:] if lexed and lexed[0].type == "SELECTED" else lexed)
        if len(tokens) == 1 and tokens[0].type == "NUMBERS":
            return Numbers(values=numbers_in(tokens[0]))
        return self._list(tokens, printed(text)) if tokens else self.clouded(Anything(), text or "an empty definition")

    def _words(self, tokens: Sequence[Token]) -> str:
        return printed(self._text[tokens[0].start_pos : tokens[-1].end_pos])

    def _list(self, tokens: Sequence[Token], words: str) -> Term:
        options: list[Term] = []
        group_start, position, closed = 0, 0, False  # `closed`: the list's last "or" has been passed
        carried: Rule | None = None
        while position < len(tokens):
            token = tokens[position]
            if token.type in (*SEPARATORS, "SELECTED"):
                closed = token.type != "SEMICOLON" and (closed or token.type in ("OR", "AND"))
                group_start, carried = (len(options), None) if token.type == "SEMICOLON" else (group_start, carried)
                position += 1
                continue
            if token.type == "SUCH_AS":
                options.append(Anything(words="such as", doubt='the list is open ("such as")'))
                position += 1
                continue
            end = _entry_end(tokens, position)
            inner = next((k for k in range(position, end) if tokens[k].type == "SELECTED"), None)
            if inner is not None and all(
                other.type in ("NOUN", "NOUN_RING") or other == "cyclic" for other in tokens[position:inner]
            ):
                position = inner  # "a cyclic group selected from" says no more than the list does
                continue
            clause = next(
                (
                    k
                    for k in (end, end + 1)
                    if k < len(tokens)
                    and tokens[k].type == "SUBSTITUTED_WITH"
                    and (k == end or tokens[end].type == "COMMA")
                ),
                None,
            )
            entry = tokens[position:end]
            term = read_entry(entry, self.variables, clause is not None) if entry else None
            entry_words = self._words(entry or [token])
            if term is None and NARROWING.search(entry_words):
                return self.clouded(Anything(), self._words(tokens[position:]))
            term = replace(term, words=entry_words) if term else self.clouded(Anything(), entry_words)
            if carried and not any(other.type.endswith("SUBSTITUTED") for other in entry):
                term = with_rule(term, carried)  # "optionally substituted alkyl or aryl"
            if any(other.type in ("OPTIONALLY_SUBSTITUTED", "SUBSTITUTED") for other in entry):
                carried = _doubted(Rule(Reference(name=SUBSTITUENT)), SCOPE_DOUBT)
            position = max(end, position + 1)
            if clause is not None:
                rules, position = self._rules(tokens, clause, greedy=closed or len(options) == group_start)
                for_all = bool(re.match("each|all|any", tokens[clause]))
                for rule in rules:
                    term = with_rule(term, rule)
                    if for_all or (closed and not any(k.type == "SUBSTITUTED_WITH" for k in tokens[:clause])):
                        shared = rule if for_all else _doubted(rule, SCOPE_DOUBT)
                        options[group_start:] = [
                            with_rule(option, shared, _can_be_substituted) for option in options[group_start:]
                        ]
            options.append(term)
        return any_of(options, words)

    def _rules(self, tokens: Sequence[Token], start: int, greedy: bool) -> tuple[list[Rule], int]:
        """The clause at `start`, and where it ends. Unless `greedy`, it shares the rest of the list with its host."""
        first = start + 1
        while first < len(tokens) and tokens[first].type in ("NUMBERS", "NOUN", "SELECTED"):
            first += 1
        opening, limit = (
            tokens[start:first],
            next((k for k in range(first, len(tokens)) if tokens[k].type == "SEMICOLON"), len(tokens)),
        )
        announced = opening[-1].type == "SELECTED" or (first < limit and tokens[first].type == "SUCH_AS")
        end = limit if greedy else _last_of_list(tokens, first, limit) if announced else _entry_end(tokens, first)
        if (
            not greedy
            and not announced
            and end < limit
            and tokens[end].type == "OR"
            and any(k.type in ("OR", "AND") for k in tokens[end + 1 : limit])
        ):
            end = _entry_end(tokens, end + 1)
        if parsed(opening, "substitution") is None:
            return [Rule(self.clouded(Anything(), self._words(tokens[start:end])))], end
        term = (
            self._list(tokens[first:end], self._words(tokens[first:end]))
            if first < end
            else Reference(name=SUBSTITUENT)
        )
        if element := re.search("carbon|nitrogen", tokens[start]):
            term = Placed(inner=term, element=element[0][0].upper())
        optional = bool(re.search("optional|may|can|unsubstituted", tokens[start]))
        numbers = next((numbers_in(token) for token in opening if token.type == "NUMBERS"), None)
        names = [token for token in tokens[first:end] if token.type not in SEPARATORS]
        if (
            numbers is None
            and not announced
            and all(name in self.variables for name in names)
            and not any(k.type == "OR" for k in tokens[first:end])
        ):
            rules = [
                Rule(Reference(name=str(name), words=str(name)), int(not optional), 1) for name in names
            ]  # "with Rd, Re and Rf"
            rules += (
                [_doubted(Rule(term), f"whether {names[0]} may occur more than once is open")]
                if len(names) == 1
                else []
            )
        else:
            rules = [Rule(term, 0 if optional else min(numbers or [1]), max(numbers or [MANY]))]
        if end < limit and not announced:  # the entries that follow might be substituents too
            quiet = DefinitionReader(self.variables, [], self._text)
            rules.append(_doubted(Rule(quiet._list(tokens[end:limit], "")), SCOPE_DOUBT))
        return rules, end


def narrowed(broad: Term, narrow: Term) -> Term:
    return AllOf(parts=(*(broad.parts if isinstance(broad, AllOf) else (broad,)), narrow), words=narrow.words)


def _can_be_substituted(skeleton: Skeleton) -> bool:
    return not hasattr(skeleton, "holes") or bool(skeleton.holes) or bool(getattr(skeleton, "drawn", False))


def _doubted(rule: Rule, doubt: str) -> Rule:
    return replace(rule, least=0, term=AllOf(parts=(rule.term,), doubt=doubt))


def _stripped(tokens: Sequence[Token]) -> Sequence[Token]:
    while tokens and tokens[-1].type in SEPARATORS:
        tokens = tokens[:-1]
    return tokens


def _entry_end(tokens: Sequence[Token], start: int) -> int:
    """A comma or an "or" ends an entry, unless it stands between its adjectives or within its count of atoms."""
    counting = False
    for position in range(start, len(tokens)):
        kind = tokens[position].type
        counting = counting or kind == "HAVING"
        if kind in ("SUBSTITUTED_WITH", "SEMICOLON", "SUCH_AS"):
            return position
        if kind in SEPARATORS:
            before = next((token.type for token in tokens[start:position][::-1] if token.type not in SEPARATORS), "")
            after = next((token.type for token in tokens[position:] if token.type not in SEPARATORS), "")
            if not (before in LEADS_ON or after == "HAVING" or (counting and after in ("NUMBERS", "WHEN"))):
                return position
    return len(tokens)


def _last_of_list(tokens: Sequence[Token], position: int, limit: int) -> int:
    """A nested list ends with the entry after its "and" or "or"."""
    while position < limit:
        end = max(_entry_end(tokens, position), position + 1)
        following = [token.type for token in tokens[end : end + 2]]
        if following[:1] in (["AND"], ["OR"]) or following in (["COMMA", "AND"], ["COMMA", "OR"]):
            return _entry_end(tokens, end + 1 + (following[0] == "COMMA"))
        position = end + 1
    return limit
