"""Cuts a text into its claims, and finds which claims each one depends on."""

import re
from collections.abc import Iterator

from chemextract.claims.tokens import numbers_in

PAGE_MARK = re.compile(r" ?§(\d{1,6})§")  # where a new page begins, in text taken from a document
CLAIM_NUMBER = re.compile(
    r"(?:^|(?<=\n))[ \t]*(?:§\d+§\s*)?\[?(?:Claim )?(\d{1,3})(?:\.? ?[-–] ?(\d{1,3}))? ?[.)．、\]:](?!\d)\s*(?=[^\sa-z])"
)
OPENS_CLAIM = re.compile(
    r"(An?|The|Use|Compounds?|Method|Process|Pharmaceutical|Composition)\b|\((?i:cancel|delet|original|currently|previously|new\b)"
)
STATUS = re.compile(r"\((?:original|currently amended|previously presented|new|amended|withdrawn)\) ?", re.IGNORECASE)
UNNUMBERED_CLAIM = re.compile(r"(?<=\.)(?: ?-->)?\s*\n(?=(?:An?|The|Use) )")
DEPENDENCY = re.compile(
    r"\bclaims? ?(\d{1,3}(?:(?:,? (?:to|or|and|through) | ?- ?|, ?)(?:claims? )?\d{1,3}(?![\w-]*[a-z]))*)"
    r"|\b(?:preceding|previous|foregoing|above) claims?",
    re.IGNORECASE,
)


def split_claims(text: str) -> Iterator[tuple[int, str]]:
    """Each claim's number and text. Cancelled claims are left out. Claims with no numbers are counted from 1."""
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
        yield from enumerate(UNNUMBERED_CLAIM.split(text), 1)
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        marks = PAGE_MARK.findall(text, 0, start.end())
        body = STATUS.sub("", text[start.end() : following.start() if following else None], 1)
        if not re.match(r"\((cancell?ed|deleted)", body, re.IGNORECASE):
            yield int(start[1]), "".join(f"§{page}§ " for page in marks[-1:]) + body


def dependencies(text: str, number: int) -> list[int]:
    found = [
        numbers_in(re.sub(r"claims? ", "", match[1].replace("through", "to"))) if match[1] else range(1, number)
        for match in DEPENDENCY.finditer(text)
    ]
    return sorted({other for numbers in found for other in numbers if 0 < other < number})
