"""Reads CMS's NCCI tables as rules: unit limits (MUEs) and code pairs (PTP edits)."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache, partial
from itertools import chain, dropwhile
from pathlib import Path

from ..errors import InputError, listing
from ..passage import Passage
from ..rule import Rule, Value
from .dates import readings
from .tables import Row, read_table

# A built-in group. Naming its 44 members in each of 100,000 rules would swell the store.
BYPASS_MODIFIERS = "ncci-bypass-modifiers"

_COLUMNS = {
    "code": ["column 1", "column one", "col 1", "column 1 code", "HCPCS*code", "CPT*code", "HCPCS"],
    "column 2": ["column two", "col 2", "column 2 code"],
    "limit": ["*MUE value*", "MUE", "*MUE"],
    "adjudication indicator": ["*adjudication*", "MAI"],
    "effective date": ["effective*", "eff date", "eff dt"],
    "deletion date": ["deletion*", "del date", "del dt"],
    "modifier indicator": ["modifier*", "*modifier indicator*", "CCMI"],
    "rationale": ["*rationale*"],
}
_PAIR_COLUMNS = ("column 2", "effective date", "deletion date", "modifier indicator")
_SAME_DATE = {"period_amount": 1, "period_unit": "day"}

_CODE = re.compile(r"[A-Z0-9][0-9]{3}[A-Z0-9]")
_ANESTHESIA_CODE_WITHOUT_ZEROS = re.compile(r"1?[0-9]{3}")
_THOUSANDS = re.compile(r"(?<=\d)[,\s](?=\d{3}\b)")
_WORDS_AFTER_A_NUMBER = re.compile(r"(\s|[=:-]).*", re.DOTALL)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_DATE_IN_NAME = re.compile(
    r"(?i:eff(?:ective)?)[-_ ]*(\d{4}([-_.]?)\d\d\2\d\d|\d\d?([-_.]?)\d\d\3\d{4})(?!\d)"
)

Cells = Mapping[str, str]


def read_ncci(path: Path, *, effective_from: date | None = None) -> list[tuple[str, Rule]]:
    """Each rule with its place. `effective_from` dates unit limits, in place of the file's name."""
    rows = _rows(path)
    first = next(rows)
    rule_of = _row_reader(path, first.cells, effective_from)
    found: dict[str, tuple[str, Rule]] = {}
    problems = []
    for row in chain([first], rows):
        try:
            if rule := rule_of(row.cells):
                place, earlier = found.setdefault(rule.id, (row.place, rule))
                if earlier.conditions != rule.conditions:
                    raise InputError(f"it contradicts {place}. Remove one of them")
        except InputError as error:
            problems.append(f"{row.place}: {error}.")
        except KeyError as error:
            raise InputError(
                f"{row.sheet}: no column was found for the {error.args[0]}. "
                "Import sheets with different columns as separate files."
            ) from error
    if problems:
        raise listing(problems, "Nothing was imported.")
    return list(found.values())


def _rows(path: Path) -> Iterator[Row]:
    """At least one row. CMS continues the pair table's header on rows that have no codes."""
    rows = read_table(path, _COLUMNS, required=["code"])
    rows = dropwhile(lambda row: not (row.cells["code"] or _has_value(row.cells)), rows)
    if (first := next(rows, None)) is None:
        raise InputError(f"{path} has a header and no rows. Download the table again.")
    return chain([first], rows)


def _has_value(cells: Cells) -> bool:
    return bool(cells.get("column 2") or cells.get("limit"))


def _row_reader(path: Path, cells: Cells, start: date | None) -> Callable[[Cells], Rule | None]:
    if "limit" in cells:
        return partial(_limit_rule, path.name, start or _date_in_name(path))
    if "column 2" not in cells:
        raise InputError(
            f'{path} is not an NCCI table: it has neither a column of "MUE Values" nor a '
            '"Column 2". Give other rules as JSON Lines (.jsonl).'
        )
    if lacking := [name for name in _PAIR_COLUMNS if name not in cells]:
        raise InputError(f"{path}: no column was found for the {' and '.join(lacking)}. Add it.")
    if start:
        raise InputError(f"{path}: each pair has its own dates. Leave out --effective-from.")
    return partial(_pair_rule, path.name)


def _limit_rule(document: str, start: date, cells: Cells) -> Rule:
    code = _code(cells["code"])
    if (limit := _whole(_THOUSANDS.sub("", cells["limit"]))) is None:
        raise InputError(f'the limit "{cells["limit"][:60]}" is not a whole number from 0')
    # Medicaid's tables have no indicator, and their limits apply to each line.
    scope = cells.get("adjudication indicator", "1 Line Edit")
    per_line = _indicator("adjudication indicator", scope, "123") == "1"
    conditions: dict[str, Value] = {
        "service": (code,),
        "max_units": limit,
        **_SAME_DATE,
        "per": ("line",) if per_line else ("provider",),
        "effective_from": start,
    }
    words = _words(cells, f"{code}: MUE value {conditions['max_units']}", "adjudication indicator")
    return _rule(f"mue-{code}", "service_limitation", conditions, words, document)


def _pair_rule(document: str, cells: Cells) -> Rule | None:
    """None for an edit that was withdrawn before it ever applied."""
    payable, bundled = _code(cells["code"]), _code(cells["column 2"])
    indicator = _indicator("modifier indicator", cells["modifier indicator"], "019")
    start = _date("effective date", cells["effective date"])
    deletion = cells["deletion date"]
    deleted = None if deletion in ("*", "") else _date("deletion date", deletion)
    if indicator == "9" or deleted == start:
        return None
    if payable == bundled:
        raise InputError(f"both columns hold {payable}. Mend or remove the row")
    conditions: dict[str, Value] = {
        "payable_service": (payable,),
        "not_payable_service": (bundled,),
        **_SAME_DATE,
        "per": ("provider",),
        "effective_from": start,
    }
    if deleted:
        if deleted < start:
            raise InputError(f"the deletion date {deleted} is before the effective date {start}")
        conditions["effective_to"] = deleted - timedelta(days=1)
    if indicator == "1":
        conditions["unless_modifier"] = (BYPASS_MODIFIERS,)
    words = _words(cells, f"Column 1 {payable}; column 2 {bundled}", *_PAIR_COLUMNS[1:])
    # A pair that was deleted and brought back has a row for each period.
    rule_id = f"ptp-{payable}-{bundled}-{start.isoformat().replace('-', '')}"
    return _rule(rule_id, "mutual_exclusion", conditions, words, document)


def _words(cells: Cells, opening: str, *columns: str) -> str:
    stated = [f"{name} {cells[name]}" for name in columns if cells.get(name)]
    return "; ".join(filter(None, [opening, *stated, cells.get("rationale")]))


def _rule(
    rule_id: str, rule_type: str, conditions: dict[str, Value], words: str, document: str
) -> Rule:
    passage = Passage(rule_id, words, document)
    return Rule(rule_id, rule_type, conditions, passage=passage, origin=document)


def _code(cell: str) -> str:
    code = cell.zfill(5) if _ANESTHESIA_CODE_WITHOUT_ZEROS.fullmatch(cell) else cell.upper()
    if not _CODE.fullmatch(code):
        raise InputError(f'"{cell[:60]}" is not a five-character code. Mend or remove the row')
    return code


@lru_cache(maxsize=1024)
def _whole(cell: str) -> int | None:
    """A spreadsheet may write 1 as 1.0 or 1E+00. But 1.000 may be a thousand."""
    with suppress(ValueError):
        if (number := float(cell)).is_integer() and number >= 0 and not cell.endswith(".000"):
            return int(number)
    return None


def _indicator(column: str, cell: str, allowed: str) -> str:
    found = str(_whole(_WORDS_AFTER_A_NUMBER.sub("", cell)))
    if found not in set(allowed):
        raise InputError(f'the {column} "{cell[:60]}" is none of {", ".join(allowed)}')
    return found


@lru_cache(maxsize=1024)
def _date(column: str, cell: str) -> date:
    number = _whole(cell) or 0
    # A spreadsheet's count of days, from 1982 to 2064.
    if 30_000 < number < 60_000:
        return _SPREADSHEET_EPOCH + timedelta(days=number)
    days = readings(str(number or cell))
    if len(days) > 1:
        # CMS changes its edits on the first of a month, which settles 4/1/2020.
        days = {day for day in days if day.day == 1}
    if len(days) != 1:
        raise InputError(f'the {column} "{cell[:60]}" is not a date written YYYYMMDD or YYYY-MM-DD')
    return days.pop()


def _date_in_name(path: Path) -> date:
    if found := _DATE_IN_NAME.search(path.name):
        digits = re.sub(r"\D", "", found[1]).zfill(8)
        for form in ("%m%d%Y", "%Y%m%d"):
            with suppress(ValueError):
                return datetime.strptime(digits, form).date()
    raise InputError(
        f"{path}: unit limits carry no date, and the file's name has none such as Eff_04-01-2026. "
        "Say when they took effect with --effective-from YYYY-MM-DD."
    )
