import csv
import gzip
import io
from datetime import datetime

import pytest
import xlsxwriter
from benefitgraph.kg.errors import InputError
from benefitgraph.kg.files import delimited
from benefitgraph.kg.files.tables import read_table
from hypothesis import given, settings
from hypothesis import strategies as st

COLUMNS = {"code": ["HCPCS/CPT Code"], "label": ["*description"], "note": []}
PLAIN = "code,label\n00100,Café\nD1110,Cleaning\n"
CELLS = [{"code": "00100", "label": "Café"}, {"code": "D1110", "label": "Cleaning"}]


def rows(path):
    return list(read_table(path, COLUMNS, required=["code", "label"]))


def saved(folder, data):
    (folder / "table.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / "table.csv"


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", ",\n")),
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(PLAIN.encode(), mtime=0),
        PLAIN.rstrip(),
        PLAIN.replace("D1110", "code,label\nD1110"),
        PLAIN.replace("code,label", '"HCPCS/\nCPT code", Long Description '),
    ],
)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, data):
    assert [row.cells for row in rows(saved(tmp_path, data))] == CELLS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    path = saved(tmp_path, '"Copyright,\nsomeone"\n\ncode,label\na,"two\nlines"\n\n,\n  \nb,x\n')
    assert [(row.number, row.cells["code"]) for row in rows(path)] == [(4, "a"), (8, "b")]


def test_a_short_row_ends_in_blanks(tmp_path):
    (row,) = rows(saved(tmp_path, "code,label,note\na,b"))
    assert row.cells == {"code": "a", "label": "b", "note": ""}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("Title\ncode,name\n", 'no column was found for label.*"code", "name"'),
        ("code,label\na,b\nc,1,200\n", "row 3: it has 3 cells but the header has 2"),
        ('code,label\na,"open\nb,c\nd,e\n', "row 2: a quotation mark is never closed"),
        ('code,label\na,"open\nb,"c"\n', "row 2: a quotation mark is never closed"),
        ("code,label,Code\na,b,c\n", 'two columns are headed "code"'),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], "damaged or cut short"),
        (b"\x89PNG\0\0\0\x01", "not text"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
    ],
)
def test_refusals_name_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        rows(saved(tmp_path, data))


def test_a_gzip_bomb_is_refused(tmp_path):
    with pytest.raises(InputError, match="unpacks to more than"):
        rows(saved(tmp_path, gzip.compress(b"code,label\n" + (b"," * 999 + b"\n") * 60_000)))


@settings(max_examples=60)
@given(
    table=st.lists(st.tuples(st.text("ab1", min_size=1), st.text('x," \n;é')), max_size=12),
    block=st.integers(1, 60),
)
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, table, block):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    text = io.StringIO()
    csv.writer(text).writerows([("code", "label"), *table])
    found = [(row.number, *row.cells.values()) for row in rows(saved(tmp_path, text.getvalue()))]
    assert found == [(n, code, label.strip()) for n, (code, label) in enumerate(table, 2)]


def test_every_sheet_with_the_header_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        first, second = book.add_worksheet("One"), book.add_worksheet("Two")
        first.write_row("C3", ["code", "label"])
        first.write_row("C5", [99213, datetime(2025, 1, 2)])
        second.write_row("A1", ["label", "code"])
        second.write_row("A2", ["x", "007"])
    assert [(row.place.partition(", ")[2], row.cells) for row in rows(tmp_path / "book.xlsx")] == [
        ('sheet "One", row 5', {"code": "99213", "label": "2025-01-02 00:00:00"}),
        ('sheet "Two", row 2', {"code": "007", "label": "x"}),
    ]


@pytest.mark.parametrize(
    ("cell", "message"), [("B2", "row 2: .* holds an error"), ("XFD1000000", "spans more than")]
)
def test_unsound_workbooks_are_refused(tmp_path, cell, message):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["code", "label"])
        sheet.write_formula(cell, "=NA()", None, "#N/A")
    with pytest.raises(InputError, match=message):
        rows(tmp_path / "book.xlsx")


def test_tables_as_cms_publishes_them(shared):
    codes = shared / "data/codes"
    columns = {"code": ["HCPCS/CPT code", "HCPC"]}
    limits = list(read_table(next(codes.glob("MCR_MUE*")), columns, required=["code"]))
    assert (len(limits), limits[0].number, limits[0].cells) == (15_095, 3, {"code": "0001U"})
    first = next(read_table(next(codes.glob("HCPC*.xlsx")), columns, required=["code"]))
    assert (first.number, first.cells) == (9, {"code": "A1"})
