"""The commands of msDebug, which is built on LLDB, where gdb spells them otherwise."""

from __future__ import annotations

from collections.abc import Callable

import gdb

from . import arch, commands, tensors
from .command import Parser, command, group, number

# LLDB's and NumPy's names for what `tensors` calls by its name in C++.
FORMATS = {"float16": "half", "bfloat16": "bfloat16_t", "float32": "float", "float64": "double", "int": "int32_t"}
MOST_BYTES = 1 << 20


def _dtype(text: str) -> tensors.DType:
    name = text.replace("[]", "")
    for candidate in (name, FORMATS.get(name, ""), name + "_t"):
        if candidate in tensors.BY_NAME:
            return tensors.BY_NAME[candidate]
    raise gdb.GdbError(
        f"`{text}` is no format; there are {', '.join(name + '[]' for name in [*FORMATS, *tensors.BY_NAME])}"
    )


def _read_memory(argument: str) -> None:
    """Show memory of the device: memory read -m SPACE -f FORMAT ADDRESS [-s BYTES_PER_LINE] [-c LINES] [-E SKIP]

    SPACE is GM, UB, L1, L0A, L0B, L0C, BT or FB; FORMAT is float16[], float32[], int32_t[] and so on. An on-chip
    ADDRESS is the device's, on the core in focus. SKIP counts elements. ? stands for an undefined one."""
    parser = Parser("memory read")
    parser.add_argument("-m", "--memory-type", default="GM", type=str.upper, choices=arch.SPACES)
    parser.add_argument("-f", "--format", default="uint8_t[]")
    parser.add_argument("-s", "--size", default=32, type=number)
    parser.add_argument("-c", "--count", default=1, type=number)
    parser.add_argument("-E", "--offset", default=0, type=number)
    parser.add_argument("address", type=number)
    given = parser.read(argument)
    dtype = _dtype(given.format)
    per_line = given.size * 8 // dtype.bits
    if min(per_line, given.count) < 1 or min(given.offset, given.address) < 0 or given.size * given.count > MOST_BYTES:
        raise gdb.GdbError(f"a line holds at least one element, and all lines at most {MOST_BYTES} bytes")
    # A pointer into UB has the device's address in its low half.
    address = given.address if given.memory_type == "GM" else given.address & 0xFFFFFFFF
    rest = tensors.Elements(given.memory_type, address, dtype, None)
    for line in range(given.count):
        part = rest.part(given.offset + line * per_line, per_line)
        if part.reachable == 0:
            raise gdb.GdbError(f"{part.address:#x} lies past the end of the memory")
        gdb.write(f"{part.address:#010x}: {{{' '.join(part.texts()).replace(tensors.UNDEFINED, '?')}}}\n")


def _set_breakpoint(argument: str) -> None:
    """Set a breakpoint: breakpoint set -f FILE -l LINE, or breakpoint set -n FUNCTION"""
    parser = Parser("breakpoint set")
    parser.add_argument("-f", "--file")
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("-l", "--line", type=int)
    place.add_argument("-n", "--name")
    given = parser.read(argument)
    gdb.Breakpoint((f"'{given.file}':" if given.file else "") + (given.name or str(given.line)))


def _variables(argument: str) -> None:
    """Show the arguments and local variables, or those that are named."""
    for line in [f"print {name}" for name in argument.split()] or ["info args -q", "info locals -q"]:
        gdb.execute(line)


def _synonym(meaning: str) -> Callable[[str], None]:
    def work(argument: str) -> None:
        gdb.execute(f"{meaning} {argument}")

    work.__doc__ = f"The same as `{meaning}`."
    return work


def install() -> None:
    group("memory", "Show memory of the device.")
    command("memory read", _read_memory)
    group("register", "Show the registers of a core.")
    command("register read", commands.info_registers)
    group("breakpoint", "Set, list and delete breakpoints.")
    command("breakpoint set", _set_breakpoint)
    for name in ("var", "frame variable"):
        command(name, _variables, gdb.COMPLETE_EXPRESSION)
    for name, meaning in [
        ("breakpoint list", "info breakpoints"),
        ("breakpoint delete", "delete"),
        ("thread step-over", "next"),
        ("thread step-in", "step"),
        ("thread step-out", "finish"),
        ("re", "register"),
    ]:
        command(name, _synonym(meaning))
