import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.extractors.codes.coder import Calibration
from benefitgraph.extractors.codes.default.coder import DefaultCoder
from benefitgraph.extractors.codes.default.phrases import listed_phrases
from benefitgraph.extractors.codes.note import Note
from benefitgraph.extractors.encoders import Embedder
from code_systems import code_system
from hypothesis import given, settings
from hypothesis import strategies as st
from summaries import measure, ranking, summaries


@cache
def lexical(system):
    return DefaultCoder(code_system(system), neural=False)


def coded(text, system="icd9cm"):
    coder = lexical(system)
    return set(ranking(coder.score([Note("n", text)]), 0, coder.calibration.threshold))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("HTN, COPD and renal calculi.", "401.9 496 592.0"),
        ("Oesophageal varices and anaemia.", "456.1 285.9"),
        ("Heart failure, acute on chronic, diastolic.", "428.33"),
        ("Gout, chronic kidney disease.", "274.9 585.9"),
        ("She has pyelonephrits.", "590.80"),
        ("He got 2 L of saline and a cap as usual.", ""),
        ("ST depression, and a Glasgow coma scale of 15.", ""),
        # Negation, doubt and what may yet happen.
        ("No fever, cough or dysuria, but she has diarrhea.", "787.91"),
        ("There was no evidence of\npneumonia.", ""),
        ("Diabetes without neuropathy, asthma.", "250.00 493.90"),
        ("Pulmonary embolism was ruled out.", ""),
        ("The scan was negative for appendicitis.", ""),
        ("Tobacco use: denies", ""),
        ("Admitted to rule out meningitis.", ""),
        ("Discharge diagnosis: possible meningitis", "322.9"),
        ("Heparin for DVT prophylaxis. Return if you have a headache.", ""),
        ("Pneumonia is not suspected. Seizure-free since May.", ""),
        ("Not on anticoagulation for atrial fibrillation.", "427.31"),
        ("He does not take insulin for his diabetes.", "250.00"),
        ("Denies fever, has a cough.", "786.2"),
        ("Type 2 diabetes without complications.", "250.00"),
        ("Seek care for fever. Side effects include nausea.", ""),
        # Forms, and lists under a lead-in.
        ("[ ] Diabetes [x] Gout\n(-) fever, (+) cough", "274.9 786.2"),
        ("Negative for:\r\n- fever\r\n- cough\r\n\r\nGout", "274.9"),
        ("Mother:\ndiabetes\nSelf: gout", "V18.0 274.9"),
        # A list ends at a heading that is not listed, and at a paragraph of prose.
        ("ALLERGIES:\nNone\n\nCOURSE ON THE WARD:\nPneumonia.", "486"),
        ("Family history:\nNegative\nCLINICAL IMPRESSION:\nDiabetes", "250.00"),
        ("Allergies:\nlatex\n\nHe came to the ward last night with pneumonia.", "V15.07 486"),
        ("Family history:\nMental Illness\nAsthma", "V17.5"),
        # Relatives and the past.
        ("Her husband had lung cancer. Daughter with breast cancer.", "V16.3"),
        ("Her mother had surgery for breast cancer.", "V16.3"),
        ("Lives with mother and has asthma.", "493.90"),
        ("Her mother brought her in for vomiting.", "787.03"),
        ("70M with h/o CHF p/w pneumonia.", "428.0 486"),
        ("Her mother had breast cancer.", "V16.3"),
        ("Family history:\nDiabetes\n\nHospital course:\nTreated for gout.", "V18.0 274.9"),
        ("He was brought by his mother with a cough.", "786.2"),
        ("History of MI, stroke and hypothyroidism.", "412 V12.54 244.9"),
        ("History of prostate cancer.", "V10.46"),
        ("History of prostate cancer, currently on leuprolide.", "185"),
        ("A two-week history of pneumonia.", "486"),
        ("Past medical history: pneumonia, epilepsy", "345.90"),
        ("Allergies: penicillin (rash)", "V14.0"),
        # Procedures.
        ("She had a laparoscopic cholecystectomy.", "51.23"),
        ("He had a CABG in 2004.", "V45.81"),
        ("He will need a colonoscopy.", ""),
        # Conventions.
        ("Hypertension. ESRD.", "403.91 585.6"),
        ("Septic shock.", "038.9 995.92 785.52"),
        ("Type 1 diabetes. Diabetic neuropathy.", "250.61 357.2"),
        ("Adenocarcinoma of the sigmoid colon with liver metastases.", "153.3 197.7"),
        ("Known Takayasu.", "446.7"),
        # No ICD-9 title has these words; an ICD-10 name does.
        ("Dressler's syndrome.", "411.0"),
    ],
)
def test_icd9(text, codes):
    assert coded(text) == set(codes.split())


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Asthma, anemia and a cough.", "J45.909 D64.9 R05.9"),
        ("Retinal detachment.", "H33.20"),
        ("Retinal detachment of the left eye.", "H33.22"),
        ("Pain in the right foot.", "M79.671"),
        ("He fell and has a right hip fracture.", "W19.XXXA S72.001A"),
        ("Residual schizophrenia.", "F20.5"),
        ("CKD stage 4 and T2DM.", "N18.4 E11.22"),
        ("Hypertension and CHF.", "I11.0 I50.9"),
        ("Ex-smoker, s/p hysterectomy.", "Z87.891 Z90.710"),
        ("A gastrostomy was placed.", ""),
        ("Achilles bursitis.", "M76.60"),
    ],
)
def test_icd10(text, codes):
    assert coded(text, "icd10cm") == set(codes.split())


@pytest.mark.parametrize("system", ["icd9cm", "icd10cm"])
def test_every_phrase_names_a_listed_code(system):
    codes = {code for phrase in listed_phrases(system) for code in phrase.codes}
    assert len(codes) > 900
    assert codes - set(code_system(system)) == set()


def test_the_summaries_hold_their_floors_and_gave_the_calibration():
    notes, coder = summaries(), DefaultCoder(code_system("icd9cm"))
    assert len(notes) == 40
    scores = coder.score(notes)
    measured = measure(scores, notes, coder.calibration.threshold)
    assert measured["MAP"] >= 0.81
    assert measured["F1"] >= 0.84
    assert measured["recall top-18"] >= 0.86
    fitted = Calibration.fit(scores, [note.codes for note in notes])
    assert fitted.average_k == pytest.approx(coder.calibration.average_k, abs=0.01), (
        "run tools/calibrate_default_coder.py"
    )


def test_one_mention_fills_the_largest_budget_with_a_tail_under_the_floor():
    coder, text = lexical("icd9cm"), "Seen today for  renal colic."
    scores = coder.score([Note("n", text), Note("empty", "")])
    assert len(ranking(scores, 0)) >= 100
    assert ranking(scores, 0, coder.calibration.floor) == ["788.0"]
    assert set(scores.codes) <= set(coder.system.leaves)
    assert [text[a:b] for a, b in scores.evidence(0, scores.codes.index("788.0"))] == [
        "renal colic"
    ]
    assert not scores.matrix[1].any()


def test_a_note_scores_the_same_alone_and_in_a_batch():
    coder, notes = lexical("icd9cm"), summaries()[:3]
    together, alone = coder.score(notes), coder.score(notes[1:2])
    columns = [together.codes.index(code) for code in alone.codes]
    assert np.array_equal(together.matrix[1, columns], alone.matrix[0])


def test_it_says_what_it_cannot_be_expected_to_find():
    coder, note = lexical("icd9cm"), Note("n", "Seen today.")
    assert all(coder.would_find(note, code) for code in ("486", "V58.61", "E888.9"))
    assert not any(coder.would_find(note, code) for code in ("E932.0", "V85.41", "997.1", "731.8"))
    foreign = Note("pt", "Tem febre desde ontem. " * 20)
    assert not coder.would_find(foreign, "486")
    with pytest.warns(UserWarning, match='reads only English, and 1 of the notes, such as "pt"'):
        coder.score([note, foreign])


def test_a_long_note_without_punctuation_is_read_to_its_end():
    assert coded("the night was calm " * 2_500 + "hyperkalemia") == {"276.7"}


pieces = ["no", "CHF", "h/o", "pain", "left", "PMH:", ",", ".", "(", ")", "\n", "é", "İ", "?", "in"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=25).map(" ".join))
def test_any_text_gets_bounded_scores_and_evidence_inside_it(text):
    scores = lexical("icd9cm").score([Note("n", text)])
    assert ((scores.matrix >= 0) & (scores.matrix <= 1)).all()
    for column in range(len(scores.codes)):
        assert all(0 <= a < b <= len(text) for a, b in scores.evidence(0, column))


def test_an_added_synonym_works_at_once_and_no_words_of_a_note_are_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path))
    whole = code_system("icd10cm")
    terms = [whole.term(code) for code in whole if code.startswith("N8")]
    edited = [
        replace(term, synonyms=("dropped bladder",)) if term.id == "icd10cm:N81.10" else term
        for term in terms
    ]
    notes = [Note("n", "She has a dropped bladder. Prolapse of the womb.")]
    before = DefaultCoder(CodeSystem("icd10cm", terms), neural=False).score(notes)
    after = DefaultCoder(CodeSystem("icd10cm", edited)).score(notes)
    assert "N81.10" not in ranking(before, 0, 0.3)
    assert ranking(after, 0, 0.8) == ["N81.10"]

    def cached():
        with closing(sqlite3.connect(tmp_path / "embeddings.sqlite")) as cache:
            return cache.execute("SELECT count(*) FROM vectors").fetchone()[0]

    names = cached()
    Embedder().embed(["prolapse of the womb"])
    assert 0 < names == cached() - 1


def test_the_encoder_lifts_a_name_that_the_note_says_in_other_words():
    notes = [Note("n", "Prolapse of the womb.")]
    assert ranking(lexical("icd9cm").score(notes), 0, 0.1) == []
    assert ranking(DefaultCoder(code_system("icd9cm")).score(notes), 0, 0.1)[0] == "618.1"
