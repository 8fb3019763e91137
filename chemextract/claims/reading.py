"""Reads the text of one claim into the parts of the `Claim` model."""

import re
from collections.abc import Callable

from chemextract.claims.model import Claim, Words
from chemextract.claims.numbering import PAGE_MARK, dependencies
from chemextract.claims.phrases import NAME, written_in_full
from chemextract.claims.preamble import (
    FORM_WORDS,
    FORMS_PHRASE,
    HIDDEN_SEMICOLON,
    OTHER_INGREDIENTS,
    USE,
    read_preamble,
    trimmed,
)
from chemextract.claims.statements import AS_BEFORE, Statement, statements_in
from chemextract.claims.terms import SUBSTITUENT
from chemextract.claims.tidy import DRAWING, printed, tidy

BOND_NOTE = re.compile(
    r"(?:each )?(?:[-=~]+|(?:the|a|each) (?:dashed|dotted|broken) (?:line|bond)s?|\{\?\})? ?(?:independently )?"
    r"(?:represents?|is|denotes?|indicates?) "
    r"(?:independently |either )*(?:a single (?:bond )?or (?:a )?double bond|a double (?:bond )?or "
    r"(?:a )?single bond|an optional (?:double )?bond)"
)
ATTACHMENT_NOTE = re.compile(
    r"[,;]? (?:and |wherein |where |in which )*(?:the |each |a )?(?:(?:wavy|wiggly|squiggly|dashed|dotted) (?:line"
    r"|bond)s?|asterisks?|symbol \S+|\*|#|\{\?\})(?: \(\S+\))? "
    r"(?:represents?|is|denotes?|indicates?|marks?|shows?|designates?) (?:the|a) (?:(?:point|site|position) of "
    r"(?:attachment|connection|bonding)|(?:attachment|bonding|binding) (?:point|site|position))"
    r"(?: to the (?:rest|remainder) of the (?:molecule|compound))?(?=[,;.]|$)"
)
MOST_CASE_STATEMENTS = 100
ENGLISH = re.compile(r"\b(the|of|is|are|wherein|compounds?|and|or)\b", re.IGNORECASE)
FOREIGN = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|\b(worin|wobei|dans laquelle)\b")
LABELLED_DRAWINGS = re.compile(
    r"((?:\b[A-Za-z]\d?-\d{1,2}(?:,? (?:or|and|to) |, )?)+):? ((?:\{[^{}]*\}(?:,? (?:or|and) |,? ?))+)"
)
GENERAL_CLAUSE = re.compile(
    r"; (?:and )?(?:wherein|where|in which)\b(?=[^;]*\bsubstituted (?:with|by))(?![^;]*\b(?:not|when|if)\b)"
)
LINE_OF_ITS_OWN = re.compile(rf",\n(?=(?:\(\w{{1,2}}\) )?(?:{NAME} (?:is|represents) |when |both ))")


def read_claim(number: int, marked: str, inherited: set[str]) -> Claim:
    """`inherited` are the variables of the claims before it."""
    marked = LINE_OF_ITS_OWN.sub(_break_at, re.sub(r"(§\d+§\s*)+$", "", marked.strip()))
    pieces = PAGE_MARK.split(marked)
    pages, before = list[tuple[int, int]](), 0
    for words, page in zip(pieces[::2], pieces[1::2], strict=False):
        before += len(tidy(words))
        pages.append((before, int(page)))
    text = tidy("".join(pieces[::2]))
    claim = Claim(number=number, pages=sorted({page for _, page in pages}), text=printed(text))
    text = DRAWING.sub(lambda drawing: drawing[0].replace(";", HIDDEN_SEMICOLON), text)
    claim.depends_on = dependencies(text, number)
    bond_note, forms = BOND_NOTE.search(text), " ".join(found[0] for found in FORMS_PHRASE.finditer(text))
    for pattern in (FORMS_PHRASE, OTHER_INGREDIENTS, BOND_NOTE, USE, ATTACHMENT_NOTE):
        text = pattern.sub(lambda match: ";".ljust(len(match[0])), text)  # the same length, so that pages stay in step
    preamble, statements = statements_in(text)
    forms += " " + " ".join(
        re.findall(r"\bsalts?\b|solvate|tautomer|stereoisomer|pro-?drug|N-oxide|isotop\w+", preamble)
    )
    claim.forms = [form for form, pattern in FORM_WORDS.items() if re.search(pattern, forms)]
    read_preamble(claim, preamble, inherited, next(iter(claim.pages), None))
    words = DRAWING.sub("", claim.text)
    if re.search(r"[^\W\d]{2}", words) and (not ENGLISH.search(words) or FOREIGN.search(words)):
        claim.doubts.insert(0, "the claim is not in English; pass a translation as text")
        claim.unparsed, claim.provisos = [claim.text], []
        claim.compounds = [compound for compound in claim.compounds if f"{{{compound}}}" in claim.text]
        return claim

    def words_at(statement: Statement, text: str) -> Words:
        page = next((page for position, page in reversed(pages) if position <= statement.position), None)
        return Words(text=trimmed(text) or "?", page=page)

    _file(claim, _with_tails_returned(statements, claim), words_at)
    _define_labels(claim)
    if claim.core:
        claim.unparsed += [bond_note[0].strip()] if bond_note and "~" not in claim.core else []
        claim.doubts += _cross_check(claim)
    return claim


def _break_at(match: re.Match[str]) -> str:
    """A line of its own is a new statement, unless the line before is only the "when ..." that leads to it."""
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    return match[0] if re.fullmatch(r"(?:\(\w+\) )?(?:when|if) [^,;]*", line) else ";\n"


def _with_tails_returned(statements: list[Statement], claim: Claim) -> list[Statement]:
    """In "R1 is H, OR5, wherein R5 is alkyl, or phenyl", the list of R1 goes on after the definition of R5."""
    host: Statement | None = None
    for statement in statements:
        if statement.kind == "proviso" and host and (clause := GENERAL_CLAUSE.search(statement.text)):
            statement.text, host.text = (
                statement.text[: clause.start()],
                host.text.rstrip(" ;,") + statement.text[clause.start() :],
            )
        if statement.kind != "definition":
            continue
        inline = re.search(r"(?<!;)(?<!; and) (?:wherein|where|in which|with),? $", statement.lead)
        if not host or not inline or not any(name in host.value for name in statement.names):
            host = statement
            continue
        listed, value = (trimmed(one.value, restore=False) for one in (host, statement))
        is_open = not re.search(r"\b(or|and)\b", listed)
        closures = list(re.finditer(r"[,;]? (?:or|and) (?=\S)", value))
        cut = re.search(r";(?! (?:and )?(?:wherein|where|each|the|said)\b)(?=.*\w)", value)
        if not cut and is_open and closures:
            after_own = re.compile(",").search(value, closures[0].end()) if len(closures) > 1 else None
            lone = closures[0] if closures[0][0].startswith(",") and "," not in value[: closures[0].start()] else None
            cut = lone or after_own
            if not cut and ("," in listed or "selected" in listed):
                claim.unparsed.append(f"or {', '.join(host.names)} goes on within: {trimmed(statement.text)}")
        if cut and (is_open or ";" in listed):
            host.text = host.text[: host.body - host.position] + listed + value[cut.start() :]
            statement.text = statement.text[: statement.body - statement.position] + value[: cut.start()]
    return statements


def _file(claim: Claim, statements: list[Statement], words_at: Callable[[Statement, str], Words]) -> None:
    joined = {
        name
        for statement in statements
        if statement.kind == "join"
        for name in re.findall(NAME, statement.text[: statement.body - statement.position])
    }
    definitions = all(statement.kind == "definition" for statement in statements)
    names = [name for statement in statements for name in statement.names]
    if (
        definitions
        and claim.depends_on
        and not claim.core
        and len(names) == len(set(names))
        and any(s.follows_or for s in statements[1:])
    ):
        # "m is 0 and/or n is 1" narrows neither variable; it asks that one of the two holds.
        claim.provisos.append(
            words_at(statements[0], "".join(statement.text for statement in statements).replace("and/or", "or"))
        )
        return
    place = 0
    while place < len(statements):
        statement, cases = statements[place], _cases(statements, place)
        if statement.kind == "join":
            claim.joins.append(words_at(statement, statement.text))
        elif statement.kind == "proviso":
            merged = (
                claim.provisos
                and place
                and statements[place - 1].kind == "proviso"
                and (
                    statement.follows_or
                    or len(trimmed(statements[place - 1].text).split()) < 5
                    and re.search("provi", statements[place - 1].text)
                )
            )
            text = (
                f"{claim.provisos.pop().text}{'; or' * statement.follows_or} {statement.text}"
                if merged
                else statement.text
            )
            claim.provisos.append(words_at(statement, text))
        elif len(cases) > 1:
            _define_by_cases(claim, cases, joined, words_at)
        elif not AS_BEFORE.match(statement.value) or not claim.depends_on:
            _define(claim, statement, words_at)
            if place and statement.follows_or and statements[place - 1].kind == "definition":
                claim.unparsed.append(f"or {trimmed(statements[place - 1].text + statement.text)}")
        place += max(sum(map(len, cases)), 1)


def _define(claim: Claim, statement: Statement, words_at: Callable[[Statement, str], Words]) -> None:
    drawn_once = len(statement.names) == 1 and "m:" in (claim.core or "") and statement.text.startswith("each ")
    words = words_at(statement, "each " * drawn_once + statement.value)  # the word hints that there may be several
    for name in statement.names:
        if (
            claim.variables.setdefault(name, words.model_copy()).text != words.text
        ):  # given twice, perhaps by a misreading
            claim.unparsed.append(f"or {trimmed(statement.text)}")


def _cases(statements: list[Statement], start: int) -> list[list[Statement]]:
    """The runs of definitions from `start` that "or" parts, if each defines the same variables."""
    cases: list[list[Statement]] = [[]]
    for statement in statements[start : start + MOST_CASE_STATEMENTS]:
        wanted, have = ({name for other in case for name in other.names} for case in (cases[0], cases[-1]))
        if statement.kind != "definition":
            break
        if wanted & set(statement.names) and have == wanted:
            cases.append([statement])
        elif len(cases) == 1 or (have != wanted and set(statement.names) <= wanted - have):
            cases[-1].append(statement)
        else:
            break
    same = len({frozenset(name for other in case for name in other.names) for case in cases}) == 1
    return cases if same and len(cases) > 1 and cases[-1][0].follows_or else []


def _define_by_cases(
    claim: Claim, cases: list[list[Statement]], joined: set[str], words_at: Callable[[Statement, str], Words]
) -> None:
    """Each variable may take any of its values, and a proviso says which go together."""
    names = dict.fromkeys(name for statement in cases[0] for name in statement.names)
    for name in names:
        values = dict.fromkeys(trimmed(other.value) for case in cases for other in case if name in other.names)
        claim.variables[name] = words_at(cases[0][0], "; or ".join(values))
    if len(names) > 1:
        text = "; or ".join(" and ".join(trimmed(statement.text) for statement in case) for case in cases)
        claim.provisos.append(words_at(cases[0][0], text + "; or they are joined" * bool(joined & set(names))))


def _define_labels(claim: Claim) -> None:
    """In "Q is Q-1 or Q-2: {...} {...}", each label stands for a drawing."""
    labels: dict[str, Words] = {}
    for words in claim.variables.values():
        for match in LABELLED_DRAWINGS.finditer(words.text):
            names, drawings = re.findall(r"[A-Za-z]\d?-\d+", written_in_full(match[1])), DRAWING.findall(match[2])
            drawings = drawings if len(drawings) == len(names) else ["{?}"] * len(names)
            labels |= {
                name: Words(text=drawing, page=words.page) for name, drawing in zip(names, drawings, strict=True)
            }
        words.text = trimmed(LABELLED_DRAWINGS.sub(lambda match: written_in_full(match[1]) + ", ", words.text)) or "?"
    claim.variables = claim.variables | {name: words for name, words in labels.items() if name not in claim.variables}


def _cross_check(claim: Claim) -> list[str]:
    """A variable that is defined but used nowhere means that the formula, or the text, was misread."""
    uses = " ".join([claim.core or "", *claim.other_cores, *(words.text for words in claim.joins)])
    for name in (name for name in claim.variables if name != SUBSTITUENT):
        others = " ".join(words.text for other, words in claim.variables.items() if other != name)
        pattern = (
            rf"(?<![a-z]){re.escape(name)}(?![a-z])|[)O]{re.escape(name)}"
            if name.islower()
            else re.escape(name) + r"(?![a-z'])(?!\d[^\W\d]|(?<=\d)\d|\d+[;$])"
        )
        if not re.search(pattern, f"{uses} {others}"):
            return [f"{name} is defined, but is in neither the formula nor another definition; check `core`"]
    return []
