"""What the parsers of single cells have in common."""

import re
import unicodedata
from collections.abc import Callable

# Tells the user of a reading that was chosen for them. Each sentence is shown once.
Remark = Callable[[str], None]

# How databases, spreadsheets and people write "no value".
BLANKS = {
    "", "null", "(null)", "n/a", "na", "<na>", "nan", "nat", "none", "\\n", "-", "--", "—",
}  # fmt: skip

_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\ufeff]")
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
_AS_FORMULA = re.compile(r'="([^"]*)"')
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0+")
_LIST_SEPARATORS = re.compile(r"[|;,\n]")


class Unreadable(Exception):
    """A cell has no meaning. The message completes: column "value" ..."""


class Readings(dict[str, object]):
    """A cell's value under each convention that it fits, such as month-first and day-first."""


def bare(text: str) -> str:
    """The text without padding, or the marks that keep it text in a spreadsheet; "" if blank."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    text = text.strip().removeprefix("'")
    if text.startswith("#") and _SPREADSHEET_ERROR.fullmatch(text):
        raise Unreadable("is a spreadsheet's error, not a value. Mend it")
    if text.startswith("=") and (quoted := _AS_FORMULA.fullmatch(text)):
        text = quoted[1].strip()
    return "" if text.lower() in BLANKS else text


def label(text: str) -> str:
    """An id or code, which a spreadsheet may have taken for a number."""
    if _SCIENTIFIC.fullmatch(text):
        raise Unreadable(
            "was turned into a number by a spreadsheet, which lost its digits. "
            "Export the column again as text"
        )
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def split_list(text: str, *, on_spaces: bool = False) -> list[str]:
    parts = _LIST_SEPARATORS.split("|".join(text.split()) if on_spaces else text)
    return [item for part in parts if (item := bare(part.strip(" []\"'")))]


def join_list(items: list[str]) -> str:
    return "|".join(dict.fromkeys(items))
