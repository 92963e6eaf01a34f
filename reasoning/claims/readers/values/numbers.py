"""Money and units, with either decimal mark. Money never passes through a float."""

import re
from decimal import ROUND_HALF_UP, Decimal

from .cell import Readings, Remark, Unreadable

MAX_NUMBER = 1_000_000_000
ROUNDED = "amounts with a fraction of a cent were rounded to the nearest cent."

_PLAIN = re.compile(r"-?\d{1,9}", re.ASCII)
_PLAIN_CENTS = re.compile(r"(-?\d{1,9})\.(\d\d?)", re.ASCII)
_SIGNED = re.compile(r"\+?(?P<a>[^-+()]+)|-(?P<b>[^-+()]+)|(?P<c>[^-+()]+)-|\((?P<d>[^-+()]+)\)")
_CURRENCY = re.compile(r"us\$|usd|eur|[$€£]")
_EXPONENT = re.compile(r"-?\d([.,]\d+)?e[+-]?\d{1,2}", re.ASCII)
_BY_MARK = {
    mark: re.compile(
        rf"(?=.*\d)(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+)"
        rf"(?:[{point}](?P<part>\d*))?",
        re.ASCII,
    )
    for mark, point, groups in (("point", ".", ","), ("comma", ",", "."))
}
_FLOAT_NOISE = Decimal("0.001")
_LONGEST = 64


def parse_cents(text: str, remark: Remark) -> int | Readings:
    if _PLAIN.fullmatch(text):
        return int(text) * 100
    if plain := _PLAIN_CENTS.fullmatch(text):
        return Readings(point=int(plain[1] + plain[2].ljust(2, "0")))
    exact = {mark: amount * 100 for mark, amount in _numbers(text).items()}
    cents = {mark: int(amount.to_integral_value(ROUND_HALF_UP)) for mark, amount in exact.items()}
    if all(abs(exact[mark] - cents[mark]) > _FLOAT_NOISE for mark in exact):
        remark(ROUNDED)
    return Readings(cents)


def parse_units(text: str) -> float | Readings:
    if _PLAIN.fullmatch(text):
        return float(text)
    return Readings({mark: float(units) for mark, units in _numbers(text).items()})


def _numbers(text: str) -> dict[str, Decimal]:
    numbers = _read(text.lower().replace("−", "-")) if len(text) <= _LONGEST else {}
    if not numbers:
        raise Unreadable("is not a number. Write it like 1200.50")
    numbers = {mark: number for mark, number in numbers.items() if abs(number) < MAX_NUMBER}
    if not numbers:
        raise Unreadable(f"is past the limit of {MAX_NUMBER:,}. Mend it")
    return numbers


def _read(text: str) -> dict[str, Decimal]:
    if _EXPONENT.fullmatch(text):
        return dict.fromkeys(_BY_MARK, Decimal(text.replace(",", ".")))
    number = " ".join(_CURRENCY.sub("", text).split())
    if number == "-":  # zero, in a spreadsheet's accounting format
        return dict.fromkeys(_BY_MARK, Decimal(0))
    signed = _SIGNED.fullmatch(re.sub("cr$", "-", number))
    if not signed:
        return {}
    digits = (signed["a"] or signed["b"] or signed["c"] or signed["d"]).strip()
    sign = "" if signed["a"] else "-"
    numbers = {}
    for mark, pattern in _BY_MARK.items():
        if parts := pattern.fullmatch(digits):
            whole = re.sub(r"\D", "", parts["whole"])
            numbers[mark] = Decimal(f"{sign}0{whole}.{parts['part'] or 0}")
    if text.lstrip("-(").startswith("$") and "point" in numbers:
        return {"point": numbers["point"]}
    return numbers
