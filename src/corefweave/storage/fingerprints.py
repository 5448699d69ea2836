"""A hash of the code that a result came from, so that a stored result is never stale."""

import ast
from functools import cache
from pathlib import Path

from corefweave.storage.files import digest

PACKAGE = Path(__file__).parents[1]
# These cannot change a result. The config's values can, and are hashed apart.
UNHASHED_MODULES = {"config", "errors", "storage.progress", "workflow.graph"}


def code_digest(module: str) -> str:
    """Of a module and all that it imports from the package, but for comments and docstrings."""
    code, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        path = PACKAGE / f"{name.replace('.', '/')}.py"
        if name not in code and name not in UNHASHED_MODULES and path.is_file():
            code[name], imports = _read_module(path)
            waiting += imports
    return digest(code)


@cache
def _read_module(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
        elif (
            isinstance(node, ast.ImportFrom)
            and node.module
            and node.module.startswith("corefweave")
        ):
            # An imported name may itself be a module.
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            imports += [name.removeprefix("corefweave.") for name in names]
    return ast.unparse(tree), imports
