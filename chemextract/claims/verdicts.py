"""Decides whether a molecule falls under a claim, and says why."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from rdkit import Chem, rdBase

from chemextract.claims.cores import Core
from chemextract.claims.fits import Binding, Fit, Miss
from chemextract.claims.forms import Form, forms_of
from chemextract.claims.matching import Matcher
from chemextract.claims.model import Value
from chemextract.claims.opsin import name_to_smiles
from chemextract.claims.scope import Scope
from chemextract.claims.stereo import stereo_agrees
from chemextract.claims.subject import OutOfTime, Site
from chemextract.claims.vocabulary import UNNAMED

SEARCH_SECONDS = 0.8  # of the thread's own time, so that a busy machine gives the same verdicts
EXPLAINING_SECONDS = 0.05  # the verdict is settled by then; this only buys a better reason
NO_CORE = "the molecule does not contain the formula's core"
NO_STEREO_OR_ISOTOPES = "UHFFFAOYSA"  # the second block of an InChIKey
Verdict = Literal["covered", "not_covered", "undetermined"]
RANK = {"not_covered": 0, "undetermined": 1, "covered": 2}


@dataclass
class Outcome:
    verdict: Verdict
    reason: str
    assignment: dict[str, Value] = field(default_factory=dict)
    smiles: str | None = None


def decide(scopes: list[Scope], mol: Chem.Mol, forms: list[Form] | None = None) -> Outcome:
    """A multiply dependent claim has several scopes, and covers what any of them covers."""
    for scope in scopes:
        scope.compile_formulas()
    forms, deadline = forms or forms_of(mol), time.thread_time() + SEARCH_SECONDS
    try:
        return _best(_decide(scope, forms, deadline) for scope in scopes)
    except OutOfTime:
        return Outcome("undetermined", "the search ran out of time")
    except RecursionError:
        return Outcome("undetermined", "the search went too deep")


def _best(outcomes: Iterator[Outcome]) -> Outcome:
    best = Outcome("not_covered", NO_CORE)
    for outcome in outcomes:
        if outcome.verdict == "covered":
            return outcome
        best = outcome if RANK[outcome.verdict] > RANK[best.verdict] or best.reason == NO_CORE else best
    return best


def _decide(scope: Scope, forms: list[Form], deadline: float) -> Outcome:
    outcome = Outcome("undetermined", scope.doubts[0]) if scope.doubts else None
    outcome = outcome or _best(outcome for form in forms for outcome in _outcomes(scope, form, deadline))
    if outcome.verdict != "not_covered":
        named = outcome.verdict == "covered" and not scope.formulas  # the claim itself names it
        inherited = _decide(scope.parent, forms, deadline) if scope.parent and not named else None
        if inherited and inherited.verdict == "not_covered":
            return inherited
        listed = [_same_compound(compound, forms[0].mol) for compound in scope.excluded]
        if True in listed:
            return Outcome("not_covered", "the claim excludes this compound")
        doubts = scope.narrowing + ["an excluded compound could not be compared"] * (None in listed)
        doubts += [inherited.reason] if inherited and inherited.verdict == "undetermined" else []
        if doubts and outcome.verdict == "covered":
            outcome.verdict, outcome.reason = "undetermined", doubts[0]
    return outcome


def _outcomes(scope: Scope, form: Form, deadline: float) -> Iterator[Outcome]:
    if scope.compounds:
        listed = [_same_compound(compound, form.mol) for compound in scope.compounds]
        if True in listed:
            yield _through(
                form, scope, Outcome("covered", f"it is the listed compound {scope.compounds[listed.index(True)]}")
            )
        elif None in listed:
            yield Outcome(
                "undetermined",
                f"it could not be compared with the listed compound {scope.compounds[listed.index(None)]}",
            )
        else:
            yield Outcome("not_covered", "it is none of the listed compounds")
    for core in scope.cores:
        if not core.is_in(form.mol):
            continue
        matcher = Matcher(form.subject, scope.vocabulary, deadline)
        outcome = _search(scope, core, form, matcher)
        if outcome:
            yield outcome
        for other in form.tautomers if _hydrogen_matters(core, form) else ():
            found = _search(scope, core, other, Matcher(other.subject, scope.vocabulary, deadline))
            yield from [found] if found and found.verdict != "not_covered" else []
        if gap := next((gap for gap in core.gaps if gap.concerns(form.subject)), None):
            yield Outcome("undetermined", gap.reason)
        elif form.mol.GetNumAtoms() > scope.vocabulary.longest_searched + sum(
            query.GetNumAtoms() for query in core.needed
        ):
            yield Outcome(
                "undetermined", f"repeats of more than {scope.vocabulary.longest_searched} units were not searched"
            )
        elif "derivatives" in scope.forms and (parent := _claimed_parent(scope, core, form, deadline)):
            yield Outcome("undetermined", f"it may be a prodrug, ester or N-oxide of {parent}, which fits the formula")
        elif not outcome:
            yield Outcome("not_covered", _nearest_miss(scope, core, matcher))


def _claimed_parent(scope: Scope, core: Core, form: Form, deadline: float) -> str | None:
    for other in form.released(core.is_in):
        if time.thread_time() > deadline:
            raise OutOfTime
        found = _search(scope, core, other, Matcher(other.subject, scope.vocabulary, deadline))
        if found and found.verdict != "not_covered":
            return str(Chem.MolToSmiles(other.mol))
    return None


def _hydrogen_matters(core: Core, form: Form) -> bool:
    return any(form.subject.matches(piece.query) for piece, _ in core.variants)


def _search(scope: Scope, core: Core, form: Form, matcher: Matcher) -> Outcome | None:
    """None if no assignment exists at all."""
    best: Outcome | None = None
    for piece, variant in core.variants:
        chosen = Fit(variant.doubts, tuple(Binding(name, value) for name, value in variant.choices))
        for fit in map(chosen.joined, matcher.fits(piece, form.subject.whole)):
            checks = [
                (condition.holds(fit.bindings, matcher), f'the proviso "{words}"')
                for condition, words in scope.provisos
            ]
            if "stereoisomers" not in scope.forms:
                checks.append(
                    (
                        stereo_agrees(core.structure, fit, form.mol, not scope.from_page),
                        "the stereochemistry drawn in the formula",
                    )
                )
            failed = [what for answer, what in checks if answer is False]
            doubts = [
                *fit.doubts,
                *(f"whether it meets {what} could not be told" for answer, what in checks if answer is None),
            ]
            if failed:
                best = best or Outcome("not_covered", f"it is ruled out by {failed[0]}")
            elif not doubts:
                return _through(form, scope, _explained(fit, form))
            elif not best or best.verdict == "not_covered":
                best = _explained(fit, form)
                best.verdict, best.reason = "undetermined", doubts[0]
    return best


def _through(form: Form, scope: Scope, outcome: Outcome) -> Outcome:
    if missing := sorted(form.needs - scope.forms):
        outcome.verdict, outcome.reason = (
            "undetermined",
            f"another form of it is covered, but the claim does not mention {missing[0]}",
        )
    return outcome


def _explained(fit: Fit, form: Form) -> Outcome:
    smiles = Chem.MolToSmiles(form.mol)
    order = list(form.mol.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"])
    assignment: dict[str, Value] = {}
    bindings = (binding for binding in fit.bindings if not binding.name.startswith(UNNAMED))
    for name, value, by in sorted(bindings, key=lambda binding: binding.name):
        atoms = sorted(order.index(atom) for atom in value.atoms) if isinstance(value, Site) else []
        spelled = form.subject.spelled(value) if isinstance(value, Site) else str(value)
        key = next(key for number in range(1, 999) if (key := name + f" ({number})" * (number > 1)) not in assignment)
        assignment[key] = Value(value=spelled, by=by, atoms=atoms)
    said = "; ".join(
        f"{name} = {value.value}" + f', by "{value.by}"' * bool(value.by) for name, value in assignment.items()
    )
    return Outcome("covered", said or "it is the drawn compound", assignment, smiles)


def _nearest_miss(scope: Scope, core: Core, matcher: Matcher) -> str:
    matcher.deadline = time.thread_time() + EXPLAINING_SECONDS
    try:
        for matcher.tolerance in (1, 2):
            fits = (fit for piece, _ in core.variants for fit in matcher.fits(piece, matcher.subject.whole))
            if fit := next(fits, None):
                return "; ".join(_missed(miss, scope, matcher) for miss in fit.misses)
    except OutOfTime:
        pass
    return "no mapping of the formula fits: the molecule differs in the core's bonds or counts, or at several variables"


def _missed(miss: Miss, scope: Scope, matcher: Matcher) -> str:
    group = matcher.subject.spelled(miss.site)
    if not miss.name or miss.name.startswith(UNNAMED):
        return f"the molecule has {group} where the formula allows no such group"
    term = scope.vocabulary.meaning(miss.name)
    failing = next((part for part in getattr(term, "parts", ()) if not matcher.best(part, miss.site)), term)
    return f"{miss.name} would be {group}; the claim allows " + (
        f'"{failing.words}"' if failing.words else "it only as part of a ring"
    )


@lru_cache(maxsize=20_000)
def listed_molecule(compound: str) -> Chem.Mol | None:
    if compound.startswith("?") or "*" in compound:  # a doubtful drawing, or a fragment
        return None
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(compound) if " " not in compound else None
        mol = mol or Chem.MolFromSmiles(
            name_to_smiles(compound) or name_to_smiles(re.sub(r" (?!acid)", "", compound)) or "?"
        )
    return mol and forms_of(mol)[0].mol


def _same_compound(compound: str, mol: Chem.Mol) -> bool | None:
    listed = listed_molecule(compound)
    if listed is None:
        return None
    if listed.GetNumHeavyAtoms() != mol.GetNumHeavyAtoms():
        return False
    with rdBase.BlockLogs():
        (skeleton, stereo), (other_skeleton, other_stereo) = (
            Chem.MolToInchiKey(each).split("-")[:2] for each in (listed, mol)
        )
    if skeleton != other_skeleton:
        return False
    if stereo == other_stereo:
        return True
    # Naming a compound with no stereochemistry takes in its isomers, but not its labelled forms.
    return True if stereo == NO_STEREO_OR_ISOTOPES and not any(atom.GetIsotope() for atom in mol.GetAtoms()) else None
