"""What the verifier concludes from a file's sections and addresses."""

import json

import pytest

from tools.paths import LLVM_BIN

LOOKUP = """
.globl f
f: movzbl %dil, %edi; lea table(%rip), %rax; movzbl (%rax,%rdi), %eax; xor %edi, %edi; ret
.data; .quad 1
.bss; .zero 8
.section .onsoc.onchip, "aw"; table: .zero 256
.section .onsoc.annotations
.ascii "onso"; .long 1; .quad f; .asciz "function f(secret) -> secret"
.ascii "onso"; .long 1; .quad table; .asciz "global table 256 onchip*"
"""
ORDINARY = ". = 0x10000; .text : { *(.text) } . = ALIGN(4096); .bss : { *(.bss) }"
FOLDED = f"SECTIONS {{ {ORDINARY} .data : {{ *(.data) *(.onsoc.onchip) }} }}"
APART = (
    f"SECTIONS {{ {ORDINARY} .data : {{ *(.data) }} .sram 0x20000000 : {{ *(.onsoc.onchip) }} }}"
)
ON_CHIP_UP_TO = "__onsoc_onchip_start = 0x10000; __onsoc_onchip_end ="


@pytest.mark.parametrize("linker", [LLVM_BIN / "ld.lld", "ld.bfd"], ids=["lld", "bfd"])
@pytest.mark.parametrize(
    ("options", "script", "placed"),
    [
        ([], "", False),
        (["-zmax-page-size=0x200000"], "", False),
        (["-pie"], "", False),
        (["-shared"], APART, False),
        ([], FOLDED, False),
        ([], APART, True),
        (["--section-start=.onsoc.onchip=0x20000000"], "", True),
        ([], f"{FOLDED} {ON_CHIP_UP_TO} 0x20000;", True),
        ([], f"{FOLDED} {ON_CHIP_UP_TO} 0x11080;", False),
    ],
)
def test_an_on_chip_global_must_be_placed(options, script, placed, linker, assemble, link, verify):
    unit = assemble(LOOKUP)
    unit.with_suffix(".ld").write_text(script)
    by_script = ["-T", unit.with_suffix(".ld")] if script else []
    done = verify(link(unit, *options, *by_script, linker=linker))
    assert done.returncode == (0 if placed else 3)
    assert ("assumes: the linker script puts 'table'" in done.stdout) == placed
    assert ("no linker script has put 'table'" in done.stdout) != placed


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("sign", "rules"),
    [
        ("", []),
        ('.section .modinfo, "a"; .asciz "license=GPL"', ["interrupts"]),
        ('.section __ksymtab_strings, "a"; .asciz "f"', ["interrupts"]),
        (".section .discard.addressable; .quad f", ["interrupts"]),
        (".data; linux_banner: .byte 0", ["interrupts"]),
        (".weak kernel_fpu_begin_mask; call kernel_fpu_begin_mask", ["interrupts"]),
    ],
)
def test_kernel_code_is_recognised(sign, rules, linked, assemble, link, verify):
    unit = assemble(f"f: mov (%rdi), %rax; xor %eax, %eax; ret; {sign}")
    done = verify("--format=json", "--entry=f(secret*)", link(unit, "-pie") if linked else unit)
    assert [each["rule"] for each in json.loads(done.stdout)["functions"][0]["findings"]] == rules
