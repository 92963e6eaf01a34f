import json
from datetime import date

import pytest
from benefitgraph.kg.errors import InputError
from claim_files import read, values, write

FIRST = {"Member ID": 7, "DOS": "2025-01-10", "code": "D1110", "paid": 80.1}
SECOND = FIRST | {"paid": None, "modifiers": ["59", "LT"], "prior_auth": True, "note": {"a": 1}}


def test_lines_and_a_list_are_read_alike(tmp_path):
    by_line = write(tmp_path / "claims.jsonl", json.dumps(FIRST), "", json.dumps(SECOND))
    listed = write(tmp_path / "claims.json", json.dumps([FIRST, SECOND], indent=2))
    for path in (by_line, listed):
        assert values(path, "member_id", "amount_cents", "modifiers", "prior_auth") == [
            ("7", 8010, "", False),
            ("7", None, "59|LT", True),
        ]


def test_members_can_be_json_too(tmp_path):
    claims = write(tmp_path / "claims.jsonl", json.dumps(FIRST))
    members = write(tmp_path / "members.jsonl", '{"id": "7", "dob": "2012-04-05"}')
    assert values(claims, "birth_date", members=members) == [date(2012, 4, 5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"DOS": ', "line 2: not valid JSON"),
        ("7", "line 2: it is not an object"),
        (json.dumps(FIRST | {"code": {"a": 1}}), 'line 2: "code" is nested'),
        ("[" * 100_000, "line 2: the JSON is nested too deeply"),
        (json.dumps(dict.fromkeys(range(3000))), "limit of 2,000 different keys"),
    ],
    ids=["cut short", "no object", "nested value", "deep", "wide"],
)
def test_a_faulty_line_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path / "claims.jsonl", json.dumps(FIRST), text))
