"""Errors whose message is written for the user."""


class InputError(Exception):
    """Input was refused. The message names the file, the place and the cause."""
