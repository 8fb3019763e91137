"""What a claim says outside its definitions: its formulas, its listed compounds, their forms and their use."""

import re

from chemextract.chem import read_cxsmiles
from chemextract.chem.structure import ATTACHMENT
from chemextract.claims.model import Claim, Form, Words
from chemextract.claims.numbering import DEPENDENCY
from chemextract.claims.tidy import DRAWING, printed
from chemextract.errors import NotationError

LOW_CONFIDENCE = "the formula was read with low confidence"
HIDDEN_SEMICOLON = "\2"  # within a drawing, while statements are being cut at semicolons
FORM_WORDS: dict[Form, str] = {
    "salts": r"\bsalts?\b",
    "solvates": r"solvate|hydrate",
    "tautomers": r"tautomer",
    "isotopes": r"isotop|deuterated (?:form|analog|deriv|variant)|deuterated \w+ thereof",
    "stereoisomers": r"isomer|enantiomer|diastereo|racem",
    "derivatives": r"pro-?drug|N-oxide|metabolite"
    r"|\b(?:ester|amide|derivative|analog(?:ue)?|conjugate)s?\b(?:,? \w+){0,5} (?:thereof|of the same)",
}
_FORM_NOUN = (
    r"(?:salts?|solvates?|hydrates?|tautomer\w*|isotop\w+|(?:stereo-?|atrop|regio)?isomer\w*|enantiomer\w*|diastereo\w+"
    r"|racem\w+|polymorph\w*|pro-?drugs?|N-oxides?|metabolites?|co-?crystals?|clathrates?|zwitterions?)"
)
_FORM = (
    rf"(?:{_FORM_NOUN}|an?|or|and|and/or|the|its|their|any|all|of|(?:pharmac|physiolog|agricultur|agrochem|cosmet"
    r"|veterinar"
    r"|therapeutic|dermatolog|biolog|isotopic|optic|stereochemic|geometric)\w+|(?:\w+-)?acceptable|tolerated"
    r"|tolerable|usable|compatible|suitable"
    r"|active|addition|acid|base|forms?|free|esters?|amides?|mixtures?|combinations?|deuterated|derivatives?"
    r"|analog\w*|variants?"
    r"|label+ed|quaternary|amines?|vivo|hydroly[sz]able|enriched|individual|single|crystal\w*|amorphous|complex"
    r"(?:es)?|non-?toxic|including|also|as well as"
    r"|possible|in|thereof)"
)
FORMS_PHRASE = re.compile(
    rf"[,;]? ?\b(?:{_FORM},? ){{0,30}}{_FORM_NOUN},? (?:{_FORM},? ){{0,30}}(?:thereof|of (?:any of |each of )?(?:the"
    r"|said|such) (?:same|foregoing|above|compounds?|salts?|N-oxides?|tautomers?|stereoisomers?)(?! (?:of"
    r"|according)))(?: in all ratios)?"
    rf"|[,;]? (?:and|or|as well as) (?:its|their) (?:{_FORM},? ){{0,30}}{_FORM_NOUN}"
    rf"|[,;]? (?:or |and )?(?:optionally )?in (?:free|the) (?:base )?form (?:{_FORM},? ){{0,30}}(?:{_FORM_NOUN})"
    r"(?: form)?"
    rf"|[,;]? (?:or|and) (?:{_FORM},? ){{0,30}}{_FORM_NOUN}(?=[,;.]|$)"
)
OTHER_INGREDIENTS = re.compile(
    r"[,;]? (?:and|together with|in (?:admixture|association|combination) with),? (?:optionally )?(?:\(?(?:[b-d]"
    r"|ii+)\) )?(?:an?|at least 1|1 or more) "
    r"(?:[\w-]+ ){0,4}(?:carrier|excipient|diluent|agent|adjuvant|vehicle|auxiliar|ingredient)\w*\b(?:"
    r"(?!\bwherein\b)[^;{])*"
)
USE = re.compile(
    r"[,;]? (?:and )?\b(?:for use\b|for (?:the )?(?:treat|manufact|prepar|prevent|inhibit|control|combat)|in the "
    r"(?:manufacture|preparation|treatment)"
    r"|to (?:an?|the|said) (?:patient|subject|mammal|human|animal|individual)|as an? (?:medicament|drug|herbicide"
    r"|fungicide)"
    r"|wherein (?:the|said) (?:compound is administered|disease|disorder|condition|patient|subject|mammal|cancer"
    r"|tumou?r|infection))"
    r"(?:(?!\b(?:wherein|in which|where)\b|\bcompounds?\b|\bformula\b|\bclaims?\b)[^;{])*"
)
STRUCTURAL = re.compile(
    r"substitu|alk[yoe]|aryl|cycl|\bring\b|carbons?\b|\batoms?\b|configuration|\bcompound (?:is"
    r"|has)\b|(?<!the )(?<!a )\bgroup"
    r"|molecular weight|\([RSEZ]\)|\b(?:cis|trans)\b|enantiomer|deuter|fluor|chlor|halo"
)
FRAMING = re.compile(
    r"\b(?:an?|the|and|or|of|to|in|by|as|is|are|it|its|with|wherein|where|which|that|said|compounds?|has|have|having"
    r"|represented|following"
    r"|general|structur\w+|formula\w*|selected|chosen|from|group|consisting|according|claimed|defined|recited|set"
    r"|forth|any|shown"
    r"|below|chemical|characteri[sz]ed|corresponding|described|depicted|at|least|more|thereof|derivatives?"
    r"|independently|each|whereby"
    r"|occurrence|example|No|[IVX]+[a-z]?|entity|molecule|namely|comprising|list|table)\b",
    re.IGNORECASE,
)
# In "a pyrimidine derivative of formula (I)" the name only describes the formula.
TITLE = re.compile(
    r"(?:^|(?<=the ))(?:(?:substituted|novel|\S*(?:ine|ole|one|ide|ane|ene|ate|[^l]l|yl|urea|cyclic"
    r"|ic acid))s? ){1,4}(?=compound|derivative|of |having|represented|according)"
)
COMPOUND_CLAIM = re.compile(
    r"(?!(?:An? |The )?(?:(?!compound|formula|claim)\S+ ){0,4}?(?i:method|process|use|composition|formulation|kit"
    r"|combination|medicament|device|mixture|preparation|agent|product|comprising|containing)\b)"
)
LISTING = re.compile(
    r"\b(?:selected|chosen) from\b|\bcompound is\b|\b(?:which|that) is\b|\bnamely\b|\bcompound[,:]? (?=\S*\d-)"
)
_LEFT_OVER = r"[\s,;:.]|\band/or\b|\band\b|\bor\b|\bwherein\b|\bwhere\b|\bwhereby\b|\bin which\b|\bwith\b"


def trimmed(text: str, restore: bool = True) -> str:
    """Without the punctuation and conjunctions that joined it to its neighbours. `restore` makes it fit to show."""
    words = re.sub(r";(?: [;,])+", ";", " ".join(text.split()))
    start = re.match(rf"(?:{_LEFT_OVER})*", words)
    words = words[start.end() if start else 0 :]
    ending = re.compile(
        rf"(?:{_LEFT_OVER}|\balternatively|\bfurther|\bin that|\bcharacteri[sz]ed|(?<![\w)])\(?(?:[a-z]{{1,2}}"
        r"|[ivx]+|\d+)\))$"
    )
    while found := ending.search(words, max(len(words) - 16, 0)):
        if found[0].endswith(")") and not re.search(r"[,;:.]( and| or)? $|^$", words[: found.start()]):
            break
        words = words[: found.start()]
    return printed(words.replace(HIDDEN_SEMICOLON, ";")) if restore else words


def says_more(words: str) -> bool:
    return bool(re.search(r"[A-Za-z]{3}|\([RSEZ]\)", FRAMING.sub("", words)))


def listed_names(words: str) -> list[str]:
    """Whatever is not mere framing is kept as a name, so that one which cannot be read is never cleared."""
    words = re.sub(
        r"^\W*(?:the group consisting of|(?:any )?1 of|the following(?: compounds?)?|\(\d+\) to \(\d+\)|[\s:])*",
        "",
        words,
    )
    words = re.sub(r"(?<!\S)\[\d+\](?= )|\((?:compound|example) \w+\)", ";", words, flags=re.IGNORECASE)
    pieces = re.split(
        r"[;:]|(?<=[a-z]{2}[edl]) (?=\d[\d,]*-[(\[a-z]|N-[(\[a-z])|(?<![\dN'HRS]), |,? (?:and|or) |(?<!\S)(?:\(\d+\)"
        r"|\d+[.)])(?= )",
        words,
    )
    return [
        re.sub(r"(?<=[-,(\[]) | (?=[-,)\]])|(?<=\d) (?=[HRS]\b)|(?<=[)\]]) (?!acid)", "", trimmed(piece))
        for piece in pieces
        if says_more(piece)
    ]


def read_preamble(claim: Claim, text: str, inherited: set[str], page: int | None) -> None:
    """Takes the formulas and the listed compounds. Any other limit becomes a proviso."""
    _read_drawings(claim, text)
    words = DRAWING.sub(" ; ", text)
    listing = LISTING.search(words, max((found.end() for found in DEPENDENCY.finditer(words)), default=0))
    names = listed_names(words[listing.end() :]) if listing and not claim.core else []
    if listing and (claim.compounds or any(re.search(r"\d-|yl\w{4}", name) for name in names)):
        claim.compounds += names
        words = words[: listing.start()]
    has_shape = claim.core or claim.compounds or claim.doubts
    formula = re.search(
        r"\b(having|has|of|by|is) (the )?(following )?(general )?(structur|formula)(?!\w* \(?(I|1)\)?(\W|$))",
        words,
        re.IGNORECASE,
    )
    if claim.depends_on and formula and not has_shape:
        claim.doubts.append("the claim's own formula was not found")
    elif limit := _limit(words, inherited, " for use " not in claim.text and bool(COMPOUND_CLAIM.match(words))):
        if re.match(r"or\b", limit) and not claim.depends_on:
            claim.unparsed.append(limit)
        else:
            claim.provisos.append(Words(text=trimmed(limit), page=page))


def _limit(words: str, inherited: set[str], claims_a_compound: bool) -> str:
    if claims_a_compound:
        words = re.sub(rf"(?<=compound)s?,? (?:{_FORM},? ){{1,30}}(?=according|of claim|of any|as )", " ", words)
        rest = TITLE.sub("", re.sub("^(An?|The) ", "", DEPENDENCY.sub("", words)))
        rest = re.sub(
            r"(?i)^(pharmaceutically acceptable )?salt of|\b(compound|formula) \(?[\w'-]{1,5}\)?(?!\w)", "", rest
        )
        first = next(
            (word for word in re.finditer(r"\S+", rest) if says_more(word[0]) or word[0].strip(",") in inherited), None
        )
        clause = first and re.search(r"\bwherein ", rest[: first.start()])
        lead = (
            clause
            or first
            and re.search(r"(?:\b(?:or|an?|having|is|has|the|with|in|its|it) )*$", rest[: first.start()])
        )
        return " ".join(rest[lead.start() :].strip(" ;,.:").split()) if lead else ""
    # In a method or a composition, only words about the compound limit its structure.
    anchors = [found.end() for found in DEPENDENCY.finditer(words)] or [
        f.start() for f in re.finditer(r"(?:\S+ )?(?:compound|formula)", words)
    ]
    rest = words[anchors[0] :] if anchors else words
    return (
        rest.strip(" ;,.:")
        if STRUCTURAL.search(rest) or inherited & set(re.findall(r"\b[A-Z][\w']*", rest)) - {"A"}
        else ""
    )


def _read_drawings(claim: Claim, text: str) -> None:
    cores: list[str] = []
    unread: list[str] = []
    for drawing in (found[1:-1].strip().replace(HIDDEN_SEMICOLON, ";") for found in DRAWING.findall(text)):
        cxsmiles, _, doubt = drawing.partition(" ??")
        try:
            structure = read_cxsmiles(cxsmiles)
        except NotationError:
            unread.append(
                "a drawing is missing or could not be read"
                if drawing == "?"
                else f"{{{drawing}}} is not valid CXSMILES"
            )
            continue
        generic = set(structure.labels().values()) - {ATTACHMENT} or structure.repeats
        (cores if generic else claim.compounds).append(cxsmiles if generic or not doubt else f"? {cxsmiles}")
        if doubt and generic:
            claim.doubts.append(f"{LOW_CONFIDENCE} ({doubt.strip()}); check `core` against the page")
    if claim.compounds and not cores:  # one of a list, which leaves the others sure
        claim.compounds += ["? a drawing that could not be read"] * bool(unread)
    else:
        claim.doubts += dict.fromkeys(unread)
    claim.core, claim.other_cores = next(iter(cores), None), cores[1:]
