"""Errors and warnings, with the command's own messages."""

import inspect
import warnings
from typing import Any


class _Diagnostic(Exception):
    message: str
    """What is wrong or doubtful, without the place and the help."""
    file: str | None = None
    """The file that it is about."""
    line: int | None = None
    """In a text, counted from 1."""
    column: int | None = None
    item: str | None = None
    """The place in a file that is not read by lines, such as `accessor 3`."""
    help: str | None = None
    """What to do about it."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.message, _, help = text.partition("\nhelp: ")
        self.help = help or None

    def _fill(self, fields: dict[str, Any]) -> None:
        vars(self).update({key: it for key, it in fields.items() if key not in ("text", "place")})
        vars(self).update(fields["place"] or {})


class Error(_Diagnostic):
    """Why something could not be done. Printed, it is the command's own message."""

    __module__ = "manyworlds"

    kind: str
    """`request`, `shot`, `file`, `format`, `damaged`, `busy`, `mismatch`, `simulation`, `cancelled`, `system` or
    `internal`. The wording may change, so decide by this."""

    def __init__(self, text: str, kind: str = "request") -> None:
        super().__init__(text)
        self.kind = kind


class ShotWarning(_Diagnostic, UserWarning):
    """Something was guessed, ignored or damaged. It has the fields of an `Error`, but for `kind`."""

    __module__ = "manyworlds"


def error_of(fields: dict[str, Any]) -> Error:
    error = Error(fields["text"])
    error._fill(fields)
    return error


def warn_of(fields: dict[str, Any]) -> None:
    """Issues it at the first line on the stack that is not this package's."""
    warning, frame, level = ShotWarning(fields["text"]), inspect.currentframe(), 1
    warning._fill(fields)
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
