"""Reads documents in a child process, so that one that hangs or crashes takes nothing else with it."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from chemextract.corpus.record import Record
from chemextract.errors import ChemExtractError
from chemextract.vision.versions import model_version

TRIES = 2  # a process can die through no fault of its document
START_SECONDS = 300
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class _Died(Exception):
    pass


class _Hung(Exception):
    pass


class Worker:
    """The process starts on first use and keeps its models loaded. It is replaced only when it dies."""

    def __init__(self, page_seconds: float, threads: int = 1) -> None:
        self._settings = {"page_seconds": page_seconds, "threads": threads}
        self._process: subprocess.Popen[str] | None = None
        self._lock, self._closed = threading.Lock(), False

    def read(self, path: Path) -> Record:
        """A document's own failure is in the record's `error`. It raises only if no document could be read."""
        for _ in range(TRIES):
            started = False
            try:
                process = self._process or self._start()
                started = True
                return self._ask(process, path)
            except _Hung as hung:
                reason = f"reading it did not end within {hung} s; a larger --timeout may help"
                break
            except _Died as died:
                reason = f"reading it crashed the worker {TRIES} times ({died})"
        if not started:
            raise ChemExtractError("a worker process could not start; see standard error, or on a cluster Ray's logs")
        return Record(model=model_version(), error=reason)

    def close(self) -> None:
        """Any thread may call this; a `read` in progress then raises."""
        with self._lock:
            self._closed = True
        self._end()

    def _start(self) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", "-m", "chemextract.corpus.worker_process"]  # -P: not from the current folder
        with self._lock:
            if self._closed:
                raise ChemExtractError("the worker was closed")
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", env=ONE_THREAD | os.environ)
            self._process = process
        self._reply(process, START_SECONDS)
        return process

    def _ask(self, process: subprocess.Popen[str], path: Path) -> Record:
        with suppress(OSError, ValueError):  # if it is dead, waiting for its reply will say how it died
            print(json.dumps({"path": str(path), **self._settings}), file=process.stdin, flush=True)
        reply: dict[str, Any] = {"seconds": START_SECONDS}
        while "seconds" in reply:
            reply = self._reply(process, reply["seconds"])
        if "no_room" in reply:
            raise ChemExtractError(
                f"a worker's disk is full ({reply['no_room']}). What was indexed is kept: "
                "make room, and run the same command again"
            )
        return Record.model_validate(reply["record"])

    def _reply(self, process: subprocess.Popen[str], seconds: float) -> dict[str, Any]:
        assert process.stdout is not None
        late = threading.Event()

        def expire() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        line = process.stdout.readline()
        timer.cancel()
        if line.endswith("\n"):
            return dict(json.loads(line))
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)  # so that the status is its own, and not that of our kill
        self._end()
        if late.is_set():
            raise _Hung(f"{seconds:g}")
        status = process.wait()
        raise _Died(signal.strsignal(-status) if status < 0 else f"exit status {status}")

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(BrokenPipeError), process:  # closes the pipes, and waits
                pass
