"""Calls the user's reference function, once for each line of JSON on standard input."""

import functools
import importlib
import inspect
import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

Function = Callable[..., Any]


class UsageError(Exception):
    """Its message says all: no traceback is shown."""


class NotRunError(Exception):
    """The case is skipped, with this reason."""


@functools.cache
def names_in(path: str) -> dict[str, Any]:
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    sys.dont_write_bytecode = True
    return runpy.run_path(path, run_name="reference")


def load(path: str, wanted: str, usual: list[str]) -> Function:
    names = names_in(path)
    own = [name for name, it in names.items() if inspect.isfunction(it) and it.__module__ == "reference"]
    public = [name for name in own if not name.startswith("_")]
    for name in [wanted] if wanted else usual + (public if len(public) == 1 else []):
        if callable(names.get(name)):
            function: Function = names[name]
            return function
    problem = f"has no function `{wanted}`" if wanted else "does not show which function is the reference"
    raise UsageError(f"{path} {problem}; it defines [{', '.join(own)}]. Name one as FILE:FUNCTION")


def registered(path: str, role: str, operator: str) -> Any:
    """The function that a file registers for the vendor's test kit, in a class or in a table; or None."""
    names = names_in(path)

    def named(entry: Any) -> Any:
        return names[entry] if isinstance(entry, str) else entry

    specs = names.get("__spec__") or {}
    inside = [it for it in names.values() if inspect.isclass(it) and vars(it).get("__spec__") == operator]
    spec: Any = named(specs.get(operator)) or next(iter(inside), None)
    attribute = "golden" if role == "golden" else "customize_inputs"
    member = getattr(spec, attribute, None)
    if not inspect.isroutine(member):
        return named(names.get(f"__{role}__", {}).get("kernel", {}).get(operator))
    return getattr(spec(), attribute) if "self" in inspect.signature(member).parameters else member


def array(path: str, own_dtype: str) -> Any:
    """With no `own_dtype`, floats are widened."""
    values = np.load(path)
    if own_dtype in ("bfloat16", "int4"):
        return values.astype(getattr(importlib.import_module("ml_dtypes"), own_dtype))
    if own_dtype:
        return values
    return values.astype(np.float64) if values.dtype.kind == "f" else values


def arguments(request: dict[str, Any]) -> dict[str, Any]:
    inputs = {}
    for given in request["inputs"]:
        files = zip(given["files"], given["dtypes"])
        tensors = [array(path, dtype if request["plugin"] else "") for path, dtype in files]
        inputs[given["name"]] = tensors if given["is_list"] else next(iter(tensors), None)
    return inputs


def call(function: Function, inputs: dict[str, Any], request: dict[str, Any]) -> Any:
    attributes = {name: json.loads(text) for name, text in request["attributes"]}
    if request["plugin"]:
        attributes = {**request["plugin"]["keywords"], **attributes}
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # one of NumPy's own functions
        return function(*inputs.values())
    named = [it.name for it in parameters if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]
    takes_any = any(it.kind == it.VAR_KEYWORD for it in parameters)
    keywords = {name: value for name, value in attributes.items() if takes_any or name in named}
    if all(name in named or value is None for name, value in inputs.items()):
        return function(**{name: value for name, value in inputs.items() if name in named}, **keywords)
    values = list(inputs.values())
    while len(values) > len([name for name in named if name not in keywords]) and values[-1] is None:
        values.pop()
    return function(*values, **keywords)


def flatten(result: Any, count: int) -> list[Any]:
    """A list of numbers is one array where no more are wanted, and so is a list of rows where one is."""
    if not isinstance(result, (list, tuple)):
        return [result]
    is_rows = count == 1 and isinstance(result, list) and len(result) != 1
    if is_rows or (count <= 1 and all(np.isscalar(item) for item in result)):
        return [result]
    return [tensor for item in result for tensor in (item if isinstance(item, list) else [item])]


def by_name(result: dict[str, Any], request: dict[str, Any]) -> list[tuple[Any, str]]:
    ports = {port["name"]: port for port in request["outputs"] + request["updates"]}
    for port in request["outputs"]:
        if port["files"] and port["name"] not in result:
            raise UsageError(f"it returns nothing for `{port['name']}`")
    pairs: list[tuple[Any, str]] = []
    for name, value in result.items():
        if name not in ports:
            raise UsageError(f"it returns `{name}`, which is none of {', '.join(ports)}")
        files = ports[name]["files"]
        tensors = [] if value is None else list(value) if ports[name]["is_list"] else [value]
        if value is not None and len(tensors) != len(files):
            raise UsageError(f"it returns {len(tensors)} arrays for `{name}`, which has {len(files)}")
        pairs += zip(tensors, files)
    return pairs


def save(result: Any, inputs: dict[str, Any], request: dict[str, Any]) -> int:
    """Gives the number of results that come after the outputs."""
    if result is None:  # It has changed its arguments in place.
        ports = request["outputs"] + request["updates"]
        result = {port["name"]: inputs[port["name"]] for port in ports if port["name"] in inputs}
    if isinstance(result, dict):
        pairs, surplus = by_name(result, request), 0
    else:
        paths = [path for port in request["outputs"] for path in port["files"]]
        tensors = flatten(result, len(paths))
        pairs, surplus = list(zip(tensors, paths + request["surplus"])), len(tensors) - len(paths)
        if not 0 <= surplus <= len(request["surplus"]):
            raise UsageError(f"it returns {len(tensors)} arrays, for {len(paths)} outputs")
    if all(tensor is None for tensor, _ in pairs):
        raise UsageError("it returns nothing to compare with")
    for tensor, path in pairs:
        if tensor is not None:
            values = np.asarray(tensor)
            np.save(path, values if values.dtype.kind in "biu" else values.astype(np.float64))
    return surplus


def plugins_results(result: Any, request: dict[str, Any]) -> Any:
    """They count for their values alone, and may stand in the place of an absent tensor or end early."""
    if result is None or isinstance(result, dict):
        return result
    ports = request["outputs"]
    items = list(result) if isinstance(result, (list, tuple)) else [result]
    is_grouped = any(isinstance(item, (list, tuple)) for item in items) or not any(it["is_list"] for it in ports)
    if is_grouped and len(items) == len(ports):
        present = [(item, port) for item, port in zip(items, ports) if port["files"]]
        items = [it for item, port in present for it in (item if port["is_list"] and item is not None else [item])]
    elif is_grouped:
        items = [it for item in items for it in (item if isinstance(item, (list, tuple)) else [item])]
    missing = sum(len(port["files"]) for port in ports) - len(items)
    return tuple([None if item is None else np.asarray(item).ravel() for item in items] + [None] * missing)


def compute(request: dict[str, Any]) -> int:
    plugin = request["plugin"]
    if not plugin:
        function, inputs = load(request["path"], request["function"], request["usual"]), arguments(request)
        return save(call(function, inputs, request), inputs, request)
    try:
        function, inputs = registered(request["path"], plugin["role"], plugin["name"]), arguments(request)
        if function is None and plugin["role"] == "golden":
            raise NotRunError(f"{os.path.basename(request['path'])} registers no golden function for the kernel")
        np.random.seed(0)
        result = function and call(function, inputs, request)
    except ModuleNotFoundError as error:
        raise NotRunError(f"it needs the Python module `{error.name}`") from error
    return save(plugins_results(result, request), inputs, request)


def explain(error: BaseException) -> str:
    if isinstance(error, UsageError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    return "".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)).rstrip()


def is_refusal(error: BaseException) -> bool:
    """A NotImplementedError from inside a library is a crash like any other."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    is_own = frame.f_globals.get("__name__") == "reference"
    return isinstance(error, NotRunError) or (isinstance(error, NotImplementedError) and is_own)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    np.seterr(all="ignore")
    print(json.dumps("ready"), file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, Any]
        try:
            answer = {"done": {"surplus": compute(request)}}
        except (Exception, SystemExit) as error:  # noqa: BLE001  The user's code may raise anything.
            answer = {"refused": str(error)} if is_refusal(error) else {"failed": explain(error)}
        print(json.dumps(answer), file=answers, flush=True)


main()
