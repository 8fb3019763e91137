from random import Random

import pytest
from rdkit import Chem

from chemextract.chem.formula import table
from chemextract.chem.labels import is_variable, read_counter_ion, read_label, rightward_spelling
from chemextract.chem.structure import BOND_TYPES


def meaning(text, side):
    """The label's SMILES, with xenon for the bond on its left and krypton for the one on its right."""
    bonds = {"left": {"Xe": (0, 1)}, "right": {"Kr": (len(text), 1)}, "double": {"Xe": (0, 2)}}.get(side)
    bonds = bonds or {"Xe": (0, 1), "Kr": (len(text), 1)}
    group = read_label(text, tuple(bonds.values()))
    mol = Chem.RWMol(group.mol)
    for end, (marker, (_, order)) in zip(group.ends, bonds.items(), strict=True):
        mol.AddBond(end, mol.AddAtom(Chem.AtomFromSmiles(f"[{marker}]")), BOND_TYPES[order])
    return canonical(mol)


def canonical(mol):
    mol = Chem.MolFromSmiles(mol, sanitize=False) if isinstance(mol, str) else mol
    Chem.SanitizeMol(mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_PROPERTIES)
    return Chem.MolToSmiles(mol)


def cases(text):
    return [pair.split(":") for pair in text.split()]


@pytest.mark.parametrize(("label", "smiles"), cases("""
    CO2H:C(=O)O COOH:C(=O)O CHO:C=O CN:C#N NC:[N+]#[C-] NO2:[N+](=O)[O-] SO3H:S(=O)(=O)O SOMe:S(=O)C SMe:SC
    SO2NH2:S(=O)(=O)N SO2NHCH3:S(=O)(=O)NC CSNH2:C(=S)N OCOCH3:OC(C)=O N(CH3)2:N(C)C NMe3+:[N+](C)(C)C CO2-:C(=O)[O-]
    CO2Na:C(=O)[O-].[Na+] P(O)(OEt)2:P(=O)(OCC)OCC OPO3H2:OP(=O)(O)O OPPh2:OP(c1ccccc1)c1ccccc1 B(OH)2:B(O)O NCS:N=C=S
    SCN:SC#N C≡CH:C#C CH=CH2:C=C C5H11:CCCCC (CH2)3CH3:CCCC O(CH2CH2O)2CH3:OCCOCCOC NHBoc:NC(=O)OC(C)(C)C ¹⁸F:[18F]
    C(NH)NH2:C(=N)N C4F9:C(F)(F)C(F)(F)C(F)(F)C(F)(F)F NR1R2:N(*)* OAr:O* 4-MeOC6H4:c1ccc(OC)cc1 C6H4-m-Cl:c1cccc(Cl)c1
    3,5-(CF3)2C6H3:c1cc(C(F)(F)F)cc(C(F)(F)F)c1 OC6H4-4-NO2:Oc1ccc([N+](=O)[O-])cc1
"""))  # fmt: skip
def test_a_label_to_the_right_of_its_bond(label, smiles):
    assert meaning(label, "left") == canonical("[Xe]" + smiles)


@pytest.mark.parametrize(("label", "smiles"), cases("""
    HO2C:C(=O)O OHC:C=O NC:C#N O2N:[N+](=O)[O-] MeO2S:S(=O)(=O)C H2NO2S:S(=O)(=O)N H3CO:OC CH3O:OC H3CH2C:CC
    (CH3CH2)2N:N(CC)CC H2NOC:C(=O)N H2NCO:C(=O)N CH3COO:OC(C)=O H3COCO:OC(C)=O -O2C:C(=O)[O-] (EtO)2(O)P:P(=O)(OCC)OCC
    H11C5:CCCCC H3C(H2C)3:CCCC SCN:N=C=S R1O:O* R2R1N:N(*)* COOH:C(=O)O OMe:OC
"""))  # fmt: skip
def test_a_label_to_the_left_of_its_bond_mirrored_or_not(label, smiles):
    assert meaning(label, "right") == canonical("[Kr]" + smiles)


@pytest.mark.parametrize(("label", "smiles"), cases("""
    CH2CH2:CC CO2:C(=O)O O2C:OC(=O) CONH:C(=O)N NHCO:NC(=O) SO2NH:S(=O)(=O)N CF2O:C(F)(F)O CH=CH:C=C CR2:C(*)(*)
    NR3:N(*) C2H4:CC SO2CH2CH2SO2NH:S(=O)(=O)CCS(=O)(=O)N
"""))  # fmt: skip
def test_a_label_between_two_bonds_keeps_its_direction(label, smiles):
    assert meaning(label, "both") == canonical(f"[Xe]{smiles}[Kr]")


def test_a_label_on_a_double_bond():
    assert meaning("NOMe", "double") == canonical("[Xe]=NOC")


@pytest.mark.parametrize(("label", "atoms", "count"), [("(CH2)n", 1, "n"), ("n(H2C)", 1, "n"), ("(CR1R2)m", 3, "m")])
def test_a_lettered_count_is_a_repeat(label, atoms, count):
    (repeat,) = read_label(label, ((0, 1), (len(label), 1))).repeats
    assert (len(repeat.atoms), repeat.count) == (atoms, count)


@pytest.mark.parametrize("label", ["B", "W", "Y", "K", "V", "U", "Ar", "Ra", "Rb", "Re", "Rf", "R2a", "R''", "X1"])
def test_symbols_that_are_also_elements_are_variables_at_a_chain_end(label):
    assert is_variable(label)
    assert read_label(label).has_variables


def test_the_same_symbols_are_elements_or_groups_in_context():
    assert read_label("B", ((0, 1),) * 3).mol.GetAtomWithIdx(0).GetSymbol() == "B"
    assert meaning("OK", "left") == canonical("[Xe][O-].[K+]")
    assert [meaning(label, "left") for label in ("Ac", "Pr")] == [canonical("[Xe]C(C)=O"), canonical("[Xe]CCC")]


@pytest.mark.parametrize("label", ["", "Compound", "CH3CH4", "((((", "C" * 200, "(CH2)99(CH2)99(CH2)99CH3", "4-ClC6H3"])
def test_text_that_is_no_group_has_no_meaning(label):
    assert read_label(label) is None


def test_every_table_entry_is_read_as_its_own_smiles():
    for spelling, smiles in table("abbreviations").items():
        if spelling != "Cy":
            assert meaning(spelling, "left") == canonical(smiles.replace("*", "[Xe]")), spelling


def test_random_chains_mean_the_same_forwards_and_mirrored():
    links = {
        "CH2": ("H2C", "C"),
        "CF2": ("F2C", "C(F)(F)"),
        "NH": ("HN", "N"),
        "SO2": ("O2S", "S(=O)(=O)"),
        "C(O)": ("(O)C", "C(=O)"),
    }
    ends = {"CH3": ("H3C", "C"), "CF3": ("F3C", "C(F)(F)F"), "Ph": ("Ph", "c1ccccc1"), "Cl": ("Cl", "Cl")}
    rng = Random(0)
    for _ in range(150):
        parts = [*rng.choices(list(links), k=rng.randint(1, 4)), rng.choice(list(ends))]
        mirrored, smiles = zip(*((links | ends)[part] for part in parts), strict=True)
        assert meaning("".join(parts), "left") == canonical("[Xe]" + "".join(smiles)), parts
        assert meaning("".join(mirrored[::-1]), "right") == canonical("[Kr]" + "".join(smiles)), parts


def test_random_text_never_raises_and_any_meaning_is_a_valid_molecule():
    rng, understood = Random(1), 0
    for _ in range(3000):
        text = "".join(rng.choices([*"CCHHONSPFR()2233+-=n", "Me", "Ph", "Cl", "²"], k=rng.randint(1, 7)))
        group = read_label(text)
        if group and group.hydrogens is None:
            understood += 1
            assert meaning(text, "left"), text
    assert understood > 50


def test_a_mirrored_label_is_respelled_when_it_would_mean_something_else():
    assert rightward_spelling("NC", read_label("NC", ((2, 1),))) == "CN"
    assert rightward_spelling("MeO", read_label("MeO", ((3, 1),))) == "MeO"


def test_counter_ions_are_told_from_captions():
    assert [Chem.MolToSmiles(read_counter_ion(text)) for text in ("·2HCl", "ClHClH")] == ["Cl.Cl"] * 2
    assert Chem.MolToSmiles(read_counter_ion("Br", charge_wanted=-1)) == "[Br-]"
    assert [read_counter_ion(text) for text in ("I", "(II)", "Example", "12")] == [None] * 4


@pytest.mark.parametrize("text", ["SO2", "O2S", "S(O)2", "NHSO2", "CH2SO2", "SO2NH"])
def test_so2_between_two_bonds_is_a_sulfone(text):
    group = read_label(text, ((0, 1), (len(text), 1)))
    assert all(group.mol.GetAtomWithIdx(end).GetSymbol() != "O" for end in group.ends)


def test_the_start_of_a_caption_is_no_iodide():
    assert read_counter_ion("(I-") is None
    assert Chem.MolToSmiles(read_counter_ion("I-")) == "[I-]"
