"""Elements in the device's memories: their values, whether they are defined, and who wrote them."""

from __future__ import annotations

import copy
import itertools
import os
import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import gdb

from . import arch, board

KINDS = ["invalid", "buffer", "placed", "global", "pointer"]
UNDEFINED = "<undefined>"
# The parts of a shadow's word.
DEFINED, CORE_SHIFT = 1 << 31, 22
# NumPy would make do with 118, so this length tells a saved tensor from a file of the user's.
_NPY_HEADER_BYTES = 182


class DType(NamedTuple):
    name: str
    numpy: str
    code: str
    bits: int


# How NumPy and `struct` spell each type.
_SPELLINGS = {
    "bool": ("|b1", "B"),
    "int4b_t": ("|i1", "B"),
    "int8_t": ("|i1", "b"),
    "uint8_t": ("|u1", "B"),
    "int16_t": ("<i2", "h"),
    "uint16_t": ("<u2", "H"),
    "int32_t": ("<i4", "i"),
    "uint32_t": ("<u4", "I"),
    "int64_t": ("<i8", "q"),
    "uint64_t": ("<u8", "Q"),
    "half": ("<f2", "e"),
    "bfloat16_t": ("<f4", "H"),
    "float": ("<f4", "f"),
    "double": ("<f8", "d"),
    "bytes": ("|u1", "B"),
}
DTYPES = [DType(name, *_SPELLINGS[name], bits) for name, bits in arch.DTYPE_BITS.items()]
BY_NAME = {dtype.name: dtype for dtype in DTYPES}


def decode(dtype: DType, data: bytes) -> list[Any]:
    count = len(data) // struct.calcsize(dtype.code)
    values = struct.unpack_from(f"<{count}{dtype.code}", data)
    if dtype.name == "bfloat16_t":
        return list(struct.unpack(f"<{count}f", struct.pack(f"<{count}I", *(bits << 16 for bits in values))))
    if dtype.name == "int4b_t":
        return [((byte >> shift & 15) ^ 8) - 8 for byte in values for shift in (0, 4)]
    return list(values)


def show(dtype: DType, value: Any) -> str:
    """A float32 gets the fewest digits that tell it from its neighbours, and a narrower float six."""
    if not isinstance(value, float):
        return str(value)
    if dtype.name == "float":
        for digits in range(6, 9):
            text = f"{value:.{digits}g}"
            if abs(float(text)) < 3.4e38 and struct.unpack("f", struct.pack("f", float(text)))[0] == value:
                return text
    return f"{value:.{ {16: 6, 32: 9, 64: 17}[dtype.bits] }g}"


class Elements:
    """`count` elements at a device address, of which the first `reachable` lie in real memory."""

    def __init__(self, space: str, address: int, dtype: DType, count: int | None) -> None:
        """With no count they reach to the end of the memory, or of the allocation."""
        self.space, self.address, self.dtype = space, address, dtype
        self.memory = _memory(space, address)
        self.offset = address - self.memory["address"] if space == "GM" else address
        self.room = max(self.memory["size"] - self.offset, 0) * 8 // dtype.bits
        self.count = self.room if count is None else count
        # Its first element's number in the tensor that it is a part of.
        self.first = 0

    @property
    def reachable(self) -> int:
        return min(self.count, self.room)

    @property
    def host_address(self) -> int:
        return self.memory["address"] + self.offset

    def bytes_of(self, count: int) -> int:
        return (count * self.dtype.bits + 7) // 8

    def part(self, first: int, count: int) -> Elements:
        if first * self.dtype.bits % 8:
            raise gdb.GdbError("a part of an int4b_t tensor starts at an even element")
        part, step = copy.copy(self), self.bytes_of(first)
        part.address, part.offset, part.first = self.address + step, self.offset + step, self.first + first
        part.count, part.room = count, max(self.room - first, 0)
        return part

    def values(self) -> list[Any]:
        return decode(self.dtype, board.read(self.host_address, self.bytes_of(self.reachable)))[: self.reachable]

    def shadows(self) -> list[tuple[int, ...]]:
        """For each element, the shadow words of its bytes."""
        size, bits = self.bytes_of(self.reachable), self.dtype.bits
        words = struct.unpack(f"<{size}I", board.read(self.memory["shadow"] + 4 * self.offset, 4 * size))
        return [words[index * bits // 8 : self.bytes_of(index + 1)] for index in range(self.reachable)]

    def texts(self) -> list[str]:
        marked = zip(self.values(), self.shadows())
        return [show(self.dtype, value) if min(words) & DEFINED else UNDEFINED for value, words in marked]

    def writers(self) -> Iterator[tuple[int, int, str, bool]]:
        """Runs of elements with one history: the first, the last, the writer in words, and whether they are defined."""
        known, at = board.sheet("writers"), self.first
        for words, run in itertools.groupby(tuple(dict.fromkeys(words)) for words in self.shadows()):
            length = len(list(run))
            names = dict.fromkeys(_writer(known, word & ~DEFINED) for word in words)
            yield at, at + length - 1, "; partly ".join(names), bool(min(words) & DEFINED)
            at += length

    def place(self) -> str:
        if self.space != "GM":
            return f"{self.space} at {self.address}"
        return f"GM at {self.address:#x}, byte {self.offset} of the {self.memory['size']} from {self.memory['made'][0]}"

    def save(self, path: str) -> None:
        """As .npy. NumPy has no bfloat16 and no int4, so those are widened."""
        header = f"{{'descr': '{self.dtype.numpy}', 'fortran_order': False, 'shape': ({self.reachable},), }}"
        header = header.ljust(_NPY_HEADER_BYTES - 1) + "\n"
        widened = {"bfloat16_t": "f", "int4b_t": "b"}.get(self.dtype.name)
        if widened:
            data = struct.pack(f"<{self.reachable}{widened}", *self.values())
        else:
            data = board.read(self.host_address, self.bytes_of(self.reachable))
        start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header))
        if os.path.isfile(path):
            with open(path, "rb") as earlier:
                if earlier.read(len(start)) not in (start, b""):
                    raise gdb.GdbError(f"{path} would be overwritten, and is not what asctwin wrote there")
        with open(path, "wb") as file:
            file.write(start + header.encode() + data)


def _memory(space: str, address: int) -> Any:
    if space == "GM":
        for allocation in board.sheet("allocations") or []:
            if 0 <= address - allocation["address"] <= allocation["size"]:
                return allocation
        raise gdb.GdbError(f"GM at {address:#x} lies in no live allocation")
    core = board.require_focus()
    memories = core.snapshot()["memories"]
    if space not in memories:
        raise gdb.GdbError(f"{core.name} has no {space}, only {', '.join(['GM', *memories])}")
    return memories[space]


def _writer(known: Any, word: int) -> str:
    core, place = divmod(word, 1 << CORE_SHIFT)
    if place == 0:
        return "never written"
    writer = known[place - 1]
    who = (
        f"{writer['api']} on {writer['pipe']} of {board.core_name(core)}" if core else f"{writer['api']} of the host's"
    )
    return f"written by {who} at {writer['line'][0]}"


def plain(value: gdb.Value) -> gdb.Value:
    """What a reference or a pointer to an object leads to."""
    leads_on = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF, gdb.TYPE_CODE_PTR)
    kind = value.type.strip_typedefs()
    is_link = kind.code in leads_on and kind.target().strip_typedefs().code == gdb.TYPE_CODE_STRUCT
    return value.referenced_value() if is_link else value


def template_of(kind: gdb.Type) -> str:
    """`LocalTensor` for `const AscendC::LocalTensor<half>`; empty for what is not Ascend C's."""
    match = re.fullmatch(r"AscendC::(\w+)(<.*>)?", kind.strip_typedefs().unqualified().tag or "")
    return match.group(1) if match else ""


def is_tensor(kind: gdb.Type) -> bool:
    return template_of(kind) in ("LocalTensor", "GlobalTensor")


def elements_of(tensor: gdb.Value) -> Elements:
    fields = tensor["tensor_"]
    kind, space, dtype = (int(fields[name]) for name in ("kind", "space", "dtype"))
    is_global = template_of(tensor.type) == "GlobalTensor"
    if kind >= len(KINDS) or space >= len(arch.SPACES) or dtype >= len(DTYPES) or is_global and space != 0:
        raise gdb.GdbError("the tensor is not constructed yet")
    if KINDS[kind] == "invalid":
        raise gdb.GdbError("the tensor has no memory")
    size = int(fields["size"])
    is_unsized = size == 0 and KINDS[kind] == "global"
    count = None if is_unsized else size * 8 // DTYPES[dtype].bits
    return Elements(arch.SPACES[space], int(fields["address"]), DTYPES[dtype], count)


SUBSCRIPT = re.compile(r"([\w.\[\]:*>-]+)\[([^\[\]]+?)(?:\.\.([^\[\]]+))?\]")


def find(expression: str) -> tuple[gdb.Value, Elements] | None:
    """The tensor and its elements that `x`, `x[3]` or `x[0..9]` names. None for any other expression."""
    expression = expression.strip()
    match = SUBSCRIPT.fullmatch(expression)
    tensor = _tensor_named(match.group(1)) if match else None
    if match is None or tensor is None:
        tensor = _tensor_named(expression)
        return None if tensor is None else (tensor, elements_of(tensor))
    whole = elements_of(tensor)
    first, last = (int(gdb.parse_and_eval(bound)) for bound in (match.group(2), match.group(3) or match.group(2)))
    if not 0 <= first <= last:
        raise gdb.GdbError("a range is [FIRST..LAST], counted from 0, with both ends included")
    return tensor, whole.part(first, last - first + 1)


def _tensor_named(name: str) -> gdb.Value | None:
    if not re.fullmatch(r"[\w$.\[\]:*>-]+", name) or ".." in name or "--" in name:
        return None
    try:
        value = plain(gdb.parse_and_eval(name))
    except gdb.error:
        return None
    return value if is_tensor(value.type) else None


def require(expression: str) -> Elements:
    found = find(expression)
    if found is None:
        raise gdb.GdbError(f"`{expression}` is no tensor in scope; name one as x, x[3] or x[0..9]")
    return found[1]
