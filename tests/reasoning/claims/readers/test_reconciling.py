import pytest
from benefitgraph.kg.errors import InputError
from claim_files import read, values, write
from hypothesis import given, settings
from hypothesis import strategies as st

HEADER = "member_id,dos,claim_id,line,code,units,amount,status,original_claim_id,claim_frequency"


def file(path, *rows, header=HEADER):
    return write(path, header, *(f"m,2025-01-10,{row}" for row in rows))


CASES = {
    "denied and void lines": (
        ["a,1,X,1,5,denied", "b,1,X,1,5,void", "c,1,X,1,5,paid"],
        ["c 1 500"],
    ),
    "a denial leaves the payment": (["a,1,X,1,0,denied", "a,1,X,1,5,paid"], ["a 1 500"]),
    "a void undoes its own line": (["a,1,X,1,5", "a,2,Y,1,6", "a,1,X,1,0,void"], ["a 1 600"]),
    "a reversal on another claim": (["a,1,X,1,5", "b,1,X,-1,-5", "c,1,X,1,5"], ["c 1 500"]),
    "only the amount is negative": (["a,1,X,1,5", "b,1,X,,(5.00)"], []),
    "the same amount is preferred": (["a,1,X,1,4", "b,1,X,1,5", "c,1,X,-1,-5"], ["a 1 400"]),
    "the named claim is preferred": (["a,1,X,1,5", "b,1,X,1,5", "c,1,X,-1,-5,,b"], ["a 1 500"]),
    "reversed and paid again": (["a,1,X,1,5", "a,1,X,-1,-5", "a,1,X,1,5"], ["a 1 500"]),
    "reversed and paid less": (["a,1,X,1,5", "a,1,X,-1,-5", "a,1,X,1,4"], ["a 1 400"]),
    "some of the units": (["a,1,X,3,15", "b,1,X,-1,-5"], ["a 2 1000"]),
    "some of the money": (["a,1,X,1,15", "b,1,X,1,-5"], ["a 1 1000"]),
    "one reversal for two lines": (["a,1,X,1,5", "a,2,X,1,5", "b,1,X,-2,-10"], []),
    "the original is marked too": (
        ["a,1,X,1,5,void", "a,1,X,-1,-5,void", "b,1,X,1,5"],
        ["b 1 500"],
    ),
    "no original": (["a,1,X,-1,-5", "b,1,Y,1,5"], ["b 1 500"]),
    "a replacement": (["a,1,X,1,5", "a,2,Y,1,5", "b,1,Z,1,7,,a"], ["b 1 700"]),
    "a chain of replacements": (["c,1,X,1,5", "b,1,X,1,6,,c", "a,1,X,1,7,,b"], ["a 1 700"]),
    "two replacements of one claim": (["a,1,X,1,5", "b,1,X,1,6,,a", "c,1,X,1,7,,a"], ["c 1 700"]),
    "a denied replacement": (["a,1,X,1,5", "b,1,X,1,6,denied,a"], ["a 1 500"]),
    "an original that names itself": (["a,1,X,1,5,,a", "b,1,X,1,5,,b"], ["a 1 500", "b 1 500"]),
    "a replacement with the same id": (["a,1,X,1,5,,,1", "a,1,X,1,6,,,7"], ["a 1 600"]),
    "a void claim": (["a,1,X,1,5", "a,2,Y,1,5", "c,1,X,1,5", "b,1,X,1,5,,a,8"], ["c 1 500"]),
    "a reversal with its replacement": (
        ["a,1,X,1,5", "b,1,X,-1,-5,,a", "c,1,X,1,4,,a", "d,1,X,1,5"],
        ["c 1 400", "d 1 500"],
    ),
    "a corrected line": (["a,1,X,1,5", "a,2,Y,1,5", "a,2,Z,1,6,corrected"], ["a 1 500", "a 1 600"]),
    "a numbered line twice": (["a,1,X,1,5", "a,1,X,1,5"], ["a 1 500"]),
}


@pytest.mark.parametrize("case", CASES)
def test_what_stays_live(tmp_path, case):
    rows, expected = CASES[case]
    forward, backward = file(tmp_path / "a.csv", *rows), file(tmp_path / "b.csv", *rows[::-1])
    apart = [file(tmp_path / f"{n}.csv", row) for n, row in enumerate(rows)]
    # Files of one row each cannot show that a row was paid twice.
    for paths in [forward, backward, [forward, backward], *([apart] * (len({*rows}) == len(rows)))]:
        lines, notes = read(paths)
        assert [f"{x['claim_id']} {x['units']:.0f} {x['amount_cents']}" for x in lines] == expected
        assert notes.lines_read == len(lines) + sum(notes.left_out.values())


def test_a_reversal_leaves_other_teeth_alone(tmp_path):
    header = "member_id,service_date,claim_id,code,tooth,units"
    path = file(tmp_path / "a.csv", "a,X,3,1", "a,X,4,1", "a,X,4,-1", "a,X,5,-1", header=header)
    assert values(path, "tooth") == ["3"]


@pytest.mark.parametrize("columns", ["claim_id,code", "note,code"])
def test_without_line_numbers_equal_rows_of_one_file_are_two_lines(tmp_path, columns):
    header = f"member_id,service_date,{columns}"
    first = file(tmp_path / "a.csv", "c,X", "c,X", "c,Y", header=header)
    second = file(tmp_path / "b.csv", "c,Z", "c,Y", "c,X", header=header)
    assert values(first, "code") == ["X", "X", "Y"]
    assert values([first, second], "code") == ["X", "X", "Y", "Z"]
    assert len(set(values([first, second], "claim_id", "line"))) == 4


def test_a_line_with_no_number_follows_those_that_have_one(tmp_path):
    assert values(file(tmp_path / "a.csv", "a,,X,1,5", "a,1,Y,1,5"), "code", "line") == [
        ("Y", 1),
        ("X", 2),
    ]


def test_copies_fill_each_others_blanks(tmp_path):
    first = file(tmp_path / "a.csv", "a,1,X,1,5")
    second = file(tmp_path / "b.csv", "a,X,9", header="member_id,service_date,claim_id,code,billed")
    assert values([first, second], "amount_cents", "billed_cents") == [(500, 900)]


def test_copies_that_disagree_are_refused(tmp_path):
    paths = [
        file(tmp_path / "a.csv", "a,1,X,1,5", "b,1,X,1,5"),
        file(tmp_path / "b.csv", "a,1,X,1,6"),
    ]
    message = r'a\.csv, row 2: .* "a" is also in .*b\.csv, row 2, where amount is 6\.00, not 5\.00'
    with pytest.raises(InputError, match=message):
        read(paths)
    lines, notes = read(paths, rejects=tmp_path / "rejects.csv")
    assert ([line["claim_id"] for line in lines], notes.rejected_rows) == (["b"], 2)


ROW = st.tuples(
    st.sampled_from("XY"),
    st.sampled_from(["1,5", "2,10", "-1,-5", "1,-2"]),
    st.sampled_from(["paid", "paid", "denied", "void"]),
    st.sampled_from(["", "", "c0", "c1"]),
)


@settings(max_examples=40)
@given(rows=st.lists(ROW, min_size=1, max_size=8), random=st.randoms())
def test_neither_order_nor_overlap_of_files_matters(tmp_path, rows, random):
    rows = [f"c{n // 2},{n % 2},{','.join(row)}" for n, row in enumerate(rows)]
    expected, _ = read(file(tmp_path / "whole.csv", *rows))
    assert all(line["units"] > 0 and line["amount_cents"] >= 0 for line in expected)
    random.shuffle(rows)
    end = random.randint(0, len(rows))
    start = random.randint(0, end)
    paths = [file(tmp_path / "a.csv", *rows[:end]), file(tmp_path / "b.csv", *rows[start:])]
    lines, notes = read(paths)
    assert lines == expected
    assert notes.lines_read == len(lines) + sum(notes.left_out.values())
