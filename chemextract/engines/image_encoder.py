"""A timm backbone that turns a square image into a sequence of features."""

from typing import Any

import numpy as np
import timm
import torch
from pydantic import BaseModel, Field
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.layers import build_sincos2d_pos_embed
from torch import Tensor, nn


class EncoderConfig(BaseModel):
    backbone: str = Field(pattern=r"^[\w.]+$")  # with a prefix such as hf-hub:, timm would fetch a model
    size: int
    options: dict[str, Any] = {}  # for timm.create_model
    positions: bool = False  # adds each feature's place, which a convolutional backbone does not record


class ImageEncoder(nn.Module):
    def __init__(self, config: EncoderConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        self.last_stage = bool(config.options.get("features_only"))
        headless = {} if self.last_stage else {"num_classes": 0}
        self.backbone = timm.create_model(config.backbone, pretrained=pretrained, **headless, **config.options)
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_DEFAULT_MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_DEFAULT_STD).view(3, 1, 1), persistent=False)
        with torch.no_grad():
            self.backbone.eval()
            _, self.grid, _, self.width = self._map(torch.zeros(1, 3, config.size, config.size)).shape
            self.backbone.train()
        grid = [self.grid, self.grid]
        self.positions = nn.Parameter(build_sincos2d_pos_embed(grid, self.width, 30)) if config.positions else None

    def normalised(self, pixels: Tensor) -> Tensor:
        """From bytes, as (image, row, column, channel) with one channel or three."""
        return ((pixels.permute(0, 3, 1, 2) - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        """From normalised images to (image, place, feature), row by row."""
        if images.shape[-1] != self.config.size:
            images = nn.functional.interpolate(images, self.config.size, mode="bicubic")
        features = self._map(images).flatten(1, 2)
        return features if self.positions is None else features + self.positions

    def _map(self, images: Tensor) -> Tensor:
        features = self.backbone(images)[-1] if self.last_stage else self.backbone.forward_features(images)
        return features if getattr(self.backbone, "output_fmt", None) == "NHWC" else features.permute(0, 2, 3, 1)


def stacked(images: list[np.ndarray]) -> Tensor:
    """Grey or RGB squares, as `ImageEncoder.normalised` takes them."""
    return torch.from_numpy(np.stack([np.atleast_3d(image) for image in images]))
