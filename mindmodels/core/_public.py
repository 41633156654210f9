"""Each folder lists its public names in its `__init__.pyi`, and imports them on first use."""

import ast
from collections import defaultdict
from pathlib import Path
from typing import Any

import lazy_loader


def public_names(init_file: str) -> tuple[Any, Any, list[str]]:
    """A folder's `__getattr__`, `__dir__` and `__all__`.

    `lazy_loader.attach_stub` would do, but a stub of ours may also name another folder's module:
    users find `read_study` beside `Study`, though its code is with the readers.
    """
    stub = Path(init_file).with_suffix(".pyi")
    modules: dict[str, list[str]] = defaultdict(list)
    for line in ast.parse(stub.read_bytes()).body:
        assert isinstance(line, ast.ImportFrom) and line.module
        module = f"{stub.parent.name}.{line.module}" if line.level == 1 else line.module
        modules[module] += [alias.name for alias in line.names]
    return lazy_loader.attach("mindmodels", submod_attrs=modules)
