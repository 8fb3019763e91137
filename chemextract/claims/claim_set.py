"""All the claims of one patent, read from text or from saved JSON, and ready to match."""

from collections.abc import Iterator
from functools import cached_property

from pydantic import ValidationError
from rdkit import Chem

from chemextract.chem import read_cxsmiles
from chemextract.claims.forms import forms_of
from chemextract.claims.model import Claim, ClaimSet, Match
from chemextract.claims.numbering import split_claims
from chemextract.claims.reading import read_claim
from chemextract.claims.scope import Scope, compile_claim
from chemextract.claims.verdicts import decide
from chemextract.errors import InputError, NotationError

MOST_CHARACTERS = 2_000_000
LONGEST_CLAIM = 200_000  # characters; a claim that lists a thousand compounds by name has half as many
MOST_CLAIMS = 1000
MOST_SCOPES = 24  # routes through a tree of multiply dependent claims


class Claims:
    def __init__(self, saved: ClaimSet) -> None:
        self.saved = saved
        self._scopes: dict[int, list[Scope]] = {}

    @classmethod
    def from_text(cls, text: str, defined_terms: dict[str, str] | None = None) -> "Claims":
        """Numbered claims, with each drawing as CXSMILES in braces."""
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"the text has {len(text)} characters; the limit is {MOST_CHARACTERS}")
        claims = cls(ClaimSet(claims=[]))
        known: set[str] = set()
        numbered = list(split_claims(text))
        for number, words, _ in numbered:
            _check_size(len(numbered), f"claim {number}", len(words))
        for number, words, is_guessed in numbered:
            claim = read_claim(number, words, known)
            claim.doubts += ["its number is missing, and may not be the one given here"] * is_guessed
            known |= set(claim.variables)
            used = {
                word: sentence
                for word, sentence in (defined_terms or {}).items()
                if word.removesuffix("yl") in claim.text
            }
            claim.defined_terms = {} if claim.depends_on else used
            claims.saved.claims.append(claim)
            found = (words for group in claims.scopes(number)[0].unparsed.values() for words in group)
            claim.unparsed = list(dict.fromkeys([*claim.unparsed, *found]))
        return claims

    @classmethod
    def from_json(cls, text: str) -> "Claims":
        """What `chemextract claims --format json` printed, edited or not. An error names the field."""
        try:
            claims = cls(ClaimSet.model_validate_json(text))
        except ValidationError as error:
            raise InputError(
                "; ".join(f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}" for e in error.errors()[:3])
            ) from error
        numbers = [claim.number for claim in claims.saved.claims]
        for place, claim in enumerate(claims.saved.claims):
            parts = [*claim.variables.values(), *claim.joins, *claim.provisos]
            _check_size(len(numbers), f"claims.{place}", sum(len(words.text) for words in parts))
            if claim.number in numbers[:place]:
                raise InputError(f"claims.{place}.number: there is already a claim {claim.number}")
            if any(other >= claim.number for other in claim.depends_on):
                raise InputError(f"claims.{place}.depends_on: a claim can depend only on earlier claims")
            for name, formula in [("core", claim.core), *(("other_cores", other) for other in claim.other_cores)]:
                try:
                    read_cxsmiles(formula) if formula is not None else None
                except NotationError as error:
                    raise InputError(f"claims.{place}.{name}: {error}") from error
        for place, claim in enumerate(claims.saved.claims):
            for name, found in claims.scopes(claim.number)[0].unparsed.items():
                if fresh := [words for words in found if not _is_known(name, words, claim)]:
                    raise InputError(
                        f'claims.{place}.{name}: "{fresh[0]}" is not understood; reword it, or list it in `unparsed`'
                    )
        return claims

    def claim(self, number: int) -> Claim:
        for claim in self.saved.claims:
            if claim.number == number:
                return claim
        raise InputError(
            f"there is no claim {number}; the claims "
            f"are {', '.join(str(c.number) for c in self.saved.claims) or 'missing'}"
        )

    def require(self, number: int | None) -> None:
        """Raises unless that claim, or with None any claim, is there to match against."""
        if not self.saved.claims:
            raise InputError("no claims were found")
        if number is not None:
            self.claim(number)

    def scopes(self, number: int) -> list[Scope]:
        """One for each route through the claims that it depends on."""
        waiting = [number]
        while number not in self._scopes:
            claim = self.claim(waiting[-1])
            present = {other.number for other in self.saved.claims} & set(claim.depends_on)
            # A claim is no broader than one it depends on, so a route through both adds nothing.
            widest = [other for other in sorted(present) if not self._always_within(other, present)]
            if missing := [other for other in widest if other not in self._scopes]:
                waiting += missing
            else:
                self._scopes[waiting.pop()] = _routes(
                    claim, [scope for other in widest for scope in self._scopes[other]]
                )
        return self._scopes[number]

    def _always_within(self, number: int, others: set[int]) -> bool:
        claim = self.claim(number)
        return bool(claim.depends_on) and set(claim.depends_on) <= others and not claim.core and not claim.compounds

    @cached_property
    def numbers(self) -> list[int]:
        return [claim.number for claim in self.saved.claims]

    def match(self, name: str, mol: Chem.Mol, claim: int | None = None) -> Iterator[Match]:
        """One result for `claim`, or for each claim."""
        forms = forms_of(mol)
        for number in self.numbers if claim is None else [claim]:
            outcome = decide(self.scopes(number), mol, forms)
            yield Match(
                molecule=name,
                claim=number,
                verdict=outcome.verdict,
                reason=outcome.reason,
                assignment=outcome.assignment,
                matched_smiles=outcome.smiles,
            )


def _routes(claim: Claim, parents: list[Scope]) -> list[Scope]:
    scopes = [compile_claim(claim, parent) for parent in parents[:MOST_SCOPES]] or [compile_claim(claim, None)]
    doubt = f"claim {claim.number} depends on claims that are missing or too many to follow"
    if claim.depends_on and not parents:
        scopes[0].doubts.insert(0, doubt)
    return scopes + [Scope(doubts=[doubt])] * (len(parents) > MOST_SCOPES)


def _check_size(count: int, name: str, characters: int) -> None:
    if count > MOST_CLAIMS:
        raise InputError(f"there are more than {MOST_CLAIMS} claims, which is the limit")
    if characters > LONGEST_CLAIM:
        raise InputError(f"{name} has {characters} characters; the limit is {LONGEST_CLAIM}")


def _is_known(field: str, words: str, claim: Claim) -> bool:
    """Whether the field was like this before any edit. Another version may have cut its words up differently."""
    kind, _, key = field.partition(".")
    text = (claim.variables[key] if kind == "variables" else getattr(claim, kind)[int(key)]).text
    return text in claim.text or any(words in other or other in text for other in claim.unparsed)
