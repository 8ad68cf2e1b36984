"""Eight numbers at a time, for loops that are too short for the compiler to vectorise unaided.

A vector is a value, like an integer, which LLVM keeps in whatever registers the processor has.
Vectors have `+`, and those of words have `&`, `|`, `^`, `<<` and `>>` too.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector: TypeAlias = Any

LANES = 8

_intrinsic: Any = intrinsic
_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"vector({item})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        item = manager.lookup(kind.item).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, LANES))


def _point_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Return the address of the vector that begins at `args[0][args[1]]`."""
    array, at = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for end in (at, builder.add(at, at.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    kind = context.get_value_type(_VectorType(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())


def _load(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_point_at(context, builder, signature, args), align=1)

    return _VectorType(array.dtype)(array, types.uint64), generate


def _store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _point_at(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.void(array, types.uint64, _VectorType(array.dtype)), generate


def _repeat(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(ir.VectorType(args[0].type, LANES)(None), args[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _VectorType(number)(number), generate


def _lesser(_: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return one(one, one), generate


def _as_words(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(signature.return_type))

    return _VectorType(types.uint64)(vector), generate


def _as_doubles(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fpext(args[0], context.get_value_type(signature.return_type))

    return _VectorType(types.float64)(vector), generate


def _any_set(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_unsigned("!=", args[0], args[0].type(None))
        return builder.icmp_unsigned("!=", builder.bitcast(flags, mask), mask(0))

    mask = ir.IntType(LANES)
    return types.boolean(words), generate


load = _intrinsic(_load)  # array[at : at + 8]
store = _intrinsic(_store)  # array[at : at + 8] = vector
repeat = _intrinsic(_repeat)  # the vector that has one number in every lane
lesser = _intrinsic(_lesser)  # of two floats or vectors of them; a NaN in the first is passed over
as_doubles = _intrinsic(_as_doubles)  # the values of singles or doubles
as_words = _intrinsic(_as_words)  # the bits of doubles
any_set = _intrinsic(_any_set)  # whether any word is other than 0


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    def find_type(one: Any, other: Any) -> Any:
        return one if isinstance(one, _VectorType) and one == other else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_float = isinstance(signature.return_type.item, types.Float)
        return getattr(builder, "f" * is_float + instruction)(*args)

    type_callable(symbol)(lambda _: find_type)
    lower_builtin(symbol, _VectorType, _VectorType)(generate)


_define(operator.add, "add")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
