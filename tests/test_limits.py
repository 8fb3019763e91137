import os
import subprocess
import sys

import pymupdf
import pytest

import chemextract
from chemextract import documents
from chemextract.chem import read_structure
from chemextract.claims import opsin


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


def test_a_molecule_too_long_to_match_is_refused_unparsed():
    with pytest.raises(chemextract.NotationError, match="1000000 characters; the limit is"):
        chemextract.read_molecule("C" * 1_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_a_name_is_read_under_a_memory_cap():
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2); import chemextract; "
        "print(chemextract.read_molecule('propan-2-ol').GetNumAtoms())"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment).stdout == b"4\n"


def test_a_name_is_not_called_invalid_because_its_reader_died():
    opsin._process().kill()
    opsin._process().wait()
    with pytest.raises(chemextract.InputError, match="Java process stopped"):
        chemextract.read_molecule("3-methylheptan-2-ol")
    assert chemextract.read_molecule("3-methylheptan-2-ol").GetNumAtoms() == 9
