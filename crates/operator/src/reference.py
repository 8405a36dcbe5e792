"""Calls the user's reference function, once for each line of JSON on standard input."""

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


def load(path: str, wanted: str, usual: list[str]) -> Function:
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    sys.dont_write_bytecode = True
    names = runpy.run_path(path, run_name="reference")
    own = [name for name, it in names.items() if inspect.isfunction(it) and it.__module__ == "reference"]
    public = [name for name in own if not name.startswith("_")]
    for name in [wanted] if wanted else usual + (public if len(public) == 1 else []):
        if callable(names.get(name)):
            function: Function = names[name]
            return function
    problem = f"has no function `{wanted}`" if wanted else "does not show which function is the reference"
    raise UsageError(f"{path} {problem}; it defines [{', '.join(own)}]. Name one as FILE:FUNCTION")


def array(path: str) -> Any:
    values = np.load(path)
    return values.astype(np.float64) if values.dtype.kind == "f" else values


def arguments(request: dict[str, Any]) -> dict[str, Any]:
    inputs = {}
    for given in request["inputs"]:
        tensors = [array(path) for path in given["files"]]
        inputs[given["name"]] = tensors if given["is_list"] else next(iter(tensors), None)
    return inputs


def call(function: Function, inputs: dict[str, Any], request: dict[str, Any]) -> Any:
    attributes = {name: json.loads(text) for name, text in request["attributes"]}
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


def explain(error: BaseException) -> str:
    if isinstance(error, UsageError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    return "".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)).rstrip()


def is_refusal(error: BaseException) -> bool:
    """A NotImplementedError from inside a library is a crash like any other."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return isinstance(error, NotImplementedError) and frame.f_globals.get("__name__") == "reference"


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    np.seterr(all="ignore")
    function = None
    print(json.dumps("ready"), file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, Any]
        try:
            function = function or load(request["path"], request["function"], request["usual"])
            inputs = arguments(request)
            answer = {"done": {"surplus": save(call(function, inputs, request), inputs, request)}}
        except (Exception, SystemExit) as error:  # noqa: BLE001  The user's code may raise anything.
            answer = {"refused": str(error)} if is_refusal(error) else {"failed": explain(error)}
        print(json.dumps(answer), file=answers, flush=True)


main()
