import os
import sys

import pytest

from benchmarks.corpus_samples import write_paper

# Run at the start of every Python process that a test starts: it makes named documents misbehave in a worker.
MISCHIEF = """
import errno, os, pathlib, signal, sys, time

def hook(event, arguments):
    if event != "open" or "chemextract.corpus.worker_process" not in sys.orig_argv:
        return
    name = os.path.basename(str(arguments[0]))
    once = pathlib.Path(os.environ["MISCHIEF"], name + ".seen")
    if name == "hangs.pdf":
        time.sleep(600)
    elif name == "crashes.pdf":
        os.kill(os.getpid(), signal.SIGSEGV)
    elif name == "raises.pdf":
        raise ZeroDivisionError("a bug")
    elif name == "no-room.pdf":
        raise OSError(errno.ENOSPC, "No space left on device")
    elif name.startswith("once-") and name.endswith(".pdf") and not once.exists():
        once.mkdir()
        if name == "once-changes.pdf":
            with open(arguments[0], "ab") as file:
                file.write(b"% more")
        else:
            os.kill(os.getppid() if name == "once-kills-parent.pdf" else os.getpid(), signal.SIGKILL)
            time.sleep(600)

sys.addaudithook(hook)
"""


@pytest.fixture
def mischief(tmp_path, monkeypatch):
    folder = tmp_path / "mischief"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(MISCHIEF)
    monkeypatch.setenv("MISCHIEF", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


@pytest.fixture
def papers(tmp_path):
    """A folder, and a function that puts a paper with one drawing into it."""
    folder = tmp_path / "papers"
    folder.mkdir()

    def add(name, smiles="CC(=O)Oc1ccccc1C(=O)O"):
        return write_paper(folder / name, [[smiles]])

    add.folder = folder
    return add


@pytest.fixture(scope="session")
def command():
    return [sys.executable, "-c", "from chemextract.tools.cli import main; main()"]
