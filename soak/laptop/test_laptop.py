"""Four boots of one Debian laptop, in this order. Each checks the files of those before it."""

import json
from pathlib import PurePath

import pytest
from forensics import master_needles, search, volume_needles

from soak.laptop.disks import check_file_system
from soak.laptop.installation import SWITCH_OFF
from soak.laptop.laptop import power_on

PROMPT = "onsoc, root: Enter passphrase"
WRONG = b"wrong"
LOAD_FOLDERS = "/var/load", "/srv/load"


class Dumps:
    def __init__(self, laptop, installation, find_bytes):
        self._laptop, self._find_bytes = laptop, find_bytes
        self._file = installation.folder / "dram"
        self.needles = {}
        for volume in installation.volumes:
            self.needles |= volume_needles(volume)

    def look_for_master_key_too(self):
        self._laptop.run("insmod /tamper.ko")
        self.needles |= master_needles(*[master_key(self._laptop)] * 2)

    def secrets(self, moment):
        found = search(self._find_bytes, self._laptop.dump(self._file), self.needles)
        self._file.unlink()
        print(f"\n  {moment}: {', '.join(sorted(found)) or 'no secret'}", end="")
        return found


def master_key(laptop):
    words = laptop.run("cat /sys/module/tamper/parameters/inverted").split()
    key = b"".join((int(word, 16) ^ (2**64 - 1)).to_bytes(8, "little") for word in words)
    assert len(set(key)) > 8
    return key


def protected_volumes(laptop):
    lines = laptop.run("dmsetup table").splitlines()
    return {line.split(":")[0]: "onsoc_aes" in line for line in lines}


def check_files(laptop, synced):
    sums = laptop.run(f"find {' '.join(LOAD_FOLDERS)} -type f -exec md5sum {{}} + 2>&-; :")
    intact = {path for md5, path in map(str.split, sums.splitlines()) if PurePath(path).name == md5}
    assert synced <= intact
    print(f"\n  {len(synced)} synced files are intact", end="")


def start_load(laptop):
    laptop.run(": >/run/synced")
    for index, folder in enumerate(LOAD_FOLDERS):
        laptop.run(f"systemd-run --quiet --unit=load{index} -p CPUWeight=5 load {folder}")
    return await_load(laptop)


def await_load(laptop):
    """Waits for a new file in each folder, and returns all that have been synced."""

    def listed():
        return set(laptop.run("cat /run/synced").split())

    before = listed()
    laptop.wait_until(
        "progress",
        lambda: {str(PurePath(file).parent) for file in listed() - before} == set(LOAD_FOLDERS),
    )
    laptop.run("systemctl is-active load0 && systemctl is-active load1")
    return listed()


def await_end_of_sleep(laptop):
    units = "systemd-suspend.service sleep.target onsoc-sleep.service"
    states = f"systemctl is-active {units}; :"
    laptop.wait_until("end of sleep", lambda: set(laptop.run(states).split()) == {"inactive"})
    assert laptop.run("systemctl show --property=ServiceWatchdogs --value") == "yes"


def unseal_at_the_screen(laptop, line, attempt):
    laptop.wait_until("prompt", lambda: laptop.screen().count("passphrase for") == attempt)
    laptop.type_on_keyboard(line)


def unseal_at_the_serial_port(laptop, line, _):
    laptop.answer("Enter passphrase", line)


def reboot(laptop):
    laptop.run("systemctl --no-block reboot")


def press_reset(laptop):
    laptop.guest.monitor("system_reset")


@pytest.mark.parametrize(
    ("initramfs", "options", "sleep", "unseal", "restart"),
    [
        ("initramfs-tools", "console=tty0", "deep", unseal_at_the_screen, reboot),
        ("dracut", "", "s2idle", unseal_at_the_serial_port, press_reset),
    ],
    ids=["initramfs-tools", "dracut"],
)
def test_protected(installation, find_bytes, synced, initramfs, options, sleep, unseal, restart):
    passphrase = installation.volumes[0].passphrase
    # With a TPM, QEMU's firmware crashes on waking from suspend to RAM.
    has_tpm = sleep != "deep"
    assert "no onsoc.ko" not in installation.boots[initramfs].log
    with power_on(installation, initramfs, options, has_tpm=has_tpm) as laptop:
        laptop.answer(PROMPT, WRONG)
        laptop.answer(PROMPT, passphrase)
        if not has_tpm:
            laptop.answer("onsoc, token: Enter passphrase", installation.volumes[2].passphrase)
        laptop.finish_booting()
        assert protected_volumes(laptop) == {volume.name: True for volume in installation.volumes}
        assert "allow_discards" in laptop.run("dmsetup table root")
        assert laptop.run("systemctl --failed --no-legend") == ""
        check_files(laptop, synced)

        dumps = Dumps(laptop, installation, find_bytes)
        dumps.look_for_master_key_too()
        key = master_key(laptop)
        ticker = "sh -c 'word=alive; while sleep 2; do echo $$word >/run/tick; done'"
        laptop.run(f"systemd-run --quiet --unit=protected onsocctl run -- {ticker}")
        start_load(laptop)
        assert dumps.secrets("running") == set()

        # Nothing would ask for the passphrase after this sleep.
        assert laptop.guest.attempt("echo mem >/sys/power/state")[0]

        laptop.suspend(sleep)
        assert dumps.secrets("asleep") == set()
        laptop.wake_up()
        unseal(laptop, WRONG, 1)
        unseal(laptop, passphrase, 2)
        await_end_of_sleep(laptop)
        assert master_key(laptop) == key
        assert dumps.secrets("awake again") == set()

        laptop.run("rm -f /run/tick")
        laptop.wait_until("tick", lambda: laptop.run("cat /run/tick 2>&-; :") == "alive")
        assert json.loads(laptop.run("onsocctl status --json"))["counters"]["processes"]
        assert laptop.run("fgconsole </dev/tty0; systemctl --failed --no-legend") == "1"

        synced |= await_load(laptop)
        restart(laptop)
        laptop.wait_for_state("shutdown")
        assert dumps.secrets("after a warm reset") == set()
        assert passphrase.decode() not in laptop.console()


def test_a_kernel_without_the_module(installation, find_bytes, synced):
    passphrase = installation.volumes[0].passphrase
    assert "there is no onsoc.ko for Linux" in installation.boots["no-module"].log
    with power_on(installation, "no-module") as laptop:
        laptop.answer("root: Cannot protect it: there is no onsoc.ko", passphrase)
        for name in "root", "early", "token":
            laptop.answer(f"{name}: Cannot protect it.* Type yes", b"yes")
        laptop.answer("unlock disk root", passphrase)
        # cryptsetup-initramfs has no token plugins.
        laptop.answer("unlock disk token", installation.volumes[2].passphrase)
        laptop.finish_booting()
        assert not protected_volumes(laptop)["root"]
        assert "onsoc-check.service" in laptop.run("systemctl --failed --no-legend")
        assert "root is NOT protected" in laptop.run("cat /run/motd.d/onsoc")
        check_files(laptop, synced)

        # The control of the search for the master key. `data` has loaded the root's module.
        dumps = Dumps(laptop, installation, find_bytes)
        dumps.look_for_master_key_too()
        laptop.run("echo 1 >/sys/module/tamper/parameters/leak")
        assert dumps.secrets("with the master key leaked") >= {"master key", "root key"}

        laptop.run(f"{SWITCH_OFF}; systemctl --no-block poweroff")
        laptop.wait_for_state("shutdown")


def test_no_file_system_is_damaged(installation):
    root, _, _, data = installation.volumes
    for volume in root, data:
        check_file_system(installation.folder / f"{volume.name}.img", volume)


def test_switched_back(installation, find_bytes, synced):
    """The control: stock cryptsetup opens the same disks, and every dump holds their keys."""
    root, _, token, _ = installation.volumes
    keys = {f"{volume.name} key" for volume in installation.volumes}
    with power_on(installation, "switched-back") as laptop:
        laptop.answer("unlock disk root", root.passphrase)
        laptop.answer("unlock disk token", token.passphrase)
        laptop.finish_booting()
        assert protected_volumes(laptop) == {volume.name: False for volume in installation.volumes}
        assert laptop.run("systemctl --failed --no-legend") == ""
        check_files(laptop, synced)

        dumps = Dumps(laptop, installation, find_bytes)
        start_load(laptop)
        assert dumps.secrets("running") >= keys
        laptop.run("dmesg -n 8")
        laptop.suspend("deep")
        assert dumps.secrets("asleep") >= keys
        laptop.wake_up()
        # Until then, the serial port would drop a command.
        laptop.expect("PM: suspend exit")
        await_end_of_sleep(laptop)
        reboot(laptop)
        laptop.wait_for_state("shutdown")
        assert "root key" in dumps.secrets("after a warm reset")
