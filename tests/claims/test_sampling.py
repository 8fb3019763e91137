"""Molecules written out at random from a parsed claim must each be covered by it."""

import re
from pathlib import Path
from random import Random

import pytest
from rdkit import Chem

from chemextract.claims import terms
from chemextract.claims.claim_set import Claims
from chemextract.claims.variants import variant_of, written_out
from chemextract.claims.vocabulary import structures_of

LINES = Path(__file__).with_name("definitions.txt").read_text(encoding="utf-8").splitlines()
DEFINITIONS = [line.rsplit(" |", 3)[0] for line in LINES if not line.startswith("#")]
ORDERS = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
RINGS = "C1CC1 C1CCCCC1 C1CCNC1 C1COCCN1 C1COC1 c1ccccc1 c1ccncc1 c1cscn1 c1ccoc1 c1ccc2ncccc2c1 C1=CCCC1".split()


class DeadEnd(Exception):
    """This choice leads to no sample that is surely inside the claim."""


class Sampler:
    """Builds groups from terms. It shares no code with the matcher's search or its ring tests."""

    def __init__(self, vocabulary, rng):
        self.vocabulary, self.rng, self.mol = vocabulary, rng, Chem.RWMol(Chem.MolFromSmiles("NC(=O)c1ccccc1"))

    def grow(self, term, host, order=1, depth=0):
        if term.doubt or depth > 12:
            raise DeadEnd
        match term:
            case terms.Reference():
                self.grow(self.vocabulary.resolved(term), host, order, depth + 1)
            case terms.AnyOf() if term.options:
                self.grow(self.rng.choice(term.options), host, order, depth)
            case terms.Hydrogen():
                pass
            case terms.Formula():
                self.formula(term, host, depth)
            case terms.Chain() if not term.inserts and not term.no_hydrogen and order == 1:
                self.substitute(self.chain(term, host), term, depth)
            case terms.Ring() if order == 1:
                self.substitute(self.ring(term, host), term, depth)
            case _:
                raise DeadEnd

    def chain(self, term, host):
        atoms = []
        for _ in range(self.rng.choice(term.carbons[:5] or [1])):
            parent = self.rng.choice(atoms[-1:] if "branched" not in term.shapes else atoms) if atoms else host
            atoms.append(self.mol.AddAtom(Chem.Atom(6)))
            self.mol.AddBond(parent, atoms[-1], ORDERS[1])
        order = {"alkyl": 1, "alkenyl": 2, "alkynyl": 3}[self.rng.choice(sorted(term.bonds))]
        if "linear" not in term.shapes or (order > 1 and len(atoms) < 2):
            raise DeadEnd
        if order > 1:
            self.mol.GetBondBetweenAtoms(*atoms[:2]).SetBondType(ORDERS[order])
        return atoms

    def ring(self, term, host):
        ring = Chem.MolFromSmiles(self.rng.choice(RINGS))
        size, hetero = ring.GetNumAtoms(), sum(atom.GetAtomicNum() != 6 for atom in ring.GetAtoms())
        aromatic, double = ring.GetAtomWithIdx(0).GetIsAromatic(), "=" in Chem.MolToSmiles(ring)
        fits = (
            not (term.contents or term.cycles or term.junctions or term.linked_by or term.double_bonds is not None)
            and term.hetero in (None, bool(hetero))
            and size in (term.sizes or [size])
            and size - hetero in term.carbons
            and ("aromatic" if aromatic else "unsaturated" if double else "saturated") in term.saturations
            and (not term.shapes or any(len(ring.GetSubstructMatch(shape)) == size for shape in term.shapes))
        )
        if not fits:
            raise DeadEnd
        first = self.mol.GetNumAtoms()
        self.mol.InsertMol(ring)
        self.mol.AddBond(host, first + self.rng.randrange(size), ORDERS[1])
        return list(range(first, first + size))

    def formula(self, term, host, depth):
        order = term.order or 1
        readings = structures_of(term, (order,))
        if not readings:
            raise DeadEnd
        structure, (end,) = readings[0]
        variant = self.rng.choice(written_out(variant_of(structure), self.vocabulary.counts))
        holes = {k: atom.label for k, atom in variant.atoms.items() if atom.symbol == "*" and k != end}
        if variant.doubts or any(len(variant.neighbours(k)) > 1 for k in holes):
            raise DeadEnd
        placed = {end: host}
        for k, atom in variant.atoms.items():
            if atom.symbol != "*":
                placed[k] = self.mol.AddAtom(
                    Chem.AtomFromSmiles("[2H]") if atom.symbol == "D" else Chem.Atom(atom.symbol)
                )
                self.mol.GetAtomWithIdx(placed[k]).SetFormalCharge(atom.charge)
        for (a, b), bond in variant.bonds.items():
            if a < b and a in placed and b in placed:
                self.mol.AddBond(placed[a], placed[b], ORDERS[bond])
        for k, label in holes.items():
            (parent,) = variant.neighbours(k)
            hole = term.holes.get(label) or terms.Reference(name=label)
            self.grow(hole, placed[parent], variant.bonds[k, parent], depth + 1)
        self.substitute([atom for k, atom in placed.items() if k != end], term, depth)

    def substitute(self, atoms, term, depth):
        for rule in map(self.vocabulary.counted, term.rules):
            count = self.rng.randint(rule.least, min(rule.most, rule.least + 2))
            if count in rule.skipped or not atoms:
                raise DeadEnd
            for _ in range(count):
                self.grow(rule.term, self.rng.choice(atoms), depth=depth + 1)


def samples(vocabulary, rng, tries):
    for _ in range(tries):
        sampler = Sampler(vocabulary, rng)
        try:
            sampler.grow(terms.Reference(name="R1"), 0)
        except DeadEnd:
            continue
        if not Chem.SanitizeMol(sampler.mol, catchErrors=True):
            yield Chem.MolToSmiles(sampler.mol)


@pytest.mark.parametrize("part", range(3))
def test_every_sample_from_a_parsed_claim_is_covered(part):
    rng, count = Random(part), 0
    for definition in (text for text in DEFINITIONS[part::3] if not re.search("provided", text)):
        claims = Claims.from_text(f"1. A compound of formula {{*NC(=O)c1ccccc1 |$R1$|}} wherein R1 is {definition}.")
        for smiles in set(samples(claims.scopes(1)[0].vocabulary, rng, 25)):
            count += 1
            assert next(claims.match(smiles, Chem.MolFromSmiles(smiles))).verdict == "covered", (definition, smiles)
    assert count > 150
