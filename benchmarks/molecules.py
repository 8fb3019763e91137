"""Accuracy on single drawings, and how well confidence predicts it."""

from benchmarks.scoring import MOLECULE_SETS, data_arguments, labelled, recognize_all, same_structure, share

CONFIDENT = 0.9


def main() -> None:
    data = data_arguments(__doc__).parse_args().data
    same, outcomes = same_structure(data), list[tuple[float, bool, bool]]()
    print("| set | without stereo | with stereo | confident | right among those |\n|---|---|---|---|---|")
    for name, folder in [(name, data / "molecules" / "dev" / name) for name in MOLECULE_SETS] + [
        ("markush", data / "markush")
    ]:
        rows = labelled(folder)
        answers = recognize_all([row["image"] for row in rows])
        right, exact = (
            [same(row["smiles"], a["cxsmiles"], stereo) for row, a in zip(rows, answers, strict=True)]
            for stereo in (False, True)
        )
        confidences = [answer["confidence"] or 0 for answer in answers]
        sure = [flag for flag, confidence in zip(right, confidences, strict=True) if confidence >= CONFIDENT]
        cells = (
            share(sum(right), len(rows)),
            share(sum(exact), len(rows)),
            share(len(sure), len(rows)),
            share(sum(sure), len(sure)),
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        outcomes += zip(confidences, right, exact, strict=True) if name not in ("usan", "markush") else []
    print("\n| confidence; usan and markush aside | answers | right without stereo | with stereo |\n|---|---|---|---|")
    for low, high in ((CONFIDENT, 1), (0.5, CONFIDENT), (0, 0.5)):
        band = [outcome for outcome in outcomes if low <= outcome[0] < high]
        shares = (
            share(len(band), len(outcomes)),
            *(share(sum(outcome[k] for outcome in band), len(band)) for k in (1, 2)),
        )
        print(f"| {low} to {high} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
