import json
import shutil

import pytest
from benefitgraph.api import InputError, Recipe
from benefitgraph.api.cli.main import app
from benefitgraph.extractors.encoders import load_encoder
from benefitgraph.extractors.rules.neural.folder import SHIPPED
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.kg.files.rule_records import rule_from_record, rule_to_record
from transformers import AutoModel, DistilBertConfig
from typer.testing import CliRunner

CODES = ["D0120", "D0150", "D0210", "D0274", "D1110", "D1206", "D1351", "D2740", "D4341", "D4910"]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_gold(path, wording, **conditions):
    rule = {"type": "service_limitation", **conditions}
    return write_lines(
        path,
        (
            {"id": code, "text": wording.format(code), "rules": [{**rule, "service": [code]}]}
            for code in CODES
        ),
    )


@pytest.fixture
def gold(tmp_path):
    wording = "{} is payable twice per year."
    return write_gold(tmp_path / "gold.jsonl", wording, max_units=2, period_unit="year")


@pytest.fixture
def tiny_encoder(tmp_path):
    """Another architecture than the shipped one, in a folder."""
    config = DistilBertConfig(dim=16, hidden_dim=32, n_layers=1, n_heads=2)
    AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    load_encoder().tokenizer.save_pretrained(tmp_path / "encoder")
    return str(tmp_path / "encoder")


@pytest.fixture
def run(graph):
    """In this process, which has torch loaded already."""

    def invoke(*arguments):
        store = ["--store", graph.workspace.store.folder]
        done = CliRunner().invoke(app, [*map(str, [*store, *arguments])], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return invoke


def test_a_correction_is_learned_and_then_extracted(graph, tmp_path):
    # In this plan's usage, the words mean whoever did the work, and not who billed it.
    wording = "{} is payable once a year per dentist."
    limit = {"max_units": 1, "period_unit": "year", "per": ["rendering_provider"]}
    gold = write_gold(tmp_path / "gold.jsonl", wording, **limit)
    outcome = graph.training.train_rules(gold, out=tmp_path / "model", recipe=Recipe(epochs=3))
    assert (outcome.learned_from, outcome.held_out) == (8, 2)
    assert outcome.after.alone.exact.f1 > outcome.before.alone.exact.f1
    assert graph.default_rule_model == tmp_path / "model"
    text = write_lines(tmp_path / "new.jsonl", [{"id": "n", "text": wording.format("D0330")}])
    (rule,) = graph.extract(text, "new", method="learn").added
    assert (rule.get("service"), rule.get("per")) == (("D0330",), ("rendering_provider",))


def test_a_worse_model_is_saved_but_is_not_the_default(graph, run, gold, tiny_encoder, tmp_path):
    options = ["--encoder", tiny_encoder, "--epochs", 1, "--mlm", "rules"]
    output = run("train", "rules", gold, "--out", tmp_path / "model", *options)
    assert "not the store's default, as it scores worse" in output
    assert graph.default_rule_model is None
    assert RuleModel.load(tmp_path / "model").encoder.name == tiny_encoder


def test_a_worse_model_never_overwrites_the_default(graph, gold, tiny_encoder, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    graph.set_default_rule_model(folder)
    outcome = graph.training.train_rules(gold, out=folder, recipe=Recipe(tiny_encoder, epochs=1))
    assert not outcome.saved
    assert (folder / "model.json").read_text() == (SHIPPED / "model.json").read_text()


def test_reviews_are_learned_from(graph, gold, tiny_encoder, tmp_path):
    with pytest.raises(InputError, match="no accepted or edited rule"):
        graph.training.train_rules(out=tmp_path / "model")
    ids = [rule.id for rule in graph.extract(gold, "plan", method="rule", classifier=False).added]
    graph.rules.accept("plan", ids[:3])
    graph.rules.edit("plan", ids[3], {"max_age": 12})
    graph.rules.reject("plan", ids[4:5])
    recipe = Recipe(tiny_encoder, mlm="all", epochs=1)
    outcome = graph.training.train_rules(out=tmp_path / "model", recipe=recipe, held_out=0)
    assert (outcome.learned_from, outcome.is_default) == (5, False)
    assert list(outcome.unaligned.values()) == [["max_age"]]


def test_evaluation_prints_the_papers_tables(run, gold, tiny_encoder):
    options = ["--encoder", tiny_encoder, "--epochs", 1, "--folds", 2, "--trials", 2]
    output = run("evaluate", "rules", gold, "--training", "augment", *options)
    rows = {line.split("│")[1].strip(): line for line in output.splitlines() if "│" in line}
    assert {"Learn", "Learn+Uv", "Learn+C+Uv", "Rule+C", "Learn+Rule"} <= rows.keys()
    assert "1.000" in rows["No further training"]
    assert "1.000" not in rows["Trained + augmentation"]


def test_tuned_options_are_saved_and_used(graph, gold, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "timid")
    description = json.loads((folder / "model.json").read_text())
    description["settings"]["options"] = {"min_confidence": 1.0}
    (folder / "model.json").write_text(json.dumps(description))
    graph.set_default_rule_model(folder)
    assert not graph.extract(gold, "before").added
    with pytest.warns(UserWarning, match="classifier's options are left"):
        outcome = graph.training.tune(gold, out=tmp_path / "tuned", trials=8)
    assert outcome.is_default
    assert len(graph.extract(gold, "after").added) == len(CODES)


def test_bad_input_is_refused_before_training(cli, tmp_path):
    gold = write_lines(tmp_path / "gold.jsonl", [{"id": "a", "text": "Crowns."}])
    done = cli("train", "rules", gold, "--out", tmp_path / "model", status=1)
    assert "line 1: rules must be a list" in done.stderr
    assert not (tmp_path / "model").exists()


def test_a_rule_with_a_note_is_stored_exported_and_learned_from(graph, tmp_path):
    note = "However, we may authorize an earlier one."
    lines = [f"# Part {code}\n\n{code} is payable once a year.\n\n{note}\n" for code in CODES]
    (tmp_path / "plan.md").write_text("\n".join(lines))
    graph.extract(tmp_path / "plan.md", "plan")
    rules = graph.rules.of("plan")
    assert {(rule.passage.notes, rule.get("unless")) for rule in rules} == {
        ((note,), ("prior_authorization",))
    }
    assert [rule_from_record(rule_to_record(rule)).passage for rule in rules] == [
        rule.passage for rule in rules
    ]
    graph.rules.accept("plan", [rule.id for rule in rules])
    outcome = graph.training.train_rules(out=tmp_path / "model", recipe=Recipe(epochs=1))
    assert outcome.learned_from + outcome.held_out == len(CODES)
