"""A folder that `make` checks with Coq alone: the support files, and one file for each verdict."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from symattn.certificates.documents import FORMAT, Document, read_certificate, write_certificate
from symattn.coq.files import Unsupported
from symattn.coq.modules import Module, parts_required, with_parts
from symattn.coq.names import MARK, comment, module_name
from symattn.coq.theorems import Evidence, theorem_file
from symattn.errors import InputError
from symattn.files.writing import write_text
from symattn.kernel.verdicts import Verdict
from symattn.library import lemmas
from symattn.processes import Lost, run_all

SUPPORT = Path(__file__).parent / "support"
SECONDS, MEMORY = 300, 4 * 2**30
Progress = Callable[[int, int | None], None]


@dataclass(frozen=True)
class Export:
    """The path of a verdict's file, or why it has none."""

    path: Path | None
    reason: str | None = None

    def as_json(self) -> dict[str, str | None]:
        return {"coq": str(self.path) if self.path else None, "coq_reason": self.reason}


def refuse_foreign(folder: Path) -> None:
    """Before the work starts: the folder must not be another program's project."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: it is a file; --coq takes a folder")
    _refuse_unmarked(folder / "Makefile")


def _refuse_unmarked(path: Path) -> None:
    if path.is_file() and not _is_ours(path):
        raise InputError(
            f"{path}: symattn did not write it, and would replace it; name another folder"
        )


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None


def _is_ours(path: Path) -> bool:
    return MARK.encode() in _content(path)[:100]


def _write(path: Path, text: str) -> None:
    """An unchanged file keeps its date, so that `make` does not check it again."""
    if _content(path) != text.encode():
        write_text(path, text)


def _keep(path: Path, text: str | None) -> None:
    """A name with no theorem now loses the file that it had."""
    if text is not None:
        _refuse_unmarked(path)
        _write(path, text)
    elif _is_ours(path):
        try:
            for suffix in (".v", ".vo", ".vok", ".vos"):
                path.with_suffix(suffix).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{path}: cannot remove it: {error.strerror}") from None


def _start(folder: Path) -> None:
    refuse_foreign(folder)
    _write(folder / "Makefile", (SUPPORT / "Makefile").read_text(encoding="utf-8"))
    _write(folder / "_CoqProject", "-Q Symattn Symattn\n-Q parts Parts\n-Q claims Claims\n")
    for name in ("parts", "claims"):  # Coq warns of a folder that is not there
        _write(folder / name / ".keep", "\n")
    for source in sorted(SUPPORT.glob("*.v")):
        _write(folder / "Symattn" / source.name, source.read_text(encoding="utf-8"))


def _drop_unused_parts(folder: Path) -> None:
    unused = {path.stem: path for path in (folder / "parts").glob("*.v")}
    pending = list((folder / "claims").glob("*.v")) if unused else []
    while pending:
        names = parts_required(_content(pending.pop()).decode(errors="replace"))
        pending += [unused.pop(name) for name in names if name in unused]
    for path in unused.values():
        _keep(path, None)


def keep_only(folder: Path, paths: Collection[Path]) -> None:
    """Remove the files that symattn wrote for other claims and scripts."""
    for path in [*folder.glob("claims/*.v"), *folder.glob("scripts/*.v")]:
        if path not in paths:
            _keep(path, None)
    _drop_unused_parts(folder)


def _module(name: str, source: Document | str) -> Module | str:
    """The file, or the reason, for a certificate or for the name of a lemma of the library."""
    if isinstance(source, str):
        evidence = Evidence("proved", lemmas.claim_of(source), lemmas.stored_theorems(source), {})
    else:
        verdict = read_certificate(source)
        evidence = Evidence(verdict.kind, verdict.claim, verdict.theorems, verdict.point)
    try:
        return theorem_file(name, evidence)
    except Unsupported as error:
        return str(error)


def _written(
    folder: Path, sources: Sequence[tuple[str, Document | str | None]], progress: Progress
) -> list[Export]:
    _start(folder)
    found: dict[int, Module | str] = {}
    for n, (_, source) in enumerate(sources):
        if source is None:
            found[n] = "there is no verdict to check"
        elif isinstance(source, dict) and source.get("format") != FORMAT:
            found[n] = "its certificate has an older format; check the claim again"
    pending = [n for n in range(len(sources)) if n not in found]
    jobs = [sources[n] for n in pending]
    for k, answer in run_all(_module, jobs, seconds=SECONDS, memory=MEMORY) if jobs else ():
        found[pending[k]] = (
            f"the export broke off: {answer.cause}" if isinstance(answer, Lost) else answer
        )
        progress(len(found), len(sources))
    modules = {n: x for n, x in sorted(found.items()) if isinstance(x, Module)}
    own, parts = with_parts(list(modules.values()))
    for name, text in parts.items():
        _keep(folder / "parts" / f"{name}.v", text)
    exports, taken, texts = [], set[str](), dict(zip(modules, own, strict=True))
    for n, (name, _) in enumerate(sources):
        path = folder / "claims" / f"{module_name(name, taken)}.v"
        _keep(path, texts.get(n))
        exports.append(Export(path) if n in texts else Export(None, str(found[n])))
    _drop_unused_parts(folder)
    return exports


def write_project(
    folder: Path,
    verdicts: Sequence[tuple[str, Verdict | Document | None]],
    progress: Progress = lambda done, total: None,
) -> list[Export]:
    """Each verdict comes under its name, as itself or as its certificate."""
    sources = [
        (name, write_certificate(found, name) if isinstance(found, Verdict) else found)
        for name, found in verdicts
    ]
    return _written(folder, sources, progress)


def write_library(folder: Path, names: Sequence[str], progress: Progress) -> list[Export]:
    return _written(folder, [(f"lemma-{name}", name) for name in names], progress)


def write_scripts(folder: Path, scripts: Sequence[tuple[str, dict[int, Export]]]) -> list[Export]:
    """For each script, a file that states the theorems of its steps, which are written already."""
    exports, taken = [], set[str]()
    for name, steps in scripts:
        modules = {n: f"Claims.{step.path.stem}" for n, step in steps.items() if step.path}
        reasons = [f"step {n}: {step.reason}" for n, step in steps.items() if not step.path]
        reason = "; ".join(reasons) if steps else "it has no proved or refuted step"
        lines = [comment([f"{MARK} The steps of {name}."]), "Require Import Symattn.Textbook."]
        lines += [f"Require {module}.\nCheck {module}.claim." for module in modules.values()]
        path = folder / "scripts" / f"{module_name(name, taken)}.v"
        _keep(path, None if reason else "\n".join(lines) + "\n")
        exports.append(Export(None, reason) if reason else Export(path))
    return exports
