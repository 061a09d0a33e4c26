"""A guest, and the steps that several tests take in it."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from luks import Volume

from test.vm.guest import PATIENCE, Guest
from test.vm.product import GUEST_MODULE

TROUBLE = re.compile(
    r"WARNING|BUG|Oops|Call [Tt]race|INFO: |onsoc:.*damaged"
    r"|alg: (?!No test for|extra crypto tests enabled|self-tests disabled)"
)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the guest never got there"
        time.sleep(0.1)


class Machine:
    def __init__(self, guest: Guest, store: str) -> None:
        self.guest = guest
        self.board = guest.kernel.board
        self.store = store
        self.run = guest.run

    def refused(self, command: str) -> str:
        """Returns the output of a command that must fail."""
        status, output = self.guest.attempt(command)
        assert status, f"`{command}` succeeded:\n{output}"
        return output

    def take_log(self) -> str:
        return self.run("dmesg -c")

    def take_clean_log(self) -> str:
        log = self.take_log()
        assert not TROUBLE.search(log), log
        return log

    def load(self, parameters: str = "", self_tests: bool = False) -> None:
        """Loads the module, and waits for the kernel to take its drivers into use."""
        store = self.board.sram_parameter if self.store == "sram" else ""
        self.run(f"""
            echo {int(not self_tests)} >/sys/module/cryptomgr/parameters/notests
            insmod {GUEST_MODULE} {store} {parameters} || exit
            until read -r users </sys/module/onsoc/refcnt && [ $users = 0 ] &&
                ! grep -q larval /proc/crypto; do sleep 0.2; done""")

    def unload(self) -> None:
        self.run("rmmod onsoc")

    def reset(self) -> None:
        """Undoes whatever a test did, even one that failed half way."""
        self.run("""
            exists() { [ -e "$1" ]; }
            echo 1 >/sys/devices/system/cpu/cpu1/online
            if exists /sys/block/dm-*; then
                echo 0 2>&- >/sys/module/onsoc/parameters/wait_for_resume
                while killall -q -9 churn; do sleep 0.1; done
                dmsetup remove_all; dmsetup mknodes
            fi
            ! exists /tmp/* || rm -f /tmp/*
            [ ! -e /dev/onsoc ] || rmmod onsoc""")

    def traced(self, probe: str, command: str) -> tuple[str, str]:
        """The output of a command, and a line for each time that it hit a kprobe."""
        tracing = "cd /sys/kernel/tracing"
        self.run(f"""
            mount -t tracefs none /sys/kernel/tracing; {tracing}; : >trace
            echo 'p:probe {probe}' >kprobe_events && echo 1 >events/kprobes/probe/enable""")
        try:
            return self.run(command), self.run(f"{tracing}; grep probe: trace; :")
        finally:
            self.run(f"""
                {tracing}; echo 0 >events/kprobes/probe/enable; : >kprobe_events
                cd /; umount /sys/kernel/tracing""")

    def status(self) -> Any:
        return json.loads(self.run("onsocctl status --json"))

    def counter(self, name: str) -> int:
        return int(self.status()["counters"][name])

    def cpus_with_key(self) -> int:
        return int(self.status()["master_key"]["cpus"])

    def drivers(self) -> list[dict[str, str]]:
        entries = self.run("cat /proc/crypto").split("\n\n")
        return [dict(re.findall(r"(\w[\w ]*?) *: (.*)", entry)) for entry in entries]

    def insert(self, *volumes: Volume) -> None:
        """Puts each header on its disk, and its passphrase in its key file."""
        self.run("&&".join(f"cat /volumes/{volume.name} >{volume.device}" for volume in volumes))
        self.insert_key_files(*volumes)

    def insert_key_files(self, *volumes: Volume) -> None:
        """A passphrase travels inverted, so that its file is the only copy in DRAM."""
        for volume in volumes:
            inverted = bytes(byte ^ 0xFF for byte in volume.passphrase).hex()
            self.run(f"poke uninvert {inverted} >{volume.key_file}")

    def open(self, *volumes: Volume, tool: str = "onsocctl") -> None:
        for volume in volumes:
            self.run(f"{tool} open {volume.device} {volume.name} --key-file {volume.key_file}")

    def close(self, *volumes: Volume) -> None:
        for volume in volumes:
            self.run(f"onsocctl close {volume.name}")

    def resume(self, *volumes: Volume) -> None:
        for volume in volumes:
            self.run(f"onsocctl resume {volume.name} --key-file {volume.key_file}")

    def tamper(self, action: str, cpu: int = 0, value: str = "1") -> None:
        self.run(
            f"taskset {1 << cpu} sh -c 'echo -n {value} >/sys/module/tamper/parameters/{action}'"
        )

    def destroy_master_key(self) -> None:
        if self.board.sram and self.store == "sram":
            self.tamper("fill_sram", value=f"{self.board.sram} 4096 0")
        else:
            self.tamper("flip", cpu=0)
            self.tamper("flip", cpu=1)

    def key_registers(self, cpu: int = 0) -> list[int]:
        words = self.run(f"taskset {1 << cpu} cat /sys/module/tamper/parameters/inverted").split()
        ones = 2**32 - 1 if self.board.name == "arm" else 2**64 - 1
        return [int(word, 16) ^ ones for word in words]

    def master_key(self, scratch: Path) -> tuple[bytes, bytes]:
        """The key, and the bytes of its store. <onsoc/aes_backend.h> has the layouts."""
        if self.board.sram and self.store == "sram":
            self.guest.save_memory(self.board.sram, 32, scratch / "sram")
            key = (scratch / "sram").read_bytes()
            return key, key
        registers = self.key_registers()
        if self.board.name == "x86_64":
            return _join(registers, 8), _join(registers, 8)
        if self.board.name == "aarch64":
            return _join([word >> 2 for word in registers], 4), _join(registers, 8)
        *words, low_bits = registers
        whole = [word | low_bits >> (2 * i + 2) & 3 for i, word in enumerate(words)]
        return _join(whole, 4), _join(words, 4)

    @contextmanager
    def churning(self, volumes: Sequence[Volume]) -> Iterator["Churn"]:
        """Keeps checked I/O running on each volume, none of which may fail."""
        churn = Churn(self, volumes)
        churn.await_progress()
        yield churn
        churn.await_progress()
        churn.stop()

    @contextmanager
    def busy_volumes(self, volumes: Sequence[Volume]) -> Iterator["Churn"]:
        """Runs checked I/O throughout, then has stock dm-crypt read what reached the disks."""
        self.insert(*volumes)
        self.open(*volumes)
        with self.churning(volumes) as churn:
            yield churn
        self.close(*volumes)
        self.unload()
        self.open(*volumes, tool="cryptsetup")
        for volume, last_round in zip(volumes, churn.last_rounds, strict=True):
            self.run(f"churn check {volume.mapped} {last_round}")


class Churn:
    def __init__(self, machine: Machine, volumes: Sequence[Volume]) -> None:
        self._run = machine.run
        self._states = [f"/tmp/{volume.name}.io" for volume in volumes]
        self.last_rounds: list[int] = []
        for volume, state in zip(volumes, self._states, strict=True):
            self._run(
                f"rm -f {state}*; : >{state};"
                f"(churn run {volume.mapped} {state}; mv {state}.out {state}.end)"
                f" >{state}.out 2>&1 &"
            )

    def rounds(self) -> list[int]:
        report = self._run(f"stat -c %s {' '.join(self._states)}; cat /tmp/*.io.end 2>&-; :").split(
            "\n"
        )
        assert len(report) == len(self._states), f"I/O has ended: {report}"
        return [int(size) for size in report]

    def await_progress(self) -> None:
        """Returns once each volume has been through a whole round that began after the call."""
        start = self.rounds()
        wait_until(lambda: all(b >= a + 2 for a, b in zip(start, self.rounds(), strict=True)))

    def stop(self) -> None:
        self._run("touch " + " ".join(f"{state}.stop" for state in self._states))
        for state in self._states:
            result = self._run(
                f"until [ -e {state}.end ]; do sleep 0.1; done; cat {state}.end; rm {state}*"
            )
            assert result.isdigit(), result
            self.last_rounds.append(int(result))


def _join(words: list[int], size: int) -> bytes:
    return b"".join(word.to_bytes(size, "little") for word in words)
