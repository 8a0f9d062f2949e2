"""Files as Coq reads them. Long proofs cite the same lemmas, so what they share is a part apart.

A definition's name is a digest of its text, and so is a part's. A name thus means one thing in
every file, and a part is never replaced under a file that needs it.
"""

import re
from base64 import b32encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from symattn.coq.names import MARK, comment

# In characters. Starting Coq for one more file costs as much as checking a part of this length.
SHORTEST_PART = 100_000
_ITEM = re.compile(r"\b(?:t|step)_[a-z2-7]{10}\b")
_PART = re.compile(r"^Require Parts\.(\w+)\.$", re.MULTILINE)


def digest(text: str) -> str:
    return b32encode(blake2b(text.encode(), digest_size=10).digest()).decode().lower()[:10]


def cited(text: str) -> list[str]:
    return _ITEM.findall(text)


def parts_required(text: str) -> list[str]:
    return _PART.findall(text)


@dataclass(frozen=True)
class Item:
    """A definition or a lemma, with the libraries whose tactics it calls."""

    name: str
    text: str
    libraries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    """A part, or with a theorem and its proof a claim's file."""

    heading: str
    items: tuple[Item, ...]
    theorem: str = ""
    proof: str = ""

    def text(self, homes: Mapping[str, str] | None = None) -> str:
        """`homes` names the part that holds each item which is not to be written here."""
        homes = homes or {}
        own = [item for item in self.items if item.name not in homes]
        steps = "\n".join(item.text for item in own)
        libraries = sorted({library for item in own for library in item.libraries})
        parts = sorted({f"Parts.{homes[x]}" for x in cited(steps + self.proof) if x in homes})
        needed = [*libraries, "Symattn.Kernel", *parts]
        start = [comment([f"{MARK} {self.heading}"]), *(f"Require {x}." for x in needed)]
        body = f"\nImport {' '.join(needed)}.\n{steps}\n"
        if not self.theorem:
            return "\n".join([*start, body])
        # Only the textbook is in scope at the statement, so no other file can redefine its words.
        imports = " ".join(["Symattn.Kernel", *parts, "Steps"])
        return "\n".join(
            [
                *start,
                f"\nModule Steps.{body}End Steps.\n\nImport Symattn.Textbook.\n",
                self.theorem,
                f"Proof. Import {imports}. exact {self.proof}. Qed.\n",
            ]
        )


def _length(items: Iterable[Item]) -> int:
    return sum(len(item.text) for item in items)


def with_parts(modules: Sequence[Module]) -> tuple[list[str], dict[str, str]]:
    """The text of each module, and of each part by its name. A short module stands alone."""
    long = [module for module in modules if _length(module.items) >= SHORTEST_PART]
    users = Counter(item.name for module in long for item in module.items)
    homes: dict[str, str] = {}
    texts, parts = {}, {}
    for module in sorted(long, key=lambda module: (_length(module.items), module.theorem)):
        users.subtract(item.name for item in module.items)
        shared = tuple(x for x in module.items if users[x.name] and x.name not in homes)
        if _length(shared) >= SHORTEST_PART:
            part = Module("Steps that several proofs share.", shared)
            text = part.text(homes)
            parts[name := f"part_{digest(text)}"] = text
            homes.update((item.name, name) for item in shared)
        texts[id(module)] = module.text(homes)
    return [texts.get(id(module)) or module.text() for module in modules], parts
