"""Searching 150,000 molecules and 10,000 claims, through Python, MCP and the command line."""

import asyncio
import gzip
import json
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import mcp
from chemextract.tools.mcp_server import create_server
from rdkit import Chem

from benchmarks.corpus_samples import drawn, write_index
from benchmarks.scoring import COMMAND, data_arguments
from chemextract.claims.claim_set import Claims
from chemextract.claims.model import ClaimSet
from chemextract.corpus.database import for_reading
from chemextract.corpus.searching import search

MOLECULES, A_DOCUMENT, CLAIMS, QUERIES = 150_000, 100, 10_000, 8
FIRST_HITS = 50
SUBSTRUCTURES = {
    "quinazoline": "c1ccc2ncncc2c1",
    "beta-lactam": "O=C1CCN1",
    "steroid": "C1CCC2C(C1)CCC1C2CCC2CCCC12",
    "aryl sulfonamide": "c1ccccc1S(=O)(=O)N",
    "boronic acid or ester": "[#6]B([OX2])[OX2]",
    "benzene": "c1ccccc1",
}
REAL_COPIES = 10  # of each real patent's claims; the other patents are made up
SIDE_CHAIN = Chem.MolFromSmarts("[R]-!@[!R]")
GROUPS = (
    "halogen, cyano, hydroxy, nitro, amino, C1-{n} alkyl, C1-{n} alkoxy, C1-{n} haloalkyl, C2-{n} alkenyl, benzyl, "
    "C3-{n} cycloalkyl, phenyl optionally substituted with halogen, C1-{n} alkylthio, 5- or 6-membered heteroaryl"
).split(", ")


def structures(data: Path, name: str) -> list[str]:
    return gzip.decompress((data / "structures" / f"{name}.smi.gz").read_bytes()).decode().split()


def made_up_patent(smiles: str, random: Random) -> Claims | None:
    """Ten claims around a drug-like molecule's rings, with up to four side chains made variables."""
    mol = Chem.RWMol(Chem.MolFromSmiles(smiles))
    names: list[str] = []
    for ring_atom, first in mol.GetSubstructMatches(SIDE_CHAIN):
        cut = Chem.RWMol(mol)
        cut.RemoveBond(ring_atom, first)
        chain = next(atoms for atoms in Chem.GetMolFrags(cut) if first in atoms)
        if len(names) < 4 and not any(mol.GetAtomWithIdx(atom).IsInRing() for atom in chain):
            names.append(f"R{len(names) + 1}")
            for atom in chain:
                mol.GetAtomWithIdx(atom).SetBoolProp("cut", True)
            mol.ReplaceAtom(first, Chem.Atom(0))
            mol.GetAtomWithIdx(first).SetProp("atomLabel", names[-1])
    for atom in sorted((atom.GetIdx() for atom in mol.GetAtoms() if atom.HasProp("cut")), reverse=True):
        mol.RemoveAtom(atom)
    if not names or "." in smiles:
        return None
    Chem.RemoveStereochemistry(mol)
    core = Chem.MolToCXSmiles(mol, Chem.SmilesWriteParams(), Chem.CXSmilesFields.CX_ATOM_LABELS)
    lists = {name: [group.format(n=random.randint(4, 8)) for group in random.sample(GROUPS, 9)] for name in names}
    definitions = "; ".join(f"{name} is hydrogen, {', '.join(g[:-1])} or {g[-1]}" for name, g in lists.items())
    claims = [f"A compound of formula {{{core}}} or a pharmaceutically acceptable salt thereof, wherein {definitions}."]
    for name in random.choices(names, k=7):
        claims.append(f"The compound of claim 1, wherein {name} is {' or '.join(random.sample(lists[name], 2))}.")
    claims += [f"The compound of claim 1, which is {{{smiles}}}.", "A composition comprising a compound of claim 1."]
    return Claims.from_text("\n".join(f"{number}. {text}" for number, text in enumerate(claims, 1)))


def labelled_patents(data: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted((data / "claims").glob("*.json"))]


def patents(data: Path) -> Iterator[tuple[str, Claims]]:
    texts = ["\n".join(f"{c['number']}. {c['text']}" for c in patent["claims"]) for patent in labelled_patents(data)]
    texts += [path.read_text(encoding="utf-8") for path in sorted((data / "claim-texts").glob("*.txt"))]
    count, random = 0, Random(0)
    for number, claims in enumerate(map(Claims.from_text, texts)):
        for copy in range(REAL_COPIES if claims.numbers else 0):
            claims.saved.claims[0].text += " "  # so that no cache takes two copies for one
            count += len(claims.numbers)
            yield f"real-{number}-{copy}", claims
    for smiles in structures(data, "drug-like"):
        if count < CLAIMS and (made := made_up_patent(smiles, random)):
            count += len(made.numbers)
            yield f"made-up-{count}", made


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended. A search uses one core, so a user waits about as long."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = cpu_seconds()
    result = work()
    return cpu_seconds() - began, result


def measure(index: Path, name: str, kind: str, queries: list[str]) -> None:
    """Python gets every hit; MCP and the command line get their first page, as they do by default."""
    options: list[dict[str, Any]] = [{kind: query} for query in queries]
    every = [timed(partial(search, index, **option)) for option in options]
    first = [timed(partial(search, index, limit=FIRST_HITS, **option))[0] for option in options]

    async def through_mcp() -> list[float]:
        seconds = []
        async with mcp.Client(create_server([index.parent])) as client:
            for option in options:
                began = cpu_seconds()
                assert not (await client.call_tool("search_index", {"index": index.name, **option})).is_error
                seconds.append(cpu_seconds() - began)
        return seconds

    commands = ([COMMAND, "search", str(index), f"--{kind}", query] for query in queries)
    cold = [timed(partial(subprocess.run, command, check=True, capture_output=True))[0] for command in commands]
    columns = ([seconds for seconds, _ in every], first, asyncio.run(through_mcp()), cold)
    cells = (f"{statistics.median(each):.3f}" + f" ({max(each):.3f})" * (len(each) > 1) for each in columns)
    hits = statistics.median(len(found.hits) for _, found in every)
    print(f"| {name} | {hits:,.0f} | {' | '.join(cells)} |", flush=True)


def molecules(data: Path, index: Path) -> None:
    names = ("drug-like", "patent", "natural-products", "assorted")
    smiles = list(islice(dict.fromkeys(line for name in names for line in structures(data, name)), MOLECULES))
    if not index.exists():
        starts = range(0, len(smiles), A_DOCUMENT)
        seconds, _ = timed(
            lambda: write_index(index, ((f"{k}.pdf", [drawn(smiles[k : k + A_DOCUMENT])]) for k in starts))
        )
        print(f"| storing {len(smiles):,} molecules: {seconds:.0f} s, {index.stat().st_size / 1e6:.0f} MB |")
    search(index, substructure="[U]")
    measure(index, "exact", "exact", Random(0).sample(smiles, QUERIES))
    measure(index, "similar", "similar", Random(0).sample(smiles, QUERIES))
    for name, query in SUBSTRUCTURES.items():
        measure(index, name, "substructure", [query])


def claims(data: Path, index: Path) -> None:
    if not index.exists():
        write_index(index, patents(data))
    with for_reading(index) as database:
        saved = database.execute(
            "SELECT path, json FROM claim_sets JOIN documents d ON d.id = document JOIN sources USING (sha256)"
        ).fetchall()
        (count,) = database.execute("SELECT count(*) FROM claims").fetchone()
    inside = [patent["claims"][0]["cases"][0]["smiles"] for patent in labelled_patents(data)]
    queries = inside + structures(data, "drug-like")[:5]
    measure(index, f"covers, {count:,} claims", "covers", queries)
    sets = [(path, Claims(ClaimSet.model_validate_json(text))) for path, text in saved]
    agreed = 0
    for smiles in queries:
        matches = ((path, match) for path, each in sets for match in each.match(smiles, Chem.MolFromSmiles(smiles)))
        expected = {(path, match.claim): match.verdict for path, match in matches if match.verdict != "not_covered"}
        agreed += expected == {(hit.source, hit.claim): hit.verdict for hit in search(index, covers=smiles).hits}  # type: ignore[union-attr]
    print(f"\nFor {agreed} of {len(queries)} molecules, the hits equal those of the matcher run on every claim.")


def main() -> None:
    parts = {"molecules": molecules, "claims": claims}
    parser = data_arguments(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--keep", type=Path, help="a folder in which the index is kept for another run")
    arguments = parser.parse_args()
    print("CPU seconds: the median, and the most.\n")
    print("| query | hits | Python, all hits | Python, again, 50 hits | MCP | CLI, cold |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments.data, (arguments.keep or Path(scratch)) / f"{arguments.part}.index")


if __name__ == "__main__":
    main()
