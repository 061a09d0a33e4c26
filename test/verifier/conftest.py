import json
import subprocess

import pytest

from tools.paths import CLANG, LLVM_BIN, ONSOC_VERIFY

SOURCE = """
.globl clean, spills, reuses, traps
clean: inc %edi; xor %edi, %edi; ret
spills: push %rdi; pop %rax; xor %eax, %eax; xor %edi, %edi; ret
reuses: mov %rsi, (%rdi); movq $0, (%rdi); xor %esi, %esi; ret
undecodable: .byte 6
"""


@pytest.fixture
def assemble(tmp_path):
    def assemble(source=SOURCE, name="a.o", target="x86_64-linux-gnu"):
        command = [CLANG, f"--target={target}", "-xassembler", "-c", "-", "-o", tmp_path / name]
        subprocess.run(command, input=source.encode(errors="surrogateescape"), check=True)
        return tmp_path / name

    return assemble


@pytest.fixture
def link():
    def link(unit, *options, linker=LLVM_BIN / "ld.lld"):
        subprocess.run([linker, "-e0", *options, unit, "-o", unit.with_suffix(".elf")], check=True)
        return unit.with_suffix(".elf")

    return link


@pytest.fixture
def compile_c(tmp_path):
    def compile_c(source, name, *flags, language="c"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (text := path.with_name(f"{path.name}.{language}")).write_text(source)
        link = [] if "-c" in flags else ["-fuse-ld=lld", "-nostdlib", "-Wl,-znow"]
        subprocess.run([CLANG, "-O1", "-fPIC", text, *flags, *link, "-o", path], check=True)
        return path

    return compile_c


@pytest.fixture
def audit(verify):
    """The functions of the JSON report."""

    def audit(*arguments):
        done = verify("--format=json", *arguments)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["functions"]

    return audit


@pytest.fixture
def verify():
    def verify(*arguments):
        return subprocess.run(
            [ONSOC_VERIFY, *arguments], capture_output=True, text=True, timeout=60
        )

    return verify
