"""Rectangle arithmetic."""

from collections.abc import Iterable

from chemextract.documents import Box


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def intersection(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def share_inside(inner: Box, outer: Box) -> float:
    return area(intersection(inner, outer)) / max(area(inner), 1e-9)


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = area(intersection(a, b))
    return shared / max(area(a) + area(b) - shared, 1e-9)


def union(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
