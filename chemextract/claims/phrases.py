"""The phrases with which a statement about variables begins."""

import re
from collections.abc import Collection

NAME = (
    r"(?:R[A-Za-z\d]{0,4}|(?:Ar|Het|Cy|Hal|Alk|Hy)\d{0,2}[a-z]?|[ABDEGJKLMQT-Z]\d{0,2}[a-zA-C]?"
    r"|(?:hetero)?(?:aryl|cyclyl)\d[a-z]?|[b-z]\d?)'*"
)
BEFORE = (
    r"(?:(?:each|every|any|both|2|the|adjacent|ring|Ring|of|instance|occurrence|groups?|substituents?"
    r"|radicals?|other|optionally) )*"
)
AFTER = r"(?: (?:groups?|substituents?|radicals?|moieties))?"
ASIDE = (
    r"(?:,? \(?(?:each|independently|(?:of|from) eachother|(?:at|in|for|on) each (?:occurrence|instance|case)"
    r"|(?:when|if|where) present"
    r"|(?:which )?(?:are|is|may be|being|can be) (?:the same|identical) or different(?:,? and)?"
    r"|identical or different|both|together(?= (?:are|is) selected))\)?,?)*"
)
IS = (
    r"(?:is|are|represents?|denotes?|means?|signif(?:y|ies)|stands? for|being|comprises?|(?:can|may) be"
    r"|(?=selected|chosen))"
)
DEFINING_VERB = re.compile(rf"{ASIDE} {IS}{ASIDE}:? ?")
JOIN_VERB = re.compile(
    r"(?:,? (?:(?:when|if) (?:on|attached to|present on|located on|bound to) [\w ]{1,60}?|(?:on|attached to) "
    r"(?:the same|adjacent) [\w ]{1,60}?|may|can|do not|also|be|are|is|taken|together|optionally|alternatively"
    r"|combined?|joined|join|linked|connected|fused|and|to|(?:to |with )eachother"
    r"|with [\w ,()-]{1,90}?)){0,12},? (?:forms?|to form|together (?:are|represent))(?: together)?(?:,? "
    r"(?:together )?with [\w ]{1,60}?,)? "
)


class Phrases:
    def __init__(self, variables: Collection[str] | None = None) -> None:
        """With no `variables`, anything that looks like one counts."""
        known = "|".join(re.escape(name) for name in sorted(variables or (), key=len, reverse=True))
        name = rf"(?<![\w'(=-])(?:{NAME if variables is None else known or '(?!)'})(?![\w'(])"
        self.name = re.compile(rf"(?<![\w'])(?:{NAME if variables is None else known or '(?!)'})(?![\w'])")
        self.subject = re.compile(
            rf"{BEFORE}{name}(?:(?:, |,? and |,? or | and/or | to | through |-)(?:{NAME})(?![\w'(]))*{AFTER}"
        )

    def names(self, subject: str) -> tuple[str, ...]:
        """R1 to R3 gives R1, R2 and R3."""
        subject = re.sub(
            r"([A-Za-z]+)(\d{1,2})(?: to | through |-)\1(\d{1,2})\b",
            lambda match: ", ".join(f"{match[1]}{number}" for number in range(int(match[2]), int(match[3]) + 1)),
            subject,
        )
        return tuple(re.findall(rf"(?<![\w'])(?!Ring\b){NAME}(?![\w'])", subject))

    def starts_statement(self, text: str, position: int) -> bool:
        opening = re.compile(r"(?:at least |at most |no more than |only )?(?:\d+|none|neither|both) (?:of )?").match(
            text, position
        )
        subject = self.subject.match(text, opening.end() if opening else position)
        return bool(
            subject
            and re.match(r",? (is|are|may|can|cannot|must|does|do|represents?|together|form)\b", text[subject.end() :])
        )
