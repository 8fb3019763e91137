"""Which structure each compound number of a document stands for."""

from collections import defaultdict

from chemextract.reactions.model import Part

ELSEWHERE = 0.9  # the confidence kept when a number is looked up on another page


class Compounds:
    def __init__(self) -> None:
        self._drawn: defaultdict[str, list[tuple[int, Part]]] = defaultdict(list)

    def add(self, page: int, part: Part) -> None:
        if part.label and part.cxsmiles and part.text is None:
            self._drawn[part.label].append((page, part))

    def find(self, label: str | None, page: int) -> Part | None:
        """The nearest drawing with that number, earlier pages first. None if the nearest ones disagree."""
        options = self._drawn.get(label or "", [])
        if not options:
            return None
        nearest, _ = min(options, key=lambda option: (option[0] > page, abs(option[0] - page)))
        parts = [part for number, part in options if number == nearest]
        if len({part.cxsmiles for part in parts}) > 1:
            return None
        return parts[0].model_copy(
            update={"confidence": (parts[0].confidence or 1) * (1 if nearest == page else ELSEWHERE)}
        )
