"""Reads and writes the runtime's board, which crates/debugger/src/board.rs lays out."""

from __future__ import annotations

import json
import os
import struct
from collections.abc import Callable
from typing import Any

import gdb

RUNTIME = "libasctwin_runtime.so"
VERSION = 1
MOST_WATCHES = 16
WORDS = [
    "version",
    "attached",
    "next_core",
    "followed_core",
    "awaited_core",
    "launch",
    "allocations",
    "writers",
    "stop",
    "watches",
]

# Called each time that the program has loaded the runtime.
on_attach: list[Callable[[], None]] = []
_address: int | None = None


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def _word_at(address: int) -> int:
    return struct.unpack("<Q", read(address, 8))[0]


def _sheet_at(address: int) -> Any:
    text = _word_at(address)
    return json.loads(read(text + 8, _word_at(text))) if text else None


def sheet(name: str) -> Any:
    return None if _address is None else _sheet_at(_address + 8 * WORDS.index(name))


def put(name: str, value: int, offset: int = 0) -> None:
    if _address is not None:
        gdb.selected_inferior().write_memory(_address + 8 * (WORDS.index(name) + offset), struct.pack("<Q", value))


class Core:
    """A core of the latest launch."""

    def __init__(self, entry: Any) -> None:
        self.name: str = entry["name"]
        self.number: int = entry["number"]
        self.kind, self.index = self.name[:3], int(self.name[3:])
        self._entry = entry

    @property
    def state(self) -> str:
        """One of: running, held (by the debugger), ready, waiting, not started, ended."""
        return _sheet_at(self._entry["state"])["state"]

    @property
    def waits_for(self) -> str:
        return _sheet_at(self._entry["state"]).get("for", "its turn")

    @property
    def block(self) -> int | None:
        snapshot = _sheet_at(self._entry["snapshot"])
        return snapshot["block"] if snapshot else None

    def snapshot(self) -> Any:
        snapshot = _sheet_at(self._entry["snapshot"])
        if snapshot is None:
            raise gdb.GdbError(f"{self.name} has not started; `ascend {self.kind} {self.index}` starts it")
        return snapshot

    @property
    def thread(self) -> gdb.InferiorThread | None:
        return next((thread for thread in gdb.selected_inferior().threads() if thread.name == self.name), None)


def launch() -> Any:
    latest = sheet("launch")
    if latest is None:
        raise gdb.GdbError("no kernel has been launched; set a breakpoint in one, and `run`")
    return latest


def cores() -> list[Core]:
    return [Core(entry) for entry in (sheet("launch") or {"cores": []})["cores"]]


def core_in_focus() -> Core | None:
    thread = gdb.selected_thread()
    name = thread.name if thread else None
    return next((core for core in cores() if core.name == name), None)


def require_focus() -> Core:
    launch()
    core = core_in_focus()
    if core is None:
        raise gdb.GdbError("the host has the focus; choose a core with `ascend aiv N` or `ascend aic N`")
    return core


def core_name(number: int) -> str:
    index, is_vector = divmod(number - 1, 2)
    return f"{'aiv' if is_vector else 'aic'}{index}"


def attach(objfile: gdb.Objfile) -> None:
    global _address
    if os.path.basename(objfile.filename or "") != RUNTIME or not gdb.selected_inferior().pid:
        return
    address = int(gdb.parse_and_eval("(unsigned long) &asctwin_debug_board"))
    if _word_at(address) != VERSION:
        gdb.write("warning: another version of asctwin built this program; build it again to see its cores\n")
    elif gdb.selected_inferior().was_attached:
        gdb.write("warning: cores and tensors show only in a program that gdb has started\n")
    else:
        _address = address
        put("attached", 1)
        for call in on_attach:
            call()


def _detach(_event: object) -> None:
    global _address
    _address = None


def install() -> None:
    gdb.events.new_objfile.connect(lambda event: attach(event.new_objfile))
    gdb.events.exited.connect(_detach)
