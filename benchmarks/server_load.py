"""Eight HTTP clients make mixed calls at once, and cancel some. Each answer must equal the serial one. Needs Linux."""

import argparse
import asyncio
import re
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import mcp

from benchmarks.scoring import COMMAND

EXAMPLES = Path(__file__).parents[1] / "examples"
CLIENTS, CANCELLED_SHARE = 8, 0.1
PAGE = {"path": "example.pdf", "page": 1}
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("describe_document", {"path": "example.pdf"}),
    ("parse_page", PAGE),
    ("view_page", PAGE),
    ("detect_molecules", PAGE),
    ("recognize_molecule", PAGE | {"bbox": [360, 160, 480, 245]}),
    ("recognize_molecule", PAGE | {"bbox": [60, 345, 160, 430]}),
    ("draw_structure", {"structure": "c1ccccc1<sep><r>0:R[1]</r>"}),
    ("extract_reactions", {"path": "example.pdf"}),
    ("check_reactions", PAGE | {"reactions": [{"reactants": ["m1"], "products": ["m2"], "conditions": "Ac2O"}]}),
    ("extract_claims", {"path": "claims.txt"}),
    ("match_claim", {"path": "claims.txt", "molecule": "CC(=O)Nc1ccc(O)cc1"}),
    ("parse_page", {"path": "../README.md", "page": 1}),
]


def resident_mb(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


async def load(url: str, pid: int, count: int) -> None:
    async with mcp.Client(url) as client:
        serial = [(await client.call_tool(*call)).model_dump() for call in CALLS]
    same, memory, began = list[bool](), list[int](), time.perf_counter()

    async def work(rng: Random) -> None:
        async with mcp.Client(url) as client:
            for _ in range(count // CLIENTS):
                which, patience = rng.randrange(len(CALLS)), 0.005 if rng.random() < CANCELLED_SHARE else None
                with suppress(TimeoutError):
                    answer = await asyncio.wait_for(client.call_tool(*CALLS[which]), patience)
                    same.append(answer.model_dump() == serial[which])
                memory.append(resident_mb(pid))

    await asyncio.gather(*(work(Random(seed)) for seed in range(CLIENTS)))
    quarters = [max(memory[k * len(memory) // 4 : (k + 1) * len(memory) // 4]) for k in range(4)]
    print(f"{len(memory)} calls in {time.perf_counter() - began:.0f} s; {len(memory) - len(same)} cancelled")
    print(f"{sum(same)} of {len(same)} answers equal the serial one; peak MB in each quarter: {quarters}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    count = parser.parse_args().calls
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([COMMAND, "serve", "--http", "--port", str(port), "--root", EXAMPLES]) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            asyncio.run(load(f"http://127.0.0.1:{port}/mcp", server.pid, count))
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


if __name__ == "__main__":
    main()
