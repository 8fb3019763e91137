"""An engine's exact match, on synthetic structures that no recipe trains on and on the real sets."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2

from benchmarks.scoring import MOLECULE_SETS, Row, data_arguments, evenly, labelled, same_structure, share
from chemextract.api import recognize_many
from chemextract.chem import write_cxsmiles
from chemextract.engines.second_opinion import SURE
from chemextract.results import Recognition
from training.engines.examples import synthetic
from training.engines.structures import Structures, is_markush
from training.engines.train_molparser import WORN_SHARE

SYNTHETIC = {
    "synthetic-molecules": (False, False),
    "synthetic-markush": (True, False),
    "synthetic-tables": (True, True),
}
SETS = (*SYNTHETIC, *MOLECULE_SETS, "markush")


def rendered(data: Path, name: str, folder: Path, count: int, atoms: int) -> Iterator[Row]:
    """In every style and with all the wear of training."""
    structures, rng, (markush, defined) = Structures.from_data(data, held_out=True), Random(name), SYNTHETIC[name]
    while count:
        example = synthetic(structures, rng, atoms, markush, defined, WORN_SHARE)
        if is_markush(example.structure) == markush and bool(example.table) == defined:
            count -= 1
            cv2.imwrite(str(path := folder / f"{name}-{count}.png"), 255 - example.ink)
            yield {"image": str(path), "smiles": write_cxsmiles(example.structure).text, "table": example.table}


def main() -> None:
    parser = data_arguments(__doc__)
    parser.add_argument("engine", help="such as molparser:runs/molparser")
    parser.add_argument("--count", type=int, default=2000, help="at most this many drawings of each set, evenly spaced")
    parser.add_argument(
        "--atoms", type=int, default=20, help="in the largest synthetic structure; a label counts as one"
    )
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments = parser.parse_args()
    data, same = arguments.data, same_structure(arguments.data)
    print("| set | without stereo | with stereo | table | right among the confident |\n|---|---|---|---|---|")
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as folder:
            if name in SYNTHETIC:
                rows = list(rendered(data, name, Path(folder), arguments.count, arguments.atoms))
            else:
                source = data / "markush" if name == "markush" else data / "molecules" / "dev" / name
                rows = evenly(labelled(source), arguments.count)
            answers = recognize_many([row["image"] for row in rows], engine=arguments.engine)
            read = [(row, one) for row, one in zip(rows, answers, strict=True) if isinstance(one, Recognition)]
        right, exact = ([same(row["smiles"], one.cxsmiles, stereo) for row, one in read] for stereo in (False, True))
        sure = [flag for flag, (_, one) in zip(right, read, strict=True) if one.confidence >= SURE]
        tables = sum(row.get("table") == getattr(one, "substituents", {}) for row, one in read)
        table = share(tables, len(rows)) if rows[0].get("table") else ""
        cells = share(sum(right), len(rows)), share(sum(exact), len(rows)), table, share(sum(sure), len(sure))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
