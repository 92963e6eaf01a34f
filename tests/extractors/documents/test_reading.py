"""Ready passages, refusals, limits, and the real documents."""

import json
import zipfile
from contextlib import suppress
from io import BytesIO

import pytest
from benefitgraph.extractors.documents.formats import docx_package, pdf, pdf_process
from benefitgraph.extractors.documents.reading import read_document
from benefitgraph.kg.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from policy_files import drawn, find, read, read_written, texts
from reportlab.lib.utils import ImageReader

TEXT_PAGE = ["Exams are paid."]
BODY = "<document><body><p><r><t>{}</t></r></p></body></document>"


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (20, 20), 200)), 0, 0, 612, 792)


def zipped(content, name="word/document.xml"):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_ready_passages_are_kept_exactly(tmp_path):
    records = [
        {"id": " p 1", "text": "  • Two\nlines ﬁne ", "rules": []},
        {"id": 2, "text": "a | b", "columns": ["A", "B"], "lead_ins": ["x\ny"], "page": 4.0},
    ]
    first, second = read_written(tmp_path / "p.jsonl", "\n\n".join(map(json.dumps, records)))
    assert (first.id, first.text) == (" p 1", records[0]["text"])
    assert (second.id, second.page, second.context) == ("2", 4, "x y\nA | B\n")


REFUSALS = [
    ("p.jsonl", '{"text": "a"}', 'line 1: "id" is missing'),
    ("p.jsonl", '{"id": "a", "text": 3}', '"text" is missing'),
    ("p.jsonl", '{"id": "a", "text": "x"}\n' * 2, "line 2: .* also on line 1"),
    ("p.jsonl", '{"id": "a", "text": "x", "page": "ii"}', "whole number"),
    ("p.jsonl", '{"id": "a", "text": "x", "headings": "H"}', "list of texts"),
    ("p.jsonl", '{"id": "a", "text": "x", "columns": ["A", "B"]}', "one cell for each column"),
    ("p.pdf", drawn(scan), "page 1 is scanned.*OCR"),
    ("p.pdf", drawn(scan, scan, TEXT_PAGE, scan), "pages 1-2, 4 are scanned"),
    ("p.pdf", drawn(TEXT_PAGE, encrypt="secret"), "locked with a password"),
    ("p.pdf", drawn(TEXT_PAGE)[:300], "damaged"),
    ("p.pdf", "<html>Not found</html>", "not a PDF"),
    ("p.pdf", drawn([]), "is empty"),
    *((f"p.{kind}", "", "is empty") for kind in ("pdf", "docx", "html", "md", "txt", "jsonl")),
    ("p.html", "<nav>Home</nav>", "is empty"),
    ("p.doc", b"\xd0\xcf\x11\xe0", "old .doc format"),
    ("p.docx", b"\xd0\xcf\x11\xe0", "locked with a password"),
    ("p.docx", zipped("x", "xl/workbook.xml"), "not a Word document"),
    ("p.docx", zipped("<document><body>"), "damaged"),
    ("p.docx", zipped('<!DOCTYPE d [<!ENTITY e "x">]>' + BODY.format("&e;")), "damaged"),
    ("p.docx", zipped(BODY.format("<a>" * 200 + "</a>" * 200)), "150 nested elements"),
    ("p.rtf", "{}", r"a \.rtf file.*\.pdf, \.docx"),
    ("p.txt", b"\0\1\2\0\0\3\4", "not text"),
    ("p.html", "<div>" * 5000 + "Text.", "150 nested elements"),
    ("p.md", ">" * 5000 + " Text.", "nested elements"),
    ("p.html", "<p>" * 5_000_001, "5,000,000 tags"),
    ("p.docx", zipped(BODY.format("<p/>" * 500_001)), "500,000 paragraphs"),
    ("p.md", "[a" * 5000, "Close its brackets"),
    ("p.md", "- a\n" * 500_001, "500,000 lines"),
    ("p.txt", "a " * 3_000_001, "3,000,000 words"),
    ("p.html", "<table><tr>" + "<td>x" * 101, "100 columns"),
    ("p.txt", "".join(f"{' ' * 2 * n}- Item\n" for n in range(40)), "30 list levels"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals_name_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_written(tmp_path / name, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_document(tmp_path / "p.pdf")


@pytest.mark.parametrize(
    ("module", "limit", "name", "content"),
    [
        (pdf, "MAX_PAGES", "p.pdf", drawn(*[TEXT_PAGE] * 3)),
        (docx_package, "MAX_UNZIPPED_BYTES", "p.docx", zipped(BODY.format("Text."))),
    ],
    ids=["pages", "unzipped"],
)
def test_size_limits(tmp_path, monkeypatch, module, limit, name, content):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="over the limit of 2 "):
        read_written(tmp_path / name, content)


def test_reading_goes_on_after_pdfium_has_died(tmp_path):
    (path := tmp_path / "p.pdf").write_bytes(drawn(*[["Exams are paid."] * 40] * 60))
    with pytest.raises(InputError, match=r"p\.pdf is damaged, or a page is over the limit"):
        read_document(path, progress=lambda *_: pdf_process._process().kill())
    assert texts(read_written(path, drawn(TEXT_PAGE))) == TEXT_PAGE


def test_a_few_scanned_pages_are_named_and_progress_is_told(tmp_path):
    (path := tmp_path / "p.pdf").write_bytes(drawn(TEXT_PAGE, scan, ["Wigs are not."]))
    steps = []
    with pytest.warns(UserWarning, match=r"p\.pdf: page 2 is scanned"):
        passages = read_document(path, progress=lambda task, *step: steps.append(step))
    assert [passage.page for passage in passages] == [1, 3]
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_a_page_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("Private.")
    page = f'<!DOCTYPE p [<!ENTITY e SYSTEM "{other}">]><p>&e;</p><iframe src="{other}"></iframe>'
    assert "Private" not in "".join(texts(read_written(tmp_path / "p.html", page)))


PARTS = [
    *("(a) ", "(i) ", "1. ", "• ", "- ", "Word", "word ", "NOT PAID", ":", ".", "|", "\t", "     "),
    *("\n", "\n\n", "\f", "# ", "**", "---\n", "Section 2 ", "(continued)", "7", "<b>", "<li>"),
    *("<table>", "<tr>", "<td>", "<td rowspan=3>", "<th colspan=2>", "</table>", "<h2>", "<br>"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=60), st.sampled_from(["txt", "md", "html"]))
def test_any_text_gives_sound_passages_or_a_message(tmp_path, parts, kind):
    with suppress(InputError):
        assert all(texts(read_written(tmp_path / f"p.{kind}", "".join(parts))))


def test_a_real_regulation(shared):
    passages = read(shared / "data/policies/comar_10.09.05.05_dental_limitations.html")
    assert len(passages) == 45
    assert [lead_in[:2] for lead_in in find(passages, "(16)").lead_ins] == ["B."]


def test_a_real_plan_summary(shared):
    passages = read(shared / "data/policies/delta_dental_msu_base_plan.pdf")
    rows = [passage for passage in passages if passage.columns]
    assert len(rows) == 14 and len({row.headings for row in rows}) == 4
    assert not any(passage.lead_ins for passage in passages)


def test_a_real_booklet(shared):
    with pytest.warns(UserWarning, match=r"not read \(page 9\)"):
        passages = read_document(shared / "data/policies/aetna_medicare_eoc_2025.pdf")
    row = find(passages, "D4341 |")
    assert (len(row.columns), row.lead_ins) == (4, ())
    cut_list = [p for p in passages if p.page == 49 and p.lead_ins]
    assert len(cut_list) >= 9 and len({passage.context for passage in cut_list}) == 1
