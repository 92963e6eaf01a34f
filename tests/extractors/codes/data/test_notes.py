import gzip
import json
import zipfile

import docx
import numpy as np
import pytest
from benefitgraph.api import InputError, Note
from benefitgraph.extractors.codes.data.labels import with_commonest_labels
from benefitgraph.extractors.codes.data.notes import read_notes
from benefitgraph.extractors.codes.data.records import note_record
from benefitgraph.extractors.codes.data.score_files import read_scores
from code_systems import code_system
from reportlab.pdfgen.canvas import Canvas

NOTEEVENTS = """ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CATEGORY,DESCRIPTION,ISERROR,TEXT
1,7,100,2150-01-02,"Discharge summary","Addendum",,"Cultures grew nothing."
2,7,100,2150-01-02,"Discharge summary","Report",,"Sepsis, ""severe"".
Intubated."
3,7,100,2150-01-01,"Nursing","Report",,"Slept."
4,7,101,2151-03-04,"Discharge summary","Report",,"Sepsis again."
5,7,101,2151-03-04,"Discharge summary","Report",1,"Wrong patient."
6,8,102,2152-05-06,"Discharge summary","Report",,"Never coded."
7,8,,2152-05-06,"Radiology","Report",,"Clear."
8,9,103,2152-05-06,"Discharge summary","Report",,"Dry."
"""
DIAGNOSES = (
    'HADM_ID,SEQ_NUM,ICD9_CODE\n100,1,"0389"\n100,2,"E8798"\n101,1,"0389"\n102,,\n103,1,"2765"\n'
)
PROCEDURES = 'HADM_ID,SEQ_NUM,ICD9_CODE\n100,1,"9604"\n100,2,"311"\n'


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    return write


def read(*paths):
    return read_notes(paths, code_system("icd9cm"))


def test_json_lines_keep_zeros_evidence_and_patients(write):
    evidence = [{"code": "0389", "spans": [[0, 3]]}, {"code": "038.9", "spans": [[4, 6]]}]
    record = {"id": 1, "text": "Sepsis", "codes": ["038.9", "486", "v10.3"], "patient": "p"}
    notes = read(write("a.jsonl", [record | {"evidence": evidence}, {"id": "b", "text": "x"}]))
    assert notes == [
        Note("1", "Sepsis", ("038.9", "486", "V10.3"), {"038.9": ((0, 3), (4, 6))}, "p"),
        Note("b", "x"),
    ]
    assert read(write("again.jsonl", map(note_record, notes))) == notes


@pytest.mark.parametrize(
    "table",
    [
        'id,text,codes\n7,"Fell, hurt.\nHome.",038.9|40.19\n',
        'SUBJECT,HADM_ID,TEXT,LABELS\n1,7,"Fell, hurt.\nHome.",038.9;40.19\n',
        'Note ID;Note;Diagnoses;Procedures\n7;"Fell, hurt.\nHome.";0389;4019\n',
        """id,text,codes\n7,"Fell, hurt.\nHome.","['038.9', '40.19']"\n""",
    ],
)
def test_a_table_gives_the_same_note_however_it_lists_codes(write, table):
    assert read(write("notes.csv", table)) == [Note("7", "Fell, hurt.\nHome.", ("038.9", "40.19"))]


def test_a_row_for_each_code_makes_one_note_and_a_blank_cell_an_uncoded_one(write):
    table = "id,text,code\n7,Fell.,038.9\n8,Well.,\n7,Fell.,40.19\n"
    assert read(write("a.csv", table)) == [
        Note("7", "Fell.", ("038.9", "40.19")),
        Note("8", "Well."),
    ]


def test_a_table_saved_as_json_keeps_its_headers_and_its_offsets_as_fractions(write):
    evidence = [{"code": "486", "spans": [[0.0, "4"]]}]
    path = write("a.json", [{"HADM_ID": 7, "TEXT": "Fell", "LABELS": "486", "evidence": evidence}])
    assert read(path) == [Note("7", "Fell", ("486",), {"486": ((0, 4),)})]


@pytest.mark.parametrize(("cell", "code"), [("38.9", "038.9"), ("428", "428.0"), ("42", "042")])
def test_codes_that_a_spreadsheet_took_for_numbers_are_refused(write, cell, code):
    table = f"id,text,code\n1,a,401.9\n2,b,{cell}\n"
    with pytest.raises(InputError, match=f'row 3: "{cell}" is no billable code, but {code} is'):
        read(write("a.csv", table))
    with pytest.warns(UserWarning, match="1 of 3 labels"):
        assert read(write("a.csv", f"{table}3,c,250.00"))[1].codes == (cell,)


def test_a_folder_is_read_in_order_and_text_files_are_not_altered(write, tmp_path):
    text = "Page 1\r\n\r\n  Gout.\t\r\n"
    for name in ("b.txt", "ward/a.TXT", ".hidden.txt", "~$b.docx", "scan.png"):
        write(name, text)
    with pytest.warns(UserWarning, match="Left out .*scan.png"):
        assert read(tmp_path) == [Note("b", text), Note("ward/a", text)]


def test_documents_lose_no_line_that_looks_like_furniture_or_contents(tmp_path):
    labs = [f"{name} {'.' * 20} {n}" for name, n in [("Urea", 9), ("Glucose", 95), ("Sodium", 140)]]
    canvas, word = Canvas(str(tmp_path / "a.pdf")), docx.Document()
    for day in ("Monday", "Tuesday", "Friday"):
        canvas.drawString(72, 800, "Diagnosis: atrial fibrillation")
        for number, line in enumerate([f"Seen on {day}.", *labs]):
            canvas.drawString(72, 600 - 30 * number, line)
            word.add_paragraph(line)
        canvas.showPage()
    canvas.save()
    word.save(tmp_path / "b.docx")
    pdf, written = read(tmp_path)
    assert pdf.text.count("atrial fibrillation") == 3
    assert pdf.text.count("Glucose") == written.text.count("Glucose") == 3


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": "first"}, "same id as .*line 1"),
        ({"id": None}, '"id" is missing'),
        ({"text": 5}, '"text" is missing'),
        ({"text": "x" * 2_000_001}, "over the limit"),
        ({"codes": [38.9]}, "would lose its zeros"),
        ({"codes": ["3.0"]}, "dropped a leading zero"),
        ({"codes": ["4019"]}, "diagnosis 401.9 or the procedure 40.19"),
        ({"codes": "0389 311"}, "diagnosis 311 or the procedure 31.1"),
        ({"codes": "401,9"}, "one code or two"),
        ({"codes": ["I10"]}, "pass --system icd10cm"),
        ({"codes": [], "evidence": {"486": []}}, 'write "evidence" as'),
    ],
)
def test_a_faulty_note_is_refused_at_its_line(write, fields, message):
    path = write("a.jsonl", [{"id": "first", "text": "x"}, {"id": "b", "text": "Gout"} | fields])
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        read(path)


def test_a_faulty_span_is_left_out_with_a_warning(write):
    evidence = [{"code": "486", "spans": [[2, 2], [0, 4], [2, 9]]}]
    path = write("a.jsonl", [{"id": "a", "text": "Gout", "codes": ["486"], "evidence": evidence}])
    with pytest.warns(UserWarning, match="line 1: the span .* within the note's 4 characters"):
        assert read(path)[0].evidence == {"486": ((0, 4),)}


@pytest.fixture
def mimic(write):
    write("mimic/DIAGNOSES_ICD.csv", DIAGNOSES)
    write("mimic/procedures_icd.csv", PROCEDURES)
    return write("mimic/NOTEEVENTS.csv.gz", NOTEEVENTS).parent


def test_mimic_gives_each_coded_admission_its_summary_with_addenda(mimic):
    with pytest.warns(UserWarning, match=r"1 of 5 labels are no billable codes .*\(276.5\)"):
        notes = read(mimic)
    text = 'Sepsis, "severe".\nIntubated.\n\nCultures grew nothing.'
    assert notes == [
        Note("100", text, ("038.9", "E879.8", "96.04", "31.1"), patient="7"),
        Note("101", "Sepsis again.", ("038.9",), patient="7"),
        Note("103", "Dry.", ("276.5",), patient="9"),
    ]
    assert [note.codes for note in with_commonest_labels(notes, 1)] == [("038.9",)] * 2
    assert len(read_notes([mimic / "NOTEEVENTS.csv.gz"])) == 4


def test_mimic_that_went_through_a_spreadsheet_is_refused(mimic, write):
    write("mimic/DIAGNOSES_ICD.csv", DIAGNOSES.replace('"0389"', "389"))
    with pytest.raises(InputError, match="leading zeros seem lost"):
        read(mimic)


def test_every_form_of_score_file_gives_the_same_matrix(write, tmp_path):
    matrix = np.array([[0.5, 0.25], [0, 1]], np.float32)
    np.savez(tmp_path / "a.npz", ids=["a", "b"], codes=["038.9", "486"], scores=matrix)
    first = {"id": "a", "scores": {"486": 0.25, "0389": 0.5}}
    second = {"id": "b", "codes": [{"code": "486", "score": 1, "evidence": [[0, 2]]}]}
    table = "id;code;score\na;038.9;0,5\nb;486;1\na;486;0.25\n"
    for path in (tmp_path / "a.npz", write("a.csv", table), write("a.jsonl", [first, second])):
        _, scores = read_scores(path, code_system("icd9cm"), [Note("b", "xy"), Note("a", "z")])
        assert (scores.codes, scores.matrix.tolist()) == (["038.9", "486"], matrix[::-1].tolist())
    assert scores.evidence(0, 1) == [(0, 2)]


def test_arrays_that_claim_a_billion_empty_ids_are_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        arrays = {"ids": ("<U0", 10**9), "codes": ("<U1", 0), "scores": ("<f4", 10**9, 0)}
        for name, (kind, *shape) in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                header = {"descr": kind, "fortran_order": False, "shape": tuple(shape)}
                np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="empty ids"):
        read_scores(tmp_path / "a.npz", code_system("icd9cm"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,code,score\na,486,-2.5\n", "row 2: .* Put logits through a sigmoid"),
        ("a.csv", "id,code,score\na,486,nan\n", "not from 0 to 1"),
        ("a.csv", "id,code,score\na,486,1\na,486,0\n", "row 3: .* 486 already"),
        ("a.csv", "id,code,score\nb,486,1\n", 'no scores for 1 of the notes, such as "a"'),
        ("a.jsonl", [{"id": "a", "codes": ["486"]}], "line 1: write each line as"),
        ("a.npz", "words", "numpy.savez"),
    ],
)
def test_a_faulty_score_file_is_refused(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_scores(write(name, content), code_system("icd9cm"), [Note("a", "x")])
