"""Someone who is not root, has an installation of onsoc, and works in a path with a space in it."""

import os
import pwd
import subprocess
import tempfile
from pathlib import Path

from tools import manual

ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


class User:
    def __init__(self, prefix: Path, parent: Path) -> None:
        self.prefix = prefix
        self.folder = Path(tempfile.mkdtemp(prefix="my project ", dir=parent))
        if ACCOUNT:
            os.chown(self.folder, ACCOUNT.pw_uid, ACCOUNT.pw_gid)

    def shell(self, script: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        environment = {
            "HOME": str(self.folder),
            "PATH": f"{self.prefix}/bin:/usr/bin:/bin",
            "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig",
            "PREFIX": str(self.prefix),
        }
        return subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=environment,
            user=ACCOUNT and ACCOUNT.pw_uid,
            group=ACCOUNT and ACCOUNT.pw_gid,
            extra_groups=[] if ACCOUNT else None,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def runs(self, script: str, stdin: str = "") -> str:
        done = self.shell(script, stdin)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def fails(self, script: str) -> str:
        done = self.shell(script)
        assert done.returncode != 0, done.stdout
        return done.stdout

    def writes(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            self.runs(f'mkdir -p "$(dirname {name})"; cat > {name}', text)

    def follows(self, text: str) -> None:
        manual.follow(text, lambda script: self.shell(f"set +e +o pipefail\n{script}"))
