"""Shares documents among the nodes of a Ray cluster. Nodes need no shared disk: each is sent its document."""

import logging
import math
import os
import tempfile
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from chemextract.corpus.record import Job, Record
from chemextract.corpus.worker import Worker
from chemextract.errors import ChemExtractError
from chemextract.vision.versions import model_version

MOST_LOSSES = 3  # of a Ray worker, while it held the same document
PATIENCE_SECONDS = 600  # with no worker at all


class Place(NamedTuple):
    """Where one worker runs, on one CPU."""

    node: str
    gpus: float


class RemoteWorker:
    """The Ray actor. Its death is the cluster's doing; what a document does is contained by its `Worker`."""

    def __init__(self, page_seconds: float) -> None:
        self._worker = Worker(page_seconds)

    def ready(self) -> None:
        """Returns once the actor has been placed."""

    def read(self, name: str, content: bytes) -> Record:
        with tempfile.TemporaryDirectory(prefix="chemextract-") as folder:
            path = Path(folder, name)
            path.write_bytes(content)
            return self._worker.read(path)


def places(nodes: Sequence[dict[str, Any]]) -> list[Place]:
    """One for each CPU, taking the nodes in turn. The workers of a node share its GPUs."""
    by_node = []
    for node in (node for node in nodes if node["Alive"]):
        cpus, gpus = int(node["Resources"].get("CPU", 0)), node["Resources"].get("GPU", 0)
        share = math.floor(1000 / math.ceil(cpus / gpus)) / 1000 if cpus and gpus else 0  # a share never spans two GPUs
        by_node.append([Place(node["NodeID"], share)] * cpus)
    return [place for turn in zip_longest(*by_node) for place in turn if place]


def read_on_cluster(
    jobs: Sequence[Job], address: str, workers: int | None, page_seconds: float
) -> Generator[tuple[Job, Record]]:
    """Each result as soon as it is ready. The document of a worker that is lost goes to another."""
    if address == "local":  # Ray would start a head node, and those query cloud metadata services whatever is set
        raise ChemExtractError("--ray joins a cluster that is running; leave it out to use this machine's cores")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ModuleNotFoundError as error:
        raise ChemExtractError("--ray needs the `cluster` extra: pip install '.[cluster]'") from error
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    waiting, losses = deque(jobs), Counter[Job]()
    running: dict[Any, tuple[Any, Place, Job | None]] = {}  # with no job, the actor is still being placed
    idle: list[tuple[Any, Place]] = []

    def hire(place: Place) -> None:
        near = NodeAffinitySchedulingStrategy(place.node, soft=True)
        actor = actor_class.options(num_cpus=1, num_gpus=place.gpus, scheduling_strategy=near).remote(page_seconds)
        running[actor.ready.remote()] = actor, place, None

    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise ChemExtractError(f"the Ray cluster at {address} cannot be reached: {error}") from error
        actor_class: Any = ray.remote(RemoteWorker)
        for place in places(ray.nodes())[: min(workers or len(jobs), len(jobs))]:
            hire(place)
        if not running:
            raise ChemExtractError(f"the Ray cluster at {address} has no CPUs")
        while waiting or any(job for _, _, job in running.values()):
            while waiting and idle:
                (actor, place), sent = idle[-1], waiting.popleft()
                try:
                    content = sent.path.read_bytes()
                except OSError as error:
                    yield sent, Record(model=model_version(), error=f"it cannot be read: {error.strerror}")
                    continue
                running[actor.read.remote(sent.path.name, content)] = *idle.pop(), sent
            busy = any(job for _, _, job in running.values())
            if not busy and not waiting:
                break
            done, _ = ray.wait(list(running), timeout=None if busy else PATIENCE_SECONDS)
            if not done:
                raise ChemExtractError(f"the Ray cluster has had no free CPU for {PATIENCE_SECONDS} s")
            actor, place, job = running.pop(done[0])
            try:
                record = ray.get(done[0])
            except ray.exceptions.RayTaskError as error:
                raise ChemExtractError(f"on a Ray node: {error.cause}") from error
            except ray.exceptions.RayError as error:
                if getattr(error, "actor_init_failed", False):
                    raise ChemExtractError(f"is chemextract installed on every node? Ray says: {error}") from error
                ray.kill(actor)
                hire(place)
                if job:
                    losses[job] += 1
                    if losses[job] < MOST_LOSSES:
                        waiting.appendleft(job)
                    else:
                        yield job, Record(model=model_version(), error=f"{MOST_LOSSES} Ray workers were lost with it")
                continue
            idle.append((actor, place))
            if job:
                yield job, record
