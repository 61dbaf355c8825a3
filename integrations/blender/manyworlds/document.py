"""A shot as plain data: its text, and keeping the studio's edits when the scene is sent again."""

import json
import re
from typing import Any

Table = dict[str, Any]

# Of each group a table has only one kind, so the keys of a group change hands together.
GROUPS = (
    {"box", "sphere", "capsule", "cylinder", "plane", "mesh", "parts", "scale", "units", "up", "collider"},
    {
        "fixed",
        "animation",
        "release",
        "position",
        "rotation",
        "look_at",
        "ride",
        "count",
        "scatter",
        "copies",
    },
    {"mass", "density"},
    {"time", "during", "bounce", "settles"},
    {"fov", "height"},
    {"visible", "hidden"},
)
# Lists whose tables have no names, and so change hands as a whole.
UNNAMED = {"parts", "animation", "speed", "fov", "height", "copies", "ignore"}


def merge(sent: Table, edited: Table, fresh: Table) -> Table:
    """`edited` is what the studio has made of `sent`. Its edits stay, except where the scene has changed too."""
    merged = {}
    for key in {**fresh, **edited}:
        versions = [table.get(key) for table in (sent, edited, fresh)]
        group = next((group for group in GROUPS if key in group), {key})
        value: Any
        if key not in UNNAMED and any(map(_is_tables, versions)):
            value = _merge_tables(*(version or [] for version in versions)) or None
        elif key in ("vary", "impact") and all(isinstance(version, dict) for version in versions):
            value = merge(sent[key], edited[key], fresh[key])
        else:
            value = (edited if all(sent.get(it) == fresh.get(it) for it in group) else fresh).get(key)
        if value is not None:
            merged[key] = value
    return merged


def _merge_tables(sent: list[Table], edited: list[Table], fresh: list[Table]) -> list[Table]:
    """Tables are known by name, and all of Blender's have one. The scene decides which of its own exist."""
    was, now = ({table.get("name"): table for table in tables} for tables in (sent, edited))
    known = {table["name"] for table in sent + fresh}
    ours = [
        merge(was[name], now[name], table) if (name := table["name"]) in was and name in now else table
        for table in fresh
    ]
    return ours + [table for table in edited if table.get("name") not in known]


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def to_toml(shot: Table) -> str:
    sections = {key: value for key, value in shot.items() if key not in UNNAMED and _is_tables(value)}
    lines = _pairs({key: value for key, value in shot.items() if key not in sections})
    for key, tables in sections.items():
        for table in tables:
            lines += ["", f"[[{key}]]", *_pairs(table)]
    return "\n".join(lines) + "\n"


def _pairs(table: Table) -> list[str]:
    return [
        f"{key if re.fullmatch(r'[A-Za-z_]+', key) else _value(key)} = {_value(it)}"
        for key, it in table.items()
    ]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if _is_tables(value):
        return "[\n" + "".join(f"  {_value(item)},\n" for item in value) + "]"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    # JSON's strings are TOML's too, but for the delete character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
