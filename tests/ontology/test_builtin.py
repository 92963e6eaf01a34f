import re
from collections import defaultdict

import networkx as nx
import pytest
from benefitgraph.kg.schema import schema
from benefitgraph.kg.terminology import Terminology, in_range
from benefitgraph.ontology.builtin import builtin_terms
from benefitgraph.ontology.term import is_billable_code

TERMS = builtin_terms()
TERMINOLOGY = Terminology(TERMS)
CODES = [term.id for term in TERMS if term.is_billable_service]


def name_key(name):
    """Names that differ only in case, punctuation or plural are one."""
    words = re.findall(r"\w+", name.casefold())
    return " ".join(re.sub(r"ies$", "y", word).removesuffix("s") or word for word in words)


def owners_by_name():
    owners = defaultdict(set)
    for term in TERMS:
        for name in (term.label, *term.synonyms):
            owners[term.kind, name_key(name)].add(term.id)
    return owners


OWNERS = owners_by_name()


def members(kind, phrase):
    (term_id,) = OWNERS[kind, name_key(phrase)]
    below = TERMINOLOGY.descendants(kind, term_id)
    return {node for node in below if not TERMINOLOGY.children(kind, node)}


def test_ids_are_unique_within_a_known_kind():
    assert len({(term.kind, term.id) for term in TERMS}) == len(TERMS)
    assert {term.kind for term in TERMS} <= set(schema().term_kinds)


def test_a_name_belongs_to_one_term_of_its_kind():
    assert {name: ids for name, ids in OWNERS.items() if len(ids) > 1} == {}


def test_parents_and_body_parts_exist_and_form_no_cycle():
    edges = [((term.kind, term.id), (term.kind, up)) for term in TERMS for up in term.parents]
    assert [parent for _, parent in edges if not TERMINOLOGY.get(*parent)] == []
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges))
    assert {term.body_part for term in TERMS} == {None, "upper-arch", "lower-arch"}


def test_a_service_is_a_well_formed_code_or_a_group_that_holds_some():
    for term in TERMINOLOGY.of_kind("service"):
        children = TERMINOLOGY.children("service", term.id)
        if term.is_billable_service:
            assert re.fullmatch(r"[A-Z0-9][0-9]{4}", term.id)
            assert not children and not term.ranges, term.id
        else:
            assert re.fullmatch(r"[a-z]+(-[a-z]+)*", term.id)
            assert children or term.ranges, term.id


def test_enough_codes_are_listed():
    dental = [code for code in CODES if code.startswith("D")]
    assert len(dental) >= 400
    assert len(CODES) - len(dental) >= 250


def test_ranges_agree_with_the_hierarchy():
    for term in TERMINOLOGY.of_kind("service"):
        in_ranges = {code for span in term.ranges for code in CODES if in_range(code, span)}
        assert in_ranges <= TERMINOLOGY.descendants("service", term.id), term.id


def test_a_dental_category_lists_only_codes_of_its_range():
    for term in TERMINOLOGY.of_kind("service"):
        if term.ranges and term.ranges[0].startswith("D") and term.ranges[0].endswith("99"):
            listed = filter(is_billable_code, TERMINOLOGY.descendants("service", term.id))
            assert all(in_range(code, term.ranges[0]) for code in listed), term.id


def test_a_code_named_for_one_arch_implies_it():
    for term in TERMINOLOGY.of_kind("service"):
        if term.body_part and (named := re.search(r"upper|lower", term.label)):
            assert term.body_part == f"{named[0]}-arch", term.id
        elif re.match(r"D[15689]", term.id):
            assert not re.search(r"upper|lower", term.label), term.id


@pytest.mark.parametrize(
    ("phrase", "codes"),
    [
        ("prophylaxis", "D1110 D1120"),
        ("adult prophylaxis", "D1110"),
        ("oral exams", "D0120 D0145 D0150 D0180"),
        ("bitewings", "D0270 D0272 D0273 D0274 D0277"),
        ("anterior resin restorations", "D2330 D2331 D2332 D2335"),
        ("immediate dentures", "D5130 D5140"),
        ("eyeglasses", "V2020 V2025"),
        ("implants", "D6010 D6013 D6040 D6050"),
    ],
)
def test_a_phrase_stands_for_what_a_limit_on_it_counts(phrase, codes):
    assert members("service", phrase) == set(codes.split())


@pytest.mark.parametrize(
    ("group", "code", "covered"),
    [
        ("space-maintainers", "D1553", False),
        ("dentures", "D5511", False),
        ("dentures", "D5820", False),
        ("crowns", "D2920", False),
        ("crowns", "D2930", False),
        ("bridges", "D6930", False),
        ("root-canals", "D3348", False),
        ("hearing-aids", "V5266", False),
        ("implant-services", "D6123", True),
        ("orthodontics", "D8091", True),
        ("all-dental-services", "D0396", True),
        ("all-dental-services", "99213", False),
    ],
)
def test_what_a_group_covers(group, code, covered):
    assert TERMINOLOGY.covers("service", group, code) is covered


@pytest.mark.parametrize(
    ("phrase", "teeth"),
    [
        ("wisdom teeth", "1 16 17 32"),
        ("first permanent molars", "3 14 19 30"),
        ("second permanent molars", "2 15 18 31"),
        ("bicuspids", "4 5 12 13 20 21 28 29"),
        ("canines", "6 11 22 27 C H M R"),
        ("primary molars", "A B I J K L S T"),
        ("primary anterior teeth", "C D E F G H M N O P Q R"),
        ("lower left quadrant", "17 18 19 20 21 22 23 24 K L M N O"),
    ],
)
def test_groups_of_teeth(phrase, teeth):
    assert members("body_part", phrase) == set(teeth.split())


def test_each_tooth_lies_in_one_quadrant_arch_and_side():
    for tooth in [*map(str, range(1, 33)), *"ABCDEFGHIJKLMNOPQRST"]:
        above = TERMINOLOGY.ancestors("body_part", tooth)
        (quadrant,) = above & {"UR", "UL", "LL", "LR"}
        assert above & {"upper-arch", "lower-arch", "left", "right"} == {
            "upper-arch" if quadrant[0] == "U" else "lower-arch",
            "left" if quadrant[1] == "L" else "right",
        }


@pytest.mark.parametrize(
    ("condition", "code", "covered"),
    [
        ("diabetes", "icd9cm:250.01", True),
        ("diabetes", "icd10cm:E11.9", True),
        ("diabetes", "icd10cm:O24.410", False),
        ("type-1-diabetes", "icd9cm:250.00", False),
        ("pregnancy", "icd10cm:Z3A.20", True),
        ("kidney-disease", "icd10cm:N18.6", True),
        ("cancer", "icd10cm:C4A.0", True),
        ("cleft-palate", "icd10cm:Q36.0", False),
    ],
)
def test_a_condition_covers_its_codes_in_both_systems(condition, code, covered):
    assert TERMINOLOGY.covers("diagnosis", condition, code) is covered
