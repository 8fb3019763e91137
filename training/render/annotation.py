"""Where everything is in a drawing: the targets that the networks learn."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from training.render.sketch import Points


@dataclass
class Annotation:
    nodes: Points
    kinds: NDArray[np.int64]  # `Node` values
    bonds: NDArray[np.int64]  # rows of (node, node, `Line` value)
    texts: list[str]
    boxes: Points  # (n, 2, 2): two corners of each text
    strips: Points  # (n, 2, 2): the band through the middle of each text's main line
    brackets: Points = field(default_factory=lambda: np.zeros((0, 2)))  # where a bracket crosses a bond
    circles: Points = field(default_factory=lambda: np.zeros((0, 2)))
    bond_length: float = 1.0
    has_pale_bonds: bool = False

    def moved(self, scale: float, shift: ArrayLike = (0, 0)) -> "Annotation":
        names = ("nodes", "boxes", "strips", "brackets", "circles")
        placed = {name: getattr(self, name) * scale + np.asarray(shift) for name in names}
        return replace(self, bond_length=self.bond_length * scale, **placed)

    def sheared(self, matrix: Points) -> "Annotation":
        """Under a slight affine change, given as OpenCV's 2 x 3 matrix."""

        def points(values: Points) -> Points:
            return values @ matrix[:, :2].T + matrix[:, 2]

        def boxes(values: Points) -> Points:
            centres = values.mean(1, keepdims=True)
            return points(centres) + (values - centres) @ np.abs(matrix[:, :2]).T

        strip_centres = self.strips.mean(1, keepdims=True)
        strips = points(strip_centres) + (self.strips - strip_centres) * np.diag(matrix)
        return replace(self, nodes=points(self.nodes), brackets=points(self.brackets), circles=points(self.circles),
                       boxes=boxes(self.boxes), strips=strips)  # fmt: skip
