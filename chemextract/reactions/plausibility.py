"""Chemistry's view of a reaction: whether the products can come from what goes in."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rdkit import Chem, rdBase

UNRELATED = 0.25  # of a product's fragments
SMALLEST_SKELETON = 9  # heavy atoms; a smaller product is often a by-product
COMMON_ELEMENTS = {"*", "H", "C", "N", "O"}  # these come from water, air and unread reagents too


@lru_cache(maxsize=4096)
def molecule(cxsmiles: str) -> Chem.Mol:
    """Do not change it: it is cached. It has no atoms if the text cannot be read."""
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(cxsmiles) or Chem.Mol()


@lru_cache(maxsize=4096)
def _fragments(cxsmiles: str) -> Counter[object]:
    """Each chain of up to three atoms, by element and ring membership."""
    found: Counter[object] = Counter()
    for atom in molecule(cxsmiles).GetAtoms():
        around = [(other.GetAtomicNum(), other.IsInRing(), other.GetIsAromatic()) for other in atom.GetNeighbors()]
        own = atom.GetAtomicNum(), atom.IsInRing(), atom.GetIsAromatic()
        found.update((own, other) for other in around)
        found.update((own, *sorted((a, b))) for k, a in enumerate(around) for b in around[:k])
    return found


def kinship(sources: Sequence[str], product: str) -> float:
    """The share of the product's fragments that some source has, or the reverse if that is more."""
    have, wanted = sum(map(_fragments, sources), Counter[object]()), _fragments(product)
    return (have & wanted).total() / max(min(have.total(), wanted.total()), 1)


def objections(reactants: Sequence[str], helpers: Sequence[str], products: Sequence[str], words: str) -> list[str]:
    """Reasons why this cannot be right as read. `words` are the conditions that were not resolved to structures."""
    if not reactants or not products:
        return []
    if sorted(reactants) == sorted(products):
        return ["the products are the same as the reactants"]
    sources = [*reactants, *helpers]
    main = max(products, key=lambda product: molecule(product).GetNumAtoms())
    large = min(molecule(main).GetNumAtoms(), sum(molecule(s).GetNumAtoms() for s in reactants)) >= SMALLEST_SKELETON
    found = ["the product shares little of its skeleton with the reactants"] * (
        large and kinship(sources, main) < UNRELATED
    )
    present = {atom.GetSymbol() for source in sources for atom in molecule(source).GetAtoms()}
    missing = {atom.GetSymbol() for atom in molecule(main).GetAtoms()} - present - COMMON_ELEMENTS
    if missing and helpers and not words and "*" not in present:
        found.append(f"the product holds {', '.join(sorted(missing))}, which no reactant or reagent does")
    return found
