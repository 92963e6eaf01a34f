from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from policy_files import find, read_written, texts

W = nsdecls("w")


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read_back(document, tmp_path):
    def read():
        document.save(file := BytesIO())
        return read_written(tmp_path / "policy.docx", file.getvalue())

    return read


def add_xml(document, content):
    document.element.body.insert(-1, parse_xml(f"<w:p {W}>{content}</w:p>"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_automatic_numbers_are_written_out_and_restart(document, read_back):
    forms = [("upperLetter", "%1."), ("decimal", "(%2)"), ("lowerRoman", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{i}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for i, (form, text) in enumerate(forms)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = document.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="70">{levels}</w:abstractNum>')
    )
    for number, extra in ((70, ""), (71, restart)):
        definition = f'<w:num {W} w:numId="{number}"><w:abstractNumId w:val="70"/>{extra}</w:num>'
        numbering.append(parse_xml(definition))
    items = [(70, 0), (70, 1), (70, 2), (70, 2), (70, 1), (70, 0), (70, 1), (71, 0)]
    for number, level in items:
        marker = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
        add_xml(document, f"<w:pPr>{marker}</w:pPr>{run('Text.')}")
    passages = read_back()
    assert " ".join(p.text.split()[0] for p in passages) == "A. (1) (i) (ii) (2) B. (1) A."
    assert [len(p.lead_ins) for p in passages] == [level for _, level in items]


def test_heading_and_list_styles(document, read_back):
    document.sections[0].header.paragraphs[0].text = "Harbor Mutual"
    document.add_paragraph("Limits\t2", document.styles.add_style("toc 1", 1))
    document.add_heading("Vision", 1)
    document.add_heading("Limits", 2)
    document.add_paragraph("Not paid:")
    document.add_paragraph("Lenses", "List Bullet")
    document.add_paragraph("Tinted", "List Bullet 2")
    document.add_heading("Dental", 1)
    paragraph = document.add_paragraph()
    paragraph.add_run("Crowns:", "Strong")
    paragraph.add_run(" one a year.")
    passages = read_back()
    assert len(passages) == 4
    assert find(passages, "Tinted").context == "Vision\nLimits\nNot paid:\nLenses\n"
    assert passages[-1].headings == ("Dental", "Crowns")


def test_tracked_changes_are_accepted(document, read_back):
    deleted = "<w:del><w:r><w:delText>three</w:delText></w:r></w:del>"
    moved = f"<w:moveFrom>{run('Wigs are paid.')}</w:moveFrom>"
    add_xml(document, f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('We pay for ')}{deleted}")
    add_xml(document, f"<w:ins>{run('two')}</w:ins>{run(' hidden', '<w:vanish/>')}{run(' exams.')}")
    add_xml(document, moved + run("Gyms are paid.", "<w:strike/>"))
    assert texts(read_back()) == ["We pay for two exams."]


def test_merged_cells(document, read_back):
    rows = [["Service", "Age", "Limit"], ["Preventive", "", ""], ["Fluoride", "0-5", "4"]]
    rows += [["", "6-20", "2"], ["Deleted", "1", "1"]]
    table = document.add_table(len(rows), 3)
    table.cell(1, 0).merge(table.cell(1, 2))
    table.cell(2, 0).merge(table.cell(3, 0))
    for row, values in zip(table.rows, rows, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            if value:
                cell.text = value
    table.rows[4]._tr.insert(0, parse_xml(f"<w:trPr {W}><w:del/></w:trPr>"))
    assert [p.full_text for p in read_back()] == [
        f"Preventive\nService | Age | Limit\nFluoride | {rest}" for rest in ("0-5 | 4", "6-20 | 2")
    ]


def test_pages_come_from_where_word_last_broke_them(document, read_back):
    add_xml(document, run("First."))
    add_xml(document, "<w:r><w:lastRenderedPageBreak/><w:t>Second.</w:t></w:r>")
    assert [passage.page for passage in read_back()] == [1, 2]


def test_a_text_box_is_read_once(document, read_back):
    box = f"<w:txbxContent><w:p>{run('Wigs are not paid.')}</w:p></w:txbxContent>"
    choice = f"<m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback>"
    add_xml(document, f'<w:r><m:AlternateContent xmlns:m="m">{choice}</m:AlternateContent></w:r>')
    assert texts(read_back()) == ["Wigs are not paid."]


def test_footnotes_follow_the_text(document, read_back):
    note = f'<w:footnote w:id="5"><w:p>{run("Adults only.")}</w:p></w:footnote>'
    name = docx.opc.packuri.PackURI("/word/footnotes.xml")
    part = docx.opc.part.Part(name, "text/xml", f"<w:footnotes {W}>{note}</w:footnotes>".encode())
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    add_xml(document, run("Up to $50.") + '<w:r><w:footnoteReference w:id="5"/></w:r>')
    assert texts(read_back()) == ["Up to $50. [1]", "[1] Adults only."]


def test_a_clause_in_a_heading_style_stays_a_passage(document, read_back):
    clause = "We pay for one pair of lenses in each year for a member who is under 21."
    document.add_heading("Benefits", 1)
    document.add_heading("Not covered", 2)
    document.add_paragraph("Wigs.")
    document.add_heading(clause, 2)
    document.add_paragraph("Ask us first.")
    assert find(read_back(), clause).headings == ("Benefits",)


def test_a_header_row_that_only_the_table_style_makes_bold(document, read_back):
    table = document.add_table(2, 2, "Light Grid")
    for cell, text in zip(table._cells, ["Aid", "How often", "Cane", "Yearly"], strict=True):
        cell.text = text
    assert [p.full_text for p in read_back()] == ["Aid | How often\nCane | Yearly"]


def test_a_large_picture_is_named_and_uses_up_its_lead_in(document, read_back):
    Image.new("L", (40, 20)).save(picture := BytesIO(), "png")
    document.add_picture(picture, docx.shared.Pt(60))
    document.add_paragraph("Not paid:")
    document.add_picture(picture, docx.shared.Pt(400))
    document.add_paragraph("Exams are paid.")
    with pytest.warns(UserWarning, match="a picture or embedded file is not read"):
        assert read_back()[-1].lead_ins == ()
