"""HTML, Markdown and plain text."""

import pytest
from policy_files import find, read_written, texts

SAME_POLICY = {
    "policy.html": """<h1>Vision</h1><h2>Limits</h2><p>We do not pay
        for:</p><ol><li>Lenses that are:<ul><li>Tinted</li></ul></li><li>Surgery.</li></ol>
        <p>Exams are paid.</p><table><tr><th>Item<th>How often<th>Age
        <tr><td>Frames<td>Yearly<td><tr><td>Lenses<td>Twice<td>0-18</table>""",
    "policy.md": """---\nauthor: us\n---\n# Vision\n## Limits\nWe do not pay\nfor:\n
1. Lenses that are:\n   - Tinted\n2. Surgery.\n\nExams are paid.\n
| Item | How often | Age |\n|---|---|---|\n| Frames | Yearly | |\n| Lenses | Twice | 0-18 |\n""",
    "policy.txt": """VISION\n======\n\nLimits\n------\n\nWe do not pay\nfor:\n
  1. Lenses that are:\n     - Tinted\n  2. Surgery.\n\nExams are paid.\n
Item     How often   Age\n------   ---------   ---\nFrames   Yearly\nLenses   Twice       0-18\n""",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAME_POLICY)
def test_formats_agree(tmp_path, name, encoding, newline):
    content = SAME_POLICY[name].replace("\n", newline).encode(encoding)
    passages = read_written(tmp_path / name, content)
    assert [(p.text, len(p.lead_ins)) for p in passages] == [
        *(("We do not pay for:", 0), ("1. Lenses that are:", 1), ("Tinted", 2), ("2. Surgery.", 1)),
        *(("Exams are paid.", 0), ("Frames | Yearly | ", 0), ("Lenses | Twice | 0-18", 0)),
    ]
    assert {tuple(map(str.title, p.headings)) for p in passages} == {("Vision", "Limits")}
    assert passages[-1].columns == ("Item", "How often", "Age")


@pytest.fixture
def read_page(tmp_path):
    return lambda markup: read_written(tmp_path / "page.html", markup)


def test_the_site_around_a_document_is_dropped(read_page):
    page = """<head><title>Home</title><style>p {}</style></head><header>Harbor</header>
        <nav>Menu</nav><div class="breadcrumbs">Home</div><script>alert(1)</script>
        <ul><li><a href="/a">Members</a><li><a href="/b">Providers</a></ul>
        <form><div class="sidebar"><p>Exams are <del>never</del> paid once in each year.</p><p>Films
        are paid once in three years.</p></div>
        </form><p style="display: none">Old text.</p>
        <div class="accordion-body" hidden>Wigs are paid.</div><footer>Contact</footer>"""
    assert [text.split()[0] for text in texts(read_page(page))] == ["Exams", "Films", "Wigs"]
    assert "never" not in read_page(page)[0].text


def test_links_under_a_lead_in_are_items(read_page):
    page = '<p>Not paid:</p><ul><li><a href="/w">Wigs</a><li><a href="/g">Gyms</a></ul>'
    assert find(read_page(page), "Gyms").lead_ins == ("Not paid:",)


def test_a_second_paragraph_stays_in_its_item(read_page):
    page = '<p>Not paid:</p><ol type="a" start="3"><li><p>Wigs.</p><p>Also caps.</p></ol>Ask us.'
    passages = read_page(page)
    assert [p.lead_ins for p in passages[2:]] == [("Not paid:", "c. Wigs."), ()]


def test_line_breaks_ligatures_and_footnote_numbers(read_page):
    page = "<b>Limits</b><br>One ﬁll&shy;ing of<br>any kind.<br>Up to $50<sup>2</sup> a year."
    passages = read_page(page)
    assert texts(passages) == ["One filling of any kind.", "Up to $50 [2] a year."]
    assert passages[1].headings == ("Limits",)


def test_spanning_cells_and_section_rows(read_page):
    passages = read_page(
        """<table><thead><tr><td>Service<td>Age<td>Limit</thead><tr><th colspan=3>Preventive
        <tr><td rowspan=2>Fluoride<td>0-5<td>4 | year<tr><td>6-20<td>2<tr><td colspan=3>Major
        <tr><td>Crowns<td colspan=2>Not paid</table>"""
    )
    assert [(p.headings, p.text) for p in passages] == [
        (("Preventive",), "Fluoride | 0-5 | 4 / year"),
        (("Preventive",), "Fluoride | 6-20 | 2"),
        (("Major",), "Crowns | Not paid | "),
    ]


def test_tables_that_only_lay_out_text(read_page):
    page = """<table><tr><td><h2>Limits</h2><p>Not paid:</p>
        <table><tr><td>(a)<td>Wigs;<tr><td>(b)<td>Gyms.</table></table>"""
    last = read_page(page)[-1]
    assert (last.full_text, last.columns) == ("Limits\nNot paid:\n(b) Gyms.", ())


@pytest.mark.parametrize("name", ["typed.md", "typed.txt"])
def test_typed_markers_one_item_a_line(tmp_path, name):
    typed = (
        "A. Not paid:\n(1) Wigs of:\n    (a) hair;\n    (b) wool.\n(2) Gyms.\nB. Exams are paid.\n"
    )
    assert [len(p.lead_ins) for p in read_written(tmp_path / name, typed)] == [0, 1, 2, 2, 1, 0]


def test_text_with_a_paragraph_on_each_line(tmp_path):
    lines = ["Exams are paid.  So are films.", "We pay for one pair of lenses a year.", "No wigs."]
    assert texts(read_written(tmp_path / "a.txt", "\n".join(lines))) == [
        " ".join(line.split()) for line in lines
    ]


@pytest.mark.parametrize("separator", ["\t", " | "])
def test_text_tables_with_separators(tmp_path, separator):
    rows = [["Code", "Limit", "Age"], ["V2020", "One a year", ""], ["V2100", "", "0-20"]]
    passages = read_written(tmp_path / "a.txt", "\n".join(map(separator.join, rows)))
    assert texts(passages) == list(map(" | ".join, rows[1:]))


def test_form_feeds_are_pages(tmp_path):
    bodies = ["Exams are paid when the", "member asks.", "Wigs are not."]
    pages = [f"Handbook\n\n{body}" + "\n" * 30 + f"Page {n}" for n, body in enumerate(bodies, 1)]
    passages = read_written(tmp_path / "a.txt", "\f".join(pages))
    assert [(p.page, p.text) for p in passages] == [(1, " ".join(bodies[:2])), (3, bodies[2])]


@pytest.mark.parametrize(
    "box",
    [
        "<details><summary>Not covered</summary><p>Wigs.</p></details>",
        '<div class="callout"><h3>Not covered</h3><p>Wigs.</p></div>',
        "<table><caption>Not covered</caption><tr><td>Wigs<td>A9282</table>",
        "<p><b>Table 2. Not covered</b></p><table><tr><td>Wigs<td>A9282</table>",
        "<dl><dt>Not Covered</dt><dd>Wigs.</dd></dl>",
    ],
)
def test_a_title_ends_with_its_box_or_table(read_page, box):
    passages = read_page(f"<h2>Benefits</h2>{box}<p>Exams are paid.</p>")
    assert "not covered" in find(passages, "Wigs").context.lower()
    assert passages[-1].full_text == "Benefits\nExams are paid."


@pytest.mark.parametrize(
    "panel",
    [
        "<div><header><h2>Paid</h2></header><p>Exams.</p></div>",
        "<h2><button>Paid</button></h2><p>Exams.</p>",
        '<h2><a aria-controls="p2">Paid</a></h2><div id="p2" hidden>Exams.</div>',
    ],
)
def test_panels_keep_their_titles_and_text(read_page, panel):
    assert read_page(f"<h2>Not paid</h2><p>Wigs.</p>{panel}")[-1].full_text == "Paid\nExams."


def test_a_table_made_of_roles(read_page):
    def row(role, *cells):
        return "<div role=row>" + "".join(f"<span role={role}>{x}</span>" for x in cells) + "</div>"

    rows = row("columnheader", "Aid", "How often") + row("cell", "V5014<sup>a</sup>", "Yearly")
    (passage,) = read_page(f"<div role=table>{rows}</div>")
    assert passage.full_text == "Aid | How often\nV5014 [a] | Yearly"


def test_preformatted_text_is_read_as_plain_text(read_page):
    text = "We pay for lenses for each of our\nMedicaid members and for an exam\nwhen asked."
    assert texts(read_page(f"<pre>{text}</pre>")) == [" ".join(text.split())]


def test_a_picture_of_a_table_is_named_and_uses_up_its_lead_in(read_page):
    page = '<p>Not paid:</p><img src="/x/limits-table.png"><p>Exams are paid.</p><img src="us.png">'
    with pytest.warns(UserWarning, match="a picture or embedded file is not read"):
        assert read_page(page)[-1].lead_ins == ()


def test_a_sentence_across_a_table_ends_the_section_if_it_announces_rows(read_page):
    page = """<table><tr><th>Code<th>Aid<tr><td colspan=2>Not paid<tr><td>V5095<td>Implant
        <tr><td colspan=2>The codes below are paid for children.<tr><td>V5014<td>Repair</table>"""
    _, sentence, row = read_page(page)
    assert (row.headings, row.lead_ins) == ((), (sentence.text,))


def test_a_list_set_in_columns_gives_a_passage_for_each_item(read_page):
    title = "What we never pay for (This list is not complete. See your contract.)"
    page = f"""<table><tr><td colspan=2><b>{title}</b>
        <tr><td><ul><li>Wigs<li>Gyms</ul><td><ul><li>Spas</ul></table>
        <table><tr><th>Paid<th>Not paid<tr><td><ul><li>Exams</ul><td><ul><li>Cords</ul></table>"""
    assert [p.full_text for p in read_page(page)] == [
        *(f"{title}\n{item}" for item in ("Wigs", "Gyms", "Spas")),
        *("Paid\nExams", "Not paid\nCords"),
    ]
