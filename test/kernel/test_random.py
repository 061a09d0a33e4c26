"""On PREEMPT_RT, get_random_bytes() takes a sleeping lock, so interrupts must be on."""

import re

import pytest

from test.vm.product import GUEST_MODULE

INTERRUPT_FLAG = 1 << 9


def calls(machine, function, command):
    """Each caller, and whether interrupts were on."""
    _, trace = machine.traced(f"{function} flags=%flags:u32 caller=$stack0:symbol", command)
    found = re.findall(r"flags=(\d+) caller=(.*)", trace)
    return {(caller, bool(int(flags) & INTERRUPT_FLAG)) for flags, caller in found}


@pytest.mark.only("x86_64")
def test_random_bytes_are_drawn_with_interrupts_on(bare):
    use = f"insmod {GUEST_MODULE} && seal_step fork"
    ours = {call for call in calls(bare, "get_random_bytes", use) if "[onsoc]" in call[0]}
    # At least the master key, and the pager's.
    assert len(ours) >= 2
    assert all(enabled for _, enabled in ours), ours
    # The control: the probe sees when they are off.
    assert {enabled for _, enabled in calls(bare, "hrtimer_interrupt", "sleep 0.05")} == {False}
