"""The kernel as Numba compiles it. The machine code is cached on disk after the first use."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_jitable,
    register_model,
)

from . import FUNCTIONS
from .layout import Scan
from .scan import scan_members

# The kernel allocates nothing, so it need not count references to its arrays.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


class ScanPointer(types.Type):
    """Numba would copy all the arrays of a Scan at every call, so functions get its address."""

    def __init__(self, scan: Any) -> None:
        self.scan = scan
        super().__init__("ScanPointer")

    @property
    def key(self) -> Any:
        return self.scan


@register_model(ScanPointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: ScanPointer) -> None:
        super().__init__(manager, pointer, manager[pointer.scan].get_value_type().as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = ScanPointer

    def generic_resolve(self, pointer: ScanPointer, name: str) -> Any:
        return pointer.scan[Scan._fields.index(name)]


@lower_getattr_generic(ScanPointer)
def _load_field(context: Any, builder: Any, pointer: ScanPointer, address: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, Scan._fields.index(name)))


@intrinsic
def _address_of(typing_context: Any, scan: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return ScanPointer(scan)(scan), generate


def _compile() -> Callable[[Scan], bool]:
    for function in FUNCTIONS:
        register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()

    def run(scan: Scan) -> bool:
        # Numba's cache notices changes only in this file and in what this function closes over.
        _ = digest
        return scan_members(_address_of(scan))  # pyright: ignore[reportCallIssue]

    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(run)
    except RuntimeError:  # there is nowhere to keep a cache
        return numba.njit(nogil=True, **_OPTIONS)(run)


scan_compiled = _compile()
