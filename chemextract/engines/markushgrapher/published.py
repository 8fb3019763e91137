"""The published MarkushGrapher-2's files, as our network. They were written by a fork of transformers 4.34."""

import json
import re
from pathlib import Path

from chemextract.engines.markushgrapher.network import MarkushConfig
from chemextract.engines.weights import Tensors, read_tensors

IMAGE_PX = 512  # the publisher's code sets this, whatever the configuration says
UDOP_KEYS = (
    "vocab_size d_model d_kv d_ff num_layers num_decoder_layers num_heads relative_attention_num_buckets "
    "relative_attention_max_distance relative_bias_args layer_norm_epsilon feed_forward_proj "
    "max_2d_position_embeddings patch_size"
).split()
SWIN, PROJECTOR = "encoder.molscribe_encoder.transformer.", "encoder.molscribe_projector."
# Tables that timm now computes, ImageNet's classifier, and parts of UDOP's decoder that nothing calls.
UNUSED = re.compile(
    rf"{re.escape(SWIN)}(head\..*|.*\.(relative_position_index|attn_mask))|decoder\.(relative_bias|embed_patches)\..*"
)


def read_published(folder: Path) -> tuple[MarkushConfig, Tensors]:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    udop = {key: config[key] for key in UDOP_KEYS if key in config} | {"image_size": IMAGE_PX}
    ours = MarkushConfig(udop=udop, tied=config.get("tie_word_embeddings", True), colour=True)
    return ours, {renamed(name): t for name, t in read_tensors(folder).items() if not UNUSED.fullmatch(name)}


def renamed(name: str) -> str:
    if name.startswith(SWIN):  # timm 0.4 halved the map at the end of a stage; it now does so at the start of the next
        name = re.sub(r"layers\.(\d)\.downsample", lambda match: f"layers.{int(match[1]) + 1}.downsample", name)
        return name.replace(SWIN, "ocsr.backbone.")
    if name.startswith(PROJECTOR):
        return name.replace(PROJECTOR, "projector.")
    return "udop." + name.replace("encoder.cell2dembedding.", "encoder.cell_2d_embedding.")
