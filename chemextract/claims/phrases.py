"""The phrases with which a statement about variables begins."""

import re
from collections.abc import Collection
from functools import lru_cache

NAME = (
    r"(?:Group[A-Zα-ω]\d?|[A-Za-z]\d?-\d{1,2}(?![\d-])|R[A-Za-z\d]{0,5}|(?:Het[A-Z][a-z]{0,2}|Ar|Het|HET|Cyc?|CY|Hal"
    r"|Alk|Hy|Hc|Ht|PG|LG)\d{0,2}[a-zA-E]?\d?"
    r"|[ABDEGJKLMQT-Z]\d{0,3}[a-zA-E]?\d{0,2}|(?:hetero)?(?:aryl|cyclyl)\d[a-z]?|[a-z]\d{0,2}|[mnpqz][a-e])'*"
)
BEFORE = (
    r"(?:(?:each|every|any|both|all|2|the|said|adjacent|neighbou?ring|geminal|vicinal|ring|Ring|of|instances?"
    r"|occurrences?"
    r"|groups?|substituents?|radicals?|moiety|other|optionally|subscripts?|index|indices|symbols?|variables?|integers?"
    r"|independently|pairs?|a pair) ){0,6}"
)
AFTER = r"(?: (?:groups?|substituents?|radicals?|moieties|moiety|ring))?"
ASIDE = (
    r"(?:,? \(?(?:each|(?:independent|individual|respective|separate)ly|independent|(?:of|from) (?:eachother"
    r"|the others?)"
    r"|(?:at|in|for|on) (?:each|every) (?:occurrence|instance|case|position)|each time it (?:occurs|appears)"
    r"|(?:when|if|where) present|(?:which |that )?(?:are |is |may be |being |can be )?(?:the same|identical(?:ly)?) or "
    r"different(?:ly)?(?:,? and)?|both|all|together(?= (?:are|is) selected))\)?,?){0,6}"
)
IS = (
    r"(?:is (?:defined as|equal to|represented by)|is|are|represents?|denotes?|means?|signif(?:y|ies)|stands? for|being"
    r"|equals?|consists of|designates?|comprises?|(?:can|may)(?: each)?(?: independently)? be|has (?:a"
    r"|the) value(?: of)?"
    r"|ranges?(?= from)|(?=selected|chosen))"
)
DEFINING_VERB = re.compile(
    rf"{ASIDE},? {IS}(?![a-z]*[a-z](?<!selected)(?<!chosen)\b){ASIDE}(?:,? each (?:is|represents?))?,?:? ?"
)
_FREE = r"(?:(?! with | together )[\w ,()-]){1,110}?"  # it stops where another such phrase could begin
_WHERE = (
    rf"(?:when|if|which are|that are) (?:(?:they are|present|located|both) )?"
    rf"(?:(?:on|in|attached to|bound to|bonded to) {_FREE}|adjacent(?: to eachother)?|taken)"
    rf"|(?:(?:attached|bonded|bound|present|located) )?(?:on|to|at) "
    rf"(?:the same|a single|a common|adjacent|neighbou?ring|different|non-adjacent) {_FREE}"
    rf"|(?:when|if) [^()]{{1,80}}(?=\))|(?:along |in combination )?with {_FREE}"
    rf"|and the(?: [\w ]{{1,30}}? (?:(?:to|on|through) which|they are) {_FREE}|(?:ir)? intervening atoms)"
)
_HOW = (
    r"(?:,? \(?(?:may|can|do not|also|be|are|is|taken|together|optionally|alternatively|independently|each|jointly|come"
    r"|combined?|joined|join|linked|bonded|bond|bind|connected|fused|cyclized|and|to|so as|to eachother)\)?){0,7}"
)
JOIN_VERB = re.compile(
    rf"{_HOW}(?:,? \(?(?:{_WHERE})\)?{_HOW}){{0,3}},? (?:forms?|to form|forming|make up|completes?|constitutes?"
    r"|(?:together|attached|bonded|bound|joined),? (?:optionally )?(?:are|represents?|denotes?|is|may be|stand for)"
    r"(?! optionally (?:taken|joined|combined)| taken| joined| combined| linked))"
    r"(?:,? together)?(?:,? (?:together )?with [\w ]{1,80}?(?:,|(?<=attached)|(?<=bonded)|(?<=bound)))?:? "
)
COUNTED = (
    r"(?:(?:at least|at most|no more than|not more than|only|exactly|up to|any) )?(?:\d+(?:(?:,? (?:or|to) |, |-)"
    r"(?:\d+|more|both|all))*|none|neither)"
)
SUM = (
    r"(?:the (?:sum|total) of |the sum )?\(?[a-z]\d?(?:(?: ?\+ ?| plus )[a-z]\d?)+\)?|the (?:sum|total) of [a-z]\d?"
    r"(?:(?:,? and |, )[a-z]\d?)+"
)


class Phrases:
    def __init__(self, variables: Collection[str] | None = None) -> None:
        """With no `variables`, anything that looks like one counts."""
        self.name, self.subject = _patterns(None if variables is None else frozenset(variables))

    def names(self, subject: str) -> tuple[str, ...]:
        """R1 to R3 gives R1, R2 and R3."""
        subject = re.sub(r"\b(?:a pair|Ring)\b", "", written_in_full(subject))
        return tuple(re.findall(rf"(?<![\w']){NAME}(?![\w'])", subject))

    def starts_statement(self, text: str, position: int) -> bool:
        opening = re.compile(rf"(?:{COUNTED}|both) (?:of )?").match(text, position)
        subject = self.subject.match(text, opening.end() if opening else position)
        verb = r",? (is|are|may|can|cannot|must|does|do|represents?|denotes?|together|taken|form)\b"
        return bool(subject and re.match(verb, text[subject.end() :]) or re.compile(SUM).match(text, position))


@lru_cache(maxsize=64)
def _patterns(variables: frozenset[str] | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    known = NAME if variables is None else "|".join(map(re.escape, sorted(variables, key=len, reverse=True))) or "(?!)"
    others = (
        rf"(?:(?:, |,? and |,? or | and/or | to | through |-|/|,)(?:each |ring |Ring )?(?:{NAME})(?![\w'(])){{0,120}}"
    )
    return (
        re.compile(rf"(?<![\w'])(?:{known})(?![\w'])"),
        re.compile(rf"{BEFORE}(?<![\w'(=-])(?:{known})(?![\w'(]){others}{AFTER}"),
    )


def written_in_full(text: str) -> str:
    """R1 to R3, Ra-Rc and R1a to R1c, as lists."""

    def numbered(match: re.Match[str]) -> str:
        return ", ".join(f"{match[1]}{n}{match[3]}" for n in range(int(match[2]), int(match[4]) + 1)) or match[0]

    def lettered(match: re.Match[str]) -> str:
        return ", ".join(match[1] + chr(code) for code in range(ord(match[2]), ord(match[3]) + 1)) or match[0]

    text = re.sub(
        r"\b([A-Za-z]{1,3}\d?-|[A-Za-z]{1,3})(\d{1,3})([a-z]?)(?: to | through |-)\1(\d{1,3})\3\b", numbered, text
    )
    return re.sub(r"\b([A-Z]\d{0,2})([a-z])(?: to | through |-)\1([a-z])\b", lettered, text)
