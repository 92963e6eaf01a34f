import json
import shutil
from pathlib import Path

import pytest
import torch
from benefitgraph.extractors.rules.neural.folder import SHIPPED
from benefitgraph.extractors.rules.neural.labels import ontology_labels
from benefitgraph.extractors.rules.neural.model import RuleModel
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.passage import Passage

RULE = "Cast posts are payable twice per calendar year for members under age 19."
NO_RULE = "Send your appeal to the address below within 30 days."


@pytest.fixture(scope="module")
def model():
    return RuleModel.load()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def found(model, passage):
    (prediction,) = model.predict([passage])
    text = passage.full_text
    return {(m.label, text[m.start : m.end]) for m in prediction.mentions if m.score >= 0.5}


def test_the_shipped_model_is_small_and_knows_the_whole_ontology(model):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000
    assert sorted(model.labels) == ontology_labels()


def test_rules_are_told_from_other_text(model):
    texts = [NO_RULE, RULE, "", "\ud800 \u200b"]
    predictions = model.predict([Passage(str(n), text) for n, text in enumerate(texts)])
    assert [found.rule_probability > 0.5 for found in predictions[:2]] == [False, True]
    assert not predictions[2].mentions


def test_spans_are_found_in_the_text_and_its_context(model):
    assert found(model, Passage("p", RULE)) == {
        ("service", "Cast posts"),
        ("max_units", "twice"),
        ("period", "per calendar year"),
        ("max_age", "under age 19"),
    }
    item = Passage("p", "(3) Hot tubs;", lead_ins=("The plan does not cover:",))
    assert found(model, item) == {("type=non_coverage", "does not cover"), ("service", "Hot tubs")}


def test_the_end_of_a_long_passage_is_read(model):
    assert ("max_units", "twice") in found(model, Passage("p", f"{NO_RULE} " * 80 + RULE))


@pytest.mark.parametrize(("compact", "tolerance"), [(False, 0.01), (True, 0.15)])
def test_saving_keeps_the_changes_from_the_encoder(tmp_path, compact, tolerance):
    model = RuleModel.untrained()
    name = "encoder.encoder.layer.2.output.dense.weight"
    change = torch.empty_like(model.network.state_dict()[name]).uniform_(-0.01, 0.01)
    model.network.state_dict()[name] += change
    model.settings["options"] = {"method": "learn"}
    model.save(tmp_path / "model", compact=compact)
    again = RuleModel.load(tmp_path / "model")
    assert (again.name, again.settings) == (model.name, model.settings)
    for key, weight in model.network.state_dict().items():
        assert (again.network.state_dict()[key] - weight).norm() <= tolerance * change.norm()


def test_a_folder_of_format_1_opens_whole(tmp_path):
    # Its weights are a regular pattern, which keeps the archive small.
    shutil.unpack_archive(Path(__file__).parents[3] / "fixtures" / "rule-model-1.zip", tmp_path)
    model = RuleModel.load(tmp_path, device="cpu")
    passage = Passage("p", "Bitewings are payable twice a year.", headings=("Limits",))
    (prediction,) = model.predict([passage])
    assert prediction.rule_probability == pytest.approx(0.19215, abs=1e-4)
    assert prediction.together.mean() == pytest.approx(0.4987, abs=1e-3)
    assert model.settings["calibration"] == {"learn: model": {"bias": 0.5, "certainty": 2.0}}


def test_new_labels_leave_the_old_ones_as_they_were():
    model = RuleModel.load()
    before = found(model, Passage("p", RULE))
    model.add_labels(["per=ear", "service"])
    assert model.labels[-1] == "per=ear"
    assert found(model, Passage("p", RULE)) == before


def test_saving_never_replaces_other_files(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds more than a rule model"):
        model.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": ["service", "max_visits"]}, "ontology no longer has: max_visits"),
        ({"format_version": 7}, "model format 7"),
        ({"labels": None}, "damaged"),
        ({"labels": ["service"]}, "damaged"),
        ({"settings": {"options": {"mention_threshold": "high"}}}, "mention_threshold"),
        ({"settings": {"options": {"method": "guess"}}}, "method"),
    ],
)
def test_an_unusable_description_is_explained(folder, change, message):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        RuleModel.load(folder)


def test_missing_and_cut_off_files_are_explained(folder):
    with pytest.raises(InputError, match="not a rule model"):
        RuleModel.load(folder.parent)
    weights = folder / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:50_000])
    with pytest.raises(InputError, match="missing, damaged"):
        RuleModel.load(folder)
