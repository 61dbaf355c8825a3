"""A shot as plain data: its text, and keeping the studio's edits when the scene is sent again."""

import json
import re
import unicodedata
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
        "arrange",
        "copies",
    },
    {"mass", "density"},
    {"fov", "focal_length", "height"},
    {"time", "at", "during", "bounce", "settles", "every"},
    {"visible", "hidden"},
    {"hits", "times", "hits_in_order", "on_top_of"},
)
# Lists whose tables have no names, and so change hands as a whole.
UNNAMED = {"parts", "animation", "speed", "copies", "ignore", "gravity", "wind"}
UNNAMED |= {"fov", "focal_length", "height", "places"}
# The keys whose values may be the names of bodies, cameras or tables.
NAMING = {"name", "body", "bodies", "ignore", "ride", "on", "hits", "hits_in_order", "through"}
NAMING |= {"camera", "toward", "in_view", "out_of_view", "visible", "hidden", "on_top_of", "relative_to"}


def stems(name: str) -> list[str]:
    """A name, and what it may be a copy or a piece of: `tile.2.7`, `tile.2` and `tile`."""
    stem, _, number = name.rpartition(".")
    return [name, *stems(stem)] if stem and number.isdecimal() and not number.startswith("0") else [name]


def with_new_stem(name: str, names: dict[str, str]) -> str | None:
    return next((names[stem] + name.removeprefix(stem) for stem in stems(name) if stem in names), None)


def renamed(shot: Table, names: dict[str, str]) -> Table:
    """With each of these old names, and those of its copies, pieces or limbs, made the new one."""
    ragdolls = [it["name"] for it in shot.get("ragdoll", []) if it.get("name") in names]

    def rename(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rename(key, it) for key, it in value.items()}
        if isinstance(value, list):
            return [rename(key, it) for it in value]
        if key not in NAMING or not isinstance(value, str):
            return value
        owners = [it for it in ragdolls if value.startswith(f"{it}.")]
        if owners and value not in names:
            owner = max(owners, key=len)
            return names[owner] + value.removeprefix(owner)
        return with_new_stem(value, names) or value

    def known(table: Table) -> Table:
        """It is still known by its old name."""
        name = table.get("name", "")
        return table if names.get(name, name) == name else {"id": name} | table

    return rename(
        "", shot | {kind: list(map(known, shot[kind])) for kind in ("body", "ragdoll") if kind in shot}
    )


def merge(sent: Table, edited: Table, fresh: Table) -> Table:
    """`edited` is what the studio has made of `sent`. Its edits stay, except where the scene has changed too."""
    merged = {}
    for key in {**fresh, **edited}:
        versions = [table.get(key) for table in (sent, edited, fresh)]
        group = next((group for group in GROUPS if key in group), {key})
        value: Any
        if key not in UNNAMED and any(map(_is_tables, versions)):
            value = _merge_tables(*(version or [] for version in versions)) or None
        elif key in ("vary", "impact", "fracture") and all(isinstance(version, dict) for version in versions):
            value = merge(sent[key], edited[key], fresh[key])
        else:
            value = (edited if all(sent.get(it) == fresh.get(it) for it in group) else fresh).get(key)
        if value is not None:
            merged[key] = value
    return merged


def _merge_tables(sent: list[Table], edited: list[Table], fresh: list[Table]) -> list[Table]:
    """All of Blender's tables have a name. The scene decides which of its own exist."""
    was, now = ({_identity(table): table for table in tables} for tables in (sent, edited))
    known = set(map(_identity, sent + fresh))
    ours = [
        merge(was[name], now[name], table) if (name := _identity(table)) in was and name in now else table
        for table in fresh
    ]
    return ours + [table for table in edited if _identity(table) not in known]


def _identity(table: Table) -> str:
    return unicodedata.normalize("NFC", str(table.get("id", table.get("name", ""))))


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
