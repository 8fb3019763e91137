"""index-version-1.sql is a dump of an index in format 1. Users have such files, so it must never be changed."""

import sqlite3
from pathlib import Path

import pytest

from chemextract.corpus.database import for_writing
from chemextract.corpus.indexing import index
from chemextract.corpus.searching import search

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


@pytest.fixture
def stored(tmp_path):
    database = sqlite3.connect(tmp_path / "stored")
    database.executescript(Path(__file__).with_name("index-version-1.sql").read_text(encoding="utf-8"))
    database.close()
    return tmp_path / "stored"


def check_searches(stored):
    (hit,) = search(stored, exact=ASPIRIN).hits
    assert (hit.source, hit.page, hit.bbox, hit.reactions[0].role) == (
        "/a/paper.pdf",
        3,
        (10, 100, 200, 140),
        "product",
    )
    assert len(search(stored, substructure="c1ccccc1").hits) == 3
    assert [hit.similarity for hit in search(stored, similar=ASPIRIN).hits] == [1, 0.448]
    claims = search(stored, covers="CC(=O)Nc1ccc(O)cc1").hits
    assert [(hit.claim, hit.verdict) for hit in claims] == [(1, "covered"), (2, "covered")]


def test_a_format_1_index_is_searched_and_brought_up_to_date(stored):
    check_searches(stored)
    assert index([], stored).totals == {"documents": 2, "molecules": 3, "reactions": 1, "claims": 2}
    check_searches(stored)


def test_new_indexes_have_the_tables_of_format_1(stored, tmp_path):
    columns = "SELECT m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c ORDER BY m.name, cid"
    with for_writing(stored) as old, for_writing(tmp_path / "new") as new:
        assert new.execute(columns).fetchall() == old.execute(columns).fetchall() != []
