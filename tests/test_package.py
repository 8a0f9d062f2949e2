import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import symattn

ROOT = Path(__file__).parents[1]


def python(*words, **options):
    return subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, check=True, **options
    )


def test_the_public_names_are_these():
    """A released name must stay, so adding one is a decision."""
    models = {
        "Attention",
        "Layer",
        "MultiHead",
        "Transformer",
        "load",
        "save",
        "random_target",
        "import_head",
        "import_layer",
    }
    learning = {"oracle", "black_box", "learn", "diagnose", "compare", "distance", "twin"}
    proving = {"check", "replay", "verify", "script", "Proof", "run_script"}
    errors = {"SymattnError", "InputError", "Undecided", "BadCertificate"}
    assert set(symattn.__all__) == models | learning | proving | errors | {"audit", "stress"}
    assert all(callable(getattr(symattn, name)) for name in symattn.__all__)


def test_the_wheel_holds_every_file_and_verifies_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("symattn", "proofs"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    places = {"symattn": "symattn", "proofs": "symattn/proofs"}
    wanted = {
        f"{place}/{path.relative_to(source / folder).as_posix()}"
        for folder, place in places.items()
        for path in (source / folder).rglob("*.*")
    }
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wanted <= set(wheel.namelist())
        wheel.extractall(site)
    options = {"cwd": site, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert (
        str(site) in python("-c", "import symattn.proofs as p; print(p.__file__)", **options).stdout
    )
    assert "proved" in python("-m", "symattn", "verify", "length-one", **options).stdout


def test_the_declared_dependencies_are_those_that_are_imported():
    def normal(name):
        return re.split(r"[^\w.-]", name)[0].lower().replace("_", "-")

    imported = set()
    for path in (*ROOT.glob("symattn/**/*.py"), *ROOT.glob("proofs/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    # Dask is an extra, and PyTorch is loaded only for a user's function that needs it anyway.
    imported -= {*sys.stdlib_module_names, "symattn", "dask", "distributed", "torch"}
    owners = packages_distributions()
    needed = {normal(owners[module][0]) for module in imported}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert set(map(normal, project["dependencies"])) == needed
