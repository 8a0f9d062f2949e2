"""The library's index: names, titles and statements. Reading it needs no kernel."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "stored"


@cache
def index() -> dict[str, Any]:
    document: dict[str, Any] = json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))
    return document
