"""Spares the matcher the claims that a molecule cannot fit.

The matcher looks closer only at a molecule that holds all the fixed parts of one of a claim's cores, or that is one of
the compounds that it lists or excludes. Those are the claim's triggers. Every other molecule gets the same answer,
which may well be `undetermined`, so the matcher is asked for that answer once, when the claim is indexed.
"""

from collections.abc import Callable, Iterator
from functools import cache

from rdkit import Chem

from chemextract.claims.claim_set import Claims
from chemextract.claims.forms import forms_of
from chemextract.claims.scope import Scope
from chemextract.claims.verdicts import listed_molecule
from chemextract.corpus.record import Screen, ScreenedClaims, Trigger
from chemextract.corpus.structures import connectivity
from chemextract.vision.versions import matcher_version

STRANGER = "[Ne]"  # it is in no core and on no list


def screened(claims: Claims) -> ScreenedClaims:
    screens = {}
    for match in claims.match(STRANGER, Chem.MolFromSmiles(STRANGER)):
        triggers = {trigger for scope in claims.scopes(match.claim) for trigger in _triggers(scope)}
        screens[match.claim] = Screen(triggers=sorted(triggers), verdict=match.verdict, reason=match.reason)
    return ScreenedClaims(saved=claims.saved, matcher=matcher_version(), screens=screens)


def trigger_test(mol: Chem.Mol) -> Callable[[str, str], bool]:
    """Whether `mol`, in any of its forms, meets a trigger."""
    forms = [form.mol for form in forms_of(mol)]
    compounds = {connectivity(form) for form in forms}

    @cache
    def holds(smarts: str) -> bool:
        query = Chem.MolFromSmarts(smarts)
        return query is None or any(form.HasSubstructMatch(query) for form in forms)

    return lambda kind, pattern: pattern in compounds if kind == "compound" else all(map(holds, pattern.split()))


def _triggers(scope: Scope) -> Iterator[Trigger]:
    if scope.parent:
        yield from _triggers(scope.parent)
    for core in () if scope.doubts else scope.cores:  # a doubt stands whatever the core
        yield "core", " ".join(sorted(map(Chem.MolToSmarts, core.needed), key=lambda text: (-len(text), text)))
    for compound in scope.compounds + scope.excluded:
        if listed := listed_molecule(compound):
            yield "compound", connectivity(listed)
