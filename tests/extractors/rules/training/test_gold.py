import json
from dataclasses import replace

import pytest
from benefitgraph.extractors.rules.training.gold import (
    GoldPassage,
    folds,
    hold_out,
    read_gold,
    reviewed_passages,
)
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.passage import Passage
from benefitgraph.kg.rule import Rule
from hypothesis import given
from hypothesis import strategies as st

RULE = Rule("r", "non_coverage", {"service": ("D9972",)})
RECORD = {"type": "non_coverage", "service": ["D9972"]}
GOOD = {"id": "a", "text": "Bleaching is excluded.", "rules": [RECORD]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "a"}, 'the id "a" is used on line 1'),
        ({"id": None}, "no id"),
        ({"text": " "}, "no text"),
        ({"text": "x" * 30_000}, "over 20,000 characters"),
        ({"rules": None}, "rules must be a list"),
        ({"headings": "Limits"}, "headings must be a list"),
        ({"rules": [{**RECORD, "max_ages": 3}]}, 'rule 1: unknown field "max_ages"'),
        ({"rules": [{**RECORD, "max_units": 3}]}, "cannot have max_units"),
        ({"rules": [{"type": "non_coverage"}]}, "names no service"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, change, message):
    path = tmp_path / "gold.jsonl"
    path.write_text(f"{json.dumps(GOOD)}\n{json.dumps(GOOD | {'id': 'b'} | change)}")
    with pytest.raises(InputError, match=f"gold.jsonl, line 2: .*{message}"):
        read_gold(path)


def test_reviews_say_what_a_passage_holds():
    def rule(text, status, code="D9972", version=1):
        stated = {"passage": Passage("p", text), "conditions": {"service": (code,)}}
        return replace(RULE, status=status, version=version, **stated)

    gold = reviewed_passages(
        [
            *(rule("accepted", "accepted"), rule("accepted", "rejected", "D1110")),
            rule("edited", "proposed", version=2),
            rule("rejected", "rejected", version=2),
            *(rule("half done", "accepted"), rule("half done", "proposed", "D1110")),
            *(rule("undecided", "rejected"), rule("undecided", "proposed", "D1110")),
        ]
    )
    assert {entry.passage.text: (len(entry.rules), entry.exhaustive) for entry in gold} == {
        "accepted": (1, True),
        "edited": (1, True),
        "rejected": (0, True),
        "half done": (1, False),
    }
    assert len({entry.passage.id for entry in gold}) == len(gold)


@given(st.lists(st.tuples(st.sampled_from("abcdefgABC"), st.booleans())))
def test_no_text_is_on_both_sides_of_a_split(more):
    rows = [("x", True), ("y", True), ("z", True), *more]
    gold = [GoldPassage(Passage(str(n), t), (RULE,) * has) for n, (t, has) in enumerate(rows)]
    for parts in (hold_out(gold, 0.2), folds(gold, 3)):
        texts = [{entry.passage.text.lower() for entry in part} for part in parts]
        assert sum(map(len, parts)) == len(gold)
        assert sum(map(len, texts)) == len(set().union(*texts))
        assert all(any(entry.rules for entry in part) for part in parts)


def test_too_many_folds_are_refused():
    with pytest.raises(InputError, match="only 1"):
        folds([GoldPassage(Passage("p", "x"), (RULE,))], 2)
