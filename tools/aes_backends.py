"""The names in <onsoc/aes_table.h>."""

import re

from tools.paths import ROOT

_TABLE = (ROOT / "runtime/aes_onsoc/include/onsoc/aes_table.h").read_text()

# Each architecture's back ends, fastest first.
AES_BACKENDS: dict[str, list[str]] = {
    arch: re.findall(r" X\((\w+),", rows)
    for arch, rows in re.findall(r"BACKENDS_(\w+)\(([^#]*)", _TABLE)
}
