"""DKMS builds the packaged source in a tree of the test's own. Nothing is installed or loaded."""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest

from test.vm.boards import X86_64
from test.vm.kernels import stock_kernel
from test.vm.product import supported_range
from tools import manual


@pytest.fixture
def usr(prefix, tmp_path):
    """Kbuild cannot use a path with a space in it."""
    return shutil.copytree(prefix, tmp_path / "usr", symlinks=True)


def dkms_build(usr, release="6.12.0-test"):
    (source,) = usr.glob("src/onsoc-*")
    tree = usr.parent / "dkms"
    tree.mkdir()
    command = ["/usr/sbin/dkms", "build", source.name.replace("-", "/"), "-k", release]
    command += ["--dkmstree", tree, "--sourcetree", source.parent, "-j", "1"]
    command += ["--kernelsourcedir", stock_kernel(X86_64).headers]
    environment = os.environ | {"PATH": f"{usr}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    log = done.stdout + done.stderr + "".join(file.read_text() for file in tree.rglob("make.log"))
    return done.returncode, log, list(tree.glob(f"onsoc/*/{release}/*/module/onsoc.ko"))


def test_the_module_is_built_and_proved(usr):
    status, log, modules = dkms_build(usr)
    assert status == 0, log
    assert "VERIFY" in log

    # As DKMS keeps it, stripped.
    verify = [usr / "bin/onsoc-verify", "--format=json", "--allow=store:onsoc_move_master_key"]
    report = json.loads(subprocess.check_output([*verify, *modules]))
    assert "onsoc_aes_aesni_xts_encrypt" in [function["name"] for function in report["functions"]]


def test_a_module_that_is_not_proved_is_not_built(usr):
    (makefile,) = usr.glob("src/onsoc-*/Makefile")
    without_its_waiver = "onsoc-y := confined.o\nONSOC_CONFINE := confined.o\nONSOC_WAIVE :=\n"
    makefile.write_text(
        makefile.read_text().replace("\ninclude ", f"\n{without_its_waiver}include ")
    )
    status, log, modules = dkms_build(usr)
    assert status != 0
    assert "onsoc_move_master_key: leaks" in log
    assert not modules


def test_another_kernel_is_skipped(usr):
    status, _, modules = dkms_build(usr, "6.0.0-test")
    assert (status, modules) == (77, [])


def test_dkms_and_the_build_take_the_same_kernels(prefix):
    (conf,) = prefix.glob("src/onsoc-*/dkms.conf")
    (taken,) = re.findall(r"BUILD_EXCLUSIVE_KERNEL='(.*)'", conf.read_text())
    oldest, newest = (tuple(map(int, version.split("."))) for version in supported_range())
    for version in itertools.product(range(5, 12), range(32)):
        release = "{}.{}.8+deb13-amd64".format(*version)
        assert bool(re.search(taken, release)) == (oldest <= version <= newest), release


def test_another_module_uses_the_installed_toolchain(usr, tmp_path):
    for name, text in manual.files(manual.page("docs/kernel-modules.md")).items():
        (tmp_path / name).write_text(text.replace("/usr/", f"{usr}/"))
    make = ["make", "-C", tmp_path, f"KDIR={stock_kernel(X86_64).headers}"]
    assert "VERIFY" in subprocess.check_output(make, env={"PATH": "/usr/bin:/bin"}, text=True)
