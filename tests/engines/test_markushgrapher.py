from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from torch.nn.functional import pad
from transformers import (
    Idefics3Config,
    Idefics3ForConditionalGeneration,
    Idefics3ImageProcessor,
    Idefics3Processor,
    PreTrainedTokenizerFast,
)

from chemextract import NotationError, api, read_molecule
from chemextract.chem import read_cxsmiles, write_cxsmiles
from chemextract.claims.sources import claims_from_words
from chemextract.engines.definitions import claim_text, unprinted
from chemextract.engines.markushgrapher.cells import Cell
from chemextract.engines.markushgrapher.chemical_ocr import ChemicalOcr, read_cells
from chemextract.engines.markushgrapher.network import SIZES, MarkushConfig, MarkushGrapher, udop_of
from chemextract.engines.markushgrapher.notation import read_markush, write_markush
from chemextract.engines.markushgrapher.reader import load_network
from chemextract.engines.markushgrapher.tokenizer import END, END_BOX, PROMPT, SPARE
from chemextract.engines.molparser.reader import load_network as load_molparser
from chemextract.engines.second_opinion import identity
from training.engines import train_markushgrapher, train_ocr

FORMULA = "*C(=O)CN*.**.c1ccncc1 |$R1;;;;;_AP;;R2;;;;;;$,m:6:8.9.10.11.12.13,Sg:n:3:n:ht,Sg:n:7:1-2:ht|"


@pytest.fixture(scope="module")
def words():
    return train_markushgrapher.learn_words()


@pytest.fixture(scope="module")
def trained(tmp_path_factory, molparser, examples, defined):
    torch.manual_seed(0)
    folder, plain, mixed = tmp_path_factory.mktemp("markush"), cycle(examples[:2]), cycle([*examples[:2], defined])
    udop = udop_of(48, 1, 2, 2, image_size=32, dropout_rate=0.0, max_2d_position_embeddings=9)
    config = MarkushConfig(udop=udop, ocr="bundled", indices=False, most_inputs=40, most_tokens=56)
    network, tokenizer = train_markushgrapher.build(config, load_molparser(molparser).encoder)
    settings = (
        f"unused --ocsr {molparser} --run {folder} --steps 160 --batch 3 --optimiser muon --rate 3 --tokens 32 48"
    )
    arguments = train_markushgrapher.options().parse_args(settings.split())
    train_markushgrapher.fit(network, tokenizer, lambda _, fused: next(mixed if fused else plain), [], arguments)
    return folder


def test_the_recipe_overfits_and_the_engine_gives_the_formula_and_its_table(trained, known, defined, saved):
    paths = [*list(known)[:2], saved(Image.fromarray(255 - defined.ink))]
    *plain, formula = api.recognize_many(paths, engine=f"markushgrapher:{trained}")
    assert [identity(one.smiles) for one in plain] == [identity(answer) for answer in list(known.values())[:2]]
    assert (formula.cxsmiles, formula.substituents) == (write_cxsmiles(defined.structure).text, defined.table)
    assert plain[0].claim is None and "R1 is H or methyl; R2 is halogen" in formula.claim


def test_the_papers_size_has_the_papers_parameters():
    with torch.device("meta"):
        weights = list(MarkushGrapher(SIZES["paper"]).parameters())
    counts = sum(w.numel() for w in weights), sum(w.numel() for w in weights if w.requires_grad)
    assert [round(count / 1e6) for count in counts] == [831, 744]


def test_the_ocsr_encoder_stays_frozen(trained, molparser):
    before, after = load_molparser(molparser).encoder.state_dict(), load_network(trained)[0].ocsr.state_dict()
    assert before.keys() == after.keys() and all(torch.equal(before[name], after[name]) for name in before)


def test_fusion_equals_stock_udop_whatever_the_padding(trained):
    network, tokenizer = load_network(trained)
    ids, boxes = map(torch.tensor, tokenizer.layout([Cell("R1 is H", (0.55, 0.1, 0.9, 0.2))], 40))
    pixels = torch.randint(256, (1, 32, 32, 3), dtype=torch.uint8)
    stock = network.eval().udop.encoder(
        input_ids=ids[None],
        bbox=boxes[None],
        attention_mask=torch.ones_like(ids[None]),
        pixel_values=network.ocsr.normalised(pixels),
    )
    ours = network.encode(pixels, pad(ids, (0, 7))[None], pad(boxes, (0, 0, 0, 7))[None])
    expected = stock.last_hidden_state[stock.attention_mask == 1]
    assert len(expected) == len(ids) + 1  # one of the four patches has no text on it
    assert torch.allclose(ours.last_hidden_state[ours.attention_mask == 1][network.ocsr.grid**2 :], expected, atol=1e-4)


@pytest.mark.parametrize("indices", [False, True])
def test_a_formula_and_its_table_survive_the_tokens(words, indices):
    table = {"R1": ["a halogen atom", "C1-C6 alkyl"], "R2": ["a halogen atom", "C1-C6 alkyl"], "n": ["1", "2"]}
    text, _ = write_markush(read_cxsmiles(FORMULA), table)
    ids, atoms = words.encode(text, indices)
    structure, read = read_markush(words.decode(ids))
    assert (write_cxsmiles(structure), read) == (write_cxsmiles(read_cxsmiles(FORMULA)), table)
    assert "R1<n>R2:" in text and max(atoms) == 13 and ids.count(words.spare["<i>"]) == 14 * indices


def test_the_published_form_of_an_answer_is_read():
    structure, table = read_markush(
        "<markush> <cxsmi> <r> R 1 </r> <i>0</i> C <i>1</i> C <r> < e o m > </r> |Sg:n:1,2:n:ht </cxsmi> "
        "<stable> R 1 : H <n> a methyl group <ns> n : 1-3 </stable> </markush>"
    )
    assert write_cxsmiles(structure) == write_cxsmiles(read_cxsmiles("*CC* |$R1;;;_AP$,Sg:n:1,2:n:ht|"))
    assert table == {"R1": ["H", "a methyl group"], "n": ["1", "2", "3"]}


@pytest.mark.parametrize("formula", ["CC|m:0:1", "*C|m:0:7", "CC|Sg:n:5:n:ht", "CC|what", "C<unk>C", "C1CC", ""])
def test_a_faulty_formula_is_an_error_and_not_a_guess(formula):
    with pytest.raises(NotationError):
        read_markush(f"<cxsmi>{formula}</cxsmi>")


def test_a_value_that_is_not_printed_is_noticed():
    table = {"R1": ["a methyl group", "C1-C6 alkyl", "phenyl"], "n": ["1", "2", "3"]}
    assert unprinted(table, "R1 is Methyl or C1–C6 alkyl; n is 1 to 3") == ["phenyl"]


def test_the_layout_follows_the_publishers_rules(words):
    cells = [Cell("O", (0.1, 0.6, 0.2, 0.7)), Cell("is H", (0.2, 0.1, 0.5, 0.2)), Cell("N", (0.9, 0.9, 0.99, 0.95))]
    ids, boxes = words.layout(cells, 512)
    start = ids.index(END) + 1
    assert words.decode(ids).strip() == f"{PROMPT} is H O" and boxes[start - 1] == boxes[-1] == END_BOX
    assert np.allclose(boxes[start : start + 2], [(0.2, 0.1, 0.4, 0.2), (0.4, 0.1, 0.5, 0.2)])
    assert len(SPARE) == 160 and [words.size - 1 - words.spare[token] for token in ("<cxsmi>", "#", "s")] == [
        0,
        12,
        159,
    ]


@pytest.mark.parametrize(
    ("smiles", "doubt", "verdict"),
    [("Cc1ccc(Cl)nc1", None, "covered"), ("Cc1ccc(O)nc1", None, "not_covered"), ("Cc1ccc(O)nc1", 0.8, "undetermined")],
)
def test_the_table_feeds_the_claim_grammar(smiles, doubt, verdict):
    table = {"R1": ["H", "a methyl group", "ethyl"], "R2": ["a halogen atom"]}
    claims = claims_from_words(claim_text("*c1ccc(*)nc1 |$R1;;;;;R2;;$|", table, doubt))
    assert [match.verdict for match in claims.match(smiles, read_molecule(smiles))] == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        "<ocr>0>0>500>500>50>100>150>200>R1\n5>5>10>10>n>2</ocr>",
        " <ocr><loc_50><loc_100><loc_150><loc_200>R1\nnoise\n9>9>1>1>x\n<loc_5><loc_5><loc_10><loc_10>n>2",
    ],
)
def test_both_forms_of_ocr_output_are_read(text):
    assert read_cells(text) == [Cell("R1", (0.1, 0.2, 0.3, 0.4)), Cell("n>2", (0.01, 0.01, 0.02, 0.02))]


def test_the_ocr_recipe_overfits_and_the_model_loads_back(tmp_path):
    torch.manual_seed(0)
    letters = Tokenizer(models.BPE({c: k for k, c in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
    letters.pre_tokenizer, letters.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="<pad>", eos_token="<end_of_utterance>")
    images = Idefics3ImageProcessor(size={"longest_edge": 32}, max_image_size={"longest_edge": 32})
    processor = Idefics3Processor(images, tokenizer, image_seq_len=4, chat_template="<image>OCR:")
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = Idefics3Config(
        vision_config=shape | {"image_size": 32, "patch_size": 8},
        text_config=shape | {"model_type": "llama", "vocab_size": len(tokenizer), "num_hidden_layers": 2},
        image_token_id=processor.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    views = np.full((2, 64, 64), 255, np.uint8)
    views[0, :32], views[1, 48:] = 0, 0
    cells = [[Cell("R1", (0.1, 0.1, 0.3, 0.2))], [Cell("OH", (0.5, 0.8, 0.7, 0.9))]]
    lessons = cycle(SimpleNamespace(squared=lambda _, k=k: (views[k], None, cells[k])) for k in range(2))
    arguments = train_ocr.options().parse_args(f"unused --run {tmp_path} --steps 170 --batch 2 --rate 90".split())
    arguments.tokens = 56
    train_ocr.fit(Idefics3ForConditionalGeneration(config), processor, lambda _: next(lessons), arguments)
    assert ChemicalOcr.load(tmp_path)(list(views)) == cells
