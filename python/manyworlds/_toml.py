"""Python values as the text of a shot, which is the one form that the library reads and that stores keep."""

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from fractions import Fraction
from typing import Any

from ._errors import Error

# No shot nests nearly so deeply, so a value that does holds itself.
DEEPEST = 64


def text_of(values: Mapping[str, Any]) -> str:
    """Lists of tables at the top get a heading for each table. A key whose value is `None` is left out."""
    if not isinstance(values, Mapping):
        help = "`Shot.load` reads a file, and `Shot.from_text` reads TOML"
        raise Error(f"expected a dict of keys, not a {type(values).__name__}\nhelp: {help}")
    plain = _plain(values, "", 0)
    headed = {
        key: it
        for key, it in plain.items()
        if isinstance(it, list) and it and all(isinstance(item, dict) for item in it)
    }
    blocks = [_pairs({key: it for key, it in plain.items() if key not in headed})]
    blocks += [[f"[[{_key(key)}]]", *_pairs(table)] for key, tables in headed.items() for table in tables]
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks if block)


def _plain(value: Any, place: str, depth: int) -> Any:
    """The same value, made of dicts, lists, text, numbers and flags alone."""
    if depth > DEEPEST:
        raise Error(f"`{place[:40]}…` is nested more than {DEEPEST} deep", "shot")
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case bool() | str():
            return value
        case numbers.Integral():
            return int(value)
        case numbers.Real():
            is_ratio = isinstance(value, Fraction) and place == "fps"
            return str(value) if is_ratio and "/" in str(value) else float(value)
        case os.PathLike():
            return os.fsdecode(value).replace(os.sep, "/")
        case Mapping() if all(isinstance(key, str) for key in value):
            given = {key: it for key, it in value.items() if it is not None}
            return {key: _plain(it, f"{place}.{key}".lstrip("."), depth + 1) for key, it in given.items()}
        case Mapping():
            raise Error(f"`{place or 'the shot'}` has a key that is not text", "shot")
        case AbstractSet() | bytes():
            pass
        # A host program's vector may only have a length and items.
        case _ if isinstance(value, Iterable) or hasattr(value, "__len__") and hasattr(value, "__getitem__"):
            return [_plain(it, f"{place}[{index}]", depth + 1) for index, it in enumerate(value)]
    help = "use numbers, text, paths, True and False, and lists, arrays and dicts of those"
    raise Error(f"`{place}` is a {type(value).__name__}, which a shot cannot hold\nhelp: {help}", "shot")


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{_key(key)} = {_inline(it)}" for key, it in table.items()]


def _inline(value: Any) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case str():
            return _quoted(value)
        case list():
            return f"[{', '.join(map(_inline, value))}]"
        case dict():
            return f"{{ {', '.join(_pairs(value))} }}" if value else "{}"
    # Python writes the fewest digits that give the same bits back.
    return repr(value)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _quoted(key)


def _quoted(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return f"\\{found[0]}" if found[0] in '"\\' else f"\\u{ord(found[0]):04x}"

    return '"' + re.sub(r'["\\\x00-\x1f\x7f\ud800-\udfff]', escaped, text) + '"'
