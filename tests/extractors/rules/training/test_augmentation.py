from collections import Counter
from random import Random

import pytest
from benefitgraph.extractors.rules.neural.labels import ontology_labels
from benefitgraph.extractors.rules.training.augmentation import Augmenter
from benefitgraph.extractors.rules.training.examples import example_of, read_corpus
from benefitgraph.ontology.term import Term


@pytest.fixture(scope="module")
def examples():
    return [example_of(marked) for marked in read_corpus(validation=False)]


def words(example):
    return [(m.label, example.passage.full_text[m.start : m.end]) for m in example.mentions]


def labels_by_rule(example):
    return [Counter(mention.label for mention in rule) for rule in example.rules]


def test_the_corpus_is_large_and_its_validation_files_are_apart(examples):
    texts = {example.passage.full_text for example in examples}
    assert len(texts) >= 1000
    assert not texts & {marked.passage.full_text for marked in read_corpus(validation=True)}
    assert {m.label for example in examples for m in example.mentions} <= set(ontology_labels())


def test_variation_keeps_every_label_on_words_that_can_hold_it(examples):
    examples = Random(0).sample(examples, 2000)
    augmenter = Augmenter(examples, [Term("service", "x", "moon bathing")], Random(0))
    seen = {pair for example in examples for pair in words(example)}
    known_words = {text for _, text in seen} | {"moon bathing"}
    varied = [augmenter.vary(example) for example in examples]
    for before, after in zip(examples, varied, strict=True):
        assert labels_by_rule(after)[: len(before.rules)] == labels_by_rule(before)
        assert all(text in known_words for _, text in words(after))
        assert all(pair in seen for pair in words(after) if pair[0] in ("period", "max_age"))
    assert any(("service", "moon bathing") in words(example) for example in varied)
    changed = sum(a.passage != b.passage for a, b in zip(examples, varied, strict=True))
    assert changed > len(examples) / 2
