"""The report of `match`: each verdict with the claim's words and the coloured molecule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem

from chemextract.claims.claim_set import Claims
from chemextract.claims.model import NOTICE, Match
from chemextract.claims.picture import assignment_picture
from chemextract.claims.text_files import is_text_file
from chemextract.documents import FilePath, open_document
from chemextract.report import pictures
from chemextract.report.rendering import render

ORDER = ("undetermined", "covered", "not_covered")  # the least sure first


class VerdictCard(NamedTuple):
    match: Match
    claims: list[int]  # all that gave this same answer
    smiles: str | None
    picture: str | None
    definitions: dict[str, tuple[str, str, str]]  # by variable: before, at and after the words that allow its value


def match_report(path: FilePath, claims: Claims, results: Iterable[tuple[Chem.Mol | None, Sequence[Match]]]) -> str:
    """One self-contained HTML page. `results` has each molecule, or None if it could not be read, with its matches."""
    cards = [card for mol, matches in results for card in _cards(claims, mol, matches)]
    numbers = {each for card in cards for number in card.claims for each in _with_parents(claims, number)}
    shown = [claim for claim in claims.saved.claims if claim.number in numbers]
    return render(
        "verdicts.html",
        title=Path(path).name,
        claims=shown,
        pages=dict(_printed_pages(Path(path), sorted({page for claim in shown for page in claim.pages}))),
        cards=sorted(enumerate(cards), key=lambda item: ORDER.index(item[1].match.verdict)),
        counts=Counter(card.match.verdict for card in cards for _ in card.claims),
        order=ORDER,
        notice=NOTICE,
    )


def _cards(claims: Claims, mol: Chem.Mol | None, matches: Sequence[Match]) -> Iterator[VerdictCard]:
    alike: dict[object, list[Match]] = defaultdict(list)
    for match in matches:
        alike[match.claim if match.assignment else (match.verdict, match.reason)].append(match)
    smiles = Chem.MolToSmiles(mol) if mol else None
    for match, *others in alike.values():
        picture = pictures.data_url("png", assignment_picture(match)) if match.matched_smiles else None
        definitions = {name: _definition(claims, match.claim, name, each.by) for name, each in match.assignment.items()}
        numbers = [each.claim for each in (match, *others)]
        yield VerdictCard(match, numbers, smiles, picture or pictures.redrawing(smiles), definitions)


def _definition(claims: Claims, number: int, name: str, words: str) -> tuple[str, str, str]:
    """The nearest definition of a variable that holds `words`, cut around them."""
    for claim in map(claims.claim, _with_parents(claims, number)):
        definition = claim.variables.get(name.partition(" ")[0])
        if definition and words in definition.text:
            return definition.text.partition(words) if words else (definition.text, "", "")
    return "", words, ""


def _with_parents(claims: Claims, number: int) -> list[int]:
    found = [number]
    for each in found:
        found += [other for other in claims.claim(each).depends_on if other in claims.numbers and other not in found]
    return found


def _printed_pages(path: Path, numbers: list[int]) -> Iterator[tuple[int, str]]:
    if not is_text_file(path):
        with open_document(path) as document:
            yield from ((number, pictures.page_picture(document.page(number))) for number in numbers)
