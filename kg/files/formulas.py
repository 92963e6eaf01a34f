"""Keeps text from becoming a formula when a spreadsheet opens a CSV file."""

import re

# In the syntax that both Python and Polars read.
FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def as_text_cell(text: str) -> str:
    return f"'{text}" if re.match(FORMULA_START, text) else text
