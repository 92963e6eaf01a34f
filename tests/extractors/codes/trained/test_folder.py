import json
import shutil

import pytest
from benefitgraph.extractors.codes.trained.loading import learned_notes, load_coder
from benefitgraph.kg.errors import InputError
from coder_fixture import FOLDER, RECORD, coded
from labelled_notes import labelled_notes, small_system

FILES = ["coder.json", "learned.json", "weights.safetensors"]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "copy")


def test_a_folder_of_format_1_opens_whole_and_gives_its_recorded_codes():
    recorded = json.loads(RECORD.read_text())
    assert len(recorded) >= 6
    assert coded(FOLDER) == pytest.approx(recorded, abs=0.02)
    assert learned_notes(FOLDER, labelled_notes(41)) == 40


def test_it_would_find_only_the_categories_that_it_learned():
    coder, (note,) = load_coder(FOLDER, small_system()), labelled_notes(1)
    assert coder.would_find(note, "401.1") and not coder.would_find(note, "571.5")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda data: b"", lambda data: b"[" * 100_000]
)
def test_a_damaged_file_is_named(copy, name, damage):
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name} is damaged"):
        load_coder(copy, small_system())


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(copy, name):
    (copy / name).unlink()
    with pytest.raises(InputError, match=f"(has no|lacks its) {name}"):
        load_coder(copy, small_system())


@pytest.mark.parametrize("threshold", [7, 10**400, None, "high", float("nan")])
def test_a_threshold_that_is_no_score_is_refused(copy, threshold):
    fields = json.loads((copy / "coder.json").read_text())
    fields["calibration"]["threshold"] = threshold
    (copy / "coder.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match=r"coder\.json is damaged"):
        load_coder(copy, small_system())
