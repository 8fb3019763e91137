import sqlite3

import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from benchmarks.corpus_samples import contents, drawn, write_index
from chemextract import InputError, NotationError
from chemextract.corpus import queries
from chemextract.corpus.indexing import index as update
from chemextract.corpus.searching import search
from chemextract.reactions.model import Details, Part, Reaction, Substance
from chemextract.results import TextBlock

ASPIRIN, SALICYLIC = "CC(=O)Oc1ccccc1C(=O)O", "O=C(O)c1ccccc1O"
S_NAPROXEN, R_NAPROXEN = "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1", "COc1ccc2cc([C@@H](C)C(=O)O)ccc2c1"
SODIUM_NAPROXEN = "COc1ccc2cc([C@H](C)C(=O)[O-])ccc2c1.[Na+]"
FORMULA = "*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|"
MOLECULES = [
    ASPIRIN, SALICYLIC, S_NAPROXEN, R_NAPROXEN, SODIUM_NAPROXEN, FORMULA, "C/C=C/C(=O)O", "C/C=C\\C(=O)O", "c1ccncc1",
    "O=c1cccc[nH]1", "C1CCC2CCCCC2C1", "C[N+](C)(C)C.[Cl-]", "Nc1ccccc1", "CN(C)c1ccccc1", "c1ccc2[nH]ccc2c1",
    "[2H]C([2H])([2H])O", "C1CC1Br", "CC~CC",
]  # fmt: skip


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("search") / "index", [("paper.pdf", [drawn(MOLECULES)])])


def found(index, **query):
    return [hit.cxsmiles for hit in search(index, **query).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("OC(=O)C1=CC=CC=C1OC(C)=O", ASPIRIN),
        ("InChI=1S/C5H5N/c1-2-4-6-5-3-1/h1-5H", "c1ccncc1"),
        ("2-hydroxybenzoic acid", SALICYLIC),
        ("Oc1ccccn1", "O=c1cccc[nH]1"),
        ("c1cc(*)ccc1NC(*)=O |$;;;R2;;;;;;R1;$|", FORMULA),
        ("C/C=C/C(=O)O", "C/C=C/C(=O)O"),
    ],
)
def test_exact_takes_any_spelling(index, query, expected):
    assert found(index, exact=query) == [expected]


def test_other_forms_are_mentioned_but_not_taken_for_the_molecule(index):
    strict = search(index, exact=S_NAPROXEN)
    assert [hit.smiles for hit in strict.hits] == [S_NAPROXEN] and "other stereochemistry" in strict.notes[0]
    forms = {hit.smiles: hit.other_form for hit in search(index, exact=S_NAPROXEN, any_form=True).hits}
    assert forms == {S_NAPROXEN: False, R_NAPROXEN: True, SODIUM_NAPROXEN: True}
    assert search(index, exact="CCCCCC").model_dump() == {"hits": [], "next_offset": None, "notes": []}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C1=CC=CC=C1[OH]", [SALICYLIC]),
        ("c1ccccc1N([H])[H]", ["Nc1ccccc1"]),
        ("c1ccccc1NC(=O)", [FORMULA]),
        ("c1ccccc1N(*)*", ["CN(C)c1ccccc1"]),
        ("[Br,I][r3]", ["C1CC1Br"]),
        ("[CR2][CR2]", ["C1CCC2CCCCC2C1"]),
        ("c[C@@H](C)C=O", [R_NAPROXEN]),
        ("C/C=C\\C", ["C/C=C\\C(=O)O"]),
        ("indole", ["c1ccc2[nH]ccc2c1"]),
    ],
)
def test_substructure(index, query, expected):
    assert found(index, substructure=query) == expected


@pytest.mark.parametrize("query", ["C", "*", "c1ccccc1", "[#7]~[#6]", "C(=O)[O-]", "[$(C=O)]O", "[R2]", "N.Cl", "[2H]"])
def test_the_screen_drops_nothing_that_matches(index, query):
    pattern = queries.substructure(query)
    expected = {text for text in MOLECULES if Chem.MolFromSmiles(text.split()[0]).HasSubstructMatch(pattern)}
    assert expected and set(found(index, substructure=query)) == expected


def test_similarity_is_rdkits_tanimoto_best_first(index):
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048).GetFingerprint
    hits = search(index, similar=ASPIRIN, threshold=0.2).hits
    scores = {
        text: DataStructs.TanimotoSimilarity(morgan(Chem.MolFromSmiles(ASPIRIN)), morgan(Chem.MolFromSmiles(text)))
        for text in MOLECULES
        if text != FORMULA
    }
    assert {hit.smiles: hit.similarity for hit in hits} == {k: round(v, 3) for k, v in scores.items() if v >= 0.2}
    assert [hit.smiles for hit in hits[:2]] == [ASPIRIN, SALICYLIC]


def test_pages_of_hits_join_up(index):
    first = search(index, substructure="C", limit=5)
    rest = search(index, substructure="C", offset=first.next_offset)
    assert (len(first.hits), rest.next_offset) == (5, None)
    assert first.hits + rest.hits == search(index, substructure="C").hits


def test_reaction_participants_are_found_by_role(tmp_path):
    page = drawn([SALICYLIC, ASPIRIN], confidence=0.6)
    start, end = (Part(**molecule.model_dump()) for molecule in page.molecules)
    ester = "CCC(=O)Oc1ccccc1C(=O)O"
    common = {"source": "x", "page": 1, "reactants": [start]}
    page.reactions = [
        Reaction(
            **common,
            id="r1",
            products=[end],
            yield_percent=80,
            conditions=[TextBlock(text="pyridine", bbox=(1, 2, 30, 9))],
            details=Details(solvents=[Substance(name="pyridine", smiles="c1ccncc1")]),
        ),
        Reaction(**common, id="r2", products=[end.model_copy(update={"smiles": ester, "cxsmiles": ester})]),
    ]
    index = write_index(tmp_path / "index", [("scheme.pdf", [page])])
    (hit,) = search(index, exact=SALICYLIC).hits
    assert [(role.reaction, role.role, role.yield_percent) for role in hit.reactions] == [
        ("r1", "reactant", 80),
        ("r2", "reactant", None),
    ]
    products = search(index, substructure="c1ccccc1", role="product").hits
    assert [(hit.smiles, hit.origin) for hit in products] == [(ASPIRIN, "drawn"), (ester, "expanded")]
    (solvent,) = search(index, exact="c1ccncc1", role="agent").hits
    assert (solvent.origin, solvent.bbox) == ("named", (1, 2, 30, 9))
    assert found(index, exact=ASPIRIN, min_confidence=0.7) == []


def test_fingerprints_from_another_rdkit_are_not_trusted(tmp_path, index):
    old = write_index(tmp_path / "index", [("paper.pdf", [drawn(MOLECULES)])])
    database = sqlite3.connect(old)
    database.executescript(
        "UPDATE settings SET value = '2020.03'; UPDATE patterns SET bits = zeroblob(256);"
        "UPDATE neighbourhoods SET bits = zeroblob(256)"
    )
    database.close()
    for query in ({"substructure": "c1ccccc1"}, {"similar": ASPIRIN}):
        result = search(old, **query)
        assert result.hits == search(index, **query).hits and "another release of RDKit" in result.notes[0]
    update([], old)
    assert contents(old) == contents(index)


@pytest.mark.parametrize("kind", ["exact", "substructure", "similar", "covers"])
@pytest.mark.parametrize("query", ["", "C1CC", "'; DROP TABLE molecules; --"])
def test_a_bad_query_is_an_error_not_an_empty_result(index, kind, query):
    with pytest.raises(NotationError):
        search(index, **{kind: query})


def test_a_missing_index_is_not_made(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        search(tmp_path / "typo", exact="C")
    assert not (tmp_path / "typo").exists()
