"""The emulated laptop: a serial console, a keyboard, a TPM, and DRAM that can be dumped."""

import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from os import mkfifo
from pathlib import Path

from soak.laptop.disks import software_tpm
from soak.laptop.installation import Installation
from test.vm.boards import X86_64, disk_options
from test.vm.guest import KERNEL_OPTIONS, PATIENCE, Guest
from test.vm.kernels import stock_kernel

DRAM_SIZE = 512 << 20
# As in KERNEL_OPTIONS, these would measure the host's load.
PATIENT = [
    f"systemd.default_timeout_start_sec={PATIENCE:.0f}",
    f"udev.event_timeout={PATIENCE:.0f}",
]
TEXT_SCREEN = 0xB8000
KEY_CODES = {"\n": ["ret"], "-": ["minus"], "_": ["shift", "minus"]}


class Laptop:
    def __init__(self, guest: Guest, console: Path) -> None:
        self.guest = guest
        self.run = guest.run
        self._console = console
        self._seen = 0

    def console(self) -> str:
        return self._console.with_suffix(".out").read_text(errors="replace")

    def wait_until(self, what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"no {what}, after:\n{self.console()[-4000:]}"
            time.sleep(0.5)

    def wait_for_state(self, state: str) -> None:
        self.wait_until(state, lambda: self.guest.monitor("query-status")["status"] == state)

    def expect(self, pattern: str) -> None:
        """Waits for new output on the serial console."""
        self.wait_until(repr(pattern), lambda: re.search(pattern, self.console()[self._seen :]))
        self._seen = len(self.console())

    def answer(self, prompt: str, line: bytes) -> None:
        self.expect(prompt)
        # Some programs print the prompt first, and then discard what has been typed.
        time.sleep(2)
        self._seen = len(self.console())
        self._console.with_suffix(".in").write_bytes(line + b"\r")

    def type_on_keyboard(self, line: bytes) -> None:
        for letter in line.decode() + "\n":
            codes = KEY_CODES.get(letter, ["shift"] * letter.isupper() + [letter.lower()])
            self.guest.monitor("send-key", keys=[{"type": "qcode", "data": key} for key in codes])
            time.sleep(0.15)

    def suspend(self, kind: str) -> None:
        """To RAM (`deep`), or to idle (`s2idle`), of which QEMU knows nothing."""
        self.run(
            f"cd /sys/power; echo {kind} >mem_sleep; echo {PATIENCE:.0f}000 >pm_freeze_timeout"
        )
        if kind == "deep":
            self.run("systemctl suspend")
            self.wait_for_state("suspended")
        else:
            self.run("echo enabled >/sys/bus/serio/devices/serio0/power/wakeup")
            self.run("echo 1 >/sys/power/pm_debug_messages; dmesg -n 8; systemctl suspend")
            self.expect("PM: suspend-to-idle")

    def wake_up(self) -> None:
        if self.guest.monitor("query-status")["status"] == "suspended":
            self.guest.monitor("system_wakeup")
        else:
            self.guest.monitor("send-key", keys=[{"type": "qcode", "data": "shift"}])

    def screen(self) -> str:
        """Not through the guest, whose serial port drops what arrives while it wakes."""
        file = self._console.with_suffix(".screen")
        self.guest.save_memory(TEXT_SCREEN, 80 * 25 * 2, file)
        return file.read_bytes()[::2].decode(errors="replace")

    def finish_booting(self) -> None:
        self.guest.finish(BytesIO())

    def dump(self, file: Path) -> Path:
        self.guest.save_memory(X86_64.dram, DRAM_SIZE, file)
        return file


@contextmanager
def power_on(
    installation: Installation, name: str, *options: str, has_tpm: bool = False
) -> Iterator[Laptop]:
    """A reboot stops the guest at the reset, with its DRAM as the next system would find it."""
    folder, boot = installation.folder, installation.boots[name]
    console = folder / f"{name}.console"
    log = console.with_suffix(".out")
    log.write_text("")
    console.with_suffix(".in").unlink(missing_ok=True)
    mkfifo(console.with_suffix(".in"))
    port, guest_port = socket.socketpair()
    monitor, guest_monitor = socket.socketpair()
    line = ["root=/dev/mapper/root ro", boot.options, *options, "console=ttyS0"]
    line += [*KERNEL_OPTIONS, *PATIENT, "systemd.default_standard_error=journal+console"]

    with software_tpm(folder / "tpm") as tpm, port, monitor:
        command = ["setpriv", "--pdeathsig", "KILL", *X86_64.qemu, "-m", f"{DRAM_SIZE >> 20}M"]
        command += ["-nodefaults", "-nic", "none", "-display", "none"]
        command += ["-action", "reboot=shutdown,shutdown=pause"]
        command += ["-kernel", str(folder / "vmlinuz"), "-initrd", str(boot.initramfs)]
        command += ["-append", " ".join(line), *disk_options(X86_64, installation.disks)]
        command += ["-chardev", f"pipe,id=console,path={folder / name}"]
        command += ["-chardev", f"socket,id=port,fd={guest_port.fileno()}"]
        command += ["-chardev", f"socket,id=monitor,fd={guest_monitor.fileno()}"]
        command += ["-serial", "chardev:console", "-serial", "chardev:port"]
        if has_tpm:
            command += ["-chardev", f"socket,id=tpm,path={tpm}"]
            command += ["-tpmdev", "emulator,id=tpm0,chardev=tpm", "-device", "tpm-tis,tpmdev=tpm0"]
        command += ["-mon", "chardev=monitor,mode=control"]
        with guest_port, guest_monitor:
            inherited = (guest_port.fileno(), guest_monitor.fileno())
            qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=inherited)
        try:
            guest = Guest(stock_kernel(X86_64), port, monitor, log)
            guest.monitor("qmp_capabilities")
            yield Laptop(guest, console)
        finally:
            qemu.kill()
            qemu.wait()
