"""Each mitigation that a kernel is configured with is in the confined code and the AES too."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from test.vm.product import build_module

SOURCE = Path(__file__).with_name("guest") / "mitigated"
# Before Linux 6.9, the first three had no prefix.
OPTIONS = {
    "retpolines": ["MITIGATION_RETPOLINE", "RETPOLINE"],
    "return thunks": ["MITIGATION_RETHUNK", "RETHUNK"],
    "SLS": ["MITIGATION_SLS", "SLS"],
    "call padding": ["CALL_PADDING"],
    "IBT": ["X86_KERNEL_IBT"],
    "PAC": ["ARM64_PTR_AUTH_KERNEL"],
    "BTI": ["ARM64_BTI_KERNEL"],
}


@dataclass
class Function:
    before: list[str]
    """The 16 instructions before its entry."""
    code: list[str]
    """Instructions, each with the symbol of its relocation."""

    def has(self, pattern: str) -> bool:
        return any(re.match(pattern, instruction) for instruction in self.code)


def functions_of(file):
    listing = subprocess.check_output(
        ["llvm-objdump-22", "-drz", "--no-show-raw-insn", "--no-leading-addr", file], text=True
    )
    listing = re.sub(r"\n\s+(\w+:\s+)?R_\w+\s+", " ", listing)
    instructions, starts = [], []
    for line in listing.splitlines():
        if re.fullmatch(r"<(mitigated|onsoc_aes)_\w+>:", line):
            starts.append(len(instructions))
        elif line.startswith((" ", "\t")):
            instructions.append(" ".join(line.split()))
    assert starts
    return [
        Function(instructions[max(0, start - 16) : start], instructions[start:end])
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]


def observe(file):
    """For each mitigation, whether it is at every place that needs it. Some may have no place."""
    places = {name: [] for name in OPTIONS}
    for function in functions_of(file):
        entry, code = function.code[0], function.code
        for instruction, following in zip(code, [*code[1:], ""], strict=True):
            if re.match(r"(call|jmp)q? \*|.*__x86_indirect_thunk", instruction):
                places["retpolines"].append("thunk" in instruction)
            if instruction == "retq" or "__x86_return_thunk" in instruction:
                places["return thunks"].append("thunk" in instruction)
            if instruction == "retq":
                places["SLS"].append(following == "int3")
        if function.has(r"ret$"):
            places["BTI"].append(entry == "bti c" or (entry == "paciasp" and is_marked_bti(file)))
            if function.has(r"st[rp] .*\bx30|paciasp"):
                places["PAC"].append(function.has("paciasp") and function.has("autiasp"))
        else:
            places["call padding"].append(function.before == ["nop"] * 16)
            places["IBT"].append(entry == "endbr64")
    return {name: all(seen) for name, seen in places.items() if seen}


def is_marked_bti(file):
    return "BTI" in subprocess.check_output(["llvm-readelf-22", "--notes", file], text=True)


def configured(kernel):
    config = (kernel.headers / ".config").read_text().splitlines()
    return {name for name in OPTIONS if any(f"CONFIG_{o}=y" in config for o in OPTIONS[name])}


def check(kernel, on=(), off=()):
    """Builds as if the kernel's options were changed so. Returns what the AES was seen to have."""
    changes = {**dict.fromkeys(on, "y"), **dict.fromkeys(off, "")}
    variables = [f"CONFIG_{option}={changes[name]}" for name in changes for option in OPTIONS[name]]
    folder = build_module(kernel, SOURCE, "mitigated", *variables).parent
    assert changes or "warning" not in (folder / "make.log").read_text().lower()
    wanted = (configured(kernel) | set(on)) - set(off)
    (aes,) = folder.glob("onsoc_aes_*.o")
    for file in folder / "ordinary.o", folder / "confined.o", aes:
        seen = observe(file)
        assert seen == {name: name in wanted for name in seen}, file.name
    # Behind a return thunk there is no return, and so no place for SLS's trap.
    hidden = {"SLS"} if "return thunks" in wanted else set()
    assert wanted - hidden <= set(observe(folder / "confined.o"))
    if "+leaf" in (folder / ".ordinary.o.cmd").read_text():
        assert all(function.has("paciasp") for function in functions_of(aes))
    return {name for name, present in observe(aes).items() if present}


@pytest.mark.parametrize("kernel", ["x86_64@latest", "aarch64@6.1"], indirect=True)
def test_the_kernels_own_are_there(kernel):
    assert configured(kernel)
    check(kernel)


@pytest.mark.parametrize("kernel", ["x86_64@6.1"], indirect=True)
def test_sls_shows_when_the_others_are_off(kernel):
    assert check(kernel, off=set(OPTIONS) - {"SLS"}) == {"SLS"}


@pytest.mark.soak
@pytest.mark.parametrize("kernel", ["aarch64"], indirect=True)
def test_bti_which_debian_leaves_off(kernel):
    assert "BTI" in check(kernel, on=["BTI"])


@pytest.mark.soak
@pytest.mark.parametrize("kernel", ["x86_64", "aarch64"], indirect=True)
def test_none_is_seen_when_all_are_off(kernel):
    assert check(kernel, off=OPTIONS) == set()
