"""E-SMILES as tokens: an atom, a group's name, a number, a symbol or a tag each."""

import re
from collections.abc import Iterable, Sequence

from chemextract.chem import SEPARATOR

START, PAD, END, UNKNOWN = range(4)  # as in the published vocabulary
SPECIAL = ("[CLS]", "[PAD]", "[SEP]", "[UNK]")
ATOM = re.compile(r"\[[^\]]*\]|Cl|Br|[BCNOPSFIbcnops*]")
SMILES_PIECE = re.compile(rf"{ATOM.pattern}|.")
TAGS = [SEPARATOR, "<dum>", "<id>", "|Sg:", *(f"<{end}{tag}>" for tag in "acdgrsvx" for end in ("", "/"))]
ATOMS = "Cl Br [nH] [N+] [n+] [N-] [O-] [S+] [H] [2H] [Si] [Se] [Na+] [Cl-] [C@H] [C@@H] [C@] [C@@]".split()
GROUPS = "R[ Ar Het Me Et Pr Bu Ph Bn Bz Ac Boc Cbz Fmoc Ts Ms Tf TMS TBS OMe OEt OAc CF3 NO2 CO2 CH2 CH3 SO2".split()


def default_vocabulary() -> list[str]:
    """Every printable character is in it, so any E-SMILES in ASCII can be spelled."""
    return [*SPECIAL, *TAGS, *ATOMS, *GROUPS, *map(str, range(10, 100)), *map(chr, range(33, 127))]


class Tokenizer:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        self.ids = {token: number for number, token in enumerate(vocabulary) if number > UNKNOWN}
        self._longest = re.compile("|".join(map(re.escape, sorted(self.ids, key=len, reverse=True))) + "|.")

    def encode(self, esmiles: str) -> tuple[list[int], list[int]]:
        """The tokens, closed by `END`, and for each the number of the atom that it begins, or -1."""
        smiles, separator, records = esmiles.partition(SEPARATOR)
        tokens, atoms, count = list[str](), list[int](), 0
        for piece in SMILES_PIECE.findall(smiles):
            spelling, is_atom = [piece] if piece in self.ids else list(piece), bool(ATOM.fullmatch(piece))
            tokens += spelling
            atoms += [count if is_atom else -1] + [-1] * (len(spelling) - 1)
            count += is_atom
        tokens += self._longest.findall(separator + records)
        ids = [*(self.ids.get(token, UNKNOWN) for token in tokens), END]
        return ids, atoms + [-1] * (len(ids) - len(atoms))

    def decode(self, ids: Iterable[int]) -> str:
        """`UNKNOWN` is kept in sight: without it, the rest might read as another molecule."""
        return "".join(self.vocabulary[k] if k > UNKNOWN else "\N{REPLACEMENT CHARACTER}" * (k == UNKNOWN) for k in ids)
