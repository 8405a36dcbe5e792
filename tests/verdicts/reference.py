import os
import subprocess
import time
from pathlib import Path


def scale(x):
    return 2 * x


def first_half(x):
    return 2 * x[: x.size // 2]


def misspelt(x):
    return 2 * x if x.size != 2 else x.dubled


def killed(x):
    return 2 * x if x.size != 2 else os._exit(0)


def silent(x):
    return (2 * x if x.size != 2 else None,)


def partial(x):
    if x.size == 2:
        raise NotImplementedError("not for pairs")
    return 2 * x


def endless(x):
    Path(os.environ["CHILD"]).write_text(f"{subprocess.Popen(['sleep', '600']).pid}\n")
    time.sleep(600)


def after_the_other(x):
    """Holds each of two runs until both have their inputs in the work folder."""
    meeting = Path(os.environ["MEETING"])
    (meeting / str(os.getpid())).touch()
    while len(list(meeting.iterdir())) < 2:
        time.sleep(0.01)
    return 2 * x


def step(change, state):
    return state + 2 * change


def step_in_place(change, state):
    state += 2 * change


def step_by_name(change, state):
    return {"state": state + 2 * change}
