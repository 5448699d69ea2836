import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from helpers import ROOT

PACKAGE = ROOT / "src/corefweave"


def imports():
    """Each module with those of the package that it imports, even inside a function."""
    paths = {
        ".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")
    }
    for module, path in paths.items():
        nodes = [n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.ImportFrom)]
        names = {f"{n.module}.{end}" for n in nodes for end in ("", *(a.name for a in n.names))}
        yield (
            module,
            {
                name.removeprefix("corefweave.").rstrip(".")
                for name in names
                if name.startswith("corefweave.")
            }
            & paths.keys(),
        )


@pytest.mark.parametrize("depth", [1, 2, 9])
def test_no_packages_or_modules_import_each_other_in_a_circle(depth):
    graph = {}
    for module, others in imports():
        part, *parts = (tuple(name.split(".")[:depth]) for name in (module, *others))
        graph.setdefault(part, set()).update(set(parts) - {part})
    order = list(TopologicalSorter(graph).static_order())
    assert order.index(("errors",)) < order.index(("api",)) < order.index(("cli",))


def test_training_a_network_needs_no_language_or_workflow_library():
    absent = ["spacy", "razdel", "pymorphy3", "filelock", "snakemake"]
    modules = "nn.training nn.devices text.collection text.lang documents config".split()
    code = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    code += "".join(f"; import corefweave.{module}" for module in modules)
    subprocess.run([sys.executable, "-c", code], check=True)
