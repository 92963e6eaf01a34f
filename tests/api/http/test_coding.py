from serving import serving

NOTE = "Diagnoses: congestive heart failure. Essential hypertension. No pneumonia."


def test_a_note_is_coded_audited_committed_reviewed_and_erased(graph):
    with serving(graph.workspace.store.folder) as client:
        asked = {"text": NOTE, "lexical": True}
        coding = client.post("/api/coding/note", json=asked | {"top_k": 2}, status=200).json()
        quotes = {code["code"]: code["evidence"][0]["text"] for code in coding["codes"]}
        assert quotes["428.0"] == "congestive heart failure"
        lines = client.post("/api/coding/audit", json=asked | {"billed": ["486"]}).json()
        assert (lines[0]["code"], lines[0]["verdict"]) == ("486", "unsupported")

        options = {"lexical": True, "top_k": 2, "commit": True, "keep_text": True}
        files = {"notes": ("n1.txt", NOTE)}
        job = client.finished(client.post("/api/coding/files", files=files, data=options))
        note_id = job["result"]["codings"][0]["id"]
        stored = f"/api/codings/icd9cm/{note_id}"
        decided = client.post(f"{stored}/reviews", json={"accept": ["428.0"], "rest": "reject"})
        assert sorted(code["status"] for code in decided.json()["codes"]) == [
            "accepted",
            "rejected",
        ]
        assert {code["reviewed_by"] for code in decided.json()["codes"]} == {"owner"}
        assert client.get("/api/codings").json()["total"] == 1

        quoted = "ASK { GRAPH ?g { ?s bg:text ?text FILTER CONTAINS(?text, 'No pneumonia') } }"
        assert client.select(quoted)
        assert client.finished(client.delete(f"/api/notes/{note_id}"))["state"] == "done"
        assert not client.select(quoted)
        client.get(stored, status=404)
        assert "heart failure" not in client.get("/api/jobs").text
