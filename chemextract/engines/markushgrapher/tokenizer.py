"""SentencePiece for words, and UDOP's spare tokens for chemistry."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files

from sentencepiece import SentencePieceProcessor

from chemextract.documents import Box
from chemextract.engines.markushgrapher.cells import Cell
from chemextract.engines.markushgrapher.notation import INLINE_ATOM

PAD, END, UNKNOWN = range(3)  # as in T5
PROMPT = "Question Answering. What markush structure is in the image?"
TAGS = "<cxsmi> </cxsmi> <r> </r> <markush> </markush> <stable> </stable> <n> <ns> <i> </i>".split()
# The published model's order, from data/vocabulary/ocsr_3.json in DS4SD/MarkushGrapher (MIT).
SYMBOLS = files(__package__).joinpath("symbols.txt").read_text(encoding="utf-8").split()
SPARE = TAGS + SYMBOLS  # numbered downwards from the vocabulary's last token
FORMULA_PIECE = re.compile(rf"{INLINE_ATOM.pattern}|.")
PROMPT_BOX, END_BOX = (0.0, 0.0, 0.0, 0.0), (1000.0, 1000.0, 1000.0, 1000.0)
FARTHEST = 500 / 512  # the publisher drops text beyond this


class Tokenizer:
    def __init__(self, model: bytes, size: int | None = None) -> None:
        """`size` is the whole vocabulary's; by default the spare tokens follow SentencePiece's."""
        self.model, self.words = model, SentencePieceProcessor(model_proto=model)
        self.size = size or len(self.words) + len(SPARE)
        self.spare = {token: self.size - 1 - k for k, token in enumerate(SPARE)}
        self._spelling = {number: token for token, number in self.spare.items()}

    def layout(self, cells: Iterable[Cell], limit: int) -> tuple[list[int], list[Box]]:
        """The encoder's tokens and their boxes: the prompt, then the cells from the top."""
        ids = [*self.words.encode(PROMPT), END]
        boxes = [PROMPT_BOX] * (len(ids) - 1) + [END_BOX]
        for cell in sorted(cells, key=lambda cell: (cell.box[1], cell.box[0])):
            pieces = self.words.encode(cell.text, out_type=str)
            lengths = [max(len(piece.lstrip("▁")), 1) for piece in pieces]
            left, top, right, bottom = cell.box
            unit = (right - left) / max(sum(lengths), 1)
            for piece, length in zip(pieces, lengths, strict=True):
                box, left = (left, top, left + unit * length, bottom), left + unit * length
                again = self.words.encode(piece) if max(box) <= FARTHEST else []  # as a word of its own
                ids += again
                boxes += [box] * len(again)
        return [*ids[: limit - 1], END], [*boxes[: limit - 1], END_BOX]

    def encode(self, text: str, indices: bool) -> tuple[list[int], list[int]]:
        """The tokens of what `write_markush` wrote, and for each the number of the atom that it begins, or -1."""
        before, formula, after = re.split(r"(?<=<cxsmi>)|(?=</cxsmi>)", text)
        smiles, bar, sections = formula.partition("|")
        ids, starts = self._tagged(before), dict[int, int]()
        for piece in FORMULA_PIECE.finditer(smiles):
            is_atom = bool(INLINE_ATOM.fullmatch(piece[0]))
            if is_atom:
                starts[len(ids)] = len(starts)
            if piece["label"] is not None:
                ids += [self.spare["<r>"], *self._spelled(piece["label"]), self.spare["</r>"]]
            else:
                ids += [self.spare[piece[0]]] if piece[0] in self.spare else self._spelled(piece[0])
            if is_atom and indices:
                ids += [self.spare["<i>"], *self._spelled([str(len(starts) - 1)]), self.spare["</i>"]]
        ids += [*self._spelled(re.findall(r"\d+|.", bar + sections)), *self._tagged(after), END]
        return ids, [starts.get(place, -1) for place in range(len(ids))]

    def decode(self, ids: Iterable[int]) -> str:
        def spelling(number: int) -> str:
            known = number < len(self.words)
            return self._spelling.get(number) or (self.words.id_to_piece(number) if known else "<unk>")

        return "".join(spelling(number) for number in ids if number not in (PAD, END)).replace("▁", " ")

    def _spelled(self, pieces: Sequence[str]) -> list[int]:
        return [number for piece in pieces for number in self.words.encode(piece)]

    def _tagged(self, text: str) -> list[int]:
        parts = re.split(f"({'|'.join(TAGS)}|:)", text)
        return [k for part in parts for k in ([self.spare[part]] if part in TAGS else self.words.encode(part))]
