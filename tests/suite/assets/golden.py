import importlib

import numpy as np

__golden__ = {"kernel": {"scale": "scale_golden"}}
__spec__ = {"step": "StepSpec"}


def scale_golden(x, *, factor, error=0, **kwargs):
    case = kwargs["testcase_name"]
    assert x.dtype.name == kwargs["output_dtypes"][0] and case != "broken_golden"
    assert case != "passed_plain" or (factor == 3 and 5 <= x.min() < x.max() <= 6)
    assert case != "passed_half" or (np.isinf(x).any() and np.isnan(x).any())
    assert case != "passed_given" or x.tolist() == [1, 2.5, -3]
    if case == "skipped_module":
        importlib.import_module("no_such_module")
    return factor * (1 + error) * x


class StepSpec:
    def customize_inputs(change, state, **kwargs):
        return np.arange(change.size), state

    def golden(change, state, **kwargs):
        return [state + 2 * np.arange(change.size)]
