"""Detection and end-to-end accuracy on whole pages and figures."""

from collections import Counter

import chemextract
from benchmarks.scoring import data_arguments, labelled, matched_boxes, same_structure, share


def main() -> None:
    data = data_arguments(__doc__).parse_args().data
    same = same_structure(data)
    print(
        "| set | recall | precision | end to end | Markush, end to end | compound numbers |\n|---|---|---|---|---|---|"
    )
    for name in ("pages", "chemdraw"):
        n: Counter[str] = Counter()
        for row in labelled(data / name):
            path = row.get("image") or data / "documents" / row["pdf"]
            found = chemextract.parse(path, [row.get("page", 1)], ocr=name == "pages").pages[0].molecules
            pairs = matched_boxes([truth["bbox"] for truth in row["molecules"]], [molecule.bbox for molecule in found])
            n.update(true=len(row["molecules"]), found=len(found), paired=len(pairs))
            for index, truth in enumerate(row["molecules"]):
                molecule = found[pairs[index]] if index in pairs else None
                if truth["smiles"]:
                    kind = "generic" if "*" in truth["smiles"] or "|" in truth["smiles"] else "plain"
                    n.update({kind: 1, f"{kind} right": bool(molecule and same(truth["smiles"], molecule.cxsmiles))})
                if molecule and "label" in truth:
                    n.update(numbered=1, number_right=truth["label"] == molecule.label)
        cells = [(n["paired"], n["true"]), (n["paired"], n["found"]), (n["plain right"], n["plain"])]
        cells += [(n["generic right"], n["generic"]), (n["number_right"], n["numbered"])]
        print(f"| {name} | {' | '.join(share(*cell) if cell[1] else '' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
