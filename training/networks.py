"""The reader's networks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from chemextract.vision.vocabulary import ALPHABET, BOND_SAMPLES, LABEL_HEIGHT_PX, Channel, Layout, Line

FEATURES = 48
RARE = -3.0  # the starting logit of a heat map


def conv(
    inputs: int, outputs: int, stride: int | tuple[int, int] = 1, size: int | tuple[int, int] = 3
) -> nn.Sequential:
    height, width = (size, size) if isinstance(size, int) else size
    layer = nn.Conv2d(inputs, outputs, size, stride, ((height - 1) // 2, (width - 1) // 2), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def residuals(width: int, count: int) -> list[Residual]:
    return [Residual(conv(width, width)) for _ in range(count)]


class AtomNetwork(nn.Module):
    """A U-Net to stride 4. Gives the planes of `Channel`, and the features from which bonds are read."""

    def __init__(self, count: int, rare: Sequence[int | slice], depths: tuple[int, int]) -> None:
        """`depths` counts the residual blocks at the coarsest level, and on the way back up."""
        super().__init__()
        self.fine = nn.Sequential(conv(1, 16, 2, 6), conv(16, FEATURES, 2, 4), Residual(conv(FEATURES, FEATURES)))
        self.middle = nn.Sequential(conv(FEATURES, 64, 2), *residuals(64, 2))
        self.coarse = nn.Sequential(conv(64, 96, 2), *residuals(96, depths[0]), conv(96, 64, size=1))
        self.middle_up = nn.Sequential(*residuals(64, depths[1]), conv(64, FEATURES, size=1))
        self.fine_up = Residual(conv(FEATURES, FEATURES))
        planes = nn.Conv2d(FEATURES, count, 1)
        assert planes.bias is not None
        for channels in rare:
            planes.bias.data[channels] = RARE
        self.head = nn.Sequential(conv(FEATURES, FEATURES, size=1), planes)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(ink)
        middle = self.middle(fine)
        middle = self.middle_up(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        features = self.fine_up(fine + functional.interpolate(middle, scale_factor=2.0))
        return self.head(features), features


class BondNetwork(nn.Sequential):
    """From features along a segment, followed by its direction and length, to logits over `Line`."""

    INPUTS = FEATURES * len(BOND_SAMPLES) + 3

    def __init__(self) -> None:
        super().__init__(
            nn.Linear(self.INPUTS, 128), nn.BatchNorm1d(128), nn.ReLU(),
            Residual(nn.Linear(128, 128), nn.BatchNorm1d(128), nn.ReLU()),
            nn.Linear(128, 96), nn.BatchNorm1d(96), nn.ReLU(),
            nn.Linear(96, len(Line)),
        )  # fmt: skip


class GraphNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.atoms = AtomNetwork(Channel.COUNT, (slice(3), Channel.TEXT), depths=(3, 3))
        self.bonds = BondNetwork()


class LayoutNetwork(AtomNetwork):
    """The same U-Net, giving the planes of `Layout`."""

    def __init__(self) -> None:
        super().__init__(Layout.COUNT, (Layout.HEAT, Layout.SHAFT, Layout.TEXT), depths=(2, 1))

    def forward(self, ink: Tensor) -> Tensor:
        return super().forward(ink)[0]


class LabelNetwork(nn.Module):
    """From a strip of text to CTC logits, one column every four pixels."""

    def __init__(self, alphabet: str = ALPHABET, width: int = 128, kernels: Sequence[int] = (5, 3, 3)) -> None:
        super().__init__()
        self.picture = nn.Sequential(
            conv(1, 16, 2, 4), conv(16, 48, 2, 4), conv(48, 64, (2, 1)), Residual(conv(64, 64))
        )
        self.column = nn.Sequential(
            nn.Conv2d(64, width, (LABEL_HEIGHT_PX // 8, 1), bias=False), nn.BatchNorm2d(width), nn.ReLU()
        )
        self.context = nn.Sequential(*(Residual(conv(width, width, size=(1, size))) for size in kernels))
        self.classes = nn.Conv2d(width, len(alphabet) + 1, 1)

    def forward(self, strip: Tensor) -> Tensor:
        return torch.squeeze(self.classes(self.context(self.column(self.picture(strip)))), 2)
