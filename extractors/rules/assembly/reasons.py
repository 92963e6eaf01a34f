"""Reasons to withhold a draft that several checks give, in words for a reviewer."""

NO_SERVICE = "It states a limit, but the service could not be told."
NO_PAYABLE_SERVICE = "It does not name the service that the other is not payable with."
UNCLEAR_SIDES = "It is unclear which of its services is not payable with which."
ADDS_TO_ANOTHER = "It adds to an allowance that the passage does not state."
_LONGEST_QUOTATION = 14


def depends_on(words: str) -> str:
    return f'It depends on "{_quoted(words)}", which was not understood or no claim shows.'


def makes_an_exception(words: str) -> str:
    return f'It goes on to make an exception: "{_quoted(words)}".'


def gave_no_rule(words: str) -> str:
    return f'No rule was read from "{_quoted(words)}".'


def _quoted(words: str) -> str:
    kept = words.strip(" ,.;:").split()
    return " ".join(kept[:_LONGEST_QUOTATION]) + (" ..." if kept[_LONGEST_QUOTATION:] else "")
