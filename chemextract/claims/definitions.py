"""Reads the right-hand side of a definition: lists, nested lists of substituents, and "wherein said ..." clauses."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from lark import Token

from chemextract.claims.clauses import SCOPE_DOUBT, Clause, Effect, Subject, can_be_substituted, read_subject
from chemextract.claims.entries import qualified_by, read_entry, with_borrowed_limits
from chemextract.claims.lists import Entry, Lists, Reach, entries_of
from chemextract.claims.paraphrase import paraphrased
from chemextract.claims.substitution import Substitution, substituted, substitution_of, unlisted_on
from chemextract.claims.terms import (
    SUBSTITUENT,
    AllOf,
    AnyOf,
    Anything,
    Change,
    Numbers,
    Placed,
    Reference,
    Skeleton,
    Term,
    Without,
    alternatives,
    any_of,
    doubted,
    rewritten,
    unknown,
    with_rules,
)
from chemextract.claims.tidy import printed
from chemextract.claims.tokens import SEPARATORS, numbers_in, parsed, tokens_of

MOST_NESTED_LISTS = 60  # in one definition; long real ones have twenty
DEEPEST_LIST = 8
NARROWING = re.compile(
    r"\b(not|no|except|other than|excluding|but|unless|only|provided|when|if|which|that|each|both|having|with|is|are)\b"
)
WIDENING = re.compile(r"\b(optionally|may|can)\b(?!.*\b(not|no|only|except|unless|provided)\b)")
PLACE = re.compile(r"(?:attached|bonded|bound) to an? (?:\S+ )?(?:ring )?(carbon|nitrogen)(?: atom)? and (?:is )?")
UNIVERSAL = re.compile(r"\b(each|any|all|every|above|afore\w+|foregoing)")
OPEN_LIST = 'the list is open ("such as")'


class _NotUnderstood(Exception):
    """Words that may change the meaning of the whole definition."""


@dataclass
class DefinitionReader:
    """With a `name`, clauses that may be about other definitions are kept in `clauses`, with whether they applied."""

    variables: Collection[str]
    name: str | None = None
    unparsed: list[str] = field(default_factory=list)
    clauses: list[tuple[Clause, bool]] = field(default_factory=list)

    def read(self, text: str, depth: int = 0) -> Term:
        """What is not understood is added to `unparsed`, and makes the term broader but doubtful."""
        if placed := PLACE.match(text):
            return Placed(inner=self.read(text[placed.end() :]), element=placed[1][0].upper())
        words = paraphrased(text).rstrip(". ")
        tokens = tokens_of(words)
        numbers = [token for token in tokens if token.type not in (*SEPARATORS, "SELECTED")]
        if numbers and all(token.type == "NUMBERS" for token in numbers):
            return Numbers(values=frozenset().union(*map(numbers_in, numbers)), words=printed(text))
        entries = entries_of(tokens)
        try:
            if not entries or sum(entry.has_list for entry in entries) > MOST_NESTED_LISTS:
                raise _NotUnderstood(printed(text) or "an empty definition")
            options = _Definition(self, words, Lists(entries, self.variables)).options(0, len(entries), depth)
        except _NotUnderstood as error:
            return self.clouded(str(error))
        return any_of(options, printed(text)) if options else self.clouded(printed(text))

    def clouded(self, words: str) -> Term:
        self.unparsed += [words] * (words not in self.unparsed)
        return unknown(words)


@dataclass
class _List:
    """One list, while it is being read."""

    options: list[Term] = field(default_factory=list)
    group_start: int = 0  # the first option since a semicolon
    closed: bool = False  # its last "or" has been passed
    previous: list[Token] = field(default_factory=list)  # the entry whose adjectives the next may share
    clause: Subject | None = None  # what a further "and is substituted with" is about
    has_substituents: bool = False
    bare: Term | None = None  # the last option, before anything was hung from it


@dataclass
class _Definition:
    reader: DefinitionReader
    text: str
    lists: Lists

    def options(self, start: int, limit: int, depth: int, announced: bool = False) -> list[Term]:
        if depth > DEEPEST_LIST:
            raise _NotUnderstood(self._words(start, limit))
        items = self.lists.items(start, limit)
        if not items:
            return self._list(_List(), start, limit, depth, announced)
        after = (k for k in range(items[-1] + 1, limit) if self.lists.entries[k].role in ("clause", "all"))
        end = next(after, limit)
        options = [
            term for a, b in zip(items, [*items[1:], end], strict=True) for term in self._list(_List(), a, b, depth)
        ]
        return self._list(_List(options, closed=True), end, limit, depth)

    def _list(self, state: _List, start: int, limit: int, depth: int, announced: bool = False) -> list[Term]:
        entries, place, settled = self.lists.entries, start, start
        while place < limit:
            entry = entries[place]
            if entry.role == "group" and place > start and ";" in entry.before:
                state.group_start, state.closed, state.previous = len(state.options), False, []
            elif entry.role == "group" and place > start:
                state.closed = state.closed or entry.closes
            if entry.opening and not entry.tokens and entry.role == "group":  # "selected from", with nothing before it
                if self.lists.items(place + 1, limit):
                    return state.options + self.options(place + 1, limit, depth + 1)
                announced, start, place = True, place + 1, place + 1
                continue
            count = len(state.options) - state.group_start + (entry.role == "group")
            host_open = not state.closed and (announced or count > 1)
            reach = Reach(*[place + 1] * 4)
            if entry.has_list:
                reach = self.lists.reach(
                    place + 1, limit, host_open, entry.role == "group" and not state.options and not depth
                )
            if entry.role == "group":
                self._add(state, place, reach, depth, SCOPE_DOUBT * (place < settled))
            else:
                reach = self._modify(state, place, reach, limit, depth)
            place, settled = reach.resume, max(settled, reach.settled)
        return state.options

    def _add(self, state: _List, place: int, reach: Reach, depth: int, doubt: str) -> None:
        entry, kind = self.lists.entries[place], "".join(t.type for t in self.lists.entries[place].opening[:1])
        state.clause = None
        if kind == "SELECTED":
            term = self._chosen_from(entry, any_of(self.options(place + 1, reach.sure, depth + 1, True)))
        else:
            term = self._group(state, place, depth)
        state.options.append(doubted(term, doubt))
        state.bare = state.options[-1]
        if entry.opening and kind != "SELECTED":
            self._hang(state, place, reach, depth)

    def _group(self, state: _List, place: int, depth: int) -> Term:
        entry, variables = self.lists.entries[place], self.reader.variables
        words = self._spanned(entry.tokens)
        if entry.tokens[-1].type == "ASIDE" and len(entry.tokens) > 1:  # its brackets say how far it reaches
            aside = re.sub("^(?=the |said |each (?!of which))", "wherein ", entry.tokens[-1][1:-1])
            return self.reader.read(f"{self._spanned(entry.tokens[:-1], False)} {aside}", depth + 1)
        following = self.lists.entries[place + 1 : place + 2]
        if following and following[0].example and all(token.type == "NOUN" for token in entry.tokens):
            return Anything(words="such as", doubt=OPEN_LIST)
        after_heteroatoms = place and any(token.type == "HETEROATOMS" for token in self.lists.entries[place - 1].tokens)
        if after_heteroatoms and re.fullmatch(r"[NOS]|nitrogen|oxygen|sulfur", words):  # their list was cut short
            raise _NotUnderstood(self._words(place - 1, place + 1))
        term = read_entry(entry.tokens, variables)
        if term is None and len(entry.tokens) > 2 and all(token.type == "WORD" for token in entry.tokens):
            apart = [read_entry([token], variables) for token in entry.tokens]  # a list whose commas were lost
            term = any_of([one for one in apart if one]) if all(apart) else None
        if term is None:
            if NARROWING.search(words):
                raise _NotUnderstood(words)
            return self.reader.clouded(words)
        if entry.example and not state.options:
            state.options.append(Anything(words="such as", doubt=OPEN_LIST))
        term, state.previous = with_borrowed_limits(term, entry.tokens, state.previous, variables)
        if entry.tokens[-1].type == "OPTIONALLY_SUBSTITUTED":
            self._share(state, lambda group: unlisted_on(group, SCOPE_DOUBT), len(state.options))
        return replace(term, words=words)

    def _chosen_from(self, entry: Entry, listed: Term) -> Term:
        """ "An optionally substituted 5-membered heteroaryl selected from ..." is what its list names."""
        plain = [token for token in entry.tokens if token.type != "NOUN"]
        bare = all(token.type.endswith("SUBSTITUTED") for token in plain)
        kind = read_entry([*plain, Token("NOUN_RING", "ring")] if bare else entry.tokens, self.reader.variables)
        if kind is None:
            raise _NotUnderstood(self._spanned(entry.tokens))
        described = [part for part in alternatives(kind) if isinstance(part, Skeleton)]
        rules = [rule for part in described[:1] for rule in part.rules if not rule.in_name]
        listed = rewritten(listed, lambda group: with_rules(group, rules) if can_be_substituted(group) else group)
        names = frozenset() if bare else frozenset().union(*(part.names for part in described))
        listed = rewritten(
            listed, lambda group: replace(group, names=group.names | names) if isinstance(group, Skeleton) else group
        )
        linked = [token for token in plain if token.type == "QUALITY" and re.search("link|attach|bo[un]n?d", token)]
        return qualified_by(listed, linked) or self.reader.clouded(self._spanned(entry.tokens))

    def _hang(self, state: _List, place: int, reach: Reach, depth: int) -> None:
        """Applies an entry's opening to the last option, and where that may be meant to those before it."""
        entry, last = self.lists.entries[place], len(state.options) - 1
        if entry.opening[0].type == "EXCEPT":
            barred = self.options(place + 1, reach.sure, depth + 1)
            barred += [doubted(term, SCOPE_DOUBT) for term in self._perhaps(reach, depth)]
            state.options[:] = [Without(inner=t, barred=any_of(barred), words=t.words) for t in state.options]
            return
        substitution = self._substitution(place, reach, depth)
        state.options[last] = substituted(state.options[last], substitution)
        if state.closed and not state.has_substituents and substitution.verb == "substituted":
            self._share(state, lambda group: substitution.on(group, SCOPE_DOUBT), last)
        state.has_substituents = True

    def _share(self, state: _List, change: Change, end: int) -> None:
        state.options[state.group_start : end] = [
            rewritten(option, lambda group: change(group) if can_be_substituted(group) else group)
            for option in state.options[state.group_start : end]
        ]

    def _substitution(self, place: int, reach: Reach, depth: int) -> Substitution:
        entries = self.lists.entries
        opening = [token for token in entries[place].opening if token.type != "COMMA"]
        if opening[0].type != "VERB":  # "the substituents are ..."
            opening = [Token("VERB", "optionally substituted with"), *(t for t in opening if t.type != "IS")]
        verbs = (
            other.opening[0] for other in entries[:place][::-1] if other.opening and other.opening[0].type == "VERB"
        )
        if "likewise" in opening[0] and "optionally" in next(verbs, ""):
            opening[0] = Token("VERB", f"optionally {opening[0]}")
        if parsed(opening, "opening") is None:
            raise _NotUnderstood(self._words(place, reach.sure))
        options = self.options(place + 1, reach.sure, depth + 1, opening[-1].type == "SELECTED")
        each = len(options) > 1 and entries[reach.sure - 1].before.endswith(" and")
        return substitution_of(opening, options or [Reference(name=SUBSTITUENT)], self._perhaps(reach, depth), each)

    def _perhaps(self, reach: Reach, depth: int) -> list[Term]:
        """The entries that the host list reads too."""
        quiet = replace(self, reader=DefinitionReader(self.reader.variables))
        return quiet.options(reach.sure, reach.possible, depth + 1) if reach.sure < reach.possible else []

    def _modify(self, state: _List, place: int, reach: Reach, limit: int, depth: int) -> Reach:
        entry = self.lists.entries[place]
        if not state.options:
            raise _NotUnderstood(self._words(place, reach.sure))
        if entry.role == "also" and state.clause is None:
            if entry.before.endswith("or") and state.bare:
                both = AnyOf(options=(state.bare, state.options[-1]))
                state.options.append(both if "and/or" in entry.before else state.bare)
            self._hang(state, place, reach, depth)
            return reach
        subject = (
            state.clause if entry.role == "also" else read_subject(self._subject_words(place), self.reader.variables)
        )
        effect = subject and entry.opening and self._effect(subject, place, reach, depth)
        if not subject or not effect:
            return self._give_up(state, place, limit)
        first = state.group_start if entry.role == "all" and ";" not in entry.before else 0
        first = max(len(state.options) - subject.last, 0) if subject.last else first
        start = (entry.tokens or entry.opening)[0].start_pos or 0
        universal = UNIVERSAL.search(self.text[max(start - 16, 0) : entry.opening[0].start_pos].split("wherein")[-1])
        clause = Clause(self._words(place, reach.sure), subject, effect, ";" in entry.before, bool(universal))
        ours = not subject.owners or self.reader.name in subject.owners or self.reader.name is None
        changed = clause.applied(AnyOf(options=tuple(state.options[first:]))) if ours else None
        if isinstance(changed, AnyOf):
            state.options[first:] = changed.options
        elif self.reader.name is None or depth:
            return self._give_up(state, place, limit)
        self.reader.clauses += [(clause, bool(changed))] * (entry.role != "all" and not depth and not subject.last)
        state.clause, state.has_substituents = subject, True
        return reach

    def _effect(self, subject: Subject, place: int, reach: Reach, depth: int) -> Effect | None:
        entry = self.lists.entries[place]
        kind, about_substituents = (
            entry.opening[0].type,
            "substitu" in self._subject_words(place).replace("substituted", ""),
        )
        if kind == "OPTIONALLY_SUBSTITUTED":
            return unlisted_on
        if kind == "HAVING":
            return lambda group, doubt: _either(group, qualified_by(group, entry.opening), doubt)
        if kind == "VERB" or (about_substituents and kind != "EXCEPT"):
            return self._substitution(place, reach, depth).on
        if not subject.groups or kind == "EXCEPT" or reach.sure == place + 1:
            return None
        nested = self.lists.entries[place + 1 : reach.sure]
        marks = [token for other in nested for token in other.tokens if token.type not in SEPARATORS]
        if all(
            token.type in ("QUALITY", "SIZE", "UNSUBSTITUTED")
            for token in takewhile(lambda token: token.type != "HAVING", marks)
        ):  # "said ring is saturated"
            return lambda group, doubt: _either(group, qualified_by(group, marks), doubt)
        quiet = replace(self, reader=DefinitionReader(self.reader.variables))
        listed = any_of(quiet.options(place + 1, reach.sure, depth + 1, True))
        return (
            None if quiet.reader.unparsed else lambda group, doubt: _either(group, _in_place_of(group, listed), doubt)
        )

    def _give_up(self, state: _List, place: int, limit: int) -> Reach:
        """A clause that only permits something leaves the list's own entries sure."""
        entries = self.lists.entries
        end = next((k for k in range(place + 1, limit) if entries[k].role == "clause"), limit)
        words = self._words(place, end)
        if not WIDENING.search(words.split(";")[0]):
            raise _NotUnderstood(words)
        state.options.append(self.reader.clouded(words))
        return Reach(*[end] * 4)

    def _subject_words(self, place: int) -> str:
        return self._spanned(self.lists.entries[place].tokens, False)

    def _words(self, start: int, end: int) -> str:
        return self._spanned(
            [token for entry in self.lists.entries[start:end] for token in entry.tokens + entry.opening]
        )

    def _spanned(self, tokens: Sequence[Token], for_people: bool = True) -> str:
        words = self.text[tokens[0].start_pos : tokens[-1].end_pos] if tokens else ""
        return printed(words) if for_people else words


def _either(group: Term, narrower: Term | None, doubt: str) -> Term | None:
    return AnyOf(options=(narrower, doubted(group, doubt)), words=group.words) if doubt and narrower else narrower


def _in_place_of(group: Skeleton | Reference, listed: Term) -> Term | None:
    """ "Said heteroaryl is pyridyl or thienyl" keeps the substituents that the heteroaryl had."""
    if any(rule.in_name for rule in group.rules):
        return None
    listed = with_rules(listed, group.rules)
    if any(getattr(part, "noun", "") == "ring" for part in alternatives(listed)):  # "... is a saturated ring"
        listed = AllOf(parts=(group, listed))
    names = group.names if isinstance(group, Skeleton) else frozenset()
    return rewritten(
        listed, lambda part: replace(part, names=part.names | names) if isinstance(part, Skeleton) else part
    )
