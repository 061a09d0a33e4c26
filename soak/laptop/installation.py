"""Takes a Debian installation through docs/laptop.md, and keeps each initramfs on the way."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from luks import Volume

from soak.laptop import disks
from soak.laptop.system import System
from tools.paths import BUILD, ROOT

HERE = Path(__file__).parent
CRYPTTAB = """\
root  UUID={root}  none                 luks,discard,initramfs
early UUID={early} /etc/keys/early.key  luks,initramfs
token UUID={token} none                 luks,tpm2-device=auto,initramfs
data  /dev/vdd     none                 luks,header=/etc/keys/data.header
"""
"""In a chroot no hook can tell which disk is the root, hence `initramfs` on that line too."""
FSTAB = "/dev/mapper/root / ext4 defaults 0 1\n/dev/mapper/data /srv ext4 defaults 0 2\n"
DRIVERS = "virtio_pci virtio_blk ext4 crc32c_generic"
TIMEOUTS = "/etc/systemd/system.conf.d/slow.conf"
SWITCH_ON = "sed -i 's/$/,onsoc/' /etc/crypttab"
SWITCH_OFF = "sed -i 's/,onsoc$//' /etc/crypttab"
APPLY = "dpkg-reconfigure onsocctl"


@dataclass(frozen=True)
class Boot:
    initramfs: Path
    options: str
    """What GRUB would add to the kernel's command line."""
    log: str
    """What was printed while the initramfs was made."""


@dataclass(frozen=True)
class Installation:
    folder: Path
    volumes: list[Volume]
    boots: dict[str, Boot]

    @property
    def disks(self) -> list[Path]:
        return [self.folder / f"{volume.name}.img" for volume in self.volumes]


def install(folder: Path) -> Installation:
    system = System.fresh(folder / "system")
    volumes = [disks.new_volume(folder, name) for name in ("root", "early", "token", "data")]
    root, _, token, data = volumes
    _set_up_disks(system, folder, volumes)
    _install_packages(system)
    _install_test_tools(system)
    shutil.copy(system.root / f"boot/vmlinuz-{system.release}", folder / "vmlinuz")
    boots = _switch_on(system, folder)

    disks.enrol_tpm(folder / "token.img", token, folder / "tpm")
    disks.write_file_system(folder / "data.img", data, 64, None)
    size = int(subprocess.check_output(["du", "-sm", system.root]).split()[0])
    disks.write_file_system(folder / "root.img", root, size * 11 // 10 + 200, system.root)

    status, refusal = system.attempt("dpkg --remove onsocctl")
    assert status and "Take that option out first" in refusal, refusal
    boots["switched-back"] = _keep(system, folder / "switched-back", f"{SWITCH_OFF}; {APPLY}")
    assert "lib/onsoc" not in system.run("lsinitramfs /boot/initrd.img-*")
    system.run("dpkg --purge onsoc-dkms onsocctl")
    shutil.rmtree(system.root)
    return Installation(folder, volumes, boots)


def _set_up_disks(system: System, folder: Path, volumes: list[Volume]) -> None:
    uuids = {volume.name: disks.luks_uuid(folder / f"{volume.name}.img") for volume in volumes}
    system.write("/etc/crypttab", CRYPTTAB.format(**uuids))
    system.write("/etc/fstab", FSTAB)
    _, early, _, data = volumes
    system.write("/etc/keys/early.key", early.passphrase, 0o600)
    system.write("/etc/cryptsetup-keys.d/data.key", data.passphrase, 0o600)
    system.write("/etc/keys/data.header", disks.detach_header(folder / "data.img"), 0o600)
    system.write("/etc/cryptsetup-initramfs/conf-hook", "KEYFILE_PATTERN=/etc/keys/early.key\n")
    system.write("/etc/initramfs-tools/modules", DRIVERS.replace(" ", "\n") + "\nxts\n")


def _install_packages(system: System) -> None:
    packages = system.root / "packages"
    command = ["cpack", "--config", str(BUILD / "CPackConfig.cmake"), "-B", str(packages)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    system.run("dpkg --force-unsafe-io --install /packages/*.deb")
    shutil.rmtree(packages)


def _install_test_tools(system: System) -> None:
    for name in "agent", "load":
        system.write(f"/usr/local/bin/{name}", (HERE / "guest" / name).read_bytes(), 0o755)
    system.write("/etc/systemd/system/agent.service", (HERE / "guest/agent.service").read_bytes())
    system.write("/etc/machine-id", os.urandom(16).hex() + "\n")
    system.write(TIMEOUTS, "[Manager]\nDefaultDeviceTimeoutSec=600\n")
    tamper = "test/kernel/guest/tamper"
    for part in tamper, "kernel_glue":
        shutil.copytree(ROOT / part, system.root / "checkout" / part)
    system.run(f"""
        make -C /checkout/{tamper} KDIR=/lib/modules/{system.release}/build
        strip --strip-debug -o /tamper.ko /checkout/{tamper}/tamper.ko
        rm -r /checkout
        systemctl enable agent.service
        systemctl mask timers.target e2scrub_reap.service""")


def _switch_on(system: System, folder: Path) -> dict[str, Boot]:
    release = system.release
    (module,) = (f"onsoc/{path.name[6:]}" for path in system.root.glob("usr/src/onsoc-*"))
    dracut = f"dracut --force --compress 'zstd -1' --omit 'qemu qemu-net' \
        --drivers '{DRIVERS}' --install '/etc/keys/early.key {TIMEOUTS}' \
        /boot/initrd.img-{release} {release}"
    steps = {
        "no-module": f"dkms uninstall {module} -k {release}; {SWITCH_ON}; {APPLY}",
        # As when a kernel's headers are installed after it.
        "initramfs-tools": f"run-parts --exit-on-error -a {release} /etc/kernel/header_postinst.d",
        "dracut": dracut,
    }
    return {name: _keep(system, folder / name, script) for name, script in steps.items()}


def _keep(system: System, initramfs: Path, script: str) -> Boot:
    log = system.run(script)
    shutil.copy(system.root / f"boot/initrd.img-{system.release}", initramfs)
    options = system.run('. /etc/default/grub.d/onsoc.cfg; echo "$GRUB_CMDLINE_LINUX"')
    return Boot(initramfs, options.strip(), log)
