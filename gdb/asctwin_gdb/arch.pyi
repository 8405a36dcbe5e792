# The build makes `arch.py` from the tables of the chips. Both are in the order of the runtime's numbers.

SPACES: list[str]
DTYPE_BITS: dict[str, int]
