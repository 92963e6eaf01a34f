import pytest
from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.kg.errors import InputError
from benefitgraph.ontology.term import Term
from code_systems import code_system


def test_icd9_diagnoses_and_procedures_stay_apart():
    icd9 = code_system("icd9cm")
    assert len(icd9.leaves) == 14_567 + 3_882
    assert icd9.ancestors("003.0") == ("003", "001-009", "001-139")
    assert icd9.ancestors("00.31")[:2] == ("00.3", "00")
    assert all(icd9.kind(code) == icd9.term(code).kind for code in icd9)


@pytest.mark.parametrize(
    ("system", "written", "kind", "code"),
    [
        ("icd9cm", "0030", "diagnosis", "003.0"),
        ("icd9cm", "0030", "procedure", "00.30"),
        ("icd9cm", "4280", None, "428.0"),
        ("icd9cm", "9904", None, "99.04"),
        ("icd9cm", " v5861 ", None, "V58.61"),
        ("icd9cm", "e8889", None, "E888.9"),
        ("icd9cm", "icd9cm:40.19", None, "40.19"),
        ("icd10cm", "e119", None, "E11.9"),
        ("icd10cm", "I10.", None, "I10"),
        ("icd10cm", "s37.29x", None, "S37.29X"),
    ],
)
def test_spelling(system, written, kind, code):
    assert code_system(system).spell(written, kind) == code


def test_an_ambiguous_or_malformed_code_is_refused():
    with pytest.raises(InputError, match=r"diagnosis 401\.9 or the procedure 40\.19"):
        code_system("icd9cm").spell("4019")
    with pytest.raises(InputError, match="form of an ICD-10-CM code"):
        code_system("icd10cm").spell("428.0")


@pytest.mark.parametrize(
    ("system", "code", "parent"),
    [
        ("icd10cm", "S37.29X", "S37.29"),
        ("icd10cm", "W19.XXX", "W19"),
        ("icd10cm", "I14.1", "I10-I1A"),
        ("icd9cm", "719.70", "719.7"),
        ("icd9cm", "36.01", "36.0"),
    ],
)
def test_an_unlisted_code_hangs_under_its_nearest_ancestor(system, code, parent):
    codes = code_system(system)
    assert code not in codes
    assert codes.ancestors(code) == (parent, *codes.ancestors(parent))
    assert codes.label(code) == codes.label(parent)


def test_an_editor_s_groups_are_no_ancestors():
    terms = [
        Term("diagnosis", "heart", "Heart trouble"),
        Term("diagnosis", "icd9cm:428", "Heart failure"),
        Term("diagnosis", "icd9cm:428.0", "Congestive", parents=("heart", "icd9cm:428")),
    ]
    assert CodeSystem("icd9cm", terms).ancestors("428.0") == ("428",)
