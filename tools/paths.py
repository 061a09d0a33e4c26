"""Where the checkout, the built tools and the cache are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "onsoc")

ONSOC_CC = BUILD / "bin/onsoc-cc"
ONSOC_VERIFY = BUILD / "bin/onsoc-verify"
LLVM_BIN = Path("/usr/lib/llvm-22/bin")
CLANG = LLVM_BIN / "clang"
