"""The one place where Numba's compilation options are set."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums vectorise under these two flags, while NaN and infinity keep their meaning. Such a sum must
# be a local variable, in a loop that writes to no array. Otherwise LLVM picks a vector or a plain
# loop by where the arrays lie in memory, and the rounding differs from run to run.
FAST_SUMS = {"reassoc", "contract"}

_PACKAGE = Path(__file__).parents[1]
_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# The export leaves an import absolute if it runs over several lines.
_IMPORT = re.compile(rb"^from (\.+|mindmodels\.)([\w.]+) import", re.MULTILINE)


def _sources(module: Path, found: dict[Path, bytes]) -> dict[Path, bytes]:
    """The text of a module and of all the package's modules that it imports, however indirectly."""
    if module not in found and module.is_file():
        found[module] = module.read_bytes()
        for start, name in _IMPORT.findall(found[module]):
            folder = module.parents[len(start) - 1] if start.startswith(b".") else _PACKAGE
            _sources(folder.joinpath(*name.decode().split(".")).with_suffix(".py"), found)
    return found


@cache
def _cache_root() -> Path | None:
    """Where compiled code is kept, or None if that cannot be written."""
    try:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or Path.home() / ".cache") / "mindmodels"
        root.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the second: there is no home folder
        return None
    return root if os.access(root, os.W_OK) else None


@cache
def _cache_key(module: str) -> str:
    # Numba's own key ignores callees in other files, and would go on running their old code.
    sources = b"".join(_sources(Path(module), {}).values())
    return hashlib.sha256(numba.__version__.encode() + sources).hexdigest()[:16]


class Locator:
    """Tells Numba where a kernel's machine code is kept: under a digest of its source alone.

    Numba's own locators also go by the file's path and date. They would compile the same source
    again in every environment, and after every reinstall or export.
    """

    def __init__(self, function: Any, path: str) -> None:
        self._py_file = path  # the name by which Numba asks for it
        self._line = function.__code__.co_firstlineno
        self._folder = Path(str(_cache_root()), _cache_key(path))

    @classmethod
    def from_function(cls, function: Any, path: str) -> "Locator":
        return cls(function, path)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)


@cache
def _announce() -> None:
    afterwards = (
        "The result is kept, so later runs start quickly."
        if _cache_root()
        else "To keep the result, set NUMBA_CACHE_DIR to a folder that you can write."
    )
    logging.getLogger("mindmodels").warning(
        "mindmodels is compiling for this machine, which takes up to a minute. %s", afterwards
    )


class _Announcer(event.Listener):
    """Numba tells its listeners of a compilation only when the cache has failed it."""

    def on_start(self, started: Any) -> None:
        # Every library's compilations pass through here, also those of generated functions.
        function = getattr(started.data["dispatcher"], "py_func", None)
        if str(getattr(function, "__module__", None)).startswith("mindmodels."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` without the GIL or division checks, cached on disk except in a notebook."""

    def decorate(function: Function) -> Function:
        root = _cache_root() if function.__module__.startswith("mindmodels.") else None
        config: Any = numba.config
        previous = config.CACHE_LOCATOR_CLASSES
        config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
        try:
            compiler = numba.njit(cache=bool(root), **_ALWAYS, **options)
            return cast(Function, compiler(function))
        finally:
            config.CACHE_LOCATOR_CLASSES = previous

    return decorate
