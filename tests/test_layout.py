"""The order of the folders, and the line between those with and without TensorFlow."""

import ast

from support import ROOT, run_python

BASE = ["errors", "console", "limits", "runtime"]
ROWS = [
    BASE,
    ["data", "config", "documents", "vectors"],
    ["text", "storage", "layers", "model"],
    ["answering", "export"],
    ["evaluation", "training"],
    ["report", "collection", "server", "tuning"],
    ["api", "cli", "__init__"],
]
ORDER = [name for row in ROWS for name in row]
WITH_TENSORFLOW = {"layers", "model", "export", "training", "tuning"}
PACKAGE = ROOT / "tfbidaf"


def folder_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if parts[0] == "tfbidaf" and len(parts) > 1 and parts[1] in ORDER:
                    yield parts[1]


def test_each_folder_imports_only_from_those_before_it():
    for path in PACKAGE.rglob("*.py"):
        own = folder_of(path)
        for other in imported_folders(path):
            assert ORDER.index(other) <= ORDER.index(own), (path, other)
            if own not in {*WITH_TENSORFLOW, *ROWS[-1]}:
                assert other not in WITH_TENSORFLOW, (path, other)


def test_the_other_folders_import_neither_tensorflow_nor_keras():
    paths = [path for path in PACKAGE.rglob("*.py") if folder_of(path) not in WITH_TENSORFLOW]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    code = """
import importlib, sys
for name in sys.argv[1:]:
    importlib.import_module(name.removesuffix(".__init__"))
print({"tensorflow", "keras", "jax"} & sys.modules.keys())
"""
    assert len(names) > 50
    assert run_python(code, *names) == "set()\n"


def test_every_folder_is_installed():
    listed = (ROOT / "setup.cfg").read_text().split()
    for path in PACKAGE.rglob("__init__.py"):
        assert ".".join(path.parent.relative_to(ROOT).parts) in listed
