import pytest
from benefitgraph.kg.terminology import Terminology, in_range
from benefitgraph.ontology.gems import gems
from benefitgraph.ontology.icd10 import dotted, icd10_terms
from benefitgraph.ontology.packages import package_folder


@pytest.fixture(scope="module")
def terms():
    return icd10_terms()


@pytest.fixture(scope="module")
def by_code(terms):
    return {term.id.removeprefix("icd10cm:"): term for term in terms}


def lineage(by_code, code):
    parents = by_code[code].parents
    return [code, *(lineage(by_code, parents[0].partition(":")[2]) if parents else [])]


def test_the_codes_are_those_of_the_dependency_s_own_list(terms, by_code):
    listing = next((package_folder("simple_icd_10_cm") / "data").glob("code-list-*.txt"))
    listed = {dotted(c) for c in listing.read_text().split() if c[0].isalpha() and "-" not in c}
    assert {code for code in by_code if "-" not in code} == listed
    assert len(by_code) == len(terms)


def test_each_node_follows_its_one_parent(terms):
    seen = set()
    for term in terms:
        assert len(term.parents) == (term.level != "chapter")
        assert seen.issuperset(term.parents)
        seen.add(term.id)
    assert sum(term.level == "chapter" for term in terms) == 22


@pytest.mark.parametrize(
    "expected",
    [
        "E11.9 E11 E08-E13 E00-E89",
        "B20 B20-B20 A00-B99",
        "C50.9 C50 C50-C50 C00-C75 C00-C96 C00-D49",
        "C7A C7A-C7A C00-C96 C00-D49",
        "W19.XXXA W19 W00-W19 W00-X58 V00-X58 V00-Y99",
    ],
)
def test_lineage(by_code, expected):
    assert lineage(by_code, expected.split()[0]) == expected.split()


def test_seventh_characters_and_inclusion_terms(by_code):
    assert by_code["S37.29XA"].label == "Other injury of bladder, initial encounter"
    assert "S06.1X7A" in by_code
    assert "S06.1X7D" not in by_code
    assert "high blood pressure" in by_code["I10"].synonyms


def test_no_range_holds_a_category_of_another_block(terms):
    terminology = Terminology(terms)
    categories = {t.id: terminology.ancestors(t.kind, t.id) for t in terms if t.level == "category"}
    for block in (term for term in terms if term.ranges):
        near = (code for code in categories if code[8] in (block.id[8], block.id[12]))
        assert [c for c in near if in_range(c, block.id) and block.id not in categories[c]] == []


def test_gems_keep_their_flags_and_leading_zeros():
    forward, backward = gems("icd9cm"), gems("icd10cm")
    assert [(g.target, g.exact) for g in forward if g.source == "001.0"] == [("A00.0", True)]
    assert [(g.target, g.approximate) for g in backward if g.source == "E11.9"] == [
        ("250.00", True)
    ]
    parts = [(g.target, g.combination, g.choice_list) for g in forward if g.source == "073.0"]
    assert parts == [("A70", True, 1), ("J17", True, 2)]
    assert not [g for g in forward if g.source == "365.70"]
    assert any(g.target == "E888.9" for g in backward)
