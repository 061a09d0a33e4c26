"""`./dev vm`, less its installing and building."""

import subprocess
import sys

from test.vm.boards import DRAM_SIZE

VM = [sys.executable, "-m", "test.vm"]
SCRIPT = """
nproc
blockdev --getsize64 /dev/ram1
blockdev --getsize64 /dev/vda
echo kept | dd of=/dev/vdb conv=fsync 2>&-
grep -o '^loop' /proc/modules
onsocctl status | grep -o 'on-chip SRAM'
echo $((6 * 7))-left-in-dram >/tmp/file
printf 'no newline' >&2
exit 7
"""


def test_script_status_disks_and_dump(tmp_path):
    (tmp_path / "script").write_text(SCRIPT)
    command = [*VM, "aarch64", "--dump", tmp_path / "dram", tmp_path / "script"]
    for name in "first", "second, with a comma":
        (tmp_path / name).write_bytes(bytes(4096 * len(name)))
        command += ["--disk", tmp_path / name]
    done = subprocess.run([*command, "--module", "loop"], stdout=subprocess.PIPE, text=True)
    output = "2\n33554432\n20480\nloop\non-chip SRAM\nno newline"
    assert (done.returncode, done.stdout) == (7, output)
    assert (tmp_path / "second, with a comma").read_bytes().startswith(b"kept\n")
    dram = (tmp_path / "dram").read_bytes()
    (tmp_path / "dram").unlink()
    assert len(dram) == DRAM_SIZE
    assert b"42-left-in-dram" in dram


def test_a_missing_script_is_reported(tmp_path):
    done = subprocess.run([*VM, "arm", tmp_path / "none"], capture_output=True, text=True)
    assert done.returncode == 125
    assert "No such file" in done.stderr
