"""The buffers that an operation is called with."""

import ctypes
import os
import random
from pathlib import Path
from typing import NamedTuple

from soak.libraries.builds import STOCK, Build
from soak.libraries.operations import TARGET_MACHINES, Operation
from tools.execution.call import BUFFER_SIZE, PUBLIC_BYTES

# Zeros take the paths that random secrets seldom do.
SECRETS = (random.Random(1).randbytes(BUFFER_SIZE), random.Random(2).randbytes(BUFFER_SIZE))
ZEROS = bytes(BUFFER_SIZE)


class Inputs(NamedTuple):
    public: bytes
    secret: bytes
    size: int


def inputs_for(operation: Operation, secret: bytes, size: int) -> Inputs:
    if "#ifdef PREPARE" not in operation.caller.read_text():
        return Inputs(PUBLIC_BYTES, secret, size)
    file = Build(operation, TARGET_MACHINES["x86_64"], STOCK).make_preparer()
    buffers = [ctypes.create_string_buffer(data, BUFFER_SIZE) for data in (PUBLIC_BYTES, secret)]
    load_lazily(file).prepare(*buffers, ctypes.c_size_t(size))
    return Inputs(buffers[0].raw, buffers[1].raw, size)


def load_lazily(file: Path) -> ctypes.CDLL:
    """ctypes would insist on the imports of code that is never reached."""
    dlopen = ctypes.CDLL(None).dlopen
    dlopen.restype = ctypes.c_void_p
    handle = dlopen(bytes(file), os.RTLD_LAZY)
    assert handle, f"cannot load {file}"
    return ctypes.CDLL(str(file), handle=handle)
