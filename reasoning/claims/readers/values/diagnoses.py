"""Diagnosis codes, written with or without the dot, as `icd9cm:250.01` or `icd10cm:E11.9`."""

import re
from datetime import date

from .cell import Unreadable, label, split_list

ICD9, ICD10 = "icd9cm", "icd10cm"
ICD10_START = date(2015, 10, 1)

_SHAPES = {
    ICD9: re.compile(r"(\d{3}|V\d\d|E(?:0[0-3]|[89]\d)\d)\.?(\d{0,2})", re.ASCII),
    ICD10: re.compile(r"([A-Z]\d[0-9A-Z]|QA\d)\.?([0-9A-Z]{0,4})", re.ASCII),
}
_PREFIX = re.compile(r"ICD-?(9|10)(?:-?CM)?:(.*)")
_LOST_ZEROS = re.compile(r"\d{1,2}\.\d{1,2}", re.ASCII)
_DECIMAL_COMMA = re.compile(r"(?<![^|])(\d{1,3}),(\d{1,2})(?![^|])")
_SYSTEM_NAMES = {
    **dict.fromkeys(("9", "09", "ICD9", "ICD9CM"), ICD9),
    **dict.fromkeys(("0", "10", "ICD10", "ICD10CM"), ICD10),  # 0 is the claim form's indicator
}


def parse_diagnoses(text: str, system: str) -> str | None:
    """`system` decides only for codes that both systems could hold, which begin with E or V."""
    if "," in text:
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    codes = [code for item in text.split("|") if item for code in _codes(item, system)]
    return "|".join(codes) or None


def _codes(text: str, system: str) -> tuple[str, ...]:
    found: list[str] = []
    for item in split_list(text):
        codes = [_code(word.upper(), system) for word in item.split()]
        # What is no code is passed on as written: it may be the id of a term.
        found += [code for code in codes if code] if all(codes) else [label(item)]
    return tuple(found)


def _code(text: str, system: str) -> str | None:
    if stated := _PREFIX.fullmatch(text):
        system, text = _SYSTEM_NAMES[stated[1]], stated[2]
    if _LOST_ZEROS.fullmatch(text):
        text = "0" * (3 - text.index(".")) + text
    for candidate in (system, ICD10 if system == ICD9 else ICD9):
        if parts := _SHAPES[candidate].fullmatch(text):
            return f"{candidate}:{parts[1]}.{parts[2]}".rstrip(".")
    return None


def parse_system(text: str) -> str:
    if system := _SYSTEM_NAMES.get(re.sub(r"[\s_-]", "", label(text).upper())):
        return system
    raise Unreadable("is not a diagnosis code system. Write 9 or 10")
