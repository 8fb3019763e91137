"""MolParser-Mobile's files, as our network. The Python files that come with it are neither fetched nor run."""

import json
from pathlib import Path
from typing import Any

from chemextract.engines.image_encoder import EncoderConfig
from chemextract.engines.molparser.network import SIZES, MolParserConfig
from chemextract.engines.molparser.tokenizer import SPECIAL
from chemextract.engines.weights import Tensors, read_tensors

MOST_TOKENS = 384
ROLES = ("cls", "pad", "sep", "unk")
DECODER_KEYS = (
    "d_model decoder_layers decoder_attention_heads decoder_ffn_dim activation_function max_position_embeddings "
    "scale_embedding tie_word_embeddings"
).split()


def read_published(folder: Path) -> tuple[MolParserConfig, Tensors]:
    config, tokenizer = (_json(folder / f"{name}.json") for name in ("config", "tokenizer_config"))
    encoder, decoder = config["encoder"], config["decoder"]
    size = encoder["model_input_size"]
    tokens = [*tokenizer["vocab_list"], *tokenizer["additional_special_tokens"]]
    special = [_text(tokenizer.get(f"{role}_token", usual)) for role, usual in zip(ROLES, SPECIAL, strict=True)]
    vocabulary = list(dict.fromkeys([*special, *map(_text, tokens)]))
    if len(vocabulary) != decoder["vocab_size"]:
        raise ValueError(f"its tokenizer has {len(vocabulary)} tokens, and its decoder {decoder['vocab_size']}")
    ours = MolParserConfig(
        encoder=EncoderConfig(
            backbone=encoder.get("timm_model_name", SIZES["mobile"].encoder.backbone),
            size=size,
            options={"features_only": True, "img_size": size, "embed_dim": encoder["hidden_size"]},
        ),
        # Keys such as auto_map and _attn_implementation could name code to fetch.
        decoder={key: value for key, value in decoder.items() if key in DECODER_KEYS},
        compressor=False,
        stretch=True,
        most_tokens=min(decoder["max_position_embeddings"], MOST_TOKENS),
        vocabulary=vocabulary,
    )
    tensors = read_tensors(folder)
    return ours, {name.replace("encoder.timm_model.", "encoder.backbone.", 1): t for name, t in tensors.items()}


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))


def _text(token: str | dict[str, str]) -> str:
    return token if isinstance(token, str) else token["content"]
