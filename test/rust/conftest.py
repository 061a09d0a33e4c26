"""Debian's rustc, whatever else is on PATH: a newer LLVM's bitcode could not be read."""

from collections.abc import Iterator

import pytest


@pytest.fixture(scope="session", autouse=True)
def debian_rust() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RUSTC", "/usr/bin/rustc")
        patch.setenv("CARGO", "/usr/bin/cargo")
        yield
