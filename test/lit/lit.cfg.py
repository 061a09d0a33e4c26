"""Configures lit. docs/development.md lists the substitutions."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tools.lit_format import PerTargetTest
from tools.paths import BUILD, LLVM_BIN, ROOT
from tools.targets import ALL_TARGETS, LINK_FLAGS, STOCK_CC

config.name = "onsoc"
config.test_format = PerTargetTest()
config.suffixes = [".c", ".cpp", ".ll", ".mir", ".mlir", ".s", ".S", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(ROOT / "test/lit")
config.test_exec_root = str(BUILD / "test/lit")

config.environment["PATH"] = os.pathsep.join(
    [str(BUILD / "bin"), str(LLVM_BIN), config.environment["PATH"]]
)
config.environment["PYTHONPATH"] = str(ROOT)
for variable in "HOME", "XDG_CACHE_HOME", "PYTHONPYCACHEPREFIX":
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]

config.substitutions += [
    ("%stock-cc", " ".join(STOCK_CC)),
    ("%llc", f"llc -load={BUILD / 'lib/onsoc/onsoc-llvm.so'}"),
    ("%opt", f"opt -load-pass-plugin={BUILD / 'lib/onsoc/onsoc-llvm.so'}"),
    ("%link", " ".join(LINK_FLAGS)),
    ("%build", str(BUILD)),
    ("%root", str(ROOT)),
]
for name, target in ALL_TARGETS.items():
    config.substitutions += [
        (rf"%run-{name}\b", " ".join(target.emulator)),
        (rf"%{name}\b", " ".join(target.flags)),
    ]
