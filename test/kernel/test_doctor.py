"""`onsocctl doctor`, on the guests as they are and on made-up machines."""

import json
import posixpath
import shlex

import pytest

SECURE_BOOT = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
RELEASE, BREAKPOINTS = "/proc/sys/kernel/osrelease", "/sys/bus/event_source/devices/breakpoint"
LAPTOP = {
    RELEASE: "6.12.9-amd64",
    BREAKPOINTS: "",
    "/proc/modules": "",
    "/proc/cpuinfo": "vendor_id : GenuineIntel\nflags : ssse3 pclmulqdq aes",
    "/proc/cmdline": "quiet init_on_free=1",
    "/sys/class/iommu/dmar0": "",
    "/sys/class/misc/kvm": "",
    "/sys/power/state": "freeze mem",
}
LAPTOP_LEVELS = {
    "ok": "kernel aes key-store nmi idle hibernation swap freed-memory dma volumes",
    "limit": "secure-boot sram kvm debuggers smi screen-lock",
    "change": "module sleep pager-sleep",
}
# How a machine differs from that one, and each check that then has another level.
MACHINES = [
    ({RELEASE: "5.15.0"}, {"kernel": "stop"}),
    ({RELEASE: "6.1.0-37-amd64", "/sys/power/mem_sleep": "[s2idle] deep"}, {"pager-sleep": "ok"}),
    ({RELEASE: "10.1.0"}, {"kernel": "stop"}),
    ({BREAKPOINTS: None}, {"key-store": "stop"}),
    ({"/sys/hypervisor/guest_type": "PV"}, {"key-store": "stop"}),
    ({"/proc/sys/kernel/modules_disabled": "1"}, {"module": "stop"}),
    ({"/proc/cpuinfo": "flags : sse2 vaes"}, {"aes": "stop"}),
    (
        {"/proc/cpuinfo": "vendor_id : AuthenticAMD\nflags : ssse3 hypervisor"},
        {"aes": "limit", "idle": "limit", "hypervisor": "limit"},
    ),
    (
        {
            SECURE_BOOT: r"\6\0\0\0\1",
            "/proc/cmdline": "init_on_free=0",
            "/proc/swaps": "Filename Type\n/dev/ram0 partition 1 0 -2",
            "/proc/sys/kernel/nmi_watchdog": "1",
            "/run/systemd/seats/seat0": "",
            "/sys/module/kgdboc/parameters/kgdboc": "ttyS0",
            "/sys/module/kvm_intel/refcnt": "2",
        },
        dict.fromkeys(
            ["secure-boot", "freed-memory", "swap", "nmi", "screen-lock", "debuggers", "kvm"],
            "change",
        ),
    ),
    (
        {
            SECURE_BOOT: r"\6\0\0\0\0",
            "/proc/7/comm": "onsoc-lockd",
            "/sys/class/iommu/dmar0": None,
            "/sys/power/state": "freeze mem disk",
        },
        {"screen-lock": "ok", "dma": "limit", "hibernation": "limit"},
    ),
]


def doctor(machine, before=""):
    return json.loads(machine.run(f"{before} onsocctl doctor --json"))


def levels(report):
    return {check["name"]: check["level"] for check in report["checks"]}


def on_made_up_machine(machine, files):
    files = {path: text for path, text in files.items() if text is not None}
    script = [
        "for folder in /sys /run /proc; do mount -t tmpfs none $folder; done",
        f"mkdir -p {' '.join(map(posixpath.dirname, files))}",
        *(rf"printf '{text}\n' >{path}" for path, text in files.items()),
        "exec onsocctl doctor --json",
    ]
    return json.loads(machine.run(f"unshare -m dash -ec {shlex.quote(';'.join(script))}"))


@pytest.mark.only("x86_64")
def test_made_up_machines(bare):
    usual = {name: level for level, names in LAPTOP_LEVELS.items() for name in names.split()}
    for files, changed in MACHINES:
        report = on_made_up_machine(bare, LAPTOP | files)
        assert levels(report) == usual | changed, files
        assert report["can_protect"]["disk_keys"] == ("stop" not in changed.values())
        assert all(check["advice"] for check in report["checks"] if check["level"] == "change")


@pytest.mark.only("x86_64", "aarch64-sram")
def test_it_predicts_what_the_module_finds(bare):
    before = doctor(bare, "poke nobody")
    has_sram = bool(bare.board.sram)
    assert before["can_protect"] == {
        "disk_keys": True,
        "locked_memory": True,
        "running_programs": has_sram,
    }
    assert levels(before)["sram"] == ("change" if has_sram else "limit")
    if has_sram:
        assert bare.board.sram_parameter.removeprefix("sram=") in bare.run("onsocctl doctor")

    bare.load()
    after = doctor(bare)
    assert after["can_protect"] == before["can_protect"]
    assert (levels(before)["module"], levels(after)["module"]) == ("change", "ok")
    is_fast = bare.status()["aes"] != "armv7_neon"
    assert levels(before)["aes"] == ("ok" if is_fast else "limit")


@pytest.mark.only("x86_64")
@pytest.mark.soak
def test_volumes(machine, volumes, special):
    machine.insert(*volumes, special["odd-text"])
    machine.open(volumes[0])
    machine.open(volumes[2], tool="cryptsetup")
    # The first copy of this header is damaged, and loading it would usually repair that.
    machine.run("printf x | dd of=/dev/ram1 bs=1 seek=5000 conv=notrunc,fsync 2>&-")
    checksum = "head -c 32768 /dev/ram1 | md5sum"
    damaged = machine.run(checksum)

    report = doctor(machine)
    fields = "device", "type", "cipher", "supported", "mapping", "opened_by"
    assert [tuple(found[name] for name in fields) for found in report["volumes"]] == [
        ("/dev/ram0", "LUKS2", "aes-xts-plain64", True, "disk0", "onsoc"),
        ("/dev/ram1", "LUKS2", "aes-xts-plain64", True, None, None),
        ("/dev/ram2", "LUKS1", "aes-cbc-plain64", True, "disk2", "dm-crypt"),
        ("/dev/ram3", "LUKS2", r'a"\x1b[2J-b', False, None, None),
    ]
    assert levels(report)["volumes"] == "change"
    text = machine.run("onsocctl doctor")
    assert ("disk2 is open with its key in DRAM" in text, "\x1b" in text) == (True, False)
    assert machine.run(checksum) == damaged
    machine.run("cryptsetup isLuks /dev/ram1 && cryptsetup luksDump /dev/ram1")
    assert machine.run(checksum) != damaged

    unprivileged = doctor(machine, "poke nobody")
    assert [found["mapping"] for found in unprivileged["volumes"]] == ["disk0", "disk2"]
    assert levels(unprivileged)["volumes"] == "limit"

    machine.run("dmsetup create lv --table '0 2048 linear /dev/mapper/disk0 0'")
    for device, level in {"/dev/mapper/lv": "ok", "/dev/ram3": "change"}.items():
        machine.run(f"mkswap {device} && swapon {device}")
        try:
            assert levels(doctor(machine))["swap"] == level
        finally:
            machine.run(f"swapoff {device}")

    # Reading either mapping would now wait for ever.
    machine.destroy_master_key()
    assert levels(doctor(machine))["module"] == "change"


@pytest.mark.only("x86_64", "aarch64-sram")
@pytest.mark.soak
def test_open_and_run_refer_to_it(bare_pager, volumes):
    machine, volume = bare_pager, volumes[1]
    machine.store = "registers"
    machine.load()
    assert ("onsocctl doctor" in machine.run("onsocctl run dash -c :")) == bool(machine.board.sram)
    assert machine.run("onsocctl run dash -c : 2>&1 | cat") == ""
    with_logind = "mkdir -p /run/systemd/seats; onsocctl run dash -c :; rm -r /run/systemd"
    assert "nothing locks" in machine.run(with_logind)

    machine.insert(volume)
    output = machine.run(f"onsocctl open {volume.device} x --key-file {volume.key_file}")
    machine.run("dmsetup remove x")
    assert "without init_on_free=1" in output
    assert "onsocctl doctor" in output
