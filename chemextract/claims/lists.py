"""Cuts a definition into entries, and works out how far the list that hangs from an entry reaches."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lark import Token

from chemextract.claims.tokens import SEPARATORS

LEADS_ON = ("QUALITY", "SIZE", "UNSUBSTITUTED", "CARRYING", "LEAD")  # an entry cannot end with one of these
CLAUSE_VERBS = ("VERB", "HAVING", "IS", "OPTIONALLY_SUBSTITUTED", "SELECTED")
ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
SERIES = {"1": [str(number) for number in range(1, 400)], "a": list("abcdefghijklmnopqrstuvwxyz"), "i": ROMAN}
FOR_ALL = re.compile(r"(?:and )?(each|all|any|both|either|which are|that are)\b")


@dataclass
class Entry:
    """`role` is "group"; "also" or "all" for a further opening, on one group or on each; or "clause"."""

    tokens: list[Token] = field(default_factory=list)  # of a clause: its subject
    before: str = ""  # what parts it from the last entry, such as ", or"
    role: str = "group"
    opening: list[Token] = field(default_factory=list)  # the words that lead on to a list of its own
    example: bool = False  # it follows "such as"
    label: str = ""  # such as the b of (b)

    @property
    def closes(self) -> bool:
        return self.before.endswith(("or", "and"))

    @property
    def has_list(self) -> bool:
        return bool(self.opening) and self.opening[0].type not in ("HAVING", "OPTIONALLY_SUBSTITUTED")


class Reach(NamedTuple):
    """A nested list ends at `sure`, or perhaps at `possible`. Its host goes on at `resume`, surely from `settled`."""

    sure: int
    possible: int
    resume: int
    settled: int


def entries_of(tokens: Sequence[Token]) -> list[Entry]:
    entries, position, fresh = list[Entry](), 0, Entry()
    while position < len(tokens):
        token, end = tokens[position], position + 1
        last = entries[-1] if entries else None
        if token.type in SEPARATORS:
            fresh.before += f" {token}" if token.type in ("OR", "AND") else str(token)
        elif token.type == "ENUMERATOR":
            fresh.label = token.strip("()")
        elif token.type == "SUCH_AS":
            fresh.example = True
        elif token.type == "WHEREIN":
            end = _read_clause(tokens, end, fresh)
            entries, fresh = [*entries, fresh], Entry()
        elif token.type in ("VERB", "EXCEPT", "SELECTED") or (
            token.type == "OPTIONALLY_SUBSTITUTED" and FOR_ALL.match(token) and _ends_here(tokens, end)
        ):
            end = _opening_end(tokens, position)
            role = "all" if FOR_ALL.match(token) and token.type != "SELECTED" else "also"
            joined = token.startswith("and ") or fresh.closes or ";" in fresh.before
            if last and last.role == "group" and not last.opening and role == "also" and not joined:
                last.opening = list(tokens[position:end])
                last.role = "clause" if re.match(r"(is|are) ", token) and token.type == "VERB" else "group"
            else:
                fresh.role = "group" if token.type == "SELECTED" else role
                fresh.opening = list(tokens[position:end])
                entries.append(fresh)
            fresh = Entry()
        elif (
            token.type == "NUMBERS"
            and fresh.closes
            and len(entries) > 1
            and entries[-2].opening[1:]
            and entries[-2].opening[1].type == "NUMBERS"
        ):
            verb = Token.new_borrow_pos("VERB", "likewise substituted with", token)  # "with 1 R2 and 0-2 R3"
            end = position + _opening_end([verb, *tokens[position:]], 0) - 1
            fresh.role, fresh.opening = "also", [verb, *tokens[position:end]]
            entries, fresh = [*entries, fresh], Entry()
        else:
            end = _entry_end(tokens, position)
            fresh.tokens = [token for token in tokens[position:end] if token.type != "ENUMERATOR"]
            entries.append(fresh)
            fresh = Entry()
        position = end
    return entries


def _ends_here(tokens: Sequence[Token], position: int) -> bool:
    return position == len(tokens) or tokens[position].type in (*SEPARATORS, "WHEREIN")


def _read_clause(tokens: Sequence[Token], start: int, clause: Entry) -> int:
    def is_end(k: int) -> bool:  # "said alkyl and said aryl are ..." is one clause
        has_verb = any(token.type in CLAUSE_VERBS for token in tokens[start:k])
        return tokens[k].type == "SEMICOLON" or (tokens[k].type == "WHEREIN" and has_verb)

    stop = next(filter(is_end, range(start, len(tokens))), len(tokens))
    verbs = (
        k
        for k in range(start, stop)
        if tokens[k].type in CLAUSE_VERBS and (tokens[k].type != "OPTIONALLY_SUBSTITUTED" or _ends_here(tokens, k + 1))
    )
    verb = next(verbs, stop)
    end = stop if verb == stop else _opening_end(tokens, verb)
    clause.role, clause.tokens, clause.opening = "clause", list(tokens[start:verb]), list(tokens[verb:end])
    return end


def _opening_end(tokens: Sequence[Token], start: int) -> int:
    if tokens[start].type == "HAVING":
        return _entry_end(tokens, start)
    end = start + 1
    if tokens[start].type in ("VERB", "IS"):
        kinds = ("NUMBERS", "TIMES", "ADDITIONAL", "NOUN", "SELECTED")
        while end < len(tokens) and tokens[end - 1].type != "SELECTED":
            if tokens[end].type not in kinds and [token.type for token in tokens[end : end + 2]] != [
                "COMMA",
                "SELECTED",
            ]:
                break
            end += 1
    return end


def _entry_end(tokens: Sequence[Token], start: int) -> int:
    """A comma or an "or" ends an entry, unless it stands between its adjectives or within its count of atoms."""
    counting, before = False, ""
    for position in range(start, len(tokens)):
        token = tokens[position]
        counting = counting or token.type == "HAVING"
        if position > start and (
            token.type in ("VERB", "SEMICOLON", "SUCH_AS", "WHEREIN", "EXCEPT", "SELECTED")
            or (token.type == "ENUMERATOR" and not counting)
            or (token.type == "OPTIONALLY_SUBSTITUTED" and FOR_ALL.match(token))
            or (token.startswith("{") and before == "WORD")
        ):
            return position
        if token.type in SEPARATORS:
            place = next(
                (k for k in range(position, len(tokens)) if tokens[k].type not in (*SEPARATORS, "ENUMERATOR")), -1
            )
            after = tokens[place].type if place > 0 else ""
            trailing = (
                after == "OPTIONALLY_SUBSTITUTED" and _ends_here(tokens, place + 1) and not FOR_ALL.match(tokens[place])
            )
            unfinished = before in LEADS_ON and (
                after in LEADS_ON
                or after.endswith("SUBSTITUTED")
                or not any(t.type == "WORD" for t in tokens[start:position])
            )
            unfinished = unfinished or (before == "OPTIONALLY_SUBSTITUTED" and position == start + 1)
            counted = counting and after in ("NUMBERS", "WHEN", "OPTIONALLY")
            if not (unfinished or trailing or counted or after in ("HAVING", "WHICH_IS", "LINKED")):
                return position
        elif token.type != "ENUMERATOR":
            before = token.type
    return len(tokens)


class Lists:
    """English marks only the last entry of a list, so a list within a list is often ambiguous."""

    def __init__(self, entries: list[Entry], variables: Collection[str]) -> None:
        self.entries, self.variables = entries, variables
        self.reach = cache(self._reach)

    def items(self, start: int, limit: int) -> list[int]:
        """Where each item begins, if the list at `start` is numbered or lettered."""
        series = SERIES.get(self.entries[start].label, []) if start < limit else []
        found: list[int] = []
        for place in range(start, limit) if series else ():
            label = self.entries[place].label
            if series[len(found) : len(found) + 1] == [label]:
                found.append(place)
            elif label == series[0]:
                break  # another list begins, which might go on with the same labels
        return found if len(found) > 1 else []

    def _reach(self, start: int, limit: int, host_open: bool, host_alone: bool) -> Reach:
        """`host_open`: the host list still lacks its last entry. `host_alone`: it has had only one so far."""
        entries, opening = self.entries, self.entries[start - 1].opening
        if items := self.items(start, limit):
            after = (k for k in range(items[-1] + 1, limit) if entries[k].role == "clause" or ";" in entries[k].before)
            return Reach(*[next(after, limit)] * 4)
        announced = opening[-1].type == "SELECTED" or opening[-1].endswith(":")
        places = self._siblings(start, limit, announced)
        count, second = len(places) - 1, places[min(1, len(places) - 1)]
        if count <= 1:
            return Reach(*[second] * 4)
        closures = [k for k in range(1, count) if entries[places[k]].closes]
        plain = next((place for place in places[1:-1] if entries[place].has_list), places[-1])
        numbered = any(token.type in ("NUMBERS", "TIMES") for token in opening)
        named = self._is_variable(start) and not self._is_variable(second)
        whole = named or (
            numbered and entries[start].tokens[-1:] and entries[start].tokens[-1].type in ("NOUN", "ELEMENT_ATOMS")
        )
        if announced:
            if named and host_open and len(closures) < 2:
                return Reach(*[second] * 4)
        elif whole and (host_open or entries[second].has_list or entries[second].before.startswith(",")):
            return Reach(*[second] * 4)
        elif (
            entries[second].before.startswith(", ")
            or (host_open and len(closures) < 2)
            or (plain < places[(closures or [count])[0]] and (host_open or host_alone))
            or (host_alone and plain == second)
        ):
            return Reach(second, plain, second, second)
        last = closures[0] if closures else count - 1
        while last + 1 < count and entries[places[last + 1]].before == " or" == entries[places[last]].before:
            last += 1
        end = places[last + 1]
        if end == places[-1]:
            unsettled = host_alone and not announced and not numbered and not self._is_variable(start)
            return Reach(end, end, second if unsettled else end, end)
        if host_open or entries[end].closes:
            return Reach(*[end] * 4)
        return Reach(end, places[-1], end, places[-1])

    def _siblings(self, start: int, limit: int, announced: bool) -> list[int]:
        """Where each entry that could belong to the list at `start` begins, and where the last one ends."""
        entries, places, place = self.entries, list[int](), start
        while place < limit:
            entry = entries[place]
            by_semicolons = announced and (len(places) < 2 or ";" in entries[places[1]].before)
            if entry.role == "all" and len(places) > 1 and ";" not in entry.before:
                place = self._end(place, limit, False)
                continue
            if entry.role != "group" or (places and ";" in entry.before and not by_semicolons):
                break
            closed = entry.closes or any(entries[other].closes for other in places[1:])
            places.append(place)
            place = self._end(place, limit, not closed and (announced or len(places) > 1))
        return [*places, place]

    def _end(self, place: int, limit: int, host_open: bool) -> int:
        return self.reach(place + 1, limit, host_open, False).resume if self.entries[place].has_list else place + 1

    def _is_variable(self, place: int) -> bool:
        words = [token for token in self.entries[place].tokens if token.type != "NOUN"]
        return len(words) == 1 and words[0].strip("-") in self.variables
