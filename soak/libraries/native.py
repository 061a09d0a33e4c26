"""Runs an x86-64 build in this process, with the real C library and libonsoc_onchip.a."""

import ctypes
import functools
import os
import tempfile

from soak.libraries.builds import Build
from soak.libraries.inputs import Inputs, load_lazily
from soak.libraries.operations import EXAMPLES, HERE
from tools.execution.call import BUFFER_SIZE, PUBLIC_BYTES
from tools.execution.commands import Failure, must_run
from tools.paths import BUILD, CLANG


@functools.cache
def _helper() -> ctypes.CDLL:
    inputs = HERE / "native.c", EXAMPLES / "no_sram.c", BUILD / "lib/libonsoc_onchip.a"
    flags = "-O2", "-shared", "-fPIC", "-fuse-ld=lld", f"-I{BUILD}/include"
    with tempfile.TemporaryDirectory() as folder:
        must_run(CLANG, *flags, *inputs, "-o", f"{folder}/native.so")
        helper = ctypes.CDLL(f"{folder}/native.so", os.RTLD_GLOBAL)
    helper.time_calls.restype = ctypes.c_double
    return helper


class NativeCall:
    def __init__(self, build: Build, inputs: Inputs) -> None:
        self.build, self.helper, self.size = build, _helper(), ctypes.c_size_t(inputs.size)
        self.run = load_lazily(build.file).run
        contents = PUBLIC_BYTES, inputs.public, inputs.secret, b""
        self.buffers = [ctypes.create_string_buffer(data, BUFFER_SIZE) for data in contents]

    def seconds(self, count: int = 1) -> float:
        """The processor time of one call, on average over that many."""
        seconds = self.helper.time_calls(self.run, ctypes.c_long(count), *self.buffers, self.size)
        if seconds < 0:
            raise Failure(f"{self.build} reports a failure")
        return float(seconds)

    def output(self) -> bytes:
        self.seconds()
        return self.buffers[0].raw
