"""However the kernel ends, it leaves no key in the debug registers, and nothing in SRAM.

A guest can end only once, so each shard tries one way. `./dev soak endings` tries the others.
"""

import pytest
from machine import wait_until
from pager import Program

from test.vm.boards import SRAM_SIZE

PANIC = "echo c >/proc/sysrq-trigger"
ENDINGS = {
    "reboot": "reboot -f",
    "emergency": "echo b >/proc/sysrq-trigger",
    "panic": PANIC,
    "kexec": "kexec now",
    "kdump": f"kexec $(awk -F- '/Crash kernel/ {{ print $1 }}' /proc/iomem) && {PANIC}",
}
USUAL_ENDINGS = {
    "x86_64-registers": "panic",
    "aarch64-sram": "reboot",
    "aarch64-registers": "reboot",
    "arm-sram": "panic",
    "arm-registers": "emergency",
    "secure-registers": "panic",
}


@pytest.mark.last
@pytest.mark.everywhere
def test_the_key_ends_with_the_kernel(booted, request, tmp_path):
    guest, file = booted.guest, tmp_path / "state"
    ending = request.config.getoption("ending") or USUAL_ENDINGS[request.node.callspec.id]
    booted.load()
    if booted.store == "sram":
        assert Program(booted, "dash", "onsocctl run --always dash").ask("echo 42") == "42"

        def traces():
            guest.save_memory(booted.board.sram, SRAM_SIZE, file)
            return SRAM_SIZE - file.read_bytes().count(0)

        assert traces() > 4096
    else:
        words = [word.to_bytes(8, "big") for word in booted.key_registers()[:8]]

        def traces():
            # Despite its name, this saves any guest's CPUs.
            guest.monitor("xen-save-devices-state", filename=str(file))
            return sum(map(file.read_bytes().count, words))

        assert traces() >= 2 * len(words)

    guest.monitor("set-action", shutdown="pause")
    guest.start(ENDINGS[ending])
    wait_until(lambda: guest.monitor("query-status")["status"] == "shutdown")
    assert traces() == 0
