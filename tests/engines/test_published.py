"""The publishers' weights cannot be had here, so each test writes files in their layout from stock parts."""

import json
import re
import sys
from importlib.resources import files
from pathlib import Path

import cv2
import huggingface_hub
import numpy as np
import onnx
import pytest
import timm
import torch
from onnx import helper, numpy_helper
from safetensors.torch import save_file
from transformers import BartConfig, BartForCausalLM, UdopConfig, UdopForConditionalGeneration

from chemextract import api
from chemextract.engines import verification
from chemextract.engines.checkpoints import locate
from chemextract.engines.choices import Choice, EngineError
from chemextract.engines.image_encoder import EncoderConfig
from chemextract.engines.loading import load_engine
from chemextract.engines.markushgrapher import published
from chemextract.engines.markushgrapher.reader import load_network
from chemextract.engines.molparser.reader import MolParserReader
from training.engines.train_markushgrapher import learn_words

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


@pytest.fixture(scope="module")
def mobile(tmp_path_factory):
    torch.manual_seed(0)
    folder, backbone = tmp_path_factory.mktemp("mobile"), "vit_tiny_r_s16_p8_384.augreg_in21k_ft_in1k"
    shape = {"d_model": 24, "decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": 32}
    bart = BartConfig(**shape, vocab_size=9, max_position_embeddings=12)
    encoder = timm.create_model(backbone, features_only=True, img_size=64, embed_dim=24).eval()
    decoder = BartForCausalLM(bart).eval()
    tensors = encoder.state_dict(prefix="encoder.timm_model.") | decoder.state_dict(prefix="decoder.")
    del tensors["decoder.lm_head.weight"]
    save_file(tensors, folder / "model.safetensors")
    config = {"encoder": {"timm_model_name": backbone, "model_input_size": 64, "hidden_size": 24}}
    (folder / "config.json").write_text(json.dumps(config | {"decoder": bart.to_dict()}))
    tokens = {"vocab_list": ["C", "O", "<sep>"], "additional_special_tokens": ["<sep>", "<a>", "</a>"]}
    (folder / "tokenizer_config.json").write_text(json.dumps(tokens))
    return folder, encoder, decoder


def test_mobile_computes_what_its_stock_parts_do(mobile):
    folder, encoder, decoder = mobile
    reader, image = (
        MolParserReader.load(folder),
        np.random.default_rng(0).integers(256, size=(50, 90, 3), dtype="uint8"),
    )
    pixels = torch.tensor((cv2.resize(image, (64, 64)) / np.float32(255) - MEAN) / STD).permute(2, 0, 1)[None]
    expected = decoder(input_ids=torch.tensor([[0, 4]]), encoder_hidden_states=encoder(pixels)[-1].flatten(2).mT).logits
    ours = reader.network(torch.tensor(reader.prepare(image))[None], torch.tensor([[4, 5]]))
    assert torch.allclose(ours, expected, atol=1e-5)
    assert reader.tokenizer.decode([0, 4, 5, 6, 7, 8, 2, 1]) == "CO<sep><a></a>"


def test_published_weights_that_misread_the_known_drawings_are_refused(run, mobile, known):
    done = run("recognize", next(iter(known)), "--engine", f"molparser:{mobile[0]}")
    assert (done.exit_code, done.stdout) == (1, "") and "refused: molparser got 5 of 5" in done.stderr


def test_a_download_names_its_licence_is_pinned_and_happens_once(mobile, monkeypatch, caplog):
    calls = []

    def download(repo, revision, allow_patterns):
        calls.append((repo, revision, "non-commercial" in caplog.text, any(".py" in name for name in allow_patterns)))
        return str(mobile[0])

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    for name in ("molparser-mobile-v2", "UniParser/MolParser-Mobile-V2"):
        assert locate(Choice.parse(f"molparser:{name}")) == mobile[0]
    assert calls == [("UniParser/MolParser-Mobile-V2", "11d114da4b66d1a98843f94dd4e9b208ea10645d", True, False)]


def test_a_failed_download_says_what_else_to_do(monkeypatch):
    def refuse(*_, **__):
        raise OSError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(EngineError, match="403 Forbidden.*markushgrapher:FOLDER"):
        load_engine("markushgrapher:markushgrapher-2")


@pytest.mark.parametrize("tied", [True, False])
def test_markushgrapher_loads_from_the_forks_names(tmp_path, monkeypatch, tied):
    small = {"embed_dim": 4, "depths": [1, 1, 1, 1], "num_heads": [1, 1, 1, 1]}
    encoder, real = (
        EncoderConfig(backbone="swin_base_patch4_window12_384", size=384, options=small),
        published.MarkushConfig,
    )
    monkeypatch.setattr(published, "MarkushConfig", lambda **fields: real(encoder=encoder, **fields))
    config = UdopConfig(vocab_size=900, d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, image_size=512)
    udop, swin = UdopForConditionalGeneration(config), timm.create_model(encoder.backbone, **small)
    tensors = {name.replace("cell_2d_embedding", "cell2dembedding"): t for name, t in udop.state_dict().items()}
    for name, tensor in swin.state_dict().items():
        old = re.sub(r"(\d)\.downsample", lambda match: f"{int(match[1]) - 1}.downsample", name)
        tensors[f"encoder.molscribe_encoder.transformer.{old}"] = tensor
    tensors["encoder.molscribe_encoder.transformer.layers.0.blocks.0.attn.relative_position_index"] = torch.zeros(1)
    for number, inputs in ((0, 32), (3, 16)):
        tensors |= torch.nn.Linear(inputs, 16).state_dict(prefix=f"encoder.molscribe_projector.{number}.")
    tensors |= {} if tied else {"lm_head.weight": torch.ones(900, 16)}
    torch.save(tensors, tmp_path / "pytorch_model.bin")
    (tmp_path / "config.json").write_text(
        json.dumps(config.to_dict() | {"tie_word_embeddings": tied, "image_size": 224})
    )
    (tmp_path / "spiece.model").write_bytes(learn_words().model)
    network, tokenizer = load_network(tmp_path)
    image = torch.randn(1, 3, 384, 384)
    assert torch.allclose(network.ocsr(image), swin.eval().forward_features(image).flatten(1, 2), atol=1e-5)
    ours, theirs = (model.encoder.cell_2d_embedding.x_position_embeddings for model in (network.udop, udop))
    assert torch.equal(ours.weight, theirs.weight) and torch.equal(
        network.udop.lm_head.weight, tensors["lm_head.weight"]
    )
    assert network.udop.config.tie_word_embeddings == tied and tokenizer.spare["<cxsmi>"] == 899


def test_a_pickle_that_holds_more_than_tensors_is_not_loaded(tmp_path):
    torch.save({"shared.weight": Path("anything")}, tmp_path / "pytorch_model.bin")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(EngineError, match="more than tensors"):
        load_engine(f"markushgrapher:{tmp_path}")


def yolo(folder, transposed=False):
    """The bundled YOLO11 behind MolDet's interface: RGB paper in, one class out."""
    model = onnx.load_from_string(files("chemextract.models").joinpath("detector.onnx").read_bytes())
    graph, node = model.graph, helper.make_node
    constants = {"red": [0], "rows": range(5), "one": np.float32(1)}
    graph.initializer.extend(numpy_helper.from_array(np.array(value), name) for name, value in constants.items())
    first = [node("Gather", ["images", "red"], ["grey"], axis=1)]
    first.append(node("Transpose", ["grey"], ["turned"], perm=[0, 1, 3, 2] if transposed else [0, 1, 2, 3]))
    first.append(node("Sub", ["one", "turned"], [graph.input[0].name]))
    nodes = [*first, *graph.node, node("Gather", [graph.output[0].name, "rows"], ["found"], axis=1)]
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (("images", [1, 3, 960, 960]), ("found", [1, 5, "anchors"]))
    ]
    graph.CopyFrom(helper.make_graph(nodes, "moldet", *ends, graph.initializer))
    onnx.save(model, folder / "moldet_v2_yolo11n_960_doc.onnx")
    return f"moldet:{folder}"


def test_a_detector_that_passes_its_check_is_used_and_not_checked_again(tmp_path, example_pdf, monkeypatch):
    name = yolo(tmp_path)
    (ours,), (theirs,) = (api.parse(example_pdf, [1], ocr=False, detector=one).pages for one in ("bundled", name))
    assert ours.molecules and [m.cxsmiles for m in theirs.molecules] == [m.cxsmiles for m in ours.molecules]
    monkeypatch.setattr(verification, "trials", lambda *_: pytest.fail("checked again"))
    assert api.load_detector(name).side == 960


def test_a_detector_whose_input_was_guessed_wrongly_is_refused(tmp_path, example_pdf):
    with pytest.raises(EngineError, match="refused: moldet got"):
        api.parse(example_pdf, [1], detector=yolo(tmp_path, transposed=True))


def test_a_missing_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(EngineError, match=re.escape("needs timm; install with: pip install 'chemextract[gpu]'")):
        load_engine("molparser:anywhere")
