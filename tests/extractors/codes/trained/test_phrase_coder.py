import json
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.extractors.codes.language import is_english
from benefitgraph.extractors.codes.note import Note
from benefitgraph.extractors.codes.trained import trainer
from benefitgraph.extractors.codes.trained.holdout import folds, shuffled_patients
from benefitgraph.extractors.codes.trained.loading import learned_notes, load_coder, model_system
from benefitgraph.extractors.codes.trained.recipe import CodeRecipe
from benefitgraph.extractors.codes.trained.trainer import train_coder
from benefitgraph.extractors.codes.trained.words import read_words
from benefitgraph.kg.errors import InputError
from hypothesis import given
from hypothesis import strategies as st
from labelled_notes import PHRASES, evidence_of, labelled_notes, score_of, small_system

TRAIN, DEV = labelled_notes(40), labelled_notes(25, seed=1)[12:]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("coder") / "model"
    report = train_coder(TRAIN, DEV, small_system(), out, CodeRecipe(learn_dev=True))
    assert (report.backbone, report.learned_from_dev, report.notes) == ("phrases", True, 53)
    assert report.figures["micro F1"] > 0.9 > report.baseline["micro F1"]
    return out


@pytest.fixture(scope="module")
def coder(folder):
    return load_coder(folder, small_system())


@pytest.mark.parametrize(
    ("text", "code", "evidence"),
    [
        ("Dorme bem. Tem dor de cabeça.", "784.0", "dor de cabeça"),
        ("TEM PRESSAO ALTA", "401.9", "PRESSAO ALTA"),
        ("Refere tosses secas", "786.2", "tosses secas"),
        ("Nega febre hoje. Refere febres", "780.60", "febres"),
        ("Caminha todas as manhãs. " * 1500 + "Tem febre", "780.60", "febre"),
    ],
    ids=["plain", "case and accents", "plural", "second mention", "end of a long note"],
)
def test_a_learned_phrase_is_coded_with_its_evidence(coder, text, code, evidence):
    assert score_of(coder, text, code) >= 0.5
    assert evidence_of(coder, text, code) == [evidence]


@pytest.mark.parametrize(
    ("text", "code", "evidence"),
    [
        ("Dorme bem. Tem pancretite aguda", "577.0", "pancretite aguda"),
        ("Dorme bem. Apresenta poliúria", "788.42", "poliúria"),
        ("Dorme bem. Apresenta polaquiúria", "788.41", "polaquiúria"),
    ],
    ids=["misspelt", "a code of no labelled note", "by a listed phrase and no title"],
)
def test_a_near_match_ranks_first(coder, text, code, evidence):
    scores = coder.score([Note("new", text)])
    assert scores.codes[scores.matrix[0].argmax()] == code
    assert evidence_of(coder, text, code) == [evidence]


def test_denial_is_learned_from_the_notes(coder):
    for code, phrase in PHRASES.items():
        assert score_of(coder, f"Dorme bem. Nega {phrase}", code) < coder.calibration.threshold


def test_scores_do_not_depend_on_the_batch(coder):
    notes = [*labelled_notes(3, seed=2), Note("empty", ""), Note("signs", "?! 12 —")]
    together = coder.score(notes)
    for row, note in enumerate(notes):
        alone = coder.score([note])
        columns = [together.codes.index(code) for code in alone.codes]
        assert np.array_equal(together.matrix[row, columns], alone.matrix[0])
        assert set(PHRASES) <= set(alone.codes) and alone.matrix.min() > 0
    assert coder.score([]).matrix.shape == (0, 0)


def test_phrases_are_mined_without_evidence_and_dev_can_stay_unseen(tmp_path):
    train = labelled_notes(50, evidence=False)
    report = train_coder(train, DEV, small_system(), tmp_path, CodeRecipe())
    assert (report.learned_from_dev, report.measured_on) == (False, len(DEV))
    assert report.figures["micro F1"] > 0.9
    assert learned_notes(tmp_path, [*DEV, *train[:3]]) == 3
    found = evidence_of(load_coder(tmp_path, small_system()), "Dorme bem. Tem febre", "780.60")
    assert "febre" in found[0]


def test_labels_that_the_text_cannot_explain_earn_no_good_figures(tmp_path):
    """No part may see a note's own labels while it is held out."""
    others = labelled_notes(52, seed=5)[12:]
    notes = [replace(n, codes=o.codes, evidence={}) for n, o in zip(TRAIN, others, strict=True)]
    report = train_coder(notes, [], small_system(), tmp_path)
    assert report.figures["MAP"] < report.baseline["MAP"] + 0.1


def test_the_folder_names_its_system(folder):
    assert model_system(folder) == "icd9cm"
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}
    with pytest.raises(InputError, match="trained for ICD-9-CM, not ICD-10-CM"):
        load_coder(folder, CodeSystem("icd10cm", ()))


def test_another_format_or_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a trained coder"):
        model_system(tmp_path)
    (tmp_path / "coder.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        model_system(tmp_path)
    (tmp_path / "letter.txt").write_text("Keep me")
    with pytest.raises(InputError, match="holds more than a coder"):
        train_coder(TRAIN, DEV, small_system(), tmp_path)


def test_unusable_notes_are_refused(tmp_path):
    with pytest.raises(InputError, match="at least 10 different notes"):
        train_coder(TRAIN[:9], DEV, small_system(), tmp_path)
    with pytest.raises(InputError, match='"bare" has no "codes"'):
        train_coder([*TRAIN, Note("bare", "Tem febre")], DEV, small_system(), tmp_path)
    with pytest.warns(match="Left out 40"), pytest.raises(InputError, match="and has 0"):
        train_coder(TRAIN, TRAIN, small_system(), tmp_path)


def test_a_network_joins_when_there_are_many_notes():
    assert CodeRecipe().backbone_for(trainer.MANY_NOTES) == "phrases"
    assert CodeRecipe().backbone_for(trainer.MANY_NOTES + 1) == "phrases+laat"


@given(st.lists(st.integers(1, 40), min_size=10, max_size=30))
def test_folds_part_the_patients_and_leave_some_to_learn_from(sizes):
    notes = [Note("", "", patient=f"p{n}") for n, size in enumerate(sizes) for _ in range(size)]
    parts, left = folds(shuffled_patients(notes, 0))
    assert len(list(chain(*parts, *left))) == len(notes)
    patients = [{note.patient for note in part} for part in parts]
    assert sum(map(len, patients)) == len(sizes) >= 2 * max(map(len, patients))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Боль в груди.", ["Боль", "в", "груди"]),
        ("発熱あり38度", ["発", "熱", "あ", "り", "38", "度"]),
        ("तेज़ बुखार", ["तेज़", "बुखार"]),
        ("fie\u0300vre, toux", ["fie\u0300vre", "toux"]),
    ],
)
def test_words_of_any_script(text, words):
    found = read_words(text)
    assert [text[slice(*found.span(n, n))] for n in range(len(found))] == words


def test_english_is_told_from_other_languages():
    assert is_english(["Admitted with chest pain and fever."])
    assert not is_english(note.text for note in TRAIN)
