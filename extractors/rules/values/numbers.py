"""Numbers in digits, in words, or both: `twenty-four (24)`."""

import re
from decimal import Decimal

from ..wording import any_of, pattern

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINAL_TENS = "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
_WORD_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: value * 10 for value, word in enumerate(_ORDINAL_TENS.split(), 3)},
    **{"once": 1, "single": 1, "twice": 2, "thrice": 3},
}
_SCALES = {"hundred": 100, "thousand": 1000}

DIGITS = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_BELOW_100 = rf"(?:{any_of(_TENS)}(?:[-\s]{any_of(_SMALL)})?|{any_of(_SMALL)})"
_IN_WORDS = (
    rf"{_BELOW_100}(?:[-\s](?:hundred|thousand)(?:\s(?:and\s)?{_BELOW_100})?){{0,2}}"
    rf"(?:\spoint\s{_BELOW_100}|\sand\s(?:a|one)[-\s]half)?"
)
IN_DIGITS_TOO = rf"(?:\s?\({DIGITS}\))?"
NUMBER = rf"(?:(?<![\w$.,]){DIGITS}(?![.,]?\d)|\b{_IN_WORDS}\b){IN_DIGITS_TOO}"
_ORDINAL_WORD = rf"(?:{any_of(_TENS)}[-\s])?{any_of(_ORDINALS)}|{any_of(_ORDINAL_TENS)}"
ORDINAL = rf"(?:\b\d+(?:st|nd|rd|th)|\b(?:{_ORDINAL_WORD}))(?:\s\(\d+\w*\))?"
MONEY = rf"(?:\$\s?{DIGITS}|{NUMBER}\sdollars(?:\s\(\${DIGITS}\))?)"

_ANY_NUMBER = pattern(rf"{ORDINAL}|{NUMBER}|{DIGITS}|\b(?:once|single|twice|thrice)\b")


def read_numbers(text: str) -> list[int | Decimal]:
    return [_value(match[0]) for match in _ANY_NUMBER.finditer(text)]


def read_number(text: str) -> int | Decimal | None:
    return next(iter(read_numbers(text)), None)


def _value(text: str) -> int | Decimal:
    digits = re.search(DIGITS, text)
    number = Decimal(digits[0].replace(",", "")) if digits else _value_of_words(text.lower())
    return int(number) if number == int(number) else number


def _value_of_words(text: str) -> Decimal:
    whole, _, fraction = text.partition(" point ")
    if fraction:
        return Decimal(f"{_value_of_words(whole)}.{_value_of_words(fraction)}")
    whole, halves = re.subn(r"and (?:a|one).half", "", whole)
    thousands = rest = 0
    for word in re.findall(r"[a-z]+", whole):
        rest = rest * _SCALES.get(word, 1) + _WORD_VALUES.get(word, 0)
        if word == "thousand":
            thousands, rest = rest, 0
    return Decimal(thousands + rest) + (Decimal("0.5") if halves else 0)
