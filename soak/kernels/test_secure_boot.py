"""Under Secure Boot, the module that DKMS signed loads once its key is enrolled."""

import subprocess
from dataclasses import replace

from test.vm.boards import X86_64
from test.vm.dkms import dkms_build
from test.vm.guest import boot
from test.vm.kernels import stock_kernel
from test.vm.product import loadable
from test.vm.secure_boot import SecureBoot
from test.vm.userland import Userland
from tools.paths import BUILD


def signed_by_a_stranger(kernel, module, folder):
    key, certificate, signed = folder / "other.key", folder / "other.pub", folder / "other.ko"
    request = ["openssl", "req", "-new", "-x509", "-nodes", "-subj", "/CN=Not enrolled"]
    request += ["-keyout", key, "-outform", "DER", "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    signed.write_bytes(module)
    sign = [kernel.headers / "scripts/sign-file", "sha256", key, certificate, signed]
    subprocess.run(sign, check=True)
    return signed.read_bytes()


def test_only_the_enrolled_keys_module_loads(tmp_path):
    # The harness drops the signatures of Debian's modules, so this guest has none of them.
    kernel = replace(stock_kernel(X86_64, "6.1"), base_modules=())
    install = ["cmake", "--install", BUILD, "--component", "onsoc-dkms", "--prefix", tmp_path]
    subprocess.run(install, check=True, capture_output=True)
    built = dkms_build(tmp_path, BUILD / "bin", kernel, tmp_path / "dkms", kernel.release)
    assert built.module, built.log

    unsigned = loadable(built.module)
    files = Userland(X86_64).files([]) | {
        "unsigned.ko": unsigned,
        "stranger.ko": signed_by_a_stranger(kernel, unsigned, tmp_path),
        "signed.ko": built.module.read_bytes(),
    }
    with boot(kernel, files, loader=SecureBoot(built.certificate)) as guest:
        assert "Secure boot enabled" in guest.run("dmesg -c")
        for name, reason in ("unsigned", "unsigned module"), ("stranger", "unavailable key"):
            assert guest.attempt(f"insmod /{name}.ko")[0]
            assert reason in guest.run("dmesg -c")
        guest.run("insmod /signed.ko")
        assert "xts(onsoc_aes)" in guest.run("cat /proc/crypto")
