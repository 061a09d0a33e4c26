"""Code that is built with -fonsoc-overflow=onchip runs on the module's SRAM, or not at all."""

import pytest

from test.vm.boards import SRAM_SIZE
from test.vm.product import GUEST_MODULE

pytestmark = pytest.mark.only("sram")


def test_a_module_borrows_stacks(bare, tmp_path):
    bare.load("stacks=1 stack_size=4096")
    bare.run("insmod /borrower.ko && rmmod borrower")
    bare.guest.save_memory(bare.board.sram, SRAM_SIZE, tmp_path / "sram")
    # Only the first page is not blank: it has the master key.
    assert not any((tmp_path / "sram").read_bytes()[4096:])
    bare.unload()

    bare.load()
    assert "No such device" in bare.refused("insmod /borrower.ko")


def test_stacks_that_cannot_be_had_are_refused(bare):
    load = f"insmod {GUEST_MODULE} {bare.board.sram_parameter}"
    bare.refused(f"{load} stacks=1 stack_size=5000")
    assert "must be a power of two" in bare.take_clean_log()
    bare.refused(f"{load} stacks=100")
    assert "has no room for them" in bare.take_clean_log()


def test_a_program_borrows_stacks(bare):
    assert "onsoc.ko is not loaded" in bare.refused("borrower")
    bare.take_log()
    bare.load()
    bare.run("borrower")
