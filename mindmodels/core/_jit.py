"""The one place where Numba's compilation options are set."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums vectorise under these two flags, while NaN and infinity keep their meaning.
FAST_SUMS = {"reassoc", "contract"}

_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)


def _sources(module: Path, found: dict[Path, bytes]) -> dict[Path, bytes]:
    """The text of a module and of all the package's modules that it imports, however indirectly."""
    if module not in found and module.is_file():
        found[module] = module.read_bytes()
        for dots, name in _RELATIVE_IMPORT.findall(found[module]):
            folder = module.parents[len(dots) - 1]
            _sources(folder.joinpath(*name.decode().split(".")).with_suffix(".py"), found)
    return found


@cache
def _cache_folder(module: str) -> str:
    # Numba's own key ignores callees in other files, and would go on running their old code.
    digest = hashlib.sha256(b"".join(_sources(Path(module), {}).values())).hexdigest()
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or Path.home() / ".cache")
    return str(root / "mindmodels" / digest[:16])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` without the GIL or division checks, cached on disk except in a notebook."""

    def decorate(function: Function) -> Function:
        cached = function.__module__.startswith("mindmodels.")
        config: Any = numba.config
        previous = config.CACHE_DIR
        if cached:
            config.CACHE_DIR = _cache_folder(function.__code__.co_filename)
        try:
            compiler = numba.njit(cache=cached, **_ALWAYS, **options)
            return cast(Function, compiler(function))
        finally:
            config.CACHE_DIR = previous

    return decorate
