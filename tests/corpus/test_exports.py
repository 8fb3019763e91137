import csv

import pyarrow.parquet
import pytest
from rdkit import Chem

from benchmarks.corpus_samples import drawn, write_index
from chemextract import InputError
from chemextract.claims.claim_set import Claims
from chemextract.corpus.exports import export
from chemextract.corpus.searching import search

NAPROXEN, FORMULA = "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1", "*c1ccccc1 |$R1;;;;;;$|"
LABEL = '=HYPERLINK("x"),1'


@pytest.fixture
def index(tmp_path, example_claims):
    page = drawn([NAPROXEN, FORMULA], label=LABEL, warnings=["$$$$\n\n> <page>\n9"])
    return write_index(tmp_path / "index", [("é.pdf", [page]), ("a.txt", Claims.from_text(example_claims.read_text()))])


def exported(index, name, **query):
    export(search(index, **query or {"substructure": "c1ccccc1"}).hits, index.with_name(name))
    return index.with_name(name)


def csv_rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))


def test_csv_keeps_formulas_as_text(index):
    rows = csv_rows(exported(index, "hits.csv"))
    assert [(row["source"], row["cxsmiles"], row["x0"]) for row in rows] == [
        ("é.pdf", FORMULA, "10.0"),
        ("é.pdf", NAPROXEN, "10.0"),
    ]
    assert rows[0]["label"] == "'" + LABEL


def test_sdf_reads_back_with_stereo_and_no_forged_records(index):
    formula, naproxen = Chem.SDMolSupplier(str(exported(index, "hits.sdf")))
    assert Chem.MolToSmiles(naproxen) == NAPROXEN
    assert (formula.GetNumAtoms(), formula.GetProp("page"), formula.GetProp("label")) == (7, "1", "'" + LABEL)


def test_parquet_has_types_and_unchanged_text(index):
    table = pyarrow.parquet.read_table(exported(index, "hits.parquet"))
    assert table["smiles"].to_pylist() == [None, NAPROXEN] and table["label"].to_pylist() == [LABEL] * 2
    assert [str(table[name].type) for name in ("page", "similarity", "other_form")] == ["int32", "double", "bool"]


def test_claims_export_in_every_format(index):
    query = {"covers": "CC(=O)Nc1ccc(O)cc1"}
    assert csv_rows(exported(index, "a.csv", **query))[0]["assignment"] == "R1 = *C; R2 = *O"
    assert [mol.GetProp("verdict") for mol in Chem.SDMolSupplier(str(exported(index, "a.sdf", **query)))] == [
        "covered"
    ] * 2
    assert pyarrow.parquet.read_table(exported(index, "a.parquet", **query))["claim"].to_pylist() == [1, 2]


def test_no_hits_give_a_table_with_no_rows(index):
    assert exported(index, "none.csv", exact="CCC").read_text(encoding="utf-8-sig").startswith("source,page,x0")
    assert pyarrow.parquet.read_table(exported(index, "none.parquet", exact="CCC")).num_rows == 0


def test_a_file_is_replaced_only_on_request(tmp_path):
    (tmp_path / "library.csv").write_text("mine")
    for name, message in (("library.csv", "exists"), ("hits.xlsx", "must end in"), ("no/hits.csv", "cannot be")):
        with pytest.raises(InputError, match=message):
            export([], tmp_path / name)
    assert (tmp_path / "library.csv").read_text() == "mine"
    export([], tmp_path / "library.csv", overwrite=True)
    assert csv_rows(tmp_path / "library.csv") == [] and [file.name for file in tmp_path.iterdir()] == ["library.csv"]
