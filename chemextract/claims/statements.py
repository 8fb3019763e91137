"""Cuts the body of a claim into statements: definitions, joins and provisos."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from chemextract.claims.phrases import COUNTED, DEFINING_VERB, JOIN_VERB, NAME, SUM, Phrases
from chemextract.claims.terms import SUBSTITUENT
from chemextract.claims.tidy import DRAWING

PROVISO = (
    r"\b(?:provided,? (?:however,? |further |also |only )?that|(?:with|subject to|under) the (?:further )?"
    r"(?:provisos?|provision|conditions?),?(?: that)?"
    r"|with the exception (?:of|that)|on condition that|except(?:ing)? (?:that|for (?=the|comp))|excluding (?=the"
    r"|comp|\S*\d-|\{)"
    r"|(?:wherein|but|and) the compound(?: of [Ff]ormula \S+)? is (?:not|other than))\b:?"
)
SUBSTITUTION_RULE = (
    r"\b(?:(?:the |each |said )?(?:optional )?substitu(?:tion|ents?) (?:in|on|of|for) (?:any of |each of "
    r"|each )?the (?:defined |said )?"
    r"(?:optionally )?substituted groups? (?:is|are)(?: substitution)?(?: at 1 or more (?:available )?positions by)?"
    r"|(?:the term )?(?:optionally )?substituted (?:means|refers to|denotes)(?: (?:that the group is )?"
    r"(?:optionally )?substitut\w+ (?:with|by))?)"
    r"(?: 1 or more)?(?: suitable)?(?: groups| substituents)? "
)
OPENING = re.compile(
    rf"(?P<proviso>{PROVISO})|(?P<rule>{SUBSTITUTION_RULE})|(?<![\w'(=-])(?:(?P<sum>{SUM})(?= ?[=≥≤‹›]| (?:is|equals"
    r"|does|must|cannot))"
    rf"|(?P<condition>(?:when|if|whenever) (?:both |(?:{COUNTED}) of )?|{COUNTED} of |(?:at least|at most"
    r"|no more than|only) \d+ |neither )?"
    rf"(?P<subject>{Phrases().subject.pattern}))"
)
ADDS_TO_A_DEFINITION = re.compile(
    r"(?:(?:optionally|further|may|be|each|independently|additionally|either|unsubstituted,? or(?: is)?|(?:mono|di"
    r"|tri)-,?(?: or| to)?) )*"
    r"(?:(?:mono|di|tri|poly)-?)?(?:substituted,? (?:with|by|on|at|independently|once|up to|\d)|fused (?:to|with))"
)
AS_BEFORE = re.compile(
    r"(?:each |all )?(?:as|the same as) (?:previously |hereinbefore )?(?:defined|described|set forth|recited|in"
    r"|claimed)\b"
)
ANOTHER_DEFINITION = re.compile(
    rf"(?:,|,? and|,? wherein) ({NAME})(?:(?:,| and|, and) {NAME})* (?:is|are|represents?) "
)
BRACKET = re.compile(r"(?<=[\s,])[(\[](?:(?:wherein|where|in which|in the formula),?:? )*")
DEEPEST_BRACKETS = 8


@dataclass
class Statement:
    position: int
    kind: str  # definition, join or proviso
    names: tuple[str, ...] = ()
    body: int = 0  # where a definition's right-hand side begins
    text: str = ""  # all of it, up to the next statement
    lead: str = ""  # the last words before it

    @property
    def value(self) -> str:
        return self.text[self.body - self.position :]

    @property
    def follows_or(self) -> bool:
        return bool(re.search(r"(?:\bor|\balternatively),? ?(?:wherein,? |in which )?(?:\(?\w{1,3}\) )?$", self.lead))


def statements_in(text: str) -> tuple[str, list[Statement]]:
    """The preamble, and the statements. Those in brackets come after the statement that holds them."""
    segments = list(_segments(text, 0))
    found: list[Statement] = []
    preamble = text
    for rank, segment in enumerate(segments):
        starts = _starts(segment)
        for start, end in zip(starts, [*(other.position for other in starts[1:]), len(segment)], strict=False):
            start.text, start.lead = (
                segment[start.position : end],
                segment[max(start.position - 40, 0) : start.position],
            )
        if not rank:
            preamble = segment[: starts[0].position if starts else None]
        found += (statement for start in starts for statement in _with_join_apart(start))
    return preamble, found


def _with_join_apart(statement: Statement) -> list[Statement]:
    """In "R1 and R2 are H or, with the nitrogen, form a ring", the join has no subject of its own."""
    for word in (
        re.finditer(r"\bor(?: (?:they|both|these))?(?=[, ])", statement.text) if len(statement.names) > 1 else ()
    ):
        if verb := JOIN_VERB.match(statement.text, word.end()):
            subject, position = " and ".join(statement.names), statement.position + word.start()
            join = Statement(
                position, "join", (), position + len(subject + verb[0]), subject + statement.text[word.end() :], "or "
            )
            return [replace(statement, text=statement.text[: word.start()]), join]
    return [statement]


def _segments(text: str, depth: int) -> Iterator[str]:
    """The text without its bracketed statements, then each of those, with every word in its old position."""
    masked, inner, position = _masked(text), [], 0
    while depth < DEEPEST_BRACKETS and (match := BRACKET.search(masked, position)):
        position = match.end()
        subject = Phrases().subject.match(f"{masked[: position - 1]} {masked[position:]}", position)
        end = subject and _closing(masked, match.start())
        verb = subject and (DEFINING_VERB.match(masked, subject.end()) or JOIN_VERB.match(masked, subject.end()))
        if verb and end and not ADDS_TO_A_DEFINITION.match(masked, verb.end()):
            inner.append(" " * position + text[position:end])
            text, position = text[: match.start()] + " " * (end + 1 - match.start()) + text[end + 1 :], end
    yield text
    for segment in inner:
        yield from _segments(segment, depth + 1)


def _closing(text: str, start: int) -> int | None:
    depth = 0
    for bracket in re.compile(r"[()\[\]]").finditer(text, start):
        depth += 1 if bracket[0] in "([" else -1
        if not depth:
            return bracket.start()
    return None


def _masked(text: str) -> str:
    return DRAWING.sub(lambda match: "#" * len(match[0]), text)


def _starts(text: str) -> list[Statement]:
    masked, starts = _masked(text), list[Statement]()
    position, quiet_until, in_provisos, defined = 0, 0, False, set[str]()
    while match := OPENING.search(masked, position):
        position = max(match.end(), position + 1)
        if match.start() < quiet_until and not match["proviso"]:
            continue
        start = _statement(match, masked)
        if isinstance(start, int):
            position = start
            continue
        if in_provisos and start.kind == "definition" and defined >= set(start.names):
            start.kind = "proviso"
        starts.append(start)
        position = max(position, start.body)
        defined.update(start.names)
        if start.kind == "proviso":
            in_provisos = in_provisos or bool(match["proviso"])
            quiet_until = _proviso_end(masked, match, defined)
    return starts


def _proviso_end(text: str, match: re.Match[str], defined: set[str]) -> int:
    """At a semicolon, at the next "when", or at the first definition of a variable after its own verbs."""
    conditional = bool(re.match("when|if", match[0]))
    next_one = r",? (?:and |or )?" if conditional else r"(?:,? (?:and|or) |, )"
    endings = r";|$" if match["proviso"] else rf";|$|{next_one}(?:\(?\w{{1,3}}\) )?(?=when |if )"
    end = next(re.compile(endings).finditer(text, match.end())).start()
    others = () if match["proviso"] else ANOTHER_DEFINITION.finditer(text, match.end(), end)
    return next((o.start() for rank, o in enumerate(others) if o[1] not in defined and (rank or not conditional)), end)


def _statement(match: re.Match[str], text: str) -> Statement | int:
    """The statement that begins here, or else where to search on."""
    if match["proviso"] or match["sum"]:
        return Statement(match.start(), "proviso")
    if match["rule"]:
        return Statement(match.start(), "definition", (SUBSTITUENT,), match.end())
    names, subject, before = (
        Phrases().names(match["subject"]),
        match["subject"],
        text[max(match.start() - 24, 0) : match.start()],
    )
    join, verb = JOIN_VERB.match(text, match.end()), DEFINING_VERB.match(text, match.end())
    if not names or not (join or verb or re.match(r" (cannot|must|does not|do not)\b", text[match.end() :])):
        return match.end()
    is_pair = len(names) > 1 or re.search(r"\b2 |adjacent|pair|geminal|vicinal", match[0])
    # The first name may be the last entry of the list before: "R3 is H or R5, R4 is ...".
    first = re.match(rf"(?:\d |each )?{NAME}(?: groups?| substituents?)?(?:,(?: and| or)?| and| or) ", match[0])
    ends_list = re.search(r"\b(with|by|from|is|are|\d|more)(?<!; with) $", before) or (
        re.search(r"[^,;] or $", before) and not join and first and "," in first[0]
    )
    if (
        first
        and not (verb and "being" in verb[0])
        and (ends_list or (len(names) > 1 and names[0] in names[1:] and not join))
    ):
        return match.start() + first.end()
    if join and is_pair and not re.match("when|if", match[0]) and " not " not in join[0]:
        return Statement(match.start(), "join", body=join.end())
    negative = not verb or re.match(
        r"((selected from )?any (1 )?of (groups of )?the following (cases|combinations|\(\w+\), )|not|other than"
        r"|never|different|the same(?! or| as (def|in))|only)(?![a-z])",
        text[verb.end() :],
    )
    conditional = verb and re.compile(
        rf"(?:(?! and )[^,;]){{1,60}}? (?:when|if) {NAME} (?:is|are)\b[^,;]*(?:[;.]|$|, and|, or)"
    ).match(text, verb.end())
    if match["condition"] or conditional or (negative and (not join or " not " in join[0])):
        return Statement(match.start(), "proviso")
    named_in_passing = re.search(r"\b(of|for|in|by|with|on|to|at|than|as) $", before.replace("; with ", ""))
    if not verb or (named_in_passing and "being" not in verb[0]) or ADDS_TO_A_DEFINITION.match(text, verb.end()):
        return match.end()
    if (
        len(names) > 1
        and " or " in subject
        and not re.search("each|independently", subject + verb[0])
        and first
        and not re.search(r"(wherein|[;:]),? $", before)
    ):
        return match.start() + first.end()
    if " or " in subject and not re.search("each|independently", subject + verb[0]):
        return Statement(match.start(), "proviso")  # "R1 or R2 is halo"
    singular = re.match(r" (is|represents|denotes)\b(?! each| independently)", verb[0]) and not re.match(
        "each|any", subject
    )
    if len(names) > 1 and singular and first and not re.search(r"(wherein|which|[;:]|; and),? $|^\s*$", before):
        return match.start() + first.end()
    return Statement(match.start(), "definition", names, verb.end())
