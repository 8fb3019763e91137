"""Cuts a text into its claims, and finds which claims each one depends on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chemextract.claims.tokens import numbers_in

PAGE_MARK = re.compile(r" ?§(\d{1,6})§")  # where a new page begins, in text taken from a document
CLAIM_NUMBER = re.compile(
    r"(?:^|(?<=\n))[ \t]*(?:§\d+§\s*)?\[?(?:Claim )?(\d{1,3})(?:\.? ?[-–] ?(\d{1,3}))?"
    r" ?[.)．、\]:](?!\d(?![\d,]*[-‑][^\W\d]))\s*(?=[^\sa-z])"
)
OPENS_CLAIM = re.compile(
    r"(An?|The|Use|Compounds?|Method|Process|Pharmaceutical|Composition)\b|\((?i:cancel|delet|original|currently"
    r"|previously|new\b)"
)
STATUS = re.compile(r"\((?:original|currently amended|previously presented|new|amended|withdrawn)\) ?", re.IGNORECASE)
UNNUMBERED_CLAIM = re.compile(
    r"(?<=\.)(?: ?-->)?(?:\s*\n(?=(?:An?|The|Use) )|\s(?=(?:An?|The|Use) (?:\w+ ){0,3}(?:of|according|as|chosen"
    r"|selected|comprising) ))"
)
DEPENDENCY = re.compile(
    r"\bclaims? ?(\d{1,3}(?:(?:,? (?:to|or|and|through) | ?- ?|, ?)(?:claims? )?\d{1,3}(?![\w-]*[a-z]))*)"
    r"|\b(?:preceding|previous|foregoing|above) claims?",
    re.IGNORECASE,
)


class Numbered(NamedTuple):
    number: int
    text: str
    is_guessed: bool = False  # its number was lost, and counting does not lead to the next one printed


def split_claims(text: str) -> Iterator[Numbered]:
    """Cancelled claims are left out. Claims with no numbers are counted on from the last that has one."""
    starts, last = list[re.Match[str]](), 0
    for match in CLAIM_NUMBER.finditer(text):
        opens_claim = OPENS_CLAIM.match(text, match.end())
        # The items of a list may be numbered too, but the line before them ends no sentence.
        listed = (
            starts
            and not opens_claim
            and re.search(r"[:;,]\s*(and|or)?\s*$", text[max(match.start() - 12, 0) : match.start()])
        )
        if (int(match[1]) == last + 1 and not listed) or (int(match[1]) > last and opens_claim):
            starts.append(match)
            last = int(match[2] or match[1])
    if not starts and text.strip():
        yield from (Numbered(*claim) for claim in enumerate(UNNUMBERED_CLAIM.split(text), 1))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        body = STATUS.sub("", text[start.end() : following.start() if following else None], 1)
        pieces, page = UNNUMBERED_CLAIM.split(body), PAGE_MARK.findall(text, 0, start.end())[-1:]
        room = int(following[1]) - int(start[2] or start[1]) if following else len(pieces)
        if len(pieces) > room:
            pieces[room - 1 :] = [" ".join(pieces[room - 1 :])]
        for rank, piece in enumerate(pieces):
            if not re.match(r"\((cancell?ed|deleted)", piece, re.IGNORECASE):
                number = int(start[2] or start[1]) + rank if rank else int(start[1])
                yield Numbered(number, "".join(f"§{mark}§ " for mark in page) + piece, rank > 0 and len(pieces) != room)
            page = (page + PAGE_MARK.findall(piece))[-1:]


def dependencies(text: str, number: int) -> list[int]:
    found = [
        numbers_in(re.sub(r"claims? ", "", match[1].replace("through", "to"))) if match[1] else range(1, number)
        for match in DEPENDENCY.finditer(text)
    ]
    return sorted({other for numbers in found for other in numbers if 0 < other < number})
