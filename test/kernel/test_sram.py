"""The module uses only the SRAM that it is given, and only if that works."""

import pytest

from test.vm.boards import ARM, sram_node
from test.vm.product import GUEST_MODULE

pytestmark = pytest.mark.only("arm-sram")
PAGE = 4096
PARTITIONED, SPARE, HALF_DEAD = (address for address, _ in ARM.other_sram)
PARTITION = PARTITIONED + PAGE
WATCHED = {ARM.sram, PARTITIONED, PARTITION, SPARE}


@pytest.mark.parametrize(
    ("parameters", "used"),
    [
        ("", set()),
        ("store=registers", set()),
        (ARM.sram_parameter, {ARM.sram}),
        (f"{ARM.sram_parameter},{sram_node(PARTITIONED)}", {ARM.sram, PARTITIONED}),
        (f"sram={sram_node(PARTITIONED)}/part@1000", {PARTITION}),
    ],
    ids=["default", "registers", "one", "two", "partition"],
)
def test_only_named_nodes_are_overwritten(bare, tmp_path, parameters, used):
    def is_intact(address):
        bare.guest.save_memory(address, PAGE, tmp_path / "page")
        return (tmp_path / "page").read_bytes() == b"*" * PAGE

    for address in WATCHED:
        bare.tamper("fill_sram", value=f"{address} {PAGE} {ord('*')}")
    bare.run(f"insmod {GUEST_MODULE} {parameters}")
    status = bare.status()
    assert status["master_key"]["store"] == ("sram" if used else "registers")
    assert bool(status["pager"]["frames"]["total"]) == (ARM.sram in used)
    assert {address for address in WATCHED if not is_intact(address)} == used


def test_sram_that_reads_as_zeros_is_refused(bare):
    bare.refused(f"insmod {GUEST_MODULE} {ARM.sram_parameter},{sram_node(HALF_DEAD)}")
    assert "SRAM at 0x2e010000 does not read back" in bare.take_clean_log()
    bare.load()
    assert bare.status()["pager"]["frames"]["total"] == 63


def test_sram_that_aliases_itself_is_refused(bare):
    load = f"insmod {GUEST_MODULE} sram={sram_node(SPARE)}"
    bare.run(f"{load} && rmmod onsoc")
    bare.tamper("mirror_sram", value=sram_node(SPARE))
    bare.refused(load)
    assert f"SRAM at {SPARE:#x} does not read back" in bare.take_clean_log()
