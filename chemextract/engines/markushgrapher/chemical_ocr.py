"""ChemicalOCR: an Idefics3 model that writes each piece of text in a drawing with its box."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image
from safetensors import SafetensorError
from transformers import Idefics3ForConditionalGeneration, Idefics3Processor

from chemextract.documents.page import Pixels
from chemextract.engines import devices
from chemextract.engines.choices import EngineError
from chemextract.engines.markushgrapher.cells import Cell
from chemextract.engines.second_opinion import batches

PROMPT = "Perform OCR on this chemical structure image."
GRID = 500
MOST_TOKENS = 4096
BYTES_EACH = 4e8  # of GPU memory
LINE = re.compile(r"(?:\d+>){0,4}?((?:\d+>){4})(?!\d+>)(.+)")  # the first line may begin with the page's own box


def write_cells(cells: Sequence[Cell]) -> str:
    lines = ("".join(f"{round(min(max(edge, 0), 1) * GRID)}>" for edge in cell.box) + cell.text for cell in cells)
    return "<ocr>" + "\n".join(lines) + "</ocr>"


def read_cells(text: str) -> list[Cell]:
    body = re.sub(r"<loc_(\d+)>", r"\1>", text.partition("</ocr>")[0].rpartition("<ocr>")[2])
    cells = []
    for line in filter(None, (LINE.fullmatch(line.strip()) for line in body.splitlines())):
        x0, y0, x1, y1 = (min(int(number), GRID) / GRID for number in line[1].split(">")[:4])
        cells += [Cell(line[2].strip(), (x0, y0, x1, y1))] if x0 <= x1 and y0 <= y1 else []
    return cells


def load_idefics(source: str | Path) -> tuple[Any, Any]:
    """The model and its processor, strictly and from safetensors."""
    try:
        model, report = Idefics3ForConditionalGeneration.from_pretrained(
            source, use_safetensors=True, output_loading_info=True, dtype="float32"
        )
    except SafetensorError as error:
        raise EngineError(f"the weights file in {source} is damaged") from error
    if faults := sorted(map(str, (*report["missing_keys"], *report["unexpected_keys"], *report["mismatched_keys"]))):
        raise EngineError(f"the weights do not fit the network: {len(faults)} differ, such as {faults[0]}")
    return model, Idefics3Processor.from_pretrained(source, trust_remote_code=False)


def asked(processor: Any, views: Sequence[Pixels]) -> Any:
    """The model's inputs: the question about each view. Every view is one tile, so no row needs padding."""
    question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}]
    prompt = processor.apply_chat_template(question, add_generation_prompt=True)
    return processor(
        text=[prompt] * len(views),
        images=[[Image.fromarray(view).convert("RGB")] for view in views],
        size={"longest_edge": processor.image_processor.max_image_size["longest_edge"]},
        return_tensors="pt",
    )


class ChemicalOcr:
    def __init__(self, model: Any, processor: Any) -> None:
        self.device, self.processor = devices.best_device(), processor
        self.model = model.to(self.device, devices.precision(self.device, overflows=True)).eval()
        self.batch_size = devices.batch_size(self.device, BYTES_EACH)

    @classmethod
    def load(cls, folder: Path) -> "ChemicalOcr":
        return cls(*load_idefics(folder))

    def __call__(self, views: Sequence[Pixels]) -> list[list[Cell]]:
        return [read_cells(text) for batch in batches(views, self.batch_size) for text in self.texts(batch)]

    def texts(self, views: Sequence[Pixels]) -> list[str]:
        inputs = asked(self.processor, views).to(self.device, self.model.dtype)
        limit = min(self.model.generation_config.max_new_tokens or MOST_TOKENS, MOST_TOKENS)
        with devices.inference():
            rows = self.model.generate(**inputs, max_new_tokens=limit, do_sample=False, num_beams=1)
        tokenizer = self.processor.tokenizer  # <ocr> and <loc_N> may be special tokens, so only these are dropped
        dropped = {tokenizer.pad_token_id, tokenizer.eos_token_id}
        answers = rows[:, inputs["input_ids"].shape[1] :].tolist()
        return [tokenizer.decode([token for token in row if token not in dropped]) for row in answers]
