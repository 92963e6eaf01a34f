"""Stands in for the model with marks in the corpus's format, to test what follows from them."""

import numpy as np
from benefitgraph.extractors.rules.markup import read_marked
from benefitgraph.extractors.rules.options import ExtractionOptions
from benefitgraph.extractors.rules.prediction import Prediction
from benefitgraph.extractors.rules.training.examples import example_of
from rule_reading import extractor, in_brief


def prediction_of(example, rule_probability=1.0):
    mentions = example.mentions
    member = np.array([[m in rule for rule in example.rules] for m in mentions], float)
    member = member.reshape(len(mentions), len(example.rules))
    counts = member.sum(axis=1)
    together = member @ member.T / counts[:, None]
    return Prediction(rule_probability, mentions, (counts == 1).astype(float), together)


def extract_marked(marked_text, method="learn", rule_probability=1.0, **options):
    example = example_of(read_marked(marked_text, "p"))
    predictions = {"p": prediction_of(example, rule_probability)}
    return extractor().extract([example.passage], predictions, ExtractionOptions(method, **options))


def rules_from(marked_text, method="learn"):
    return sorted(in_brief(rule) for rule in extract_marked(marked_text, method).rules)
