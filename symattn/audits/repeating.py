"""A pytest test that repeats a finding. It needs NumPy or PyTorch, and not symattn."""

import re
import sys
from pathlib import Path

import numpy as np

from symattn.audits.calling import InThisProcess, Subject
from symattn.audits.judging import Judgement
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array, Precision
from symattn.audits.task import Task

_MOST_WRITTEN_OUT = 24


def pytest_source(task: Task, subject: Subject, failure: Judgement, kind: str) -> str:
    name = subject.name if subject.name.isidentifier() else "function"
    libraries = ["numpy as np"]
    if task.torch:
        libraries, dtype = [*libraries, "torch"], f"torch.{task.precision.name}"
    elif task.precision.name == "bfloat16":
        libraries, dtype = ["ml_dtypes", *libraries], "ml_dtypes.bfloat16"
    else:
        dtype = f"np.{task.precision.name}"
    if not isinstance(subject, InThisProcess):
        libraries = ["runpy", "sys", *libraries]
    # Within the test, so that tests of two functions of one name can share a file.
    body = [*_import(subject, name), ""]
    for argument, array in failure.case.items():
        body += _assignment(argument, array, task, "bool" if argument == "mask" else dtype)
    if failure.fault == "hang":
        body.append("# This call does not come back; `pytest --timeout` can end it.")
    body += [f"got = {name}({', '.join(failure.case)})", _assertion(task, failure)]
    stem = Path(subject.file or "").stem
    title = re.sub(r"\W+", "_", f"test {stem} {name} {kind}", flags=re.ASCII)
    head = [*(f"import {library}" for library in libraries), "", "", f"def {title}():"]
    return "\n".join([*head, *(f"    {line}".rstrip() for line in body), ""])


def _import(subject: Subject, name: str) -> list[str]:
    if isinstance(subject, InThisProcess):
        importable = hasattr(sys.modules.get(subject.module or ""), name)
        if subject.module == "__main__" or not importable:
            return [f"# {name} must be defined or imported above."]
        return [f"from {subject.module} import {name}"]
    home = subject.file
    return [
        f"sys.path.insert(0, {home.parent.as_posix()!r})",
        f"{name} = runpy.run_path({home.as_posix()!r})[{name!r}]",
    ]


def _assignment(name: str, array: Array, task: Task, dtype: str) -> list[str]:
    make = "torch.tensor" if task.torch else "np.array"
    values, counts = np.unique(array, return_counts=True)
    if array.size <= _MOST_WRITTEN_OUT or 2 * counts.max() < array.size:
        return [f"{name} = {make}({literal(array, task.precision)}, dtype={dtype})"]
    usual = values[counts.argmax()]
    full = "torch.full" if task.torch else "np.full"
    lines = [f"{name} = {full}({array.shape}, {literal(usual, task.precision)}, dtype={dtype})"]
    for place in np.argwhere(array != usual).tolist():
        lines.append(f"{name}{place} = {literal(array[tuple(place)], task.precision)}")
    return lines


def literal(array: Array, precision: Precision) -> str:
    if array.ndim:
        return f"[{', '.join(literal(entry, precision) for entry in array)}]"
    if array.dtype == bool:
        return str(array)
    return "-np.inf" if array == -np.inf else precision.written(float(array))


def _assertion(task: Task, failure: Judgement) -> str:
    shape = KINDS[task.kind].shape(failure.case)
    if failure.answer is None:
        return f"assert np.shape(got) == {shape}" if shape else "assert np.isfinite(float(got))"
    entry = f"got{list(failure.place[-len(shape) :])}" if shape else "got"
    if failure.expected == -np.inf:
        return f"assert float({entry}) <= {-task.precision.limit:.3g}"
    return f"assert abs(float({entry}) - {failure.expected!r}) <= {_rounded_up(failure)}"


def _rounded_up(failure: Judgement) -> str:
    """The bound, with few digits if the answer is still past it then."""
    return f"{failure.bound * 1.05:.2g}" if failure.share > 1.2 else repr(failure.bound)
