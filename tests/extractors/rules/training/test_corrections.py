"""Training teaches what a reviewer corrected, and leaves the rest as it was."""

from dataclasses import replace

import pytest
import torch
from benefitgraph.extractors.rules.markup import read_marked
from benefitgraph.extractors.rules.merging import choose
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.extractors.rules.options import ExtractionOptions
from benefitgraph.extractors.rules.training.alignment import align
from benefitgraph.extractors.rules.training.bench import Bench
from benefitgraph.extractors.rules.training.examples import example_of
from benefitgraph.extractors.rules.training.gold import GoldPassage
from benefitgraph.extractors.rules.training.recipe import Recipe
from benefitgraph.extractors.rules.training.trainer import _corpus_that_agrees, train
from benefitgraph.kg.files.rule_records import rule_from_record
from marked_predictions import prediction_of
from rule_reading import extractor, passage, terminology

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


def examples_of(*requirements):
    """One passage for each, on a code of its own, that the shipped model reads as an approval."""
    gold = []
    for number, required in enumerate(requirements):
        code = f"D274{number}"
        record = {
            "id": "r",
            "type": "service_limitation",
            "service": [code],
            "requires": [required],
        }
        text = passage(f"{code} requires prior approval.", code)
        gold.append(GoldPassage(text, (rule_from_record(record),)))
    return Bench(gold, terminology(), RuleModel.load()).examples()


def changed_weights(model):
    before = RuleModel.load().network.state_dict()
    after = model.network.state_dict()
    return {name for name in before if not torch.equal(before[name], after[name])}


def test_rules_that_were_only_accepted_change_no_weight():
    examples = examples_of("prior_authorization", "prior_authorization")
    assert all(example.is_confirmed for example in examples)
    assert not changed_weights(train(examples, terminology(), Recipe()))


def test_a_correction_changes_the_upper_layers_alone():
    examples = examples_of("prior_authorization", "utilization_review")
    assert [example.is_confirmed for example in examples] == [True, False]
    changed = changed_weights(train(examples, terminology(), Recipe(epochs=1)))
    layers = {name.split(".")[3] for name in changed if ".layer." in name}
    assert layers == {"3", "4", "5"}
    assert "role_head.weight" in changed
