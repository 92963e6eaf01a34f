import json

import pytest
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.files.rule_records import rule_from_record, rule_to_json
from benefitgraph.kg.files.rules import read_rule_file
from benefitgraph.kg.schema import schema
from hypothesis import given
from hypothesis import strategies as st
from rule_records import cap, write_lines


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"max_unit": 1}, 'unknown field "max_unit"; the nearest is "max_units"'),
        ({"type": "cap"}, 'unknown type "cap"; use one of service_limitation'),
        ({"period_unit": "months"}, 'the nearest is "month"'),
        ({"max_units": "two"}, "max_units must be a plain number"),
        ({"max_units": True}, "max_units must be a plain number"),
        ({"max_age": [18, 21]}, "max_age takes one value, not 2"),
        ({"effective_from": "01/02/2026"}, "is 2026-01-02 or 2026-02-01"),
        ({"service": [100]}, "may have lost leading zeros"),
        ({"id": None}, "the rule has no id"),
        ({"unlinked": {"max_age": ["old"]}}, "unknown condition under unlinked"),
        ({"evidence": {"page": "three"}}, "the evidence's page must be a plain number"),
        ({"evidence": {"words": "x"}}, "evidence is not in the form"),
        ({"id": "\ud800"}, "id holds half of a Unicode character"),
        ({"extra": {"urn:benefitgraph:ontology#reviewedBy": ['"ann"']}}, "properties of your own"),
        ({"effective_to": "March 2026"}, "not a date written YYYY-MM-DD"),
    ],
)
def test_an_unreadable_rule_is_named_with_its_line(tmp_path, fields, message):
    path = write_lines(tmp_path / "rules.jsonl", cap("good"), cap(**fields))
    with pytest.raises(InputError, match=f"rules.jsonl, line 2: .*{message}"):
        read_rule_file(path)


def test_usual_spellings_give_the_clean_rule():
    typed = cap(
        service="d1110",
        max_units="2",
        period_unit="Calendar Year",
        body_part=[3, "a"],
        place=[2],
        diagnosis=["ICD9CM:0030", "icd9cm:e8500", "icd10cm:e119"],
        per=[],
    )
    clean = cap(
        period_unit="calendar_year",
        body_part=["3", "A"],
        place=["02"],
        diagnosis=["icd9cm:003.0", "icd9cm:E850.0", "icd10cm:E11.9"],
    )
    assert rule_from_record(typed) == rule_from_record(clean)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_line_ends_and_empty_lines_do_not_matter(tmp_path, encoding):
    path = tmp_path / "rules.jsonl"
    path.write_bytes(f"\r\n{json.dumps(cap('règle'), ensure_ascii=False)}\r\n\r\n".encode(encoding))
    assert [rule.id for _, rule in read_rule_file(path).rules] == ["règle"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (json.dumps([cap("a"), cap("b")]), [1, 1]),
        (json.dumps([cap("a"), cap("b")], indent=1), [2, 10]),
        (json.dumps({"rules": [cap("a"), cap("b")]}), [1, 1]),
        (f"{json.dumps(cap('a'))}\r{json.dumps(cap('b'))}\r", [1, 2]),
    ],
)
def test_an_array_or_other_line_ends_give_the_same_rules(tmp_path, text, lines):
    (path := tmp_path / "rules.json").write_text(text, newline="")
    found = [(place, rule.id) for place, rule in read_rule_file(path).rules]
    assert found == [(f"{path}, line {n}", name) for n, name in zip(lines, "ab", strict=True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([cap("a"), cap("b")])[:-1], "not valid JSON"),
        ('{"id": "a", "max_units": 1, "max_units": 2}', '"max_units" stands twice'),
    ],
)
def test_json_that_would_lose_something_is_refused(tmp_path, text, message):
    (path := tmp_path / "rules.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_rule_file(path)


@pytest.mark.parametrize("day", ["3/24/2026", "24.03.2026", "March 24, 2026", "2026-03-24T00:00Z"])
def test_a_date_with_one_reading_may_be_spelled_any_way(tmp_path, day):
    ((_, rule),) = read_rule_file(write_lines(tmp_path / "r.jsonl", cap(effective_to=day))).rules
    assert str(rule.get("effective_to")) == "2026-03-24"


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["service", "text", "spans", "page"]), inner, max_size=2)
    ),
)
FIELDS = [*schema().conditions, "id", "type", "unlinked", "evidence", "passage", "confidence"]


@given(st.sampled_from(FIELDS), ANY_JSON)
def test_any_value_is_refused_clearly_or_survives_a_round_trip(field, value):
    try:
        rule = rule_from_record(cap() | {field: value})
    except InputError as error:
        assert str(error)
    else:
        assert rule_from_record(json.loads(rule_to_json(rule))) == rule
