"""Compiles the kernel with Numba, and writes an object file to standard output.

It runs as a process of its own, so that a check never has to import Numba.
"""

import gc
import sys
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    models,
    register_jitable,
    register_model,
)

from . import FUNCTIONS
from .compiled import ENTRY_POINT, target_machine
from .layout import SCAN_ARRAYS, Scan
from .scan import scan_members

# The kernel allocates nothing, so it need not count references to its arrays.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


class ScanTable(types.Type):
    """A Scan, as the address of three words for each array: its data, rows and columns.

    As a tuple, all the arrays would be copied at every call.
    """


@register_model(ScanTable)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, table: ScanTable) -> None:
        super().__init__(manager, table, ir.IntType(64).as_pointer())


def _array_type(name: str) -> Any:
    dtype, dimensions = SCAN_ARRAYS[name]
    return types.Array(numba.from_dtype(dtype), dimensions, "C")


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = ScanTable

    def generic_resolve(self, table: ScanTable, name: str) -> Any:
        return _array_type(name)


@lower_getattr_generic(ScanTable)
def _load_array(context: Any, builder: Any, table: ScanTable, address: Any, name: str) -> Any:
    dtype, dimensions = SCAN_ARRAYS[name]
    first = 3 * Scan._fields.index(name)
    words = [builder.load(cgutils.gep_inbounds(builder, address, first + n)) for n in range(3)]
    for word in words:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    data, *shape = words
    size = context.get_constant(types.intp, dtype.itemsize)
    array = context.make_array(_array_type(name))(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(data, array.data.type),
        shape=shape[:dimensions],
        strides=[builder.mul(size, shape[1]), size][-dimensions:],
        itemsize=size,
        meminfo=None,
    )
    return array._getvalue()


def object_code() -> bytes:
    for function in FUNCTIONS:
        register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)
    compiled: Any = numba.cfunc(types.boolean(ScanTable("Scan")), **_OPTIONS)(scan_members)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    # Numba's wrapper needs Numba at run time, so the function inside it is the entry.
    module.get_function(compiled.native_name.removeprefix("cfunc.")).name = ENTRY_POINT
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "external" if symbol.name == ENTRY_POINT else "internal"
    machine = target_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    needed = [each.name for each in module.functions if each.is_declaration]
    assert all(name.startswith("llvm.") for name in needed), f"the kernel calls {needed}"
    return machine.emit_object(module)


if __name__ == "__main__":
    gc.disable()
    sys.stdout.buffer.write(object_code())
