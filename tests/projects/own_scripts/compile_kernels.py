"""Runs opc once for each combination of types in a table of operators, and for a chip that the twin lacks."""

import configparser
import json
import subprocess
import sys
from pathlib import Path

ADAPTER = """
import not_installed
def operator():
    custom_compile_options = {'ascend910b': ['--for-this-chip'], 'ascend310p': ['--cce-auto-sync=refused']},
    custom_all_compile_options = {'__ALLSOC__': ['-g', "--for-all"]},
"""

table = configparser.ConfigParser()
table.read(sys.argv[1])
for op_type in table.sections():
    keys = table[op_type]
    adapter, parameters = Path(f"src/{op_type}.py"), Path("parameters.json")
    adapter.write_text(ADAPTER)
    ports = [key.removesuffix(".dtype") for key in keys if key.endswith(".dtype")]
    for column in range(len(keys["input0.dtype"].split(","))):
        name = f"{op_type}_{column}"
        combination = {"bin_filename": name, "inputs": [], "outputs": []}
        for port in ports:
            tensor = {field: keys[f"{port}.{field}"].split(",")[column] for field in ("dtype", "format")}
            side = "inputs" if port.startswith("input") else "outputs"
            combination[side].append([tensor] if keys[f"{port}.paramType"] == "dynamic" else tensor)
        parameters.write_text(json.dumps({"op_type": op_type, "op_list": [combination]}))
        for family, chip in [("ascend910b", "Ascend910B1"), ("ascend910", "Ascend910A")]:
            output = Path(sys.argv[2], family, keys["opFile.value"])
            flags = [f"--input_param={parameters}", f"--soc_version={chip}", f"--output={output}", "--impl_mode="]
            subprocess.run(["opc", adapter, *flags, "--main_func=any", "--op_mode=dynamic"], check=True)
            assert (output / f"{name}.o").exists()
            assert (output / f"{name}.json").exists()
