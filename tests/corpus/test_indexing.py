import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from benchmarks.corpus_samples import contents, drawn, write_index, write_paper
from chemextract import ChemExtractError, InputError
from chemextract.corpus import indexing
from chemextract.corpus.indexing import index
from chemextract.corpus.searching import search

ASPIRIN, PARACETAMOL, ANISOLE = "CC(=O)Oc1ccccc1C(=O)O", "CC(=O)Nc1ccc(O)cc1", "COc1ccc(Cl)cc1"
FORMULA = "*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|"


def names(hits):
    return [Path(hit.source).name for hit in hits]


def reasons(summary):
    return {Path(problem.source).name: problem.reason for problem in summary.problems}


def test_molecules_and_claims_are_stored_with_their_place(papers, tmp_path, example_pdf, example_claims):
    shutil.copy(example_pdf, papers.folder)
    shutil.copy(example_claims, papers.folder)
    words = "What is claimed is:\n1. A compound of the formula above, wherein R1 is methyl or ethyl; and R2 is hydroxy."
    write_paper(papers.folder / "patent.pdf", [[FORMULA]], words)
    (papers.folder / "notes.txt").write_text("1. Buy milk.\n2. Read the papers.")
    (papers.folder / "figures.pptx").write_text("not ours")
    (papers.folder / "._example.pdf").write_text("left by a Mac")
    summary = index(papers.folder, tmp_path / "new" / "index", workers=1)
    assert (summary.read, summary.pages, summary.ignored, summary.problems) == (4, 2, 1, [])
    (hit,) = search(tmp_path / "new" / "index", exact=ASPIRIN).hits
    assert (hit.source, hit.page, hit.label) == (str(papers.folder / "example.pdf"), 1, "2")
    assert hit.bbox[0] < 420 < hit.bbox[2] and hit.bbox[1] < 205 < hit.bbox[3]
    assert hit.model == indexing.model_version()
    assert [(role.reaction, role.role) for role in hit.reactions] == [("r1", "product")]
    hits = search(tmp_path / "new" / "index", covers=PARACETAMOL).hits
    assert list(zip(names(hits), (hit.claim for hit in hits), strict=True)) == [
        ("claims.txt", 1),
        ("claims.txt", 2),
        ("patent.pdf", 1),
    ]
    assert hits[2].page == 1 and hits[2].bbox[0] < 158 < hits[2].bbox[2]


def test_a_rerun_follows_content_not_names(papers, tmp_path, monkeypatch):
    into, first, second = tmp_path / "index", papers("a.pdf"), papers("b.pdf", PARACETAMOL)
    shutil.copy(first, papers.folder / "copy.pdf")
    assert index(papers.folder, into, workers=1).read == 2
    (hit,) = search(into, exact=ASPIRIN).hits
    assert hit.copies == [str(papers.folder / "copy.pdf")]

    second.rename(papers.folder / "moved.pdf")
    assert index(papers.folder, into).read == 0
    (hit,) = search(into, exact=PARACETAMOL).hits
    assert (names([hit]), hit.copies) == (["moved.pdf"], [])

    before = (papers.folder / "moved.pdf").stat()
    os.utime(papers("moved.pdf", ANISOLE), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index(papers.folder, into).read == 1
    assert (len(search(into, exact=PARACETAMOL).hits), len(search(into, exact=ANISOLE).hits)) == (0, 1)

    (papers.folder / "moved.pdf").unlink()
    assert index(papers.folder, into).totals["documents"] == 2
    assert index(papers.folder, into, prune=True).totals["documents"] == 1
    assert [row[0] for row in contents(into)["structures"]] == [ASPIRIN]

    monkeypatch.setattr(indexing, "model_version", lambda: "newer")
    assert [index(papers.folder, into, reread=reread).read for reread in (False, True)] == [0, 1]
    assert len(search(into, exact=ASPIRIN).hits) == 1


def test_bad_documents_are_recorded_and_the_rest_go_on(papers, tmp_path, mischief):
    for name in ("crashes.pdf", "raises.pdf", "once-crashes.pdf", "once-changes.pdf", "good.pdf"):
        papers(name)
    (papers.folder / "cut.pdf").write_bytes(papers("cut.pdf").read_bytes()[:600])
    summary = index([papers.folder, tmp_path / "typo.pdf"], tmp_path / "index", workers=2)
    found = reasons(summary)
    assert set(found) == {"crashes.pdf", "raises.pdf", "once-changes.pdf", "cut.pdf", "typo.pdf"}
    assert "Segmentation fault" in found["crashes.pdf"] and "ZeroDivisionError: a bug" in found["raises.pdf"]
    assert "truncated" in found["cut.pdf"] and "changed while" in found["once-changes.pdf"]
    assert "does not exist" in found["typo.pdf"]
    result = search(tmp_path / "index", exact=ASPIRIN)
    assert names(result.hits) == ["good.pdf", "once-crashes.pdf"]
    assert "yet to be read: 1" in result.notes[0] and "could not be read whole: 3" in result.notes[1]

    again = index(papers.folder / "raises.pdf", tmp_path / "index")
    assert (again.read, reasons(again)) == (0, {"raises.pdf": found["raises.pdf"]})
    (mischief / "sitecustomize.py").unlink()
    assert index(papers.folder / "raises.pdf", tmp_path / "index", retry=True).problems == []


def test_a_document_that_hangs_is_given_up(papers, tmp_path, mischief, example_claims):
    summary = index([papers("hangs.pdf"), example_claims], tmp_path / "index", workers=1, page_seconds=0.5)
    assert reasons(summary) == {"hangs.pdf": "reading it did not end within 1 s; a larger --timeout may help"}
    assert summary.totals["claims"] == 2


def test_a_killed_run_can_be_searched_and_resumed(papers, tmp_path, command):
    for number in range(1, 13):
        papers(f"{number}.pdf", "c1ccccc1" + "C" * (1 + number % 4) + "O")
    index(papers.folder, tmp_path / "clean", workers=1)
    into, stored = tmp_path / "index", 0
    for _ in range(2):
        run = subprocess.Popen([*command, "index", papers.folder, "--into", into, "--workers", "1"])
        earlier, deadline = stored, time.monotonic() + 120
        while stored == earlier:
            assert time.monotonic() < deadline
            time.sleep(0.02)
            try:
                stored = len(search(into, substructure="c1ccccc1").hits)
            except InputError as error:
                assert "does not exist" in str(error) or "is empty" in str(error)
        workers = psutil.Process(run.pid).children()
        run.send_signal(signal.SIGKILL)
        run.wait()
        while any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        stored = len(search(into, substructure="c1ccccc1").hits)
    assert 2 <= stored < 12
    assert index(papers.folder, into, workers=1).read == 12 - stored
    assert contents(into) == contents(tmp_path / "clean")


def test_a_full_disk_stops_the_run_and_loses_nothing(papers, tmp_path, command, example_claims):
    for number in range(30):
        (papers.folder / f"{number}.txt").write_text(example_claims.read_text() + " " * number)
    into, limit = tmp_path / "index", (500_000, 500_000)
    run = subprocess.run(
        [*command, "index", papers.folder, "--into", into, "--workers", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1 and "is full" in run.stderr and "Traceback" not in run.stderr
    kept = len(contents(into)["documents"])
    assert 0 < kept < 30
    summary = index(papers.folder, into, workers=1)
    assert (summary.read, summary.totals["claims"]) == (30 - kept, 60)


def test_a_fault_of_the_machine_is_not_held_against_a_document(papers, tmp_path, mischief):
    with pytest.raises(ChemExtractError, match="disk is full"):
        index(papers("no-room.pdf"), tmp_path / "index")
    (mischief / "sitecustomize.py").write_text("import os; os._exit(3)")
    with pytest.raises(ChemExtractError, match="could not start"):
        index(papers.folder, tmp_path / "index")
    assert contents(tmp_path / "index")["documents"] == []


def test_only_an_index_is_written_to(papers, tmp_path):
    paper, other = papers("a.pdf"), tmp_path / "other.db"
    sqlite3.connect(other).execute("CREATE TABLE mine (x)").connection.close()
    newer = write_index(tmp_path / "newer", [("a", [drawn([ASPIRIN])])])
    sqlite3.connect(newer).execute("PRAGMA user_version = 2").connection.close()
    for into, message in ((paper, "not a chemextract index"), (other, "not a chemextract index"), (newer, "format 2")):
        before = into.read_bytes()
        with pytest.raises(InputError, match=message):
            index(papers.folder, into)
        with pytest.raises(InputError, match=message):
            search(into, exact=ASPIRIN)
        assert into.read_bytes() == before
