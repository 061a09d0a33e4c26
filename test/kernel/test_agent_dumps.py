"""DRAM is searched while OpenSSH signs in a loop. `./dev soak agent` takes many more dumps."""

import random
import re
import subprocess
import time

import pytest
from forensics import search
from machine import wait_until
from ssh import Agent, Key, signed_by_keygen

from test.vm.product import build_folder

TEXTS = ["one", "two", "three"]
# ssh-keygen spends most of its time starting, so a second client keeps the agent busy.
LOOPS = """
    (while [ ! -e stop ]; do for text in {texts}; do
        printf $text | ssh-keygen -q -Y sign -n file -f key.pub >/dev/null && echo signed
    done; done; echo stopped) >loop 2>&1 &
    agent_client repeat {request} >complaints 2>&1 &"""


def functions_in(file):
    listing = subprocess.check_output(["llvm-objdump-22", "-t", file], text=True)
    return re.findall(r"(?m)^(\w+) .* F (\S+)\s+(\w+) (?:\.hidden )?(\S+)$", listing)


def signing_code(machine, build):
    """The addresses of each function that handles a private key."""
    folder = build_folder(machine.guest.kernel) / build
    names = {name for *_, name in functions_in(folder / "module/private_key/operations.o")}
    base = int(machine.run("cat /sys/module/onsoc/sections/.text"), 16)
    return {
        name: range(base + int(start, 16), base + int(start, 16) + int(size, 16))
        for start, section, size, name in functions_in(folder / "onsoc.ko")
        if name in names and section == ".text"
    }


class Watcher:
    """Searches DRAM for some needles, and for each seal key that it has seen in use."""

    def __init__(self, guest, confined, needles, find_bytes, folder):
        self.guest, self.confined, self.needles = guest, confined, needles
        self.find_bytes, self.dump = find_bytes, folder / "dram"
        self.seal_keys = set()  # By halves.

    def is_in_confined_code(self):
        """Also notes the seal key, which is then in its register."""
        state = self.guest.monitor("human-monitor-command", **{"command-line": "info registers -a"})
        for counter, cpu in re.findall(r"(?s)\b(?:RIP|PC)=(\w+)(.*?)(?:CPU#|$)", state):
            for name in (name for name, code in self.confined.items() if int(counter, 16) in code):
                if re.match(r"onsoc\.seal\.(load|store)", name):
                    halves = re.search(r"(?:[XY]MM12|Q28)=(?:\w+ \w+ )?(\w{16})[ :](\w{16})\s", cpu)
                    self.seal_keys |= {bytes.fromhex(half)[::-1] for half in halves.groups()}
                return True
        return False

    def stop_guest(self, mid_signature):
        self.guest.monitor("cont")
        time.sleep(random.uniform(0, 0.1))
        self.guest.monitor("stop")
        return not mid_signature or self.is_in_confined_code()

    def search(self, mid_signature=False):
        """At a random moment, or at one when a CPU is in the confined code."""
        try:
            wait_until(lambda: self.stop_guest(mid_signature))
            self.guest.dump_dram(self.dump)
            needles = self.needles | dict.fromkeys(self.seal_keys, "seal key")
            return search(self.find_bytes, self.dump, needles)
        finally:
            self.dump.unlink(missing_ok=True)
            self.guest.monitor("cont")


class Signing(Watcher):
    """A new key in an agent, and clients that keep using it."""

    def __init__(self, machine, command, find_bytes, folder, build="onsoc"):
        self.agent, key = Agent(machine, command), Key()
        messages = [signed_by_keygen("file", text.encode()) for text in TEXTS]
        key.write(machine, "/tmp/key")
        self.agent.run("ssh-add key && shred -n 0 -z -u key")
        request = key.request_to_sign(messages[0]).hex()
        self.agent.run(LOOPS.format(texts=" ".join(TEXTS), request=request))
        wait_until(lambda: self.agent.run("cat loop"))
        confined = signing_code(machine, build)
        super().__init__(machine.guest, confined, key.needles(messages), find_bytes, folder)

    def finish(self):
        """Returns how many signatures ssh-keygen made."""
        *lines, _ = self.agent.run("""
            touch stop; until grep -q stopped loop; do sleep 0.1; done
            killall agent_client && cat complaints loop""").splitlines()
        self.agent.stop()
        assert set(lines) == {"signed"}
        return len(lines)


def test_no_dump_holds_the_key_or_a_nonce(signer, request, find_bytes, tmp_path, report):
    signing = Signing(signer, "onsocctl agent", find_bytes, tmp_path)
    moments = [index % 2 == 0 for index in range(request.config.getoption("dumps"))]
    for mid_signature in moments:
        assert signing.search(mid_signature) == set()
    # Each call has a key of its own.
    wait_until(lambda: signing.stop_guest(mid_signature=True) and len(signing.seal_keys) >= 6)
    signer.guest.monitor("cont")
    report(f"{len(moments)} dumps, {sum(moments)} mid-signature; {signing.finish()} by ssh-keygen")


def test_the_control_ssh_agent_leaves_the_key(signer, find_bytes, tmp_path):
    signing = Signing(signer, "ssh-agent -s", find_bytes, tmp_path)
    # It encrypts a key between signatures, under one that lies beside it.
    wait_until(lambda: "seed" in signing.search())
    signing.finish()


def test_the_control_an_interrupt_leaves_the_seal_key(bare_signer, find_bytes, tmp_path):
    routines = {
        name: range(int(start, 16), int(start, 16) + int(size, 16))
        for start, _, size, name in functions_in(build_folder(bare_signer.guest.kernel) / "spin")
        if name.startswith("onsoc.seal.")
    }
    watcher = Watcher(bare_signer.guest, routines, {}, find_bytes, tmp_path)
    # On one CPU, so that each takes it from the other.
    bare_signer.run("for copy in 1 2; do taskset 1 spin >&- 2>&- & done")
    wait_until(lambda: watcher.search(mid_signature=True) == {"seal key"})


@pytest.mark.soak
def test_the_control_an_unsealed_stack_leaves_the_nonce(bare_signer, find_bytes, tmp_path):
    bare_signer.run("insmod /wiped.ko")
    signing, found = Signing(bare_signer, "onsocctl agent", find_bytes, tmp_path, "wiped"), set()
    wait_until(lambda: found.update(signing.search(True)) or found >= {"scalar", "nonce"})
    signing.finish()
