"""Training teaches what a reviewer corrected, and leaves the rest as it was."""

from dataclasses import replace

import pytest
from benefitgraph.extractors.rules.markup import read_marked
from benefitgraph.extractors.rules.merging import choose
from benefitgraph.extractors.rules.options import ExtractionOptions
from benefitgraph.extractors.rules.training.alignment import align
from benefitgraph.extractors.rules.training.examples import example_of
from benefitgraph.extractors.rules.training.gold import GoldPassage
from benefitgraph.extractors.rules.training.trainer import _corpus_that_agrees
from benefitgraph.kg.files.rule_records import rule_from_record
from marked_predictions import prediction_of
from rule_reading import extractor

APPROVAL = "requires=prior_authorization"
NEEDS_APPROVAL = f"[D2740 and D2750]{{a service}} need [approval]{{a {APPROVAL}}}."


def corrected(**rule):
    """The example for a passage that the model read as marked, and a reviewer as `rule`."""
    seen = example_of(read_marked(NEEDS_APPROVAL, "p"))
    gold = rule_from_record({"id": "r", "type": "service_limitation", **rule})
    (reader,) = extractor().readers([seen.passage])
    entry = GoldPassage(seen.passage, (gold,))
    return align(entry, reader.pattern_mentions(), reader.linker, seen.mentions)


@pytest.mark.parametrize(
    ("services", "words"), [(["D2740", "D2750"], "D2740 and D2750"), (["D2750"], "D2750")]
)
def test_a_list_stays_one_span_unless_the_rule_holds_a_part(services, words):
    example = corrected(service=services, requires=["prior_authorization"])
    text = example.passage.text
    assert [text[m.start : m.end] for m in example.mentions if m.label == "service"] == [words]
    assert not example.overruled


def test_a_choice_is_no_longer_rehearsed_once_reviewers_mostly_overrule_it():
    def is_rehearsed(*examples):
        return any(APPROVAL in example.labels for example in _corpus_that_agrees(examples))

    kept = corrected(service=["D2740"], requires=["prior_authorization"])
    changed = corrected(service=["D2740"], requires=["medical_necessity"])
    assert changed.overruled == {APPROVAL}
    assert is_rehearsed(changed)
    assert is_rehearsed(changed, changed, kept, kept)
    assert not is_rehearsed(changed, changed)


@pytest.mark.parametrize(
    ("age", "certainty", "wins"),
    [
        ("[under age 19]{a max_age=18}", 0.4, False),
        ("[under age 19]{a max_age=18}", 0.6, True),
        ("under age 19", 0.6, False),
        ("under age 19", 0.95, True),
    ],
)
def test_a_trained_model_must_be_surer_to_leave_out_words(age, certainty, wins):
    text = "[D1206]{a service} is paid [twice]{a max_units=2} [a year]{a period=1 year} "
    seen = example_of(read_marked(text + "[under age 19]{a max_age=18}.", "p"))
    (reader,) = extractor().readers([seen.passage])
    opinions = reader.opinions(prediction_of(seen), ExtractionOptions(), {})
    (ruled,), (learned,) = opinions["patterns"].drafts, opinions["model"].drafts
    if "{" not in age:
        learned.drop("max_age")
    learned = replace(learned, certainty=certainty, confidence=0.0)
    (chosen,) = choose([ruled], [learned], trusted=True)
    assert chosen.by_model is wins
