import json

import pytest

NOTES = [
    {"id": "c1", "text": "Seen today. He has congestive heart failure.", "codes": ["428.0"]},
    {"id": "c2", "text": "Lobar pneumonia, treated.", "codes": ["481", "311"]},
]
SCORES = "id,code,score\nc1,428.0,0.9\nc1,401.9,0.7\nc1,481,0.2\nc2,481,0.6\nc2,311,0.1\n"
CLAIMS = "claim_id,member_id,service_date,code,diagnoses\nc1,m,2014-03-01,99213,42823|4019\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, NOTES)))
    (tmp_path / "scores.csv").write_text(SCORES)
    (tmp_path / "claims.csv").write_text(CLAIMS)
    return tmp_path


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_notes_are_coded_committed_and_reviewed(cli, graph, files):
    cli("code", "notes.jsonl", "--lexical", "--threshold", "auto", "--commit", "--out", "o.jsonl")
    first, second = records((files / "o.jsonl").read_text())
    assert (first["id"], first["codes"][0]["code"], second["id"]) == ("c1", "428.0", "c2")
    assert "428" in first["ancestors"]
    cli("codings", "accept", "c1", "--rest")
    assert "1 rejected" in cli("codings", "reject", "c1", "428.0").stderr
    shown = cli("codings", "show", "c1", "--notes", "notes.jsonl").stdout
    assert "rejected by" in shown and "congestive heart failure" in shown
    assert [found.is_reviewed for found in graph.coding.stored()] == [True, False]


def test_outside_scores_are_budgeted_and_committed_without_the_notes(cli, graph, files):
    done = cli("code", "--scores", "scores.csv", "--average-k", 1.5, "--max-k", 2, "--commit")
    codes = [[entry["code"] for entry in row["codes"]] for row in records(done.stdout)]
    assert codes == [["428.0", "401.9"], ["481"]]
    assert graph.coding.get("c1").model == "scores.csv"


def test_wrong_usage_and_overwriting_the_notes_are_refused(cli, files):
    assert (
        "Choose one" in cli("code", "notes.jsonl", "--top-k", 3, "--average-k", 3, status=2).stderr
    )
    assert "is an input" in cli("code", "notes.jsonl", "--out", "notes.jsonl", status=1).stderr


def test_an_audit_reads_the_claim_and_heeds_the_review(cli, graph, files):
    graph.coding.commit(graph.coding.code("notes.jsonl", scores="scores.csv"))
    graph.coding.review("c1", reject=["401.9"], add=["311"])
    done = cli("audit", "notes.jsonl", "--claims", "claims.csv", "--scores", "scores.csv", "--json")
    assert [(row["code"], row["verdict"]) for row in records(done.stdout)] == [
        ("428.23", "supported_at_parent"),
        ("401.9", "unsupported"),
        ("311", "not_billed"),
    ]
    assert 'Left out 1 notes, such as "c2"' in done.stderr


def test_evaluation_gives_figures_and_plots(cli, files):
    done = cli(
        "evaluate", "codes", "notes.jsonl", "--scores", "scores.csv", "--plots", "p", "--json"
    )
    assert json.loads(done.stdout)["micro F1"] == pytest.approx(2 / 3)
    for name in ("leaves", "hierarchy", "hybrid"):
        assert (files / "p" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert "leaves,Hybrid 1.8,18,1.0,1.0" in (files / "p" / "curves.csv").read_text()


def test_split_writes_three_files_of_labelled_notes(cli, files):
    cli("split", "notes.jsonl", "--dev", 0, "--test", 0.5, "--out", "parts")
    parts = [
        records((files / "parts" / f"{n}.jsonl").read_text()) for n in ("train", "dev", "test")
    ]
    assert [len(part) for part in parts] == [1, 0, 1]
    assert sorted(parts[0] + parts[2], key=lambda note: note["id"]) == NOTES
