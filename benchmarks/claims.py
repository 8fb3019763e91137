"""Verdicts on labelled claims, from their corrected text and from the PDF; the grammar's reach; and matching speed."""

import gzip
import json
import os
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from rdkit import Chem

import chemextract
from benchmarks.scoring import Row, data_arguments, share
from chemextract.cache import CACHE_VARIABLE
from chemextract.claims.claim_set import Claims

SPEED_MOLECULES = 2000
WIDE_VARIABLES = 100


def tally(claims: Claims, patent: Row) -> Counter[str]:
    counts: Counter[str] = Counter()
    for claim in patent["claims"]:
        for case in claim["cases"]:
            found = claim["number"] in claims.numbers
            verdict = (
                next(claims.match("", Chem.MolFromSmiles(case["smiles"]), claim["number"])).verdict
                if found
                else "undetermined"
            )
            counts[
                verdict
                if verdict == "undetermined"
                else "right"
                if (verdict == "covered") == case["covered"]
                else "wrong"
            ] += 1
    return counts


def show(source: str, counts: Counter[str]) -> None:
    cells = (share(counts[kind], counts.total()) for kind in ("right", "wrong", "undetermined"))
    print(f"| {source} | {' | '.join(cells)} |", flush=True)


def definitions_parsed(paths: list[Path]) -> str:
    """Missing drawings are not the grammar's fault, so definitions that hold one are left out."""
    whole = total = 0
    for path in paths:
        claims = chemextract.read_claims(path)
        for claim in claims.saved.claims:
            unparsed = claims.scopes(claim.number)[0].unparsed
            counted = [name for name, words in claim.variables.items() if "{?}" not in words.text]
            total += len(counted)
            whole += sum(not unparsed[f"variables.{name}"] for name in counted)
    return share(whole, total)


def wide_claim() -> Claims:
    """100 variables: five drawn on an amide, and the rest defined through each other."""
    groups = (
        "H, halogen, C1-6 alkyl, C1-6 haloalkyl, OR{0}, C(O)NR{0}R{1}, or phenyl or 5- to 6-membered heteroaryl, each "
    )
    groups += "of which is optionally substituted with 1 to 3 R{1}"
    definitions = (f"R{k} is {groups.format(max(k + 1, 6), max(k + 2, 7))}" for k in range(1, WIDE_VARIABLES - 1))
    return Claims.from_text(
        "1. A compound of formula {*N(*)C(=O)C(*)(*)* |$R1;;R2;;;;R3;R4;R5$|} or a salt thereof, wherein "
        f"{'; '.join(definitions)}; and R{WIDE_VARIABLES - 1} and R{WIDE_VARIABLES} are H or methyl."
    )


def show_speed(name: str, claims: Claims, molecules: list[str]) -> None:
    """Reading each SMILES is included."""
    began, slowest, verdicts = time.process_time(), 0.0, Counter[str]()
    for smiles in molecules:
        start = time.process_time()
        verdicts[next(claims.match(smiles, chemextract.read_molecule(smiles), claims.numbers[0])).verdict] += 1
        slowest = max(slowest, time.process_time() - start)
    rate = len(molecules) / (time.process_time() - began)
    print(f"{name}: {rate:.0f} molecules a CPU second, the slowest {slowest:.2f} s; {dict(verdicts)}", flush=True)


def show_pdfs(patents: list[Row], data: Path) -> None:
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as os.environ[CACHE_VARIABLE]:
        for patent in patents:
            path, began = data / "documents" / Path(patent["pdf"]).name, time.process_time()
            chemextract.read_claims(path)
            first = time.process_time()
            claims = chemextract.read_claims(path)
            times = f"{first - began:.0f} CPU s, then {time.process_time() - first:.2f}"
            show(f"{path.name}: {times}", counts := tally(claims, patent))
            total += counts
    show("the PDFs together", total)


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("--no-pdf", action="store_true")
    parser.add_argument("--wide", type=int, default=SPEED_MOLECULES, help="molecules for the claim of 100 variables")
    arguments = parser.parse_args()
    data = arguments.data
    patents = [json.loads(path.read_text(encoding="utf-8")) for path in sorted((data / "claims").glob("*.json"))]
    typed = [
        Claims.from_text("\n".join(f"{claim['number']}. {claim['text']}" for claim in patent["claims"]))
        for patent in patents
    ]
    print("| source | right | wrong | undetermined |\n|---|---|---|---|")
    show("corrected text", sum(map(tally, typed, patents), Counter()))
    if not arguments.no_pdf:
        show_pdfs(patents, data)
    texts = sorted((data / "claim-texts").glob("*.txt"))
    others = [path for path in texts if path not in texts[2::3]]
    print("\nDefinitions parsed whole, in every third file:", definitions_parsed(texts[2::3]))
    print("In the others:", definitions_parsed(others))
    lines = gzip.decompress((data / "structures" / "drug-like.smi.gz").read_bytes()).decode().split()
    for claims, patent in zip(typed, patents, strict=True):
        show_speed(patent["patent"], claims, lines[:SPEED_MOLECULES])
    began, claims = time.process_time(), wide_claim()
    name = f"{WIDE_VARIABLES} variables, read in {time.process_time() - began:.1f} s, against {arguments.wide}"
    show_speed(name, claims, list(islice(cycle(lines), arguments.wide)))


if __name__ == "__main__":
    main()
