import textwrap
from datetime import date

import pytest
from benefitgraph.kg.errors import InputError
from claim_files import read, values

ISA = (
    "ISA*00*          *00*          *ZZ*SENDER         *ZZ*PAYER          "
    "*250301*0900*^*00501*000000007*0*T*:~GS*HC*S*P*20250301*0900*7*X*005010X224A2~"
)
SUBSCRIBER = "HL*2*1*22*1~NM1*IL*1*OKAFOR*ADA****MI*S100~DMG*D8*19800203*F~"


def interchange(body, sent="20250301"):
    return (
        f"{ISA}ST*837*1~BHT*0019*00*1*{sent}*0900*CH~HL*1**20*1~NM1*85*2*ELM DENTAL*****XX*B1~"
        f"{SUBSCRIBER}{body}SE*1*1~GE*1*7~IEA*1*000000007~"
    )


def claim(name, frequency=1, more="", day="20250210", charge=80):
    return f"CLM*{name}*80***11:B:{frequency}~DTP*472*D8*{day}~{more}LX*1~SV3*AD:D1110*{charge}~"


def saved(path, text):
    path.write_text(text)
    return path


FAMILY = interchange(
    claim("A", more="REF*G1*PA9~NM1*82*1*ROE*JO****XX*R1~")
    + "LX*2~SV3*AD:D4341*200*22*10**2~DTP*472*D8*20250211~NM1*82*1*POE*AL****XX*R2~"
    + "HL*3*2*23*0~NM1*QC*1*OKAFOR*Obi~DMG*D8*20150607*M~"
    + claim("B", more="SBR*S*01~NM1*IL*1*X*Y****MI*OTHER~REF*G1*THEIRS~NM1*82*1~")
    + "TOO*JP*A*O:M~TOO*JO*54*M:O~"
)
NAMES = [
    "member_id",
    "service_date",
    "code",
    "units",
    "billed_cents",
    "rendering_provider_id",
    "place",
    "prior_auth",
    "tooth",
    "surface",
    "quadrant",
]
LINES = [
    ("S100", date(2025, 2, 10), "D1110", 1.0, 8000, "R1", "11", True, None, None, None),
    ("S100", date(2025, 2, 11), "D4341", 2.0, 20000, "R2", "22", True, None, None, "UR"),
    (
        "S100/OBI/20150607",
        date(2025, 2, 10),
        "D1110",
        1.0,
        8000,
        "B1",
        "11",
        False,
        "A|B",
        "MO",
        None,
    ),
]


@pytest.mark.parametrize(
    "text",
    [
        FAMILY,
        FAMILY.replace("~", "~\r\n"),
        FAMILY.replace("~", "\n"),
        FAMILY.translate(str.maketrans("*:~", "|>!")),
        FAMILY.translate(str.maketrans("*:~", "\x1d\x1f\x1c")),
        "\n".join(textwrap.wrap(FAMILY, 80, drop_whitespace=False, break_on_hyphens=False)),
        FAMILY.removeprefix(ISA).replace(":", ">"),
        FAMILY + "\n" + FAMILY.translate(str.maketrans("*:~", "|>!")),
    ],
    ids=["plain", "lines", "newline", "other", "control", "wrapped", "bare", "joined"],
)
@pytest.mark.parametrize("block", [350, 100_000])
def test_a_family_under_any_delimiters(tmp_path, monkeypatch, text, block):
    module = "benefitgraph.reasoning.claims.readers.formats.x12_segments"
    monkeypatch.setattr(f"{module}._BLOCK_CHARACTERS", block)
    path = saved(tmp_path / "claims.txt", text)
    assert values(path, *NAMES) == LINES
    assert "amount_cents" not in read(path)[0][0]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (claim("A", 7, "REF*F8*PAYER1~", charge=70), [("A", 7000), ("A", 9000)]),
        (claim("B", 7, "REF*F8*PAYER1~", charge=70), [("A", 9000), ("B", 7000)]),
        (claim("A", 8, "REF*F8*PAYER1~"), [("A", 9000)]),
        (claim("A", 7, charge=70) + claim("A", 8), [("A", 9000)]),
        (claim("A"), [("A", 8000), ("A", 9000)]),
    ],
)
def test_replacements_and_voids_leave_other_visits_of_the_account(tmp_path, later, expected):
    saved(tmp_path / "z.edi", interchange(claim("A") + claim("A", day="20250220", charge=90)))
    saved(tmp_path / "a.edi", interchange(later, sent="20250401"))
    assert values(tmp_path, "claim_id", "billed_cents") == expected


def test_a_claim_sent_anew_after_its_void_stands(tmp_path):
    sent = [claim("A"), claim("A", 8), claim("A", charge=60)]
    text = "".join(interchange(body, f"2025030{n}") for n, body in enumerate(sent, 1))
    assert values(saved(tmp_path / "c.edi", text), "billed_cents") == [6000]


def test_an_estimate_is_not_a_claim(tmp_path):
    estimate = "CLM*E*80***11:B:1" + "*" * 14 + "PB~LX*1~SV3*AD:D2750*900~"
    lines, notes = read(saved(tmp_path / "c.edi", interchange(estimate + claim("A"))))
    assert ([line["claim_id"] for line in lines], sum(notes.left_out.values())) == (["A"], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FAMILY.partition("SE*1")[0], "has no SE segment"),
        (FAMILY.replace("ST*837", "ST*835"), "X12 835, not claims"),
        (FAMILY.replace("SV3", "SV2"), "institutional"),
        (FAMILY[:60], "ISA segment is damaged"),
        (interchange(claim("A", day="20251340")), r'segment 12: DTP\*472 "20251340" is not a date'),
        (interchange("CLM*A*80~"), "has no service line"),
        (interchange(claim("A") + "TOO*ZZ*11~"), "not a tooth in a known numbering"),
    ],
    ids=range(7),
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path / "c.edi", text))


@pytest.mark.parametrize(
    ("name", "lines_read", "members", "codes", "billed"),
    [
        ("837D_edifabric", 2, 1, "D2150 D1110", 15000),
        ("837P_all_fields", 4, 1, "99299 87099 99214 86663", 10000),
        ("837P_commercial_replacement", 4, 1, "99213 87070 99214 86663", 10000),
        ("837P_imsweb_valid", 2, 2, "99211 478331", 2450),
        ("837P_imsweb_many_claims", 820, 2, "99211 478331", 2450),
        ("837P_multi_tran", 7, 3, "98940 00142 00142 99213 87070 99214 86663", 189950),
    ],
)
def test_published_samples(shared, name, lines_read, members, codes, billed):
    lines, notes = read(shared / f"data/claims/x12/{name}.edi")
    assert notes.lines_read == lines_read
    assert len({line["member_id"] for line in lines}) == members
    assert [line["code"] for line in lines] == codes.split()
    assert sum(line["billed_cents"] for line in lines) == billed


def test_details_of_published_samples(shared):
    folder = shared / "data/claims/x12"
    dental = values(folder / "837D_edifabric.edi", "birth_date", "service_date", "tooth", "surface")
    assert dental[0] == (date(1992, 5, 1), date(2006, 10, 29), "12", "MO")
    names = ["birth_date", "service_date", "provider_id", "modifiers", "prior_auth", "diagnoses"]
    assert values(folder / "837P_all_fields.edi", *names)[0] == (
        date(1973, 5, 1), date(2005, 3, 14), "9876543210", "26|27|28|29", True,
        "icd10cm:J03.00|icd10cm:Z11.59",
    )  # fmt: skip
    assert (
        values(folder / "837P_imsweb_valid.edi", "diagnoses")[0]
        == "icd9cm:890.1|icd9cm:872.00|icd9cm:555.9"
    )
    assert values(folder / "837P_multi_tran.edi", "units", "place")[1] == (1.0, "22")


def test_endless_diagnoses_are_refused(tmp_path):
    path = saved(tmp_path / "c.edi", interchange(claim("A", more="HI*ABK:E119~" * 300)))
    with pytest.raises(InputError, match="diagnoses are past the limit"):
        read(path)
