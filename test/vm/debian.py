"""Debian packages of any architecture, fetched and unpacked without installing them."""

import os
import re
import subprocess
from pathlib import Path


class Archive:
    """The system's apt sources, seen as by an empty machine of one architecture."""

    def __init__(self, arch: str, scratch: Path) -> None:
        self._downloads = scratch / "archives"
        (scratch / "lists/partial").mkdir(parents=True)
        (self._downloads / "partial").mkdir(parents=True)
        (scratch / "status").touch()
        settings = {
            "APT::Architecture": arch,
            "APT::Architectures": arch,
            "APT::Install-Recommends": "false",
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
            "Debug::NoLocking": "true",
            "Dir::Cache": scratch,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "Dir::State": scratch,
            "Dir::State::status": scratch / "status",
        }
        self._options = [f"-o{name}={value}" for name, value in settings.items()]
        self._apt("apt-get", "-qq", "update")

    def dependency(self, package: str) -> str:
        """What a metapackage stands for."""
        return str(re.findall(r"Depends: (\S+)", self._apt("apt-cache", "depends", package))[0])

    def unpack(self, packages: list[str], root: Path, *patterns: str) -> None:
        """Unpacks these packages alone; given patterns, only the files that match."""
        self._apt("apt-get", "-qq", "download", *packages)
        self._unpack_downloads(root, patterns)

    def unpack_with_dependencies(self, packages: list[str], root: Path) -> None:
        self._apt("apt-get", "-qq", "--download-only", "install", *packages)
        self._unpack_downloads(root, ())

    def _apt(self, tool: str, *arguments: str) -> str:
        command = [tool, *self._options, *arguments]
        return subprocess.check_output(command, cwd=self._downloads, text=True)

    def _unpack_downloads(self, root: Path, patterns: tuple[str, ...]) -> None:
        for package in sorted(self._downloads.glob("*.deb")):
            files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
            subprocess.run(["tar", "-xC", root, "--wildcards", *patterns], input=files, check=True)
            package.unlink()
        for link in root.rglob("*"):
            if link.is_symlink() and (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
