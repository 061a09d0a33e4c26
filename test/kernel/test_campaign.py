"""Dumps and kills at random moments, under disk and pager load, with a CPU going off and on.

Each life is one boot that ends with a kill. `./dev soak dumps` has many more of them.
"""

import io
import os
import random
import struct
from dataclasses import replace
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from forensics import master_needles, search, volume_needles
from luks import LUKS2, PBKDF2, format_volume
from machine import Machine, wait_until

from test.vm.boards import BOARDS
from test.vm.guest import boot
from test.vm.kernels import stock_kernel
from test.vm.product import GLUE, build_module, guest_files, loadable
from test.vm.userland import Userland

GUEST = Path(__file__).with_name("guest")
RECORD_SIZE = 4096
DATA_START = 1 << 20
LOAD = """
    complain() {{ echo "$@"; exit 1; }}
    (while :; do stress 4 12 {seed} >/tmp/stress 2>&1 || complain "$(cat /tmp/stress)"; done) &
    (while :; do for state in 0 1; do
        echo $state >/sys/devices/system/cpu/cpu1/online || complain no hotplug; sleep 0.3
    done; done) &"""


class Lives:
    def __init__(self, board, folder, find_bytes, chance):
        self.folder, self.find_bytes, self.chance = folder, find_bytes, chance
        self.kernel = stock_kernel(board)
        userland = Userland(board)
        tools = [
            userland.compile([GUEST / f"{name}.c", GLUE / "library/memory.c"], folder / name)
            for name in ("journal", "poke", "stress")
        ]
        self.files = guest_files(self.kernel, *tools)
        self.files["tamper.ko"] = loadable(build_module(self.kernel, GUEST / "tamper", "tamper"))
        options = f"{LUKS2} {PBKDF2} --sector-size {RECORD_SIZE} --offset {DATA_START // 512}"
        volume = format_volume(folder, "journal", 0, "aes-xts-plain64", 512, options)
        self.volume, self.image = replace(volume, device="/dev/vda"), folder / "journal.img"
        self.needles = volume_needles(self.volume)
        self.count = self.written = 0

    def live(self, dumps, protected=True):
        """Returns the secrets that the dumps held, and how many acknowledged records were lost."""
        self.count += 1
        found, answers, needles = set(), io.BytesIO(), self.needles
        with boot(self.kernel, self.files, disks=[self.image]) as guest:
            machine = Machine(guest, "sram" if self.kernel.board.sram else "registers")
            machine.run("insmod /tamper.ko")
            if protected:
                machine.load("frames=8")
                needles = needles | master_needles(*machine.master_key(self.folder))
            machine.insert_key_files(self.volume)
            machine.open(self.volume, tool="onsocctl" if protected else "cryptsetup")
            machine.run("shred -n 0 -z -u /tmp/*.key")
            if protected:
                machine.run(LOAD.format(seed=self.chance.getrandbits(31)))
                wait_until(lambda: machine.counter("pages_opened"))
            mode = "synced" if protected else "cached"
            guest.start(f"journal {self.volume.mapped} {self.count} {mode}")
            wait_until(lambda: guest.listen(answers, 0) or answers.getvalue())
            for _ in range(dumps):
                guest.listen(answers, self.chance.uniform(0, 0.4))
                found |= self.search(guest, needles)
            guest.listen(answers, self.chance.uniform(0, 0.4))
        # Each dot acknowledges a record. Anything else is a complaint.
        assert not answers.getvalue().strip(b".")
        acknowledged = len(answers.getvalue())
        self.written += acknowledged
        return found, self.lost(acknowledged)

    def search(self, guest, needles):
        guest.monitor("stop")
        guest.dump_dram(dump := self.folder / "dram")
        try:
            return search(self.find_bytes, dump, needles)
        finally:
            dump.unlink()
            guest.monitor("cont")

    def lost(self, acknowledged):
        """Reads the disk with another implementation of XTS."""
        key, missing = algorithms.AES(self.volume.key), 0
        with self.image.open("rb") as disk:
            disk.seek(DATA_START)
            for index in range(acknowledged):
                tweak = (index * RECORD_SIZE // 512).to_bytes(16, "little")
                record = Cipher(key, modes.XTS(tweak)).decryptor().update(disk.read(RECORD_SIZE))
                missing += record != struct.pack("<II", self.count, index) * (RECORD_SIZE // 8)
        return missing


def test_no_dump_holds_a_key_and_no_kill_loses_a_synced_write(
    request, find_bytes, tmp_path, report
):
    board, count, dumps = map(request.config.getoption, ("board", "lives", "dumps"))
    seed = int(os.environ.get("ONSOC_SEED") or random.getrandbits(31))
    print(f"ONSOC_SEED={seed}")
    lives = Lives(BOARDS[board], tmp_path, find_bytes, random.Random(seed))
    for _ in range(count):
        assert lives.live(dumps) == (set(), 0)
    report(f"{board}: {count * dumps} dumps, {count} kills, {lives.written} synced writes")

    # The control: stock dm-crypt, and writes that are acknowledged without a sync.
    found, lost = lives.live(1, protected=False)
    assert found >= {"journal key", "journal key: round key"}
    assert lost
