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
def verify():
    def verify(*arguments):
        return subprocess.run(
            [ONSOC_VERIFY, *arguments], capture_output=True, text=True, timeout=60
        )

    return verify
