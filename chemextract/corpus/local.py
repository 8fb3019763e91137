"""Shares documents among this machine's cores."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack

from chemextract.corpus.record import Job, Record
from chemextract.corpus.worker import Worker
from chemextract.parallel import MOST_THREADS


def read_locally(jobs: Sequence[Job], workers: int | None, page_seconds: float) -> Generator[tuple[Job, Record]]:
    """Each result as soon as it is ready. No more documents are in flight than there are workers."""
    cores = workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    count, waiting = min(cores, len(jobs)), iter(jobs)
    running: dict[Future[Record], tuple[Worker, Job]] = {}

    def feed(worker: Worker) -> None:
        if job := next(waiting, None):
            running[pool.submit(worker.read, job.path)] = worker, job

    with ThreadPoolExecutor(count) as pool, ExitStack() as stack:
        for _ in range(count):
            worker = Worker(page_seconds, min(cores // count, MOST_THREADS))  # spare cores take pages side by side
            stack.callback(worker.close)
            feed(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, job = running.pop(future)
                yield job, future.result()
                feed(worker)
