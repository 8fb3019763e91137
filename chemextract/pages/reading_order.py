"""Puts boxes in the order a reader follows: column by column, and row by row within tables and schemes."""

from collections.abc import Sequence

from chemextract.documents import Box

NARROWEST_COLUMN = 0.22  # of the width being split
GUTTER = 0.006  # of that width
PROSE_LINE = 8  # a box this many times wider than high is a line of prose


def reading_order(boxes: Sequence[Box]) -> list[int]:
    return _ordered(list(range(len(boxes))), boxes) if boxes else []


def _ordered(items: list[int], boxes: Sequence[Box]) -> list[int]:
    bands = _split(items, boxes, vertical=True)
    left, right = min(boxes[k][0] for k in items), max(boxes[k][2] for k in items)
    order: list[int] = []
    start = 0
    while start < len(bands):
        end, gaps = start, [(left + NARROWEST_COLUMN * (right - left), right - NARROWEST_COLUMN * (right - left))]
        while end < len(bands) and (
            narrowed := _gaps_left(gaps, [boxes[k] for k in bands[end]], GUTTER * (right - left))
        ):
            end, gaps = end + 1, narrowed
        section = [k for band in bands[start:end] for k in band]
        gutter = sum(min(gaps, key=lambda gap: abs(sum(gap) - left - right))) / 2
        columns = [[k for k in section if (boxes[k][0] > gutter) == side] for side in (False, True)]
        if all(columns) and any(_is_prose(column, boxes, right - left) for column in columns):
            order += _ordered(columns[0], boxes) + _ordered(columns[1], boxes)
        else:
            end = max(end, start + 1)
            order += [k for band in bands[start:end] for k in _row(band, boxes)]
        start = end
    return order


def _row(band: list[int], boxes: Sequence[Box]) -> list[int]:
    cells = _split(band, boxes, vertical=False)
    if len(cells) == 1:
        return sorted(band, key=lambda k: (boxes[k][1], boxes[k][0]))
    return [k for cell in cells for k in _ordered(cell, boxes)]


def _split(items: list[int], boxes: Sequence[Box], vertical: bool) -> list[list[int]]:
    """Groups parted by empty space. Lines of text overlap a little, so each box counts as slightly less high."""
    groups: list[list[int]] = []
    reached = float("-inf")
    for k in sorted(items, key=lambda k: boxes[k][vertical]):
        start, end = boxes[k][vertical], boxes[k][2 + vertical]
        slack = min(0.2 * (end - start), 3) * vertical
        if start + slack >= reached:
            groups.append([])
        groups[-1].append(k)
        reached = max(reached, end - slack)
    return groups


def _gaps_left(gaps: list[tuple[float, float]], boxes: list[Box], narrowest: float) -> list[tuple[float, float]]:
    for x0, _, x1, _ in boxes:
        pieces = (piece for start, end in gaps for piece in ((start, min(end, x0)), (max(start, x1), end)))
        gaps = [(start, end) for start, end in pieces if end - start > narrowest]
    return gaps


def _is_prose(column: list[int], boxes: Sequence[Box], width: float) -> bool:
    sizes = ((boxes[k][2] - boxes[k][0], boxes[k][3] - boxes[k][1]) for k in column)
    return sum(wide > NARROWEST_COLUMN * width and wide > PROSE_LINE * high for wide, high in sizes) >= 2
