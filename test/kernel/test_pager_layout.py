"""The pager's files depend on each other one way."""

import graphlib
import re
import subprocess

import pytest

from test.vm.boards import X86_64
from test.vm.kernels import stock_kernel
from test.vm.product import GLUE, build_module


def symbols(file, which):
    listing = ["llvm-nm-22", "--extern-only", "--format=just-symbols", which, file]
    return set(subprocess.check_output(listing, text=True).split())


def test_no_cycle_of_calls_or_includes():
    objects = build_module(stock_kernel(X86_64), GLUE, "onsoc").parent / "module/pager"
    sources = sorted((GLUE / "module/pager").glob("*.[ch]"))
    built = {file.stem: objects / f"{file.stem}.o" for file in sources if file.suffix == ".c"}
    home = {name: stem for stem, file in built.items() for name in symbols(file, "--defined-only")}
    uses = {file.stem: set() for file in sources}
    for file in sources:
        uses[file.stem] |= set(re.findall(r'#include "(\w+)\.h"', file.read_text())) - {file.stem}
    for stem, file in built.items():
        uses[stem] |= {home[name] for name in symbols(file, "--undefined-only") if name in home}
    graphlib.TopologicalSorter(uses).prepare()

    # The control: the window does reach the tree, so a call back would be seen.
    uses["tree"].add("window")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(uses).prepare()
