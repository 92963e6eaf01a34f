"""How figures are written for people."""

from decimal import Decimal

Number = int | Decimal

UNKNOWN = "unknown"


def money(amount: Number | None) -> str:
    if amount is None:
        return UNKNOWN
    return f"{'−' if amount < 0 else ''}${abs(amount):,.2f}"


def signed_money(amount: Number | None) -> str:
    return f"+{money(amount)}" if amount and amount > 0 else money(amount)


def number(value: Number | str) -> str:
    return value if isinstance(value, str) else f"{value:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: Number, whole: Number | None) -> str:
    """Rounding never turns some into none, nor nearly all into all."""
    if not whole:
        return "–"
    percent = f"{100 * part / whole:.1f}%"
    if percent == "0.0%" and part:
        return "<0.1%"
    if percent == "100.0%" and part < whole:
        return ">99.9%"
    return percent


def short(value: float) -> str:
    """For an axis: 1500 is 1.5K."""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"


def clipped(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[:most]}… [{counted(len(text) - most, 'more character')}]"
