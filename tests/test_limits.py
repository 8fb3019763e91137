import pymupdf
import pytest

import chemextract
from chemextract import documents
from chemextract.chem import read_structure


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(documents.MOST_BYTES + 1)
    with pytest.raises(chemextract.InputError, match="limit is 2 GB"):
        chemextract.parse(tmp_path / "huge.pdf")


def test_too_many_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MOST_PAGES", 2)
    document = pymupdf.open()
    for _ in range(3):
        document.new_page()
    document.save(tmp_path / "long.pdf")
    with pytest.raises(chemextract.InputError, match="3 pages; the limit is 2"):
        chemextract.extract_reactions(tmp_path / "long.pdf")


@pytest.mark.parametrize(
    "text",
    ["C" * 2001, "C" + "(C" * 30_000 + ")" * 30_000, "*C<sep>" + "<s>" * 50_000, "\n" * 1_000_001 + "M  END"],
    ids=["atoms", "nesting", "records", "molfile"],
)
def test_a_structure_past_a_limit(text):
    with pytest.raises(chemextract.NotationError, match="the limit is"):
        read_structure(text)
