import pytest
from benefitgraph.extractors.encoders import load_encoder
from benefitgraph.extractors.rules.neural.windows import (
    MAX_WINDOW_TOKENS,
    WindowMaker,
    batches_by_length,
)
from benefitgraph.extractors.rules.neural.words import reading_order
from benefitgraph.kg.passage import Passage
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def maker():
    return WindowMaker(load_encoder())


def test_each_cell_follows_its_header():
    row = Passage("p", "D1351 | 6-14", headings=("Limits",), columns=("Code", "Ages"))
    context, body = reading_order(row)
    assert [word.text for word in context] == ["Limits", "\n"]
    assert " ".join(word.text for word in body) == "Code : D1351 | Ages : 6 - 14 |"
    assert all(row.full_text[w.start : w.end] == w.text for w in body if w.end)


@settings(max_examples=40)
@given(st.text(max_size=40), st.integers(0, 120), st.integers(0, 300))
def test_every_word_of_the_body_is_answered_for_once(maker, text, repeats, heading_words):
    passage = Passage("p", f"{text} " * repeats, headings=("limits " * heading_words,))
    windows = maker.windows(passage)
    answered = [w for window in windows for w in window.words if w.start >= len(passage.context)]
    assert answered == reading_order(passage)[1]
    assert max(len(window.tokens) for window in windows) <= MAX_WINDOW_TOKENS
    assert all(len(window.tokens) == len(window.styles) for window in windows)


def test_of_a_long_lead_in_the_opening_and_the_end_are_read():
    lead_in = f"Respite is {'very ' * 200}limited as follows:"
    context, _ = reading_order(Passage("p", "(a) Ten days.", lead_ins=(lead_in,)))
    words = [word.text for word in context]
    assert len(words) < 70 and words[0] == "Respite" and words[-3:] == ["follows", ":", "\n"]


@given(st.lists(st.integers(1, 300)))
def test_batches_hold_each_sequence_once_within_the_budget(lengths):
    batches = batches_by_length(lengths, 512)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[i] for i in batch) <= 512 for batch in batches)
