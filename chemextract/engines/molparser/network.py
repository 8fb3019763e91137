"""The network, and its sizes."""

import inspect
from typing import Any, Literal

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from transformers import BartConfig, BartForCausalLM

from chemextract.engines.image_encoder import EncoderConfig, ImageEncoder
from chemextract.engines.molparser.tokenizer import END, PAD, START, default_vocabulary

ENCODER_BATCH = 128  # the encoder needs far more memory an image than the decoder does
PRUNE_SHARE = 0.25  # finished rows leave the batch once they are this share of it


class MolParserConfig(BaseModel):
    kind: Literal["molparser"] = "molparser"
    encoder: EncoderConfig
    decoder: dict[str, Any]  # for BartConfig
    compressor: bool = True
    stretch: bool = False  # the published form squeezes an image to a square, in its own colours
    most_tokens: int = 256
    vocabulary: list[str] = Field(default_factory=default_vocabulary)


def decoder_of(width: int, layers: int, heads: int, inner: int, **more: Any) -> dict[str, Any]:
    return dict(d_model=width, decoder_layers=layers, decoder_attention_heads=heads, decoder_ffn_dim=inner, **more)


def _swin(name: str, size: int, width: int, inner: int) -> MolParserConfig:
    return MolParserConfig(encoder=EncoderConfig(backbone=name, size=size), decoder=decoder_of(width, 12, 16, inner))


# The paper gives the depth, the heads and a width of half the encoder's. The inner widths meet its totals.
SIZES = {
    "tiny": _swin("swin_tiny_patch4_window7_224.ms_in1k", 224, 384, 2560),
    "small": _swin("swin_small_patch4_window7_224.ms_in1k", 224, 384, 4736),
    "base": _swin("swin_base_patch4_window12_384.ms_in1k", 384, 512, 8192),
    "mobile": MolParserConfig(
        encoder=EncoderConfig(
            backbone="vit_tiny_r_s16_p8_384.augreg_in21k_ft_in1k", size=384, options={"features_only": True}
        ),
        decoder=decoder_of(192, 6, 4, 768),
        compressor=False,
    ),
    "mini": MolParserConfig(  # ours: for short runs on one GPU
        encoder=EncoderConfig(
            backbone="resnet34d", size=224, options={"features_only": True, "out_indices": [3]}, positions=True
        ),
        decoder=decoder_of(256, 6, 8, 1024, dropout=0.0, init_std=0.04),
    ),
    "micro": MolParserConfig(  # ours: for trying the recipe on a CPU, with molecules of a few atoms
        encoder=EncoderConfig(
            backbone="resnet10t",
            size=64,
            options={"features_only": True, "out_indices": [2], "stem_width": 16, "channels": [32, 64, 64, 64]},
            positions=True,
        ),
        decoder=decoder_of(64, 3, 4, 128, dropout=0.0, init_std=0.1),
        most_tokens=64,
    ),
}


class MolParser(nn.Module):
    def __init__(self, config: MolParserConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        self.encoder = ImageEncoder(config.encoder, pretrained)
        tokens = {"vocab_size": len(config.vocabulary), "bos_token_id": START, "pad_token_id": PAD, "eos_token_id": END}
        bart = BartConfig(**{"max_position_embeddings": config.most_tokens, **config.decoder, **tokens})
        bart.encoder_layers = bart.decoder_layers  # the cache takes its depth from this
        self.decoder = BartForCausalLM(bart)
        layers = nn.Linear(self.encoder.width, bart.d_model), nn.GELU(), nn.Linear(bart.d_model, bart.d_model)
        self.compressor = nn.Sequential(*layers) if config.compressor else nn.Identity()
        renamed = "cache" in inspect.signature(self.decoder.forward).parameters  # during transformers 5.x
        self._cache_name = "cache" if renamed else "past_key_values"

    def features(self, pixels: Tensor) -> Tensor:
        return self.encoder(self.encoder.normalised(pixels))

    def forward(self, pixels: Tensor, targets: Tensor) -> Tensor:
        """The logits for each of `targets`, given those before it."""
        shifted = nn.functional.pad(targets[:, :-1], (1, 0), value=START)
        memory = self.compressor(self.features(pixels))
        return self.decoder(input_ids=shifted, encoder_hidden_states=memory, use_cache=False).logits

    def write(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Greedy, cached decoding: the tokens, and the probability of each row. Unlike `generate`, it drops finished
        rows, so one long structure does not make the whole batch pay for its length."""
        memory = torch.cat([self.compressor(self.features(part)) for part in pixels.split(ENCODER_BATCH)])
        written = torch.full((len(memory), self.config.most_tokens), PAD, device=memory.device)
        scores = torch.zeros(len(memory), device=memory.device)
        rows = torch.arange(len(memory), device=memory.device)
        last, done, cache = torch.full_like(rows, START), torch.zeros_like(rows, dtype=torch.bool), None
        for step in range(self.config.most_tokens):
            output = self.decoder(
                input_ids=last[:, None], encoder_hidden_states=memory, use_cache=True, **{self._cache_name: cache}
            )
            cache = output[self._cache_name]
            score, last = self.choose(output.logits[:, -1], rows, step)
            written[rows, step] = last.masked_fill(done, PAD)
            scores[rows] += score.masked_fill(done, 0)
            done = done | (last == END)
            if (finished := int(done.sum())) == len(rows):
                break
            if finished >= PRUNE_SHARE * len(rows):
                kept = (~done).nonzero()[:, 0]
                cache.batch_select_indices(kept)
                rows, last, done, memory = rows[kept], last[kept], done[kept], memory[kept]
        return written[:, : step + 1], scores.exp()

    def choose(self, logits: Tensor, rows: Tensor, step: int) -> tuple[Tensor, Tensor]:
        """The log-probability and the token for each of `rows`. The speed benchmark overrides this."""
        return logits.float().log_softmax(-1).max(-1)
