"""Runs the scan as machine code, which is built once after an install and kept in the cache.

Numba's own cache would do, but loading Numba takes longer than checking half a million lines.
"""

import ctypes
import os
import platform
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ....kg.files.atomic import replacing
from ....kg.files.cache import cache_folder
from .layout import SCAN_ARRAYS, Scan
from .scan import scan_members

ENTRY_POINT = "scan_members"
# Over so many steps, plain Python takes as long as loading the code; or half a second.
_WORTH_LOADING, _WORTH_BUILDING = 300, 3_000
# Numba would optimise each function again in each of its callers. The builder does it once.
_NUMBA_SETTINGS = {"NUMBA_OPT": "0", "NUMBA_LOOP_VECTORIZE": "0", "NUMBA_DISABLE_JIT": "0"}
# Numba's calling convention: where to put the result and an exception, then the arguments.
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_LOADING = threading.Lock()


def scanner(steps: int) -> Callable[[Scan], bool]:
    """Plain Python for a small job."""
    is_small = steps <= (_WORTH_LOADING if is_built() else _WORTH_BUILDING)
    return scan_members if is_small else scan_compiled


def is_built() -> bool:
    return os.path.exists(_code_file())


def scan_compiled(scan: Scan) -> bool:
    for array, expected in zip(scan, SCAN_ARRAYS.values(), strict=True):
        assert (array.dtype, array.ndim) == expected and array.flags.c_contiguous
    table = np.array([(each.ctypes.data, len(each), each.shape[-1]) for each in scan], np.int64)
    with _LOADING:
        entry, _ = _loaded()
    finished, exception = ctypes.c_bool(), ctypes.c_void_p()
    status = entry(ctypes.byref(finished), ctypes.byref(exception), table.ctypes.data)
    assert status == 0, "the kernel raises nothing"
    return finished.value


def target_machine() -> Any:
    """For any processor of this kind, since a cache may be shared."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(jit=True)


@cache
def _loaded() -> tuple[Callable[..., int], object]:
    """The entry point, and the engine that keeps it in memory."""
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_kept_code() or _new_code()))
    engine.finalize_object()
    return _SIGNATURE(engine.get_function_address(ENTRY_POINT)), engine


def _kept_code() -> bytes | None:
    """The file begins with a checksum, as damaged code would crash the process."""
    with suppress(OSError):
        kept = _code_file().read_bytes()
        if kept[:32] == sha256(kept[32:]).digest():
            return kept[32:]
    return None


def _new_code() -> bytes:
    built = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.building"],
        env=os.environ | _NUMBA_SETTINGS,
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    # With nowhere to keep it, the next run builds it again.
    with suppress(OSError):
        _code_file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_code_file()) as draft:
            draft.write_bytes(sha256(built).digest() + built)
    return built


@cache
def _code_file() -> Path:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    name = f"{sys.platform}-{platform.machine()}-{sha256(sources).hexdigest()[:16]}"
    return cache_folder() / "claims-kernel" / name
