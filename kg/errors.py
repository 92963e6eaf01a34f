"""Errors whose message is written for the user."""


class InputError(Exception):
    """Input was refused. The message names the file, the place and the cause."""


def listing(problems: list[str], outcome: str, *, most: int = 20) -> InputError:
    """One error for many faults, so that a file can be mended in one go."""
    more = [f"... and {len(problems) - most:,} more."] if len(problems) > most else []
    return InputError("\n".join([*problems[:most], *more, outcome]))
