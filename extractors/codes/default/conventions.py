"""Coding conventions that concern a note as a whole."""

from typing import NamedTuple

from ..code_system import CodeSystem
from .kinds import kinds
from .titles import stated_stems
from .weighing import Finding

_ESTABLISHED = 0.45
_REPLACED = 0.35


class _Convention(NamedTuple):
    """When codes starting with each of `given` are found, `code` stands in for `replaces`."""

    given: tuple[tuple[str, ...], ...]
    code: str | None
    replaces: tuple[str, ...]


def _rule(given: str, code: str | None, replaces: str = "") -> _Convention:
    parts = tuple(tuple(part.split("|")) for part in given.split())
    return _Convention(parts, code, tuple(replaces.split()))


# In order: a rule sees what those before it did.
_CONVENTIONS = {
    "icd9cm": [
        _rule("401 585", "403.90", "401.9 401.1"),
        _rule("403.90 585.5|585.6", "403.91", "403.90"),
        _rule("995.92", None, "995.91"),
        _rule("995.91 584|518.81|785.52", "995.92", "995.91"),
        _rule("038", None, "790.7"),
        _rule("584|585", None, "586 593.9"),
        _rule("428.2|428.3|428.4", None, "428.9"),
        _rule("250.1|250.2|250.4|250.5|250.6|250.7|250.8", None, "250.00 250.01 250.02 250.03"),
        _rule("250", None, "790.29"),
        _rule("357.2", None, "356.9"),
        _rule("491.2", None, "496"),
        _rule("481|482|483|507.0|997.31", None, "486"),
        _rule("280|281|283|285.1|285.2", None, "285.9"),
        _rule("345", None, "780.39"),
        _rule("574.0|574.1", None, "574.20 575.0 575.10"),
        _rule("540", None, "541"),
        _rule("540.1", None, "540.0"),
        _rule("456.0 571", "456.20", "456.0"),
        _rule("456.1 571", "456.21", "456.1"),
        _rule("578.9|578.0|578.1 456.0|456.20|531.4|532.4|562.12", None, "578.9 578.0 578.1"),
        _rule("600.00 788.2", "600.01", "600.00"),
        _rule("414.01 V45.81", "414.00", "414.01"),
        _rule("852", None, "430 432.1"),
        _rule("42.33|44.43", None, "45.13"),
        _rule("51.85|51.87|51.88", None, "51.10"),
        _rule("14|15|16|17|18|190|191|192|193|194|196|197|198|20", None, "199.1 239.9"),
        _rule("36.11|36.12|36.13|36.14|36.15", None, "36.10"),
        _rule("96.72", None, "96.71"),
        _rule("51.23", None, "51.22"),
        _rule("47.01", None, "47.09"),
        _rule("45.16", None, "45.13"),
        _rule("45.25|45.42", None, "45.23"),
        _rule("35.21|35.05", None, "35.22"),
        _rule("37.83", None, "37.80"),
    ],
    "icd10cm": [
        _rule("I10 N18", "I12.9", "I10"),
        _rule("I12.9 N18.5|N18.6", "I12.0", "I12.9"),
        _rule("I10 I50", "I11.0", "I10"),
        _rule("I12.9 I50", "I13.0", "I12.9"),
        _rule("I12.0 I50", "I13.2", "I12.0"),
        _rule("E11 N18", "E11.22", "E11.9"),
        _rule("E10 N18", "E10.22", "E10.9"),
        _rule("E10", None, "E11.9"),
        _rule("E10|E11", None, "R73.9"),
        _rule("E10.4|E11.4", None, "G62.9"),
        _rule("A40|A41", None, "R78.81"),
        _rule("R65.21", None, "R65.20"),
        _rule("N17|N18", None, "N19 N28.9"),
        _rule("J13|J14|J15|J69.0", None, "J18.9"),
        _rule("D50|D51|D59|D62|D63", None, "D64.9"),
        _rule("G40", None, "R56.9"),
        _rule("K35", None, "K37"),
        _rule("I85.01 K70|K74", "I85.11", "I85.01"),
        _rule("I85.00 K70|K74", "I85.10", "I85.00"),
        _rule("N40.0 R33", "N40.1", "N40.0"),
        _rule("S06", None, "I60.9 I62.00"),
        _rule("C0|C1|C2|C3|C4|C5|C6|C70|C71|C72|C73|C74|C81|C82|C83|C9", None, "C80.1 D49.9"),
    ],
}


def apply_conventions(findings: dict[str, Finding], system: CodeSystem) -> None:
    if system.name == "icd9cm":
        _one_kind_of_diabetes(findings, system)
    for rule in _CONVENTIONS[system.name]:
        grounds = [_best(findings, starts) for starts in rule.given]
        if not all(ground and ground.score >= _ESTABLISHED for ground in grounds):
            continue
        if rule.code and rule.code in system:
            found = [ground for ground in grounds if ground]
            score = min(ground.score for ground in found)
            if rule.code not in findings or findings[rule.code].score < score:
                findings[rule.code] = Finding(score, [ground.spans[0] for ground in found])
        for code in findings.keys() & rule.replaces:
            findings[code].score *= _REPLACED
    _prefer_stated_detail(findings, system)


def _best(findings: dict[str, Finding], starts: tuple[str, ...]) -> Finding | None:
    """Three digits, or two, start a diagnosis; two and a dot start a procedure."""
    found = (
        finding
        for code, finding in findings.items()
        if code.startswith(starts) and (code[2] == ".") == (starts[0][2:3] == ".")
    )
    return max(found, key=lambda finding: finding.score, default=None)


def _prefer_stated_detail(findings: dict[str, Finding], system: CodeSystem) -> None:
    """A note that once says "acute systolic heart failure" means it by "heart failure" too."""
    words = {
        code: stated_stems(system.label(code))
        for code, finding in findings.items()
        if finding.score >= _ESTABLISHED and "symptom" not in kinds(system.name, code)
    }
    vague = [
        code
        for code in words
        for other in words
        if system.category(code) == system.category(other)
        and (words[code] < words[other] or _is_unspecified_beside(code, other, system))
    ]
    for code in set(vague):
        findings[code].score *= _REPLACED


def _is_unspecified_beside(code: str, other: str, system: CodeSystem) -> bool:
    return code[3:5] == ".9" != other[3:5] and "unspecified" in system.label(code).lower()


def _one_kind_of_diabetes(findings: dict[str, Finding], system: CodeSystem) -> None:
    """The fifth digit of 250 is the patient's: 1 for type 1, plus 2 if uncontrolled."""
    codes = [c for c, found in findings.items() if c[:4] == "250." and found.score >= _ESTABLISHED]
    digit = 0
    for code in codes:
        digit |= int(code[-1])
    for code in codes:
        right = f"{code[:-1]}{digit}"
        if right != code and right in system:
            found = findings[code]
            if right not in findings or findings[right].score < found.score:
                findings[right] = Finding(found.score, found.spans)
            found.score *= _REPLACED
