"""Machine operations that Numba lacks: transposing, byte products, prefetching and atomic counters."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from typica.kernels.vector import FEATURES, INT32, LANES, REGISTER_LANES, Vector, address, call, shuffle

HAS_BYTE_PRODUCTS = bool(FEATURES & {"avx512vnni", "avxvnni"}) and (
    REGISTER_LANES == 8 or "avx512vnni" in FEATURES
)


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [shuffle(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]


def _interleaved(builder: Any, a: Any, b: Any, pattern: tuple[int, ...]) -> Any:
    """Apply a shuffle of two quads, in which 4 to 7 stand for b, to each quad of the registers."""
    quads = range(0, REGISTER_LANES, 4)
    return shuffle(builder, a, b, (quad + p % 4 + p // 4 * REGISTER_LANES for quad in quads for p in pattern))


@intrinsic
def transpose_quad(_: Any, points: Any, rows: Any, first: Any, column: Any, origin: Any) -> Any:
    """Four columns of `points[rows[first : first + REGISTER_LANES]] - origin`, as float32 vectors."""
    result = types.UniTuple(Vector(types.float32, REGISTER_LANES), 4)
    place = types.UniTuple(types.intp, 2)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        quad = context.get_value_type(Vector(points.dtype, 4)).as_pointer()

        def quad_at(kinds: Any, values: Any) -> Any:
            return builder.load(builder.bitcast(address(context, builder, kinds, values), quad), align=1)

        def quad_of_row(lane: int) -> Any:
            slot = builder.add(args[2], cgutils.intp_t(lane))
            row = builder.load(address(context, builder, (rows, types.intp), (args[1], slot)))
            return quad_at((points, place), (args[0], context.make_tuple(builder, place, [row, args[3]])))

        shift = _joined(builder, [quad_at((origin, types.intp), (args[4], args[3]))] * (REGISTER_LANES // 4))
        packed = []
        for start in range(4):
            quads = _joined(builder, [quad_of_row(lane) for lane in range(start, REGISTER_LANES, 4)])
            packed.append(builder.fptrunc(builder.fsub(quads, shift), context.get_value_type(result.dtype)))
        columns = []
        for half in ((0, 4, 1, 5), (2, 6, 3, 7)):
            top, bottom = _interleaved(builder, *packed[:2], half), _interleaved(builder, *packed[2:], half)
            columns += [_interleaved(builder, top, bottom, pair) for pair in ((0, 1, 4, 5), (2, 3, 6, 7))]
        return context.make_tuple(builder, result, columns)

    return result(points, rows, types.intp, types.intp, origin), build


@intrinsic
def add_byte_products(_: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane the dot product of its four unsigned and four signed bytes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name, parts = f"llvm.x86.avx512.vpdpbusd.{32 * REGISTER_LANES}", []
        for start in range(0, LANES, REGISTER_LANES):
            registers = [shuffle(builder, arg, arg, range(start, start + REGISTER_LANES)) for arg in args]
            parts.append(call(builder, name, registers[0].type, *registers))
        return _joined(builder, parts)

    return sums(sums, unsigned, signed), build


def _conversion(values: Any, dtype: Any, emit: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, args[0], context.get_value_type(signature.return_type))

    return Vector(dtype, values.lanes)(values), build


@intrinsic
def to_floats(_: Any, integers: Any) -> Any:
    return _conversion(integers, types.float32, ir.IRBuilder.sitofp)


@intrinsic
def bit_patterns(_: Any, floats: Any) -> Any:
    return _conversion(floats, types.int32, ir.IRBuilder.bitcast)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch an element's cache line."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        line = builder.bitcast(address(context, builder, signature.args, args), cgutils.voidptr_t)
        for_reading, keep_close, as_data = INT32(0), INT32(3), INT32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), line, for_reading, keep_close, as_data)

    return types.void(array, index), build


@intrinsic
def take_ticket(_: Any, counters: Any, index: Any) -> Any:
    """Add 1 to a counter that threads share, and return what it was."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counter = address(context, builder, signature.args, args)
        return builder.atomic_rmw("add", counter, cgutils.intp_t(1), "acq_rel")

    return types.intp(counters, index), build
