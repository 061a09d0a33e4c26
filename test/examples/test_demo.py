"""The demo checks each step's exit status by itself; this checks what it shows."""

import re
import subprocess

from tools.paths import ROOT


def test_demo():
    output = subprocess.check_output([ROOT / "examples/demo"], text=True)
    _, stock, confined, vector, audit = re.split(r"^\d\. ", output, flags=re.MULTILINE)
    assert re.search(r"chacha20\.c:\d+", stock) and "(%rsp)" in stock
    assert "proved" in confined
    assert "All 114 bytes are as published." in vector
    assert "leaks" in audit and "address" in audit
