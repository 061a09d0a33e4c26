"""A page that was changed, moved or replayed in DRAM, at each integrity level."""

import struct

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from elftools.elf.elffile import ELFFile
from pager import text_of

from test.vm.product import build_folder
from tools import aegis

# With encryption alone, with tags, and with the tree. A second outcome is after undoing the attack.
# The wrong data that the weaker levels give is the control.
UNDONE = "SIGBUS,right"
OUTCOMES = {
    "flip": ("wrong", UNDONE, UNDONE),
    "flip-counter": ("wrong", UNDONE, UNDONE),
    # In a counter of the leaf's parent that no page needs. Only the tree reads that node.
    "flip-parent": ("right", "right,right", UNDONE),
    "swap": ("wrong", UNDONE, UNDONE),
    "swap-regions": ("wrong", "SIGBUS", "SIGBUS"),
    "replay": ("wrong", "wrong", "SIGBUS"),
    "replay-path": ("wrong", "wrong", "SIGBUS"),
    # With the page's counter on chip, and not yet written back.
    "replay-early": ("wrong", "wrong", "SIGBUS"),
}


@pytest.mark.only("aarch64-sram")
def test_no_counter_is_lost_when_nodes_leave_the_chip(pager):
    assert pager.run("counters") == "ok"
    assert "tampered" not in pager.take_clean_log()


@pytest.fixture
def exposed(pager):
    """With tamper.ko told where the module keeps its trunk and its wrapped key."""
    with (build_folder(pager.guest.kernel) / "onsoc/onsoc.ko").open("rb") as file:
        module = ELFFile(file)
        for parameter, name in {"trunk": "onsoc_trunk", "key": "pager_key"}.items():
            (symbol,) = module.get_section_by_name(".symtab").get_symbol_by_name(name)
            section = module.get_section(symbol["st_shndx"]).name
            address = int(pager.run(f"cat /sys/module/onsoc/sections/{section}"), 16)
            address += symbol["st_value"]
            pager.run(f"echo {address} >/sys/module/tamper/parameters/{parameter}_address")
    return pager


@pytest.mark.only("x86_64", "sram", "aarch64-registers")
def test_attacks(exposed):
    lines = map(str.split, exposed.run("victim attacks").splitlines())
    # With SRAM, the last is the default level again, into a frame.
    expected = {
        name: (*each, each[-1]) if exposed.board.sram else each[:2]
        for name, each in OUTCOMES.items()
    }
    assert {name: tuple(outcomes) for name, *outcomes in lines} == expected
    caught = sum(outcome.startswith("SIGBUS") for each in expected.values() for outcome in each)
    assert exposed.counter("damaged_pages") == caught
    assert "SIGBUS for victim" in (log := exposed.take_clean_log())
    assert "was tampered with" in log


def unwrap(master, key):
    """As docs/aes.md specifies it."""
    encrypt = Cipher(algorithms.AES(master), modes.ECB()).encryptor().update
    pads = encrypt(key[:16]) + encrypt(bytes([key[0] ^ 16]) + key[1:16])
    return bytes(a ^ b for a, b in zip(key[32:64], pads, strict=True))


@pytest.mark.everywhere
def test_a_stored_page_is_standard_aegis(exposed, tmp_path):
    master, _ = exposed.master_key(tmp_path)
    counters = set()
    for _ in range(2):
        *numbers, tag, key = exposed.run("victim describe 77").split()
        address, counter, mapping_id, index = (int(number, 16) for number in numbers)
        exposed.guest.save_memory(address, 4096, tmp_path / "page")
        nonce = struct.pack(">4Q", counter, 0, mapping_id, index)
        expected = aegis.encrypt(unwrap(master, bytes.fromhex(key)), nonce, text_of(77, 4096), b"")
        assert ((tmp_path / "page").read_bytes(), bytes.fromhex(tag)) == expected
        counters.add(counter)
    assert len(counters) == 2


@pytest.mark.only("aarch64-sram")
def test_the_nonce_does_not_repeat_if_sram_forgets_it(exposed, tmp_path):
    def counter_of_a_write():
        return int(exposed.run("victim describe 77").split()[1], 16)

    before = counter_of_a_write()
    # The counter is the first thing in SRAM after the master key.
    exposed.guest.save_memory(exposed.board.sram + 32, 8, tmp_path / "counter")
    assert int.from_bytes((tmp_path / "counter").read_bytes(), "little") >= before
    for byte in 0, 0xFF:
        exposed.tamper("fill_sram", value=f"{exposed.board.sram + 32} 8 {byte}")
        after = counter_of_a_write()
        assert after > before
        before = after
