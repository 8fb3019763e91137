from random import Random

import pytest
from rdkit import Chem

from chemextract import NotationError
from chemextract.chem import (
    read_structure,
    unknown_labels,
    write_cxsmiles,
    write_esmiles,
    write_molfile,
    write_smiles,
)  # fmt: skip
from chemextract.chem.drawing import draw_png, draw_svg

STRUCTURES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "c1ccc2[nH]ccc2c1",
    "C[C@H](N)C(=O)O",
    "C/C=C/[C@@H]1CC[C@H](O)C1",
    "C[N+](C)(C)C.[Cl-]",
    "[2H]C([2H])([2H])O",
    "*[C@H](*)C(=O)O |$R1;;R2$|",
    "*/C=C/c1ccccc1 |$_AP$|",
    "C1=C*=CN1 |$;;X$|",
    "Oc1ccccc1.** |$;;;;;;;;R1$,m:7:1.2.3.4.5.6,Sg:n:8:n:ht|",
    "c1ccc2ncccc2c1.*OC.*Cl |m:10:0.1.2.3.8.9,m:13:3.4.5.6.7.8|",
    "c1ccccc1.*CC* |$;;;;;;;;;_AP$,m:6:0.1.2.3.4.5|",
    "OCCN* |$;;;;R$,Sg:n:2:1-4:ht|",
    "*CC(*)c1ccccc1 |$_AP;;;_AP$,Sg:n:1,2,4,5,6,7,8,9:n:ht|",
    "C1CCNC1 |Sg:n:1:m:ht|",
]
ESMILES_ONLY = [
    "*N*<sep><c>0:A</c><a>2:R[1]</a>",
    "CNC<sep><v>0:B:[0:2]</v><r><v>0:R[3]?n</r>",
    "Cc1ccccc1-c1ccccc1O<sep><x>[6:7]:Ra</x>",
    "*O<sep><a>0:<id>[DNA]</a>",
]


def fingerprint(structure):
    """Equal for equal structures, however they are numbered; made without any of the writers."""
    mol = Chem.RWMol(structure.mol)
    Chem.SanitizeMol(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    ranks = list(Chem.CanonicalRankAtoms(mol, breakTies=False))

    def of(atoms):
        return sorted(ranks[atom] for atom in atoms)

    return (
        Chem.MolToSmiles(mol),
        sorted(
            (ranks[index], label, index in structure.abstract_rings()) for index, label in structure.labels().items()
        ),
        sorted((ranks[end], of(ring)) for end, ring in structure.positions.items()),
        sorted((of(repeat.atoms), repeat.count) for repeat in structure.repeats),
        [(arc.name, of(arc.ends), arc.substituents) for arc in structure.arcs],
        [(of(axis.ends), axis.descriptor) for axis in structure.axes],
    )


def shuffles(structure, count=8):
    rng, atoms = Random(0), structure.mol.GetNumAtoms()
    return [structure.renumbered(rng.sample(range(atoms), atoms)) for _ in range(count)]


@pytest.mark.parametrize("write", [write_esmiles, write_cxsmiles, write_molfile])
@pytest.mark.parametrize("text", STRUCTURES)
def test_a_notation_round_trips_under_renumbering(text, write):
    structure = read_structure(text)
    for shuffled in shuffles(structure):
        written = write(shuffled)
        assert not written.lost
        assert fingerprint(read_structure(written.text)) == fingerprint(structure), written.text


@pytest.mark.parametrize("text", ESMILES_ONLY)
def test_the_newer_records_round_trip_under_renumbering(text):
    structure = read_structure(text)
    for shuffled in shuffles(structure):
        assert fingerprint(read_structure(write_esmiles(shuffled).text)) == fingerprint(structure)


@pytest.mark.parametrize(
    ("esmiles", "cxsmiles"),
    [
        ("*c1ccccc1<sep><a>0:R[1]</a>", "*c1ccccc1 |$R1;;;;;;$|"),
        ("*C(O)=O<sep><d>0:<dum></d>", "*C(=O)O |$_AP;;;$|"),
        ("*C(O)=O<sep><a>0:<dum></a>", "*C(=O)O |$_AP;;;$|"),
        ("c1ccccc1<sep><r>0:R[1]?n</r>", "**.c1ccccc1 |$;R1;;;;;;$,m:0:2.3.4.5.6.7,Sg:n:1:n:ht|"),
        ("*c1ccccc1<sep><a>0:CO2Et</a>", "CCOC(=O)c1ccccc1"),
        ("*CO*<sep><d>0:<dum></d><d>3:<dum></d>|Sg:n|", "*CO* |$_AP;;;_AP$,Sg:n:1,2:n:ht|"),
        ("CCCO<sep><g>[1:0]:[2:3]:|Sg:20|</g>", "CCCO |Sg:n:1,2:20:ht|"),
        ("CCO<sep>", "CCO"),
    ],
)
def test_esmiles_means_what_its_specification_says(esmiles, cxsmiles):
    assert fingerprint(read_structure(write_cxsmiles(read_structure(esmiles)).text)) == fingerprint(
        read_structure(cxsmiles)
    )


def test_the_papers_circle_index_finds_the_unlabelled_star():
    assert read_structure("*N*<sep><a>0:R[1]</a><c>0:B</c>").labels() == {0: "R1", 2: "B"}


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("*[C@H](N)C<sep><a>0:CO2H</a>", "OC(=O)[C@H](N)C"),
        ("Cl*[C@H](N)C<sep><a>1:CH2CH2</a>", "ClCC[C@H](N)C"),
        ("Cl*[C@@]1(N)CCO1<sep><a>1:CH2CH2</a>", "ClCC[C@@]1(N)CCO1"),
        ("*/C=C\\C<sep><a>0:Ph</a>", "c1ccccc1/C=C\\C"),
        ("Cl*/C=C\\C<sep><a>1:CH2CH2</a>", "ClCC/C=C\\C"),
    ],
)
def test_expanding_an_abbreviation_keeps_stereochemistry(short, full):
    assert write_smiles(read_structure(short)).text == Chem.CanonSmiles(full)


def test_esmiles_keeps_abbreviations_and_spells_variables_with_brackets():
    text = write_esmiles(read_structure("*N* |$Boc;;R2a$|")).text
    assert ":Boc</a>" in text
    assert ":R[2a]</a>" in text


def test_an_unknown_label_stays_a_label_and_is_listed():
    structure = read_structure("*CC*<sep><a>0:Biotin</a><a>3:OMe</a>")
    assert unknown_labels(structure) == ["Biotin"]
    assert "Biotin" in write_cxsmiles(structure).text


def test_a_label_cannot_break_out_of_cxsmiles():
    written = write_cxsmiles(read_structure("*CO<sep><a>0:a;b$,m:0</a>")).text
    assert list(read_structure(written).labels().values()) == ["a;b$,m:0"]


@pytest.mark.parametrize(
    ("text", "write", "lost"),
    [
        ("*C |$R1$|", write_smiles, "R1"),
        ("CCO |Sg:n:1:n:ht|", write_smiles, "repeat"),
        ("c1ccccc1<sep><r>0:Cl</r>", write_smiles, "ring substituents"),
        (ESMILES_ONLY[0], write_cxsmiles, "A is a ring"),
        (ESMILES_ONLY[1], write_molfile, "arcs"),
        (ESMILES_ONLY[2], write_cxsmiles, "axial"),
        ("c1ccccc1.*Cl |m:6:0.1|", write_esmiles, "positions"),
    ],
)
def test_a_lossy_conversion_says_what_it_lost(text, write, lost):
    assert lost in " ".join(write(read_structure(text)).lost)


def test_a_ring_that_holds_a_variable_is_written_in_kekule_form():
    assert "c" not in write_cxsmiles(read_structure("C1=CC=*C=C1 |$;;;X$|")).text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid SMILES"),
        ("C1CC", "not valid SMILES"),
        ("ethyl acetate", "not valid SMILES"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("*C<sep><a>5:R</a>", "atom 5"),
        ("*C<sep><a>1:R</a>", "not `\\*`"),
        ("CC<sep><r>0:R</r>", "ring 0"),
        ("*C<sep><a>0:R", "not an E-SMILES record"),
        ("CCC<sep><g>[0:2]:|Sg:n|</g>", "not bonded"),
        ("nonsense\nM  END", "MOL"),
        ("C" * 3000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_notation_names_the_cause(text, cause):
    with pytest.raises(NotationError, match=cause):
        read_structure(text)


@pytest.mark.parametrize("text", STRUCTURES + ESMILES_ONLY)
def test_every_structure_can_be_drawn(text):
    structure = read_structure(text)
    assert draw_png(structure).startswith(b"\x89PNG")
    assert "<path" in draw_svg(structure)
