"""Cuts the text of claims into the parts of the `Claim` model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chemextract.chem import read_cxsmiles
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.entries import numbers_in
from chemextract.claims.model import Claim, Form, Words
from chemextract.claims.phrases import DEFINING_VERB, JOIN_VERB, NAME, Phrases
from chemextract.claims.tidy import DRAWING, tidy
from chemextract.claims.vocabulary import SUBSTITUENT
from chemextract.claims.words import printed
from chemextract.errors import NotationError

PAGE_MARK = re.compile(r" ?§(\d+)§")  # where a new page begins, in text taken from a document
CLAIM_NUMBER = re.compile(
    r"(?:^|(?<=\n))[ \t]*(?:§\d+§\s*)?(?:Claim )?(\d{1,3})(?:\.? ?[-–] ?(\d{1,3}))? ?[.)．、](?!\d)\s*(?=[^\sa-z])"
)
UNNUMBERED_CLAIM = re.compile(r"(?<=\.)(?: ?-->)?\s*\n(?=(?:An?|The|Use) )")
DEPENDENCY = re.compile(
    r"\bclaims? (\d+(?:(?:,? (?:to|or|and|through) |-|, ?)(?:claim )?\d+)*)|\b(preceding|previous|foregoing) claims?",
    re.IGNORECASE,
)
FORM_WORDS: dict[Form, str] = {
    "salts": r"\bsalts?\b", "solvates": r"solvate|hydrate", "tautomers": r"tautomer", "isotopes": r"isotop|deuterated",
    "stereoisomers": r"isomer|enantiomer|diastereo|racem", "derivatives": (r"prodrug|N-oxide|metabolite"
r"|\besters?\b[^;]{0,60}thereof"),
}  # fmt: skip
_FORM = (
    r"(?:an?|or|and|and/or|the|its|their|any|of|pharmaceutically|pharmacologically|physiologically|agriculturally|cosmetically|acceptable|addition|acid|base|forms?|free"
    r"|salts?|solvates?|hydrates?|tautomer\w*|isotop\w+|(?:stereo-?)?isomer\w*|enantiomers?|diastereo\w+|racem\w+|polymorphs?|prodrugs?|N-oxides?|esters?|mixtures?|deuterated|derivatives?|analogs?)"
)
FORMS_PHRASE = re.compile(
    rf"[,;]? ?\b(?:{_FORM},? ){{0,30}}(?:salts?|solvates?|stereoisomers?|tautomers?),? "
    rf"(?:{_FORM},? ){{0,30}}(?:thereof|of (?:any of )?the (?:same|foregoing))"
)
OTHER_INGREDIENTS = re.compile(
    r"[,;]? (?:and|together with|in admixture with),? (?:\(?[b-d]\) )?(?:an?|at least 1|1 or more) "
    r"(?:[\w-]+ ){0,4}(?:carrier|excipient|diluent|agent|adjuvant|vehicle)\b[^;{]*$"
)
PROVISO = re.compile(
    r"\b(?:provided,? (?:however,? |further )?that|with the provisos? that|with the exception of"
    r"|except(?:ing)? (?:that|for)|excluding)\b:?"
)
CONDITION_START = (
    r"(?:(?:when|if) |(?:at least|at most|no more than|not more than|only|exactly) \d+ of |(?:\d+|none"
    r"|neither) of |both )"
)
SUBSTITUTION_RULE = re.compile(
    r"\b(?:the |each |said )?(?:optional )?substitu(?:tion|ents?) (?:in|on|of|for) (?:any of |each of "
    r"|each )?the (?:defined |said )?(?:optionally )?substituted groups? (?:is"
    r"|are)(?: substitution)?(?: at 1 or more (?:available )?positions by)?(?: 1 or more)?(?: suitable)?(?: groups)? "
)
BOND_NOTE = re.compile(
    r"(?:[-=~]+|the (?:dashed|dotted|broken) (?:line|bond)|\{\?\})? ?(?:represents|is|denotes|indicates) "
    r"(?:either )?(?:a single (?:bond )?or (?:a )?double bond|an optional double bond)"
)
LEFT_OVER = re.compile(
    r"^(?:[\s,;:.]|and/or\b|and\b|or\b|wherein\b|where\b|in which\b|with\b)+|(?:[\s,;:.]|\band/or|\band|\bor"
    r"|\bwherein|\bwhere|\bin which|\bwith|\balternatively)+$"
)
ENGLISH = re.compile(r"\b(the|of|is|wherein|compound|and|or)\b", re.IGNORECASE)
STRUCTURAL = re.compile(
    r"substitu|alk|aryl|cycl|\bring\b|carbon atoms|\bnot\b|other than|configuration|\bcompound (?:is|has)\b|group"
)
DEPENDENT_COMPOUND = re.compile(
    r"(?:An?|The) compounds? .*?\bclaims?\b(?: \d+(?:(?:,? (?:to|or|and) |-|, ?)\d+)*)?(.*?)(?: for use\b.*)?$"
)
FRAMING = re.compile(
    r"\b(?:the|and|wherein|which|that|said|compounds?|has|having|represented|following|general|structur\w+|formula\w*"
    r"|selected|chosen|from|group|consisting|[IVX]+[a-z]?)\b",
    re.IGNORECASE,
)
NAMED_COMPOUND = re.compile(
    r"[A-Za-z(\[\d][^\s;:]*(?:yl|oxy|oro|ino|\d-)[^\s;:]{6,}(?: (?:acid|ester|[a-z]+(?:ide|ate)))*"
)


@dataclass
class _Start:
    position: int
    kind: str  # definition, join or proviso
    names: tuple[str, ...] = ()
    body: int = 0


def split_claims(text: str) -> Iterator[tuple[int, str]]:
    """Each claim's number and text. Cancelled claims are left out. Claims with no numbers are counted from 1."""
    starts, last = [], 0
    for match in CLAIM_NUMBER.finditer(text):
        opens_claim = re.match(
            r"(An?|The|Use|Compounds?|Method|Process|Pharmaceutical)\b|\((cancel|delet)",
            text[match.end() :],
            re.IGNORECASE,
        )
        if int(match[1]) == last + 1 or (int(match[1]) > last and opens_claim):
            starts.append(match)
            last = int(match[2] or match[1])
    if not starts and text.strip():
        yield from enumerate(UNNUMBERED_CLAIM.split(text), 1)
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        marks = PAGE_MARK.findall(text, 0, start.end())
        body = text[start.end() : following.start() if following else None]
        if not re.match(r"\((cancell?ed|deleted)", body, re.IGNORECASE):
            yield int(start[1]), "".join(f"§{page}§ " for page in marks[-1:]) + body


def read_claim(number: int, marked: str, inherited: set[str]) -> Claim:
    """`inherited` are the variables of the claims before it."""
    marked = re.sub(r"(§\d+§\s*)+$", "", marked.strip())
    marked = re.sub(
        rf",\n(?={NAME} (?:is|represents) |when |both )", ";\n", marked
    )  # a line of its own is a new statement
    pages = [
        (len(tidy(PAGE_MARK.sub("", marked[: mark.start()]))), int(mark[1])) for mark in PAGE_MARK.finditer(marked)
    ]
    text = tidy(PAGE_MARK.sub("", marked))
    claim = Claim(number=number, pages=sorted({page for _, page in pages}), text=printed(text))
    claim.depends_on = _dependencies(text, number)
    claim.forms = [form for form, pattern in FORM_WORDS.items() if re.search(pattern, text)]
    bond_note = BOND_NOTE.search(text)
    for pattern in (FORMS_PHRASE, OTHER_INGREDIENTS, BOND_NOTE):
        text = pattern.sub(lambda match: ";".ljust(len(match[0])), text)  # the same length, so that pages stay in step
    starts = _starts(text)
    _read_preamble(claim, text[: starts[0].position if starts else None], inherited)
    if not re.search(r"[^\W\d]{2}", DRAWING.sub("", text)):
        return claim  # a drawing alone
    if len(ENGLISH.findall(DRAWING.sub("", text))) < 2 or re.search(
        r"[\u3040-\u9fff\uac00-\ud7af]|\b(worin|wobei|dans laquelle)\b", text
    ):
        claim.doubts.append("the claim is not in English; pass a translation as text")
        claim.unparsed, claim.compounds = [claim.text], []
        return claim
    _read_statements(claim, text, starts, pages)
    if claim.core:
        claim.unparsed += [bond_note[0].strip()] if bond_note and "~" not in claim.core else []
        claim.doubts += _cross_check(claim)
    return claim


def _read_statements(claim: Claim, text: str, starts: list[_Start], pages: list[tuple[int, int]]) -> None:
    ends = [start.position for start in starts[1:]] + [len(text)]
    joined_by_or = [bool(re.search(r"\bor,? ?(wherein )?$", text[: start.position])) for start in starts] + [False]
    either: list[str] = []
    for place, (start, end) in enumerate(zip(starts, ends, strict=False)):
        page = next((page for position, page in reversed(pages) if position <= start.position), None)
        whole = _trimmed(text[start.position : end])
        if start.kind != "definition":
            (claim.joins if start.kind == "join" else claim.provisos).append(Words(text=whole, page=page))
        elif (
            claim.depends_on
            and not claim.core
            and all(other.kind == "definition" for other in starts)
            and all(joined_by_or[1:-1])
            and len(starts) > 1
        ):
            either.append(whole)  # "m is 0 and/or n is 1" narrows neither variable; it asks that one of the two holds
        else:
            for name in start.names:
                if name in claim.variables:  # given twice: as alternatives, or by a misreading
                    claim.unparsed.append(f"or {whole}")
                claim.variables.setdefault(name, Words(text=_trimmed(text[start.body : end]) or "?", page=page))
            if place and joined_by_or[place] and starts[place - 1].kind == "definition":
                claim.unparsed.append(f"or {_trimmed(text[starts[place - 1].position : end])}")
    claim.provisos += [Words(text=" or ".join(either), page=claim.pages[0] if claim.pages else None)] if either else []


def _cross_check(claim: Claim) -> list[str]:
    """A variable that is defined but used nowhere means that the formula, or the text, was misread."""
    uses = [claim.core or "", *claim.other_cores, *(words.text for words in claim.joins + claim.provisos)]
    for name in claim.variables.keys() - {SUBSTITUENT}:
        others = [words.text for other, words in claim.variables.items() if other != name]
        pattern = rf"(?<![a-z]){re.escape(name)}(?![a-z])" if name.islower() else re.escape(name) + r"(?![a-z\d'])"
        if not re.search(pattern, " ".join(uses + others)):
            return [f"{name} is defined, but is in neither the formula nor another definition; check `core`"]
    return []


def _trimmed(text: str) -> str:
    return printed(re.sub(r";(?: ;)+", ";", LEFT_OVER.sub("", " ".join(text.split()))))


def _dependencies(text: str, number: int) -> list[int]:
    found = [
        range(1, number) if match[2] else numbers_in(match[1].replace("through", "to").replace("claim ", ""))
        for match in DEPENDENCY.finditer(text)
    ]
    return sorted({other for numbers in found for other in numbers if 0 < other < number})


def _starts(text: str) -> list[_Start]:
    phrases, starts, resume = Phrases(), [], 0
    masked = DRAWING.sub(lambda match: "#" * len(match[0]), text)
    opening = re.compile(
        rf"(?P<proviso>{PROVISO.pattern})|(?P<rule>{SUBSTITUTION_RULE.pattern})|(?<![\w'(=-])(?P<condition>{CONDITION_START})?(?P<subject>{phrases.subject.pattern})"
    )
    position = 0
    while match := opening.search(masked, position):
        position = match.end()
        if match.start() < resume and not match["proviso"]:
            continue
        join = JOIN_VERB.match(masked, match.end()) if match["subject"] else None
        verb = DEFINING_VERB.match(masked, match.end()) if match["subject"] else None
        negative = verb and re.match(r"(not|other than)\b", masked[verb.end() :])
        if match["proviso"] or (match["condition"] and match["condition"] != "both " and (verb or join)) or negative:
            starts.append(_Start(match.start(), "proviso"))
            ends = re.compile(r";|$" if match["proviso"] else r";|$|,? (?:and )?(?=when |if )").search(
                masked, match.end()
            )
            resume = ends.start() if ends else len(text)
        elif match["rule"]:
            starts.append(_Start(match.start(), "definition", (SUBSTITUENT,), match.end()))
        elif join and (len(phrases.names(match["subject"])) > 1 or re.search(r"\b2 ", match["subject"])):
            starts.append(_Start(match.start(), "join"))
            position = join.end()
        elif (
            verb
            and not re.search(r"\b(of|for|in|by|with) $", masked[: match.start()].replace("; with ", ""))
            or (verb and verb[0].strip().startswith("being"))
        ):
            names, begin = phrases.names(match["subject"]), match.start()
            if re.match(r"(?:optionally |further |may be |be )*substituted (with|by)", masked[verb.end() :]):
                continue  # "R1 is optionally substituted with" adds to the definition before it
            if (
                len(names) > 1
                and re.match(r" (is|represents|denotes)\b", verb[0])
                and not re.match("each|any", match["subject"])
            ):
                names, begin = names[-1:], match.start() + match["subject"].rindex(names[-1])
            starts.append(_Start(begin, "definition", names, verb.end()))
            position = verb.end()
    return starts


def _says_more(words: str) -> bool:
    return bool(re.search(r"[A-Za-z]{3}", FRAMING.sub("", words)))


def _listed_names(words: str, has_drawings: bool) -> list[str]:
    """Words in a list of compounds that are no systematic name may name one too, so they stay, marked as doubtful."""
    words = re.sub(
        r"(?<=\d) ,(?=\d)|(?<=[-,]) (?=\d+[-,a-z]|[a-z]+[-\d])|\[\d+\]", lambda match: "," * ("," in match[0]), words
    )
    names = [name for name in NAMED_COMPOUND.findall(words) if re.search(r"\d", name)]
    rest = NAMED_COMPOUND.sub(lambda match: "" if match[0] in names else match[0], words)
    unread = [f"? {_trimmed(rest)}"] if (names or has_drawings) and _says_more(rest) else []
    return [name.rstrip(",.") for name in names] + unread


def _read_preamble(claim: Claim, text: str, inherited: set[str]) -> None:
    """Takes the formulas and the listed compounds."""
    cores: list[str] = []
    for drawing in (found[1:-1].strip() for found in DRAWING.findall(text)):
        cxsmiles, _, doubt = drawing.partition(" ??")
        try:
            structure = read_cxsmiles(cxsmiles)
        except NotationError:
            claim.doubts.append(
                "a drawing is missing or could not be read"
                if drawing == "?"
                else f"{{{drawing}}} is not valid CXSMILES"
            )
            continue
        generic = set(structure.labels().values()) - {ATTACHMENT} or structure.repeats
        (cores if generic else claim.compounds).append(cxsmiles if generic or not doubt else f"? {cxsmiles}")
        claim.doubts += [
            f"the formula was read with low confidence ({doubt.strip()}); check `core` against the page"
        ] * bool(doubt and generic)
    claim.core, claim.other_cores = next(iter(cores), None), cores[1:]
    words = DRAWING.sub(" ", text)
    if listing := re.search(
        r"\b(?:selected|chosen) from\b|\bcompound is\b|\bwhich is\b|\bnamely\b|\bcompound,? (?=\S*\d-)", words
    ):
        claim.compounds += _listed_names(words[listing.end() :], bool(claim.compounds))
        words = words[: listing.start()] if claim.compounds else words
    limit = re.search(r"\b(wherein|in which|characteri[sz]ed)\b(.*)", words)
    if (
        limit
        and (STRUCTURAL.search(limit[2]) or inherited & set(re.findall(r"[\w']+", limit[2])))
        and not re.search(r"formula|structure", limit[2])
    ):
        claim.unparsed.append(_trimmed(limit[2]))
    elif (
        not cores
        and not claim.compounds
        and claim.depends_on
        and re.search(r"\b(having|has|of|by) (the )?(following )?(structur|formula)", words)
        and not re.search(r"(?i)formula \(?(I|1)\)?\W", words)
    ):
        claim.doubts.append("the claim's own formula was not found")
    elif (rest := DEPENDENT_COMPOUND.match(words)) and _says_more(rest[1]):
        claim.unparsed.append(_trimmed(rest[1]))
