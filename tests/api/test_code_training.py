import json
from datetime import UTC, datetime

import pytest
from benefitgraph.api import Budget, InputError
from benefitgraph.extractors.codes.data.records import note_record
from benefitgraph.kg.coding import Assignment, Coding, text_digest
from benefitgraph.kg.coding_reviews import reviewed
from labelled_notes import labelled_notes
from summaries import summaries


def write(path, notes):
    path.write_text("".join(json.dumps(note_record(note)) + "\n" for note in notes))
    return path


def test_train_codes_then_code(cli, graph, tmp_path):
    train = write(tmp_path / "train.jsonl", labelled_notes(20))
    dev = write(tmp_path / "dev.jsonl", labelled_notes(5, seed=1))
    done = cli("train", "codes", train, "--dev", dev, "--out", tmp_path / "model")
    assert "commonest codes" in done.stdout and "from 20 notes" in done.stderr
    note = {"id": "new", "text": "Dorme bem. Refere dor de cabeça."}
    [coding] = graph.coding.code(note, Budget(top_k=1), model=tmp_path / "model")
    assert [entry.code for entry in coding.codes] == ["784.0"]


def test_reviewed_codings_are_learned(graph, tmp_path):
    notes, out = summaries()[:10], tmp_path / "model"
    with pytest.raises(InputError, match="no fully reviewed icd9cm coding"):
        graph.code_training.train(out=out)
    now = datetime.now(UTC)
    decided = [
        reviewed(
            Coding(note.id, "icd9cm", digest=text_digest(note.text)),
            {Assignment(code, code, proposed=False): "accepted" for code in note.codes[:4]},
            "tester",
            now,
        )
        for note in notes
    ]
    graph.coding.commit(decided)
    report = graph.code_training.train(out=out, texts=notes)
    assert (report.notes, report.used_default) == (10, True)
    assert report.codes == len({code for note in notes for code in note.codes[:4]})
    [coding] = graph.coding.code(summaries()[10], Budget(top_k=100), model=out)
    assert len(coding.codes) == 100
