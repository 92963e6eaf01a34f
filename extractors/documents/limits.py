"""How much a document may hold. Every limit is far above real policies."""

MAX_BYTES = 200_000_000
# Markup and text are parsed whole in memory.
MAX_TEXT_BYTES = 50_000_000
MAX_UNZIPPED_BYTES = 100_000_000
MAX_PAGES = 5_000
MAX_WORDS = 3_000_000
MAX_LINES = 500_000
MAX_PAGE_CHARACTERS = 300_000
MAX_MARKUP_DEPTH = 150
MAX_TAGS = 5_000_000
# For the process that unpacks a PDF. Each page earns it another second, up to the limit.
MAX_PDF_MEMORY = 1_500_000_000
MAX_PDF_SECONDS = 30
MAX_OUTLINE_DEPTH = 30
MAX_COLUMNS = 100
MAX_TABLE_CHARACTERS = 30_000_000
MAX_CELLS = 2_000_000
# Lead-ins and spanning cells are repeated, so a small file could otherwise give endless text.
MAX_CHARACTERS_WITH_CONTEXT = 200_000_000


class UnreadableError(Exception):
    """Why a document is refused, worded to follow its name: "is locked. Remove ..."."""


def check_limit(amount: int, limit: int, what: str, advice: str = "Split it.") -> None:
    if amount > limit:
        raise UnreadableError(f"is over the limit of {limit:,} {what}. {advice}")


def check_length(text: str) -> None:
    """For plain text and Markdown, where memory goes with words and lines rather than bytes."""
    check_limit(max(text.count("\n"), text.count("\r")), MAX_LINES, "lines")
    check_limit(len(text.split(maxsplit=MAX_WORDS)), MAX_WORDS, "words")
