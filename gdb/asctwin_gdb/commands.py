"""The `ascend` commands."""

from __future__ import annotations

import os
from collections.abc import Callable

import gdb

from . import arch, board, control, frames, printers, tensors
from .command import command, group, print_table

DEVICE = STREAM = 0
MOST_RUNS = 32


def _mark(core: board.Core, focus: board.Core | None) -> str:
    return "*" if focus and focus.name == core.name else " "


def _activity(core: board.Core) -> str:
    state = core.state
    if state in ("waiting", "ready"):
        return f"waits for {core.waits_for}"
    return "stopped" if state in ("running", "held") else state


def _line(core: board.Core) -> str:
    line = frames.line_of(core)
    return f"{line.symtab.filename}:{line.line}" if line else "-"


def _block(core: board.Core) -> object:
    return "-" if core.block is None else core.block


def _info_cores(_argument: str) -> None:
    """List the cores of the launch, each with its line and what it waits for. * marks the focus."""
    task, focus = board.launch()["task"], board.core_in_focus()
    rows: list[list[object]] = [[" ", "Core", "CoreId", "Type", "Device", "Stream", "Task", "Block", "Line", "State"]]
    for core in board.cores():
        place = [core.name, core.index, core.kind, DEVICE, STREAM, task, _block(core)]
        rows.append([_mark(core, focus), *place, _line(core), _activity(core)])
    print_table(rows)


def _info_blocks(argument: str) -> None:
    """List the blocks that have a core: ascend info blocks [-d]

    With -d or --details, show each one's line of source."""
    task, focus = board.launch()["task"], board.core_in_focus()
    if argument not in ("", "-d", "--details"):
        raise gdb.GdbError("usage: ascend info blocks [-d]")
    if not argument:
        rows = [[_mark(core, focus), DEVICE, STREAM, task, _block(core), core.name] for core in board.cores()]
        print_table([[" ", "Device", "Stream", "Task", "Block", "Core"], *rows])
        return
    gdb.write("Current stop state of all blocks:\n")
    for core in board.cores():
        gdb.write(
            f"\n[{_mark(core, focus)} CoreId {core.index}, Block {_block(core)}] {core.name}: {_activity(core)}\n"
        )
        thread = core.thread
        if thread:
            with frames.visiting(thread):
                frame = frames.user_frame()
                if frame:
                    frames.show(frame)


def _info_devices(_argument: str) -> None:
    """Show the device, and which of its cores the launch uses."""
    chip = board.launch()["chip"]
    used = [[core.index for core in board.cores() if core.kind == kind] for kind in ("aic", "aiv")]
    masks = [hex(sum(1 << index for index in indexes)) for indexes in used]
    head = [" ", "Device", "Aic_Num", "Aiv_Num", "Aic_Mask", "Aiv_Mask", "Chip"]
    print_table([head, ["*", DEVICE, *map(len, used), *masks, chip]])


def _info_tasks(_argument: str) -> None:
    """Show the launch. Launches run one at a time, and are numbered from 0."""
    launch = board.launch()
    row = ["*", DEVICE, STREAM, launch["task"], launch["kernel"], launch["blocks"], launch["line"][0]]
    print_table([[" ", "Device", "Stream", "Task", "Invocation", "Blocks", "Launched"], row])


def _info_stream(_argument: str) -> None:
    """Show the stream of the launch. All streams count as one, since work runs as soon as it is submitted."""
    board.launch()
    kinds = sorted({core.kind for core in board.cores()})
    print_table([[" ", "Device", "Stream", "Type"], ["*", DEVICE, STREAM, "mix" if len(kinds) > 1 else kinds[0]]])


def info_registers(argument: str) -> None:
    """Show the mask, atomic and other registers of the core in focus, and its flags: ascend info registers [NAME...]"""
    snapshot = board.require_focus().snapshot()
    flags = ", ".join(f"{flag} (set at {line[0]})" for flag, line in snapshot["flags"])
    registers = dict([*snapshot["registers"], ("FLAGS", flags or "none set")])
    for name in [word.lstrip("$").upper() for word in argument.split() if word not in ("-a", "--all")] or registers:
        if name not in registers:
            raise gdb.GdbError(f"Invalid register name '{name}'. There are {', '.join(registers)}.")
        gdb.write(f"{name} = {registers[name]}\n")


def _info_memory(argument: str) -> None:
    """Map the buffers of each memory of the core in focus, and the allocations: ascend info memory [GM|UB|L1|...]"""
    board.launch()
    core = board.core_in_focus()
    snapshot = core.snapshot() if core else {"memories": {}, "buffers": []}
    spaces = [space for space in arch.SPACES[1:] if space in snapshot["memories"]] + ["GM"]
    if argument and argument.upper() not in spaces:
        raise gdb.GdbError(f"{core.name if core else 'the host'} has {', '.join(spaces)}")
    for space in [argument.upper()] if argument else spaces:
        if space == "GM":
            gdb.write("GM:\n")
            rows = [["", hex(it["address"]), it["size"], *it["made"]] for it in board.sheet("allocations") or []]
            print_table([["", "Address", "Bytes", "Allocated", ""], *rows])
            continue
        buffers = sorted((it for it in snapshot["buffers"] if it["space"] == space), key=lambda it: it["start"])
        top = max((it["start"] + it["size"] for it in buffers), default=0)
        gdb.write(f"{space}: buffers reach to {top} of {snapshot['memories'][space]['size']} bytes\n")
        rows = [["", it["start"], it["size"], it["kind"], printers.buffer_state(it), *it["made"]] for it in buffers]
        if rows:
            print_table([["", "Address", "Bytes", "Kind", "State", "Made", ""], *rows])


def _chooser(kind: str) -> Callable[[str], None]:
    def choose(argument: str) -> None:
        launch = board.launch()
        core = next((core for core in board.cores() if core.name == kind + argument.strip()), None)
        if core is None:
            names = ", ".join(core.name for core in board.cores())
            raise gdb.GdbError(f"there is no {kind}{argument.strip()}; `{launch['kernel']}` runs on {names}")
        control.focus(core)

    choose.__doc__ = f"""Move the focus to a core: ascend {kind} N

    One that has not started runs up to the present line, or to a breakpoint or a wait before that."""
    return choose


def _device(argument: str) -> None:
    """Choose the device, of which there is one: ascend device 0"""
    if argument.strip() != str(DEVICE):
        raise gdb.GdbError(f"there is only device {DEVICE}")
    _info_devices("")


def _who_wrote(argument: str) -> None:
    """Say which line last wrote the elements of a tensor: ascend who-wrote x[3] | x[0..9] | x"""
    elements = tensors.require(argument)
    if elements.reachable == 0:
        raise gdb.GdbError(f"`{argument}` lies outside the memory")
    for count, (first, last, writer, is_defined) in enumerate(elements.writers()):
        if count == MOST_RUNS:
            gdb.write(f"and so on from element {first}\n")
            break
        remark = "" if is_defined or writer == "never written" else ", and undefined now"
        gdb.write(f"[{first}{'' if first == last else f'..{last}'}] {writer}{remark}\n")


def _save(argument: str) -> None:
    """Save a tensor, or a slice, for NumPy: ascend save x FILE.npy"""
    words = gdb.string_to_argv(argument)
    if len(words) != 2 or not words[1].endswith(".npy"):
        raise gdb.GdbError("usage: ascend save TENSOR FILE.npy")
    elements = tensors.require(words[0])
    elements.save(os.path.expanduser(words[1]))
    gdb.write(f"saved {elements.reachable} elements of {elements.dtype.name} to {words[1]}\n")


class Block(gdb.Function):
    """GetBlockIdx() of the core that runs, or -1 on the host, as in: break 41 if $_block() == 3"""

    def invoke(self, *_args: gdb.Value) -> int:
        core = board.core_in_focus()
        block = core.block if core else None
        return -1 if block is None else block


def install() -> None:
    group("ascend", "Look at the cores of the Ascend twin, and at their memories.")
    group("ascend info", "Show the state of the launch.")
    for name, work in [
        ("cores", _info_cores),
        ("blocks", _info_blocks),
        ("devices", _info_devices),
        ("tasks", _info_tasks),
        ("stream", _info_stream),
        ("registers", info_registers),
        ("memory", _info_memory),
    ]:
        command(f"ascend info {name}", work)
    for kind in ("aic", "aiv"):
        command(f"ascend {kind}", _chooser(kind))
    command("ascend device", _device)
    command("ascend who-wrote", _who_wrote, gdb.COMPLETE_EXPRESSION)
    command("ascend save", _save, gdb.COMPLETE_EXPRESSION)
    Block("_block")
