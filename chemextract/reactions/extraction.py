"""The reactions of a document."""

import os
from collections.abc import Iterable, Iterator

from chemextract.documents import Document, FilePath, open_document
from chemextract.errors import InputError
from chemextract.parallel import in_parallel
from chemextract.reactions.compounds import Compounds
from chemextract.reactions.finishing import finish
from chemextract.reactions.model import Reaction, SchemePage
from chemextract.reactions.page_reactions import read_page
from chemextract.reactions.parts import drawn_part

MOST_LOOKUPS = 6  # pages read, beyond those asked for, to find where a compound number is drawn
LONGEST_CAPTION = 3  # words


def extract_reactions(path: FilePath, pages: Iterable[int] | None = None) -> list[Reaction]:
    """Raises `InputError` if a page cannot be read; `read_schemes` goes on instead."""
    found = read_schemes(path, pages)
    if error := next((page.error for page in found if page.error), None):
        raise InputError(error)
    return [reaction for page in found for reaction in page.reactions]


def read_schemes(path: FilePath, pages: Iterable[int] | None = None, *, threads: int | None = None) -> list[SchemePage]:
    """Each page's molecules and reactions. A page that cannot be read has its `error` set."""
    with open_document(path) as document:
        return resolved(
            list(iter_unresolved(document, document.page_numbers(pages), os.fspath(path), threads)), document
        )


def iter_unresolved(
    document: Document, numbers: list[int], source: str, threads: int | None = None
) -> Iterator[SchemePage]:
    """Each page as soon as it is read. Pass them all to `resolved`."""

    def read(number: int) -> SchemePage:
        try:
            return read_page(document.page(number), source)
        except InputError as error:
            if document.page_count == 1:
                raise
            return SchemePage(number=number, error=str(error))

    return in_parallel(read, numbers, threads)


def resolved(pages: list[SchemePage], document: Document) -> list[SchemePage]:
    """With compound numbers looked up across the document, and each reaction finished."""
    compounds = Compounds()
    _learn(compounds, pages)
    parts = ((page.number, part) for page in pages for r in page.reactions for part in r.reactants + r.products)
    missing = {
        part.label
        for number, part in parts
        if part.label and not part.cxsmiles and not compounds.find(part.label, number)
    }
    if missing:
        others = _pages_showing(missing, document, [page.number for page in pages])
        _learn(compounds, iter_unresolved(document, others, ""))
    for reaction in (reaction for page in pages for reaction in page.reactions):
        finish(reaction, compounds)
    return pages


def _learn(compounds: Compounds, pages: Iterable[SchemePage]) -> None:
    for page in pages:
        made = (part for reaction in page.reactions if reaction.expanded_from for part in reaction.products)
        for part in (*map(drawn_part, page.molecules), *(part for part in made if part.smiles)):
            compounds.add(page.number, part)


def _pages_showing(labels: set[str], document: Document, done: list[int]) -> list[int]:
    """The nearest other pages whose text layer has one of `labels` on a line of its own."""
    others = sorted(set(range(1, document.page_count + 1)) - set(done), key=lambda n: (n > done[0], abs(n - done[0])))
    found: list[int] = []
    for number in others:
        try:
            words = document.page(number).typeset_words()
        except InputError:
            continue
        hits = {word.line for word in words if word.text.strip("(),:") in labels}
        found += [number] * any(sum(word.line == line for word in words) <= LONGEST_CAPTION for line in hits)
        if len(found) == MOST_LOOKUPS:
            break
    return found
