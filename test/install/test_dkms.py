"""DKMS builds the packaged source in a tree of the test's own. Nothing is installed or loaded."""

import itertools
import json
import re
import shutil
import subprocess

import pytest

from test.vm.boards import X86_64
from test.vm.dkms import dkms_build
from test.vm.kernels import stock_kernel
from test.vm.product import supported_range
from tools import manual


@pytest.fixture
def usr(prefix, tmp_path):
    """Kbuild cannot use a path with a space in it."""
    return shutil.copytree(prefix, tmp_path / "usr", symlinks=True)


def build(usr, release="6.1.0-test"):
    """For Debian 12's default kernel."""
    return dkms_build(usr, usr / "bin", stock_kernel(X86_64, "6.1"), usr.parent / "dkms", release)


def test_the_module_is_built_proved_and_signed(usr):
    built = build(usr)
    assert built.status == 0, built.log
    assert "VERIFY" in built.log
    signer = subprocess.check_output(["/sbin/modinfo", "-Fsigner", built.module], text=True)
    assert signer == "DKMS module signing key\n"

    # As DKMS keeps it, stripped and signed.
    verify = [usr / "bin/onsoc-verify", "--format=json", "--allow=store:onsoc_move_master_key"]
    report = json.loads(subprocess.check_output([*verify, built.module]))
    assert "onsoc_aes_aesni_xts_encrypt" in [function["name"] for function in report["functions"]]


def test_a_module_that_is_not_proved_is_not_built(usr):
    (makefile,) = usr.glob("src/onsoc-*/Makefile")
    without_its_waiver = "ONSOC_CONFINE := module/confined.o\nonsoc-y := $(ONSOC_CONFINE)\n"
    without_its_waiver += "ONSOC_WAIVE :=\n"
    makefile.write_text(
        makefile.read_text().replace("\ninclude ", f"\n{without_its_waiver}include ")
    )
    built = build(usr)
    assert built.status != 0
    assert "onsoc_move_master_key: leaks" in built.log
    assert not built.module


def test_another_kernel_is_skipped(usr):
    built = build(usr, "6.0.0-test")
    assert (built.status, built.module) == (77, None)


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
