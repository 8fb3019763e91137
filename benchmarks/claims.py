"""Verdicts on labelled claims, from their corrected text and from the PDF; the grammar's reach; and matching speed."""

import gzip
import json
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from rdkit import Chem

import chemextract
from benchmarks.scoring import Row, data_arguments, share
from chemextract.claims.claim_set import Claims
from chemextract.claims.sources import CACHE_VARIABLE

SPEED_MOLECULES = 2000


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


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("--no-pdf", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    patents = [json.loads(path.read_text(encoding="utf-8")) for path in sorted((data / "claims").glob("*.json"))]
    typed = [
        Claims.from_text("\n".join(f"{claim['number']}. {claim['text']}" for claim in patent["claims"]))
        for patent in patents
    ]
    print("| source | right | wrong | undetermined |\n|---|---|---|---|")
    show("corrected text", sum(map(tally, typed, patents), Counter()))
    with tempfile.TemporaryDirectory() as os.environ[CACHE_VARIABLE]:
        for patent in [] if arguments.no_pdf else patents:
            path, began = data / "documents" / Path(patent["pdf"]).name, time.monotonic()
            claims, first = chemextract.read_claims(path), time.monotonic()
            chemextract.read_claims(path)
            show(f"{path.name}: {first - began:.0f} s, then {time.monotonic() - first:.1f} s", tally(claims, patent))
    texts = sorted((data / "claim-texts").glob("*.txt"))
    print(
        "\nDefinitions parsed whole, in the files studied:",
        definitions_parsed([path for path in texts if path not in texts[2::3]]),
    )
    print("In every third file, which was set aside:", definitions_parsed(texts[2::3]))
    lines = gzip.decompress((data / "structures" / "drug-like.smi.gz").read_bytes()).decode().split()[:SPEED_MOLECULES]
    for claims, patent in zip(typed, patents, strict=True):
        began, slowest = time.process_time(), 0.0
        for smiles in lines:
            start = time.process_time()
            next(claims.match(smiles, chemextract.read_molecule(smiles), claims.numbers[0]))
            slowest = max(slowest, time.process_time() - start)
        print(
            f"{patent['patent']}: {len(lines) / (time.process_time() - began):.0f} molecules a second, the "
            f"slowest {slowest:.2f} s"
        )


if __name__ == "__main__":
    main()
