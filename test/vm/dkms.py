"""Runs DKMS for a guest's kernel, in a tree and with a key of its own. Nothing is installed."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from test.vm.kernels import Kernel


@dataclass(frozen=True)
class DkmsBuild:
    status: int
    log: str
    module: Path | None
    certificate: Path
    """Of the signing key, which DKMS makes on first use."""


def dkms_build(prefix: Path, tools: Path, kernel: Kernel, tree: Path, release: str) -> DkmsBuild:
    """Builds the source that is installed in the prefix, with the onsoc-cc in `tools`."""
    (source,) = prefix.glob("src/onsoc-*")
    tree.mkdir()
    command = ["/usr/sbin/dkms", "build", source.name.replace("-", "/"), "-k", release]
    command += [f"--dkmstree={tree}", f"--sourcetree={source.parent}"]
    command += [f"--kernelsourcedir={kernel.headers}", f"--config={kernel.headers}/.config"]
    certificate = tree / "mok.pub"
    environment = os.environ | {
        "PATH": f"{tools}:/usr/sbin:/usr/bin:/sbin:/bin",
        "sign_file": str(kernel.headers / "scripts/sign-file"),
        "mok_signing_key": str(tree / "mok.key"),
        "mok_certificate": str(certificate),
    }
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    log = done.stdout + done.stderr + "".join(file.read_text() for file in tree.rglob("make.log"))
    module = next(tree.glob(f"onsoc/*/{release}/*/module/onsoc.ko"), None)
    return DkmsBuild(done.returncode, log, module, certificate)
