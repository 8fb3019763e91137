"""The network: stock UDOP, joined late by a frozen OCSR encoder."""

from typing import Any, Literal

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from transformers import UdopConfig, UdopForConditionalGeneration
from transformers.models.udop.modeling_udop import BaseModelOutputWithAttentionMask, get_visual_bbox

from chemextract.engines.image_encoder import EncoderConfig, ImageEncoder
from chemextract.engines.markushgrapher.tokenizer import END, PAD

MOLSCRIBE = EncoderConfig(backbone="swin_base_patch4_window12_384", size=384)


class MarkushConfig(BaseModel):
    kind: Literal["markushgrapher"] = "markushgrapher"
    encoder: EncoderConfig = MOLSCRIBE
    udop: dict[str, Any]  # for UdopConfig
    tied: bool = True  # whether the output layer is the embedding
    ocr: str = "chemicalocr:chemical-ocr"
    colour: bool = False  # the published model sees an image in its own colours
    indices: bool = True  # whether each atom is followed by its number
    most_inputs: int = 512
    most_tokens: int = 512
    beams: int = 5


def udop_of(width: int, layers: int, decoder_layers: int, heads: int, **more: Any) -> dict[str, Any]:
    shape = {"d_model": width, "d_kv": width // heads, "d_ff": 4 * width, "num_heads": heads}
    return {**shape, "num_layers": layers, "num_decoder_layers": decoder_layers, **more}


SIZES = {
    "paper": MarkushConfig(udop=udop_of(1024, 24, 24, 16, image_size=512, vocab_size=33201)),
    "mini": MarkushConfig(  # ours: for short runs on one GPU
        udop=udop_of(256, 2, 6, 8, image_size=224, patch_size=32, max_2d_position_embeddings=57, dropout_rate=0.0),
        ocr="bundled",
        indices=False,
        most_inputs=64,
        most_tokens=256,
    ),
    "micro": MarkushConfig(  # ours: for trying the recipe on a CPU, with molecules of a few atoms
        udop=udop_of(64, 1, 3, 4, d_ff=128, image_size=64, max_2d_position_embeddings=17, dropout_rate=0.0),
        ocr="bundled",
        indices=False,
        most_inputs=32,
        most_tokens=64,
    ),
}


class MarkushGrapher(nn.Module):
    def __init__(self, config: MarkushConfig) -> None:
        super().__init__()
        self.config = config
        self.ocsr = ImageEncoder(config.encoder).requires_grad_(False).eval()
        udop = UdopConfig(**config.udop, pad_token_id=PAD, eos_token_id=END, decoder_start_token_id=PAD)
        self.udop = UdopForConditionalGeneration(udop)
        del self.udop.decoder.embed_patches, self.udop.decoder.relative_bias  # built, but never used
        self.udop.config.num_layers = udop.num_decoder_layers  # from here on, it only sets the depth of the cache
        if not config.tied:  # stock UDOP ties them whatever its configuration says
            self.udop.config.tie_word_embeddings = False
            self.udop.lm_head = nn.Linear(udop.d_model, udop.vocab_size, bias=False)
        self.udop.patch_embed.proj.reset_parameters()  # UDOP's own start is so large that it drowns the text
        self.projector = nn.Sequential(
            nn.Linear(self.ocsr.width, udop.d_model),
            nn.ReLU(),
            nn.Dropout(udop.dropout_rate),
            nn.Linear(udop.d_model, udop.d_model),
        )
        # Kept as bytes, so that half precision cannot round the boxes.
        self.register_buffer("_patches", get_visual_bbox(udop.image_size, udop.patch_size).view(torch.uint8), False)

    def train(self, mode: bool = True) -> "MarkushGrapher":
        super().train(mode)
        self.ocsr.eval()
        return self

    def encode(self, pixels: Tensor, ids: Tensor | None = None, boxes: Tensor | None = None) -> Any:
        """With no text, as in the adaptation phase, the layout encoder is left out."""
        images = self.ocsr.normalised(pixels)
        memory = self.projector(self.ocsr(images))
        mask = torch.ones(memory.shape[:2], dtype=torch.long, device=memory.device)
        if ids is not None and boxes is not None:
            embeddings, boxes, present = self.fuse(images, ids, boxes)
            layout = self.udop.encoder(inputs_embeds=embeddings, bbox=boxes, attention_mask=present).last_hidden_state
            memory, mask = torch.cat([memory, layout], 1), torch.cat([mask, present], 1)
        return BaseModelOutputWithAttentionMask(last_hidden_state=memory, attention_mask=mask)

    def fuse(self, images: Tensor, ids: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """UDOP's fusion: each token takes in the patch under it, and the other patches follow the text. Stock UDOP
        does this in a Python loop, and leaves padding in the middle, so that a result depends on its batch."""
        patches, text = self.udop.encoder.embed_patches(images), ids != PAD
        side = self.udop.config.image_size // self.udop.config.patch_size
        column, row = ((boxes[..., :2] + boxes[..., 2:]) / 2 * side).long().clamp(0, side - 1).unbind(-1)
        under = ((row * side + column)[..., None] == torch.arange(side * side, device=ids.device)) & text[..., None]
        placed = (boxes.mean(-1) != 0) & (boxes.mean(-1) != 1)
        words = self.udop.shared(ids) + (under * placed[..., None]).to(patches.dtype) @ patches
        present = torch.cat([text, under.sum(1) == 0], 1).long()
        order = present.argsort(dim=1, descending=True, stable=True)
        boxes = torch.cat([boxes, self._patches.view(torch.float32).expand(len(ids), -1, -1)], 1)
        boxes = boxes if boxes.is_mps else boxes.double()  # as in stock UDOP, so that distances round the same way
        embeddings = torch.cat([words, patches], 1)
        ordered = (part.gather(1, order[..., None].expand_as(part)) for part in (embeddings, boxes))
        return next(ordered), next(ordered), present.gather(1, order)

    def forward(self, pixels: Tensor, targets: Tensor, ids: Tensor | None, boxes: Tensor | None) -> Tensor:
        """The logits for each of `targets`, given those before it."""
        return self.logits(self.encode(pixels, ids, boxes), targets)

    def logits(self, encoded: Any, targets: Tensor) -> Tensor:
        shifted = nn.functional.pad(targets[:, :-1], (1, 0), value=PAD)
        return self.udop(encoder_outputs=encoded, decoder_input_ids=shifted, use_cache=False).logits

    def write(self, pixels: Tensor, ids: Tensor, boxes: Tensor, **search: Any) -> tuple[Tensor, Tensor]:
        """Cached beam search: the tokens, and the probability of each row."""
        encoded = self.encode(pixels, ids, boxes)
        search = {"num_beams": self.config.beams, "max_length": self.config.most_tokens, **search}
        copy = BaseModelOutputWithAttentionMask(**encoded)  # `generate` repeats its rows, in place
        written = self.udop.generate(encoder_outputs=copy, do_sample=False, use_cache=True, **search)[:, 1:]
        scores = self.logits(encoded, written).float().log_softmax(-1).gather(2, written[..., None])[..., 0]
        ends = written == END
        after = ends.cumsum(1) - ends.long() > 0
        return written.masked_fill(after, PAD), scores.masked_fill(after, 0).sum(1).exp()
