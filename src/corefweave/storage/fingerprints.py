"""A hash of the code that a result came from, so that a stored result is never stale."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from corefweave.errors import CorefweaveError
from corefweave.storage.files import bytes_digest, digest, file_digest

PACKAGE = Path(__file__).parents[1]
# These cannot change a result. The config's values can, and are hashed apart.
UNHASHED_MODULES = {
    "config",
    "errors",
    "storage.progress",
    "workflow.configuring",
    "workflow.graph",
}
_LAZY = re.compile(r"corefweave\.([\w.]+):\w+")


def code_digest(module: str, function: str | None = None) -> str:
    """Of a module, or one function of it, and all that it imports from the package, but for
    comments and docstrings. The files in a module's folder, such as page.assets, count too."""
    code = {}
    code[module], imports = _read(source_file(module), function)
    waiting = [*imports, module.rpartition(".")[0]]
    while waiting:
        name = waiting.pop()
        if name not in code and name not in UNHASHED_MODULES:
            code[name], imports = _read(source_file(name), None)
            waiting += [*imports, name.rpartition(".")[0]]
    return digest(code)


def source_digest(*parts: str) -> str:
    """Of the bytes of these files and folders of the package, or else of all its code. It is
    stricter than `code_digest`, and quick enough for every load of a model."""
    tops = [PACKAGE / part for part in parts or [""]]
    inside = (path for top in tops for kind in ("*.py", "*.assets/*") for path in top.rglob(kind))
    paths = sorted([*inside, *filter(Path.is_file, tops)])
    return bytes_digest(b"".join(path.read_bytes() for path in paths))


def source_file(module: str) -> Path:
    if path := _find(module):
        return path
    raise CorefweaveError(f"The module corefweave.{module} is missing. Install corefweave again.")


def _find(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split("."))
    paths = stem / "__init__.py", stem.with_suffix(".py")
    # The file system may ignore case, and take the class Language for a module.
    return next((path for path in paths if path.is_file() and module == module.lower()), None)


@cache
def _read(path: Path, function: str | None) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    if function:
        tree.body = _used_by(function, tree.body)
    imports = list(_strip(tree))
    assets = sorted(path.parent.glob(f"{path.stem}.assets/*"))
    return digest([ast.unparse(tree), *map(file_digest, assets)]), imports


def _strip(node: ast.AST) -> Iterator[str]:
    """Blank the docstrings, and give the package's modules that are imported at run time."""
    match node:
        case ast.Expr(value=ast.Constant() as docstring):
            docstring.value = ""
        case ast.Import(names=aliases):
            for package, _, module in (alias.name.partition(".") for alias in aliases):
                yield from [module] if package == "corefweave" else []
        case ast.ImportFrom(level=level) if level:
            raise ValueError(f"A code digest cannot follow `{ast.unparse(node)}`.")
        case ast.ImportFrom(module=str(name), names=aliases) if name.split(".")[0] == "corefweave":
            module = name.partition(".")[2]
            yield module
            # An imported name may itself be a module.
            yield from filter(_find, (f"{module}.{alias.name}".lstrip(".") for alias in aliases))
        case ast.Dict(values=values):  # a registry of "module:name", imported on first use
            texts = (str(value.value) for value in values if isinstance(value, ast.Constant))
            yield from (found[1] for text in texts if (found := _LAZY.fullmatch(text)))
        case ast.If(test=ast.Name(id="TYPE_CHECKING")) | ast.expr():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strip(child)


def _used_by(function: str, module: list[ast.stmt]) -> list[ast.stmt]:
    """The function without its decorators, and those statements of its module that it rests on."""
    statements: dict[str, ast.stmt] = {}
    for node in module:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                statements[name] = node
                node.decorator_list = [] if name == function else node.decorator_list
            case ast.ImportFrom(module=source, names=aliases, level=level):
                statements |= {
                    a.asname or a.name: ast.ImportFrom(source, [a], level) for a in aliases
                }
            case ast.Import(names=aliases):
                statements |= {a.asname or a.name.split(".")[0]: ast.Import([a]) for a in aliases}
            case _:
                statements |= dict.fromkeys(_names(node, ast.Store), node)
    used = [function]
    for name in used:  # grows as it goes
        used += sorted(_names(statements[name], ast.Load) & statements.keys() - set(used))
    return [statements[name] for name in used]


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
