"""Claim files: TOML with one [[claim]] table for each claim."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import blaming, require_format
from symattn.files.keys import match_keys
from symattn.files.toml import read_toml
from symattn.kernel.claims import Claim
from symattn.syntax.scopes import KEYS, declare
from symattn.syntax.statements import make_claim

FORMAT = 1
NOTES = ("expect", "witness", "source", "family", "note")


@dataclass(frozen=True)
class Entry:
    name: str
    claim: Claim
    notes: dict[str, Any]  # for people and tests; never given to the checker


def read_claims(path: str | Path) -> list[Entry]:
    written = read_toml(path)
    with blaming(path):
        require_format(written, FORMAT)
    document = match_keys(written.items(), ("claim", "format"), str(path))
    tables = document.get("claim", [])
    tables = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"{path}: it holds no claims; each starts with the line [[claim]]")
    entries: dict[str, Entry] = {}
    for number, table in enumerate(tables, 1):
        entry = _entry(table, number, path)
        if entries.setdefault(entry.name, entry) is not entry:
            raise InputError(f"{path}: claim {number}: the name {entry.name!r} is taken already")
    return list(entries.values())


def _entry(written: dict[str, Any], number: int, path: str | Path) -> Entry:
    place = f"{path}: claim {number}"
    table = match_keys(written.items(), ("name", "assume", "show", *KEYS, *NOTES), place)
    name = table.get("name", f"claim-{number}")
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{place}: name must be text in quotes")
    place += f" ({name.strip()!r})" if "name" in table else ""
    if not (table.get("show") and isinstance(table["show"], str | list)):
        raise InputError(f'{place}: it needs a line such as show = "exp(x) >= 1 + x"')

    def texts(key: str) -> list[str]:
        value = table.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise InputError(f"{place}: {key} must be a list of texts in quotes")
        return items

    declared: dict[str, Any] = {key: texts(key) for key in KEYS}
    with blaming(place):
        scope = declare(**declared)
    claim = make_claim(texts("show"), texts("assume"), scope, place)
    return Entry(name.strip(), claim, {key: table[key] for key in NOTES if key in table})
