"""A few numbers at a time, for loops that are too short for the compiler to vectorise unaided.

A vector is a value, like an integer, which LLVM keeps in whatever registers the processor has. It
has eight *lanes* unless another count is given. Counts, and choices among lanes, must be constants.

Operators work lane by lane. Floats have `+`. Integers also have `-`, `&`, `|`, `^`, `~`, `<<` and
`>>`, and wrap round; their `==`, `!=` and `>` give a vector of *flags*. A plain integer on the
right stands for itself in every lane.
"""

import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector: TypeAlias = Any

LANES = 8

_intrinsic: Any = intrinsic(prefer_literal=True)
_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any, count: Any) -> None:
        self.item, self.count = types.unliteral(item), getattr(count, "literal_value", count)
        self.is_float = isinstance(item, types.Float)
        self.is_signed = getattr(item, "signed", False)
        self.width = getattr(item, "bitwidth", 1)
        floats = ir.FloatType() if self.width == 32 else ir.DoubleType()
        self.code = ir.VectorType(floats if self.is_float else ir.IntType(self.width), self.count)
        super().__init__(f"vector({self.count} x {self.item})")


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.code))


def _shuffle(builder: Any, one: Any, other: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(one, other, ir.VectorType(_INDEX, len(chosen))(chosen))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, kind: _VectorType) -> Any:
    if isinstance(given, _VectorType):
        return value
    item = context.cast(builder, value, given, kind.item)
    first = builder.insert_element(kind.code(None), item, _INDEX(0))
    return _shuffle(builder, first, first, [0] * kind.count)


def _point_at(context: Any, builder: Any, signature: Any, args: Any, kind: _VectorType) -> Any:
    """Return the address of the vector that begins at `args[0].flat[args[1]]`."""
    array, at = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for end in (at, builder.add(at, at.type(kind.count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), kind.code.as_pointer())


def _load(_: Any, array: Any, at: Any, count: Any = LANES) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_point_at(context, builder, signature, args, kind), align=1)

    kind = _VectorType(array.dtype, count)
    return kind(array, types.uint64, types.literal(kind.count)), generate


def _store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _point_at(context, builder, signature, args, vector), align=1)

    return types.void(array, types.uint64, _VectorType(array.dtype, vector.count)), generate


def _store_front(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = context.make_array(array)(context, builder, args[0])
        first, room = builder.gep(target.data, [args[1]]), builder.sub(target.nitems, args[1])
        fits = builder.icmp_signed(">=", room, room.type(vector.count))
        with builder.if_else(fits, likely=True) as (whole, part):
            with whole:
                builder.store(args[2], builder.bitcast(first, vector.code.as_pointer()), align=1)
            with part, cgutils.for_range(builder, room) as loop:
                item = builder.extract_element(args[2], loop.index)
                builder.store(item, builder.gep(first, [loop.index]))

    return types.void(array, types.uint64, _VectorType(array.dtype, vector.count)), generate


def _repeat(_: Any, number: Any, count: Any = LANES) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_vector(context, builder, args[0], kind.item, kind)

    kind = _VectorType(number, count)
    return kind(kind.item, types.literal(kind.count)), generate


def _lesser(_: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return one(one, one), generate


def _where(_: Any, flags: Any, yes: Any, no: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], args[1], _as_vector(context, builder, args[2], no, yes))

    return yes(flags, yes, no), generate


def _widen(_: Any, vector: Any, item: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        extend = builder.sext if vector.is_signed else builder.zext
        return (builder.fpext if vector.is_float else extend)(args[0], kind.code)

    kind = _VectorType(item.dtype, vector.count)
    return kind(vector, item), generate


def _view(_: Any, vector: Any, item: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], kind.code)

    kind = _VectorType(item.dtype, vector.count * vector.width // item.dtype.bitwidth)
    return kind(vector, item), generate


def _to_flags(_: Any, word: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.trunc(args[0], ir.IntType(kind.count)), kind.code)

    kind = _VectorType(types.boolean, count)
    return kind(types.uint64, count), generate


def _to_word(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(flags.count)), ir.IntType(64))

    return types.uint64(flags), generate


def _any_set(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_unsigned("!=", args[0], args[0].type(None))
        return builder.icmp_unsigned("!=", builder.bitcast(flags, mask), mask(0))

    mask = ir.IntType(words.count)
    return types.boolean(words), generate


def _slide(_: Any, one: Any, other: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[1], lanes)

    lanes = range(first.literal_value, first.literal_value + one.count)
    return one(one, one, first), generate


def _interleave(_: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[1], lanes)

    lanes = [lane + side for lane in range(one.count) for side in (0, one.count)]
    return _VectorType(one.item, len(lanes))(one, one), generate


def _join(_: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = kind.code(None)
        for lane, number in enumerate(cgutils.unpack_tuple(builder, args[0])):
            vector = builder.insert_element(vector, number, _INDEX(lane))
        return vector

    kind = _VectorType(numbers[0], len(numbers))
    return kind(types.UniTuple(kind.item, kind.count)), generate


def _swap(_: Any, vector: Any, apart: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[0], lanes)

    lanes = [lane ^ apart.literal_value for lane in range(vector.count)]
    return vector(vector, apart), generate


def _mirror(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.bitreverse.v{words.count}i{words.width}"
        kind = ir.FunctionType(words.code, [words.code])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return words(words), generate


load = _intrinsic(_load)  # array.flat[at : at + count]
store = _intrinsic(_store)  # array.flat[at : at + count] = vector
store_front = _intrinsic(_store_front)  # the same, less any lanes that would pass the array's end
repeat = _intrinsic(_repeat)  # the vector that has one number in every lane
lesser = _intrinsic(_lesser)  # of two floats or vectors of them; a NaN in the first is passed over
where = _intrinsic(_where)  # np.where(flags, yes, no), where `no` may be a plain integer
widen = _intrinsic(_widen)  # vector.astype(item), for a type that is no narrower
view = _intrinsic(_view)  # vector.view(item)
to_flags = _intrinsic(_to_flags)  # a flag for each of the lowest `count` bits of a word
to_word = _intrinsic(_to_word)  # a bit for each flag
any_set = _intrinsic(_any_set)  # whether any integer is other than 0
slide = _intrinsic(_slide)  # np.append(one, other)[first : first + count]
interleave = _intrinsic(_interleave)  # one[0], other[0], one[1], other[1] and so on
join = _intrinsic(_join)  # the vector of the numbers in a tuple
swap = _intrinsic(_swap)  # lane k of the result is lane k ^ apart
mirror = _intrinsic(_mirror)  # each integer with its bits in reverse order


def _define(name: str, instruction: str) -> None:
    """Give vectors an operator. `instruction` is LLVM's name for it, or a comparison's symbol."""
    compares = instruction in ("==", "!=", ">")

    def find_type(one: Any, other: Any) -> Any:
        if isinstance(one, _VectorType) and (other == one or isinstance(other, types.Integer)):
            return _VectorType(types.boolean, one.count) if compares else one
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, given = signature.args
        pair = args[0], _as_vector(context, builder, args[1], given, kind)
        if compares:
            compare = builder.icmp_signed if kind.is_signed else builder.icmp_unsigned
            return compare(instruction, *pair)
        return getattr(builder, "f" * kind.is_float + instruction)(*pair)

    for spelling in (name,) if compares else (name, f"i{name}"):
        symbol = getattr(operator, f"__{spelling}__")
        type_callable(symbol)(lambda _: find_type)
        lower_builtin(symbol, _VectorType, types.Any)(generate)


def _type_inverse(words: Any) -> Any:
    return words if isinstance(words, _VectorType) and not words.is_float else None


type_callable(operator.invert)(lambda _: _type_inverse)
lower_builtin(operator.invert, _VectorType)(lambda _, builder, __, args: builder.not_(*args))
_define("add", "add")
_define("sub", "sub")
_define("and", "and_")
_define("or", "or_")
_define("xor", "xor")
_define("lshift", "shl")
_define("rshift", "lshr")
_define("eq", "==")
_define("ne", "!=")
_define("gt", ">")
