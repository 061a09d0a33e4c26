"""LUKS2 disks with files on them, made without the device mapper."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from luks import ARGON2, LUKS2, Volume, format_volume

SECTOR_SIZE = 4096
DATA_OFFSET = 1 << 20


def new_volume(folder: Path, name: str) -> Volume:
    """Its disk is NAME.img."""
    options = f"{LUKS2} {ARGON2} --sector-size {SECTOR_SIZE}"
    return format_volume(folder, name, 0, "aes-xts-plain64", 512, options)


def luks_uuid(image: Path) -> str:
    return subprocess.check_output(["/sbin/cryptsetup", "luksUUID", image], text=True).strip()


def detach_header(image: Path) -> bytes:
    with image.open("r+b") as disk:
        header = disk.read(DATA_OFFSET)
        os.pwrite(disk.fileno(), bytes(DATA_OFFSET), 0)
    return header


def _cipher_at(offset: int, volume: Volume) -> Cipher[modes.XTS]:
    # Whatever the sector size, plain64 counts in units of 512 bytes.
    iv = ((offset - DATA_OFFSET) // 512).to_bytes(16, "little")
    return Cipher(algorithms.AES(volume.key), modes.XTS(iv))


def write_file_system(image: Path, volume: Volume, mebibytes: int, files: Path | None) -> None:
    plain = image.with_suffix(".plain")
    command = ["/sbin/mkfs.ext4", "-q", f"-b{SECTOR_SIZE}", *([f"-d{files}"] if files else [])]
    subprocess.run([*command, plain, f"{mebibytes}M"], check=True, stdout=subprocess.DEVNULL)
    with plain.open("rb") as source, image.open("r+b") as disk:
        disk.seek(DATA_OFFSET)
        while sector := source.read(SECTOR_SIZE):
            disk.write(_cipher_at(disk.tell(), volume).encryptor().update(sector))
        disk.truncate()
    plain.unlink()


def check_file_system(image: Path, volume: Volume) -> None:
    """Not in the guest, where a forced check of the root indexes its folders and restarts."""
    plain = image.with_suffix(".plain")
    with image.open("rb") as disk, plain.open("wb") as copy:
        disk.seek(DATA_OFFSET)
        while sector := disk.read(SECTOR_SIZE):
            copy.write(_cipher_at(disk.tell() - SECTOR_SIZE, volume).decryptor().update(sector))
    subprocess.run(["/sbin/e2fsck", "-fn", plain], check=True)
    plain.unlink()


@contextmanager
def software_tpm(state: Path, *options: str) -> Iterator[Path]:
    """Yields the path of its control socket."""
    state.mkdir(exist_ok=True)
    control = state / "socket.ctrl"
    control.unlink(missing_ok=True)
    command = ["setpriv", "--pdeathsig", "KILL", "swtpm", "socket", "--tpm2"]
    command += [f"--log=file={state}/log"]
    command += [f"--tpmstate=dir={state}", f"--ctrl=type=unixio,path={control}", *options]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as tpm:
        try:
            while not control.exists():
                assert tpm.poll() is None, "swtpm has stopped"
                time.sleep(0.05)
            yield control
        finally:
            tpm.terminate()


def enrol_tpm(image: Path, volume: Volume, state: Path) -> None:
    server = f"--server=type=unixio,path={state}/socket"
    with software_tpm(state, server, "--flags=not-need-init,startup-clear"):
        device = f"--tpm2-device=swtpm:path={state}/socket"
        subprocess.run(
            ["systemd-cryptenroll", device, "--tpm2-pcrs=", image],
            env=os.environ | {"PASSWORD": volume.passphrase.decode()},
            check=True,
        )
