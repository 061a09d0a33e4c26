"""Starts an x86-64 guest as a laptop starts: UEFI with Secure Boot on, then shim and GRUB."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from test.vm.cache import cached
from test.vm.debian import Archive

PACKAGES = ["grub-efi-amd64-signed", "ovmf", "shim-signed"]
SHIM_GUID = "605dab50-e046-4300-abb6-3dd810dd8b23"


@dataclass(frozen=True)
class SecureBoot:
    """A loader for boot(). The firmware has Microsoft's keys, and the owner has enrolled one."""

    machine_owner_key: Path
    """A certificate, as `mokutil --import` takes it."""

    def __call__(self, image: Path, initramfs: Path, options: str, scratch: Path) -> list[str]:
        debian = cached("secure-boot", repr(PACKAGES), _fetch) / "usr"
        disk, variables = scratch / "esp", scratch / "variables"
        files = {
            "EFI/BOOT/BOOTX64.EFI": debian / "lib/shim/shimx64.efi.signed",
            "EFI/BOOT/grubx64.efi": debian / "lib/grub/x86_64-efi-signed/grubx64.efi.signed",
            "vmlinuz": image,
            "initrd": initramfs,
        }
        for folder in "EFI/BOOT", "EFI/debian":
            (disk / folder).mkdir(parents=True)
        for name, file in files.items():
            shutil.copy(file, disk / name)
        script = f"linux /vmlinuz {options}\ninitrd /initrd\nboot\n"
        (disk / "EFI/debian/grub.cfg").write_text(script)

        enrol = ["virt-fw-vars", "--input", str(debian / "share/OVMF/OVMF_VARS_4M.ms.fd")]
        enrol += ["--add-mok", SHIM_GUID, str(self.machine_owner_key), "--output", str(variables)]
        subprocess.run(enrol, check=True, capture_output=True)

        firmware = debian / "share/OVMF/OVMF_CODE_4M.ms.fd"
        return [
            *("-M", "q35,smm=on", "-m", "512M", "-global", "cfi.pflash01.secure=on"),
            *("-drive", f"if=pflash,format=raw,readonly=on,file={firmware}"),
            *("-drive", f"if=pflash,format=raw,file={variables}"),
            *("-drive", f"if=virtio,format=raw,readonly=on,file=fat:{disk}"),
        ]


def _fetch(root: Path) -> None:
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        Archive("amd64", Path(scratch)).unpack(PACKAGES, root)
