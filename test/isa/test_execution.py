"""The instruction tables against execution: natively on x86-64, otherwise emulated.

ONSOC_ISA_SEED and ONSOC_ISA_TRIALS make for another, or a longer, search.
"""

import functools
import os
import re
import subprocess
from collections import Counter

import pytest
from checker import check, mnemonics

from tools.execution.commands import must_run
from tools.execution.emulator import UNICORN_FLAGS
from tools.paths import CLANG, ROOT
from tools.targets import ALL_TARGETS, CORTEX_M, LINK_FLAGS

SEED = f"--seed={os.environ.get('ONSOC_ISA_SEED', '1')}"
TRIALS = f"--trials={os.environ.get('ONSOC_ISA_TRIALS', '3')}"

# With SVE, a signal's context would keep the vector registers elsewhere.
EMULATOR_OPTIONS = {
    "aarch64": ("-cpu", "max,sve=off,sme=off,pauth-impdef=on"),
    "riscv64": ("-cpu", "rv64,zk=on,zks=on"),
}

# Instructions whose runs cannot be compared, by their text.
NOT_COMPARABLE = {
    "x86_64": {"rdrand|rdseed|rdtsc|rdpid|cpuid": "the answer changes from run to run"},
    "aarch64": {
        "mrs .*(CNT|RNDR)": "the answer changes from run to run",
        "ctz": "QEMU 7.2 does not have it",
        r"fcvtzs h\d+, h\d+, #": "QEMU 7.2 wrongly extends the sign of the result",
    },
    "arm": {"mrr?c": "the answer may change from run to run"},
    "thumb": {"mrr?c": "the answer may change from run to run", "it": "it skips the runner's trap"},
    "cortex-m": {"it": "it skips the runner's trap"},
    "riscv64": {"rd(cycle|time|instret)|csr.* (seed|cycle|time|instret)": "the answer changes"},
}

# Instructions that the runner cannot run, or not to any purpose.
_ARM_CANNOT_RUN = {
    "svc|bkpt|udf|trap": "it enters the kernel",
    "cpsi|mcr|msr.* cpsr": "it is privileged",
    r"\S+ pc,|bx\S* pc|.*\[pc|.*rrx\]": "the target or the address cannot be steered",
}
CANNOT_RUN = {
    "x86_64": {
        "syscall|int3|ud[012]": "it enters the kernel",
        "cli|sti|popf|rdmsr|rdpmc|rdpkru|xgetbv|.*%dr": "it is privileged, or may be",
        "(rd|wr)[fg]sbase": "the runner cannot set a segment's base",
        "xsave|movabs|repn?e (cmp|sca)s|loopn?e": "the effects do not say how far or where it goes",
    },
    "aarch64": {
        "svc|brk|udf": "it enters the kernel",
        "msr|mrs": "most system registers are privileged",
        "(br|blr|ret) xzr|reta": "the target cannot be steered",
    },
    "arm": _ARM_CANNOT_RUN,
    "thumb": _ARM_CANNOT_RUN,
    "cortex-m": _ARM_CANNOT_RUN | {"msr.* (primask|faultmask|basepri)": "it is privileged"},
    "riscv64": {
        "ecall|ebreak|unimp": "it enters the kernel",
        "csr.*sstatus": "it is privileged",
        r".*\b[gt]p\b|ntl": "the runner needs these registers",
        r".*\(zero\)|j(al)?r .*zero": "the target or the address cannot be steered",
    },
}

# What an x86-64 processor may lack. The emulated Arm processors have everything.
X86_EXTENSIONS = re.compile(
    "v|k|gf2p8|sha|insertq|extrq|movdiri|clac|stac|clwb|clflushopt|ad[co]x|xsave"
)


def listed(table, line):
    return any(re.match(pattern, line.text) for pattern in table)


def is_untried(target, line):
    return line.result in ("not run", "faulted") and not listed(CANNOT_RUN[target], line)


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    @functools.cache
    def command(name):
        target = ALL_TARGETS[name]
        program = tmp_path_factory.mktemp(name) / "runner"
        if target is CORTEX_M:
            source = ROOT / "test/isa/CortexMRunner.cpp"
            must_run(CLANG, "-O2", f"-I{ROOT}", source, *UNICORN_FLAGS, "-o", program)
            return ["--", str(program)]
        flags = [
            "-O2",
            "-static",
            "-fno-exceptions",
            "-nostdinc++",
            f"-I{ROOT}",
            *target.flags,
            *LINK_FLAGS,
        ]
        subprocess.run([CLANG, *flags, ROOT / "test/isa/Runner.cpp", "-o", program], check=True)
        return ["--", *target.emulator, *EMULATOR_OPTIONS.get(name, ()), str(program)]

    return command


@functools.cache
def forms(target):
    return check(target, "--explore", SEED)


@pytest.fixture(scope="session")
def outcomes(runner):
    @functools.cache
    def execute(target):
        samples = [
            form.sample for form in forms(target) if not listed(NOT_COMPARABLE[target], form)
        ]
        lines = check(target, "--execute", SEED, TRIALS, *runner(target), samples=samples)
        # A division, say, faults on most operands.
        unlucky = [line.sample for line in lines if is_untried(target, line)]
        again = check(target, "--execute", "--trials=500", *runner(target), samples=unlucky)
        return [line for line in lines if line.sample not in unlucky] + again

    return execute


@pytest.mark.parametrize("target", ALL_TARGETS)
def test_effects_agree_with_execution(target, outcomes, request):
    results = Counter(line.result for line in outcomes(target))
    left_out = len(forms(target)) - len(outcomes(target)) + results["not run"] + results["faulted"]
    summary = (
        f"{target}: of {len(forms(target))} forms, {results['agreed']} agreed with execution,"
        f" this CPU could not run {results['illegal']}, and {left_out} cannot be compared"
    )
    request.node.user_properties.append(("summary", summary))
    wrong = [line for line in outcomes(target) if line.result.startswith("wrong")]
    assert [line for line in wrong if not listed(NOT_COMPARABLE[target], line)] == []


@pytest.mark.parametrize("target", ALL_TARGETS)
def test_every_form_is_tried(target, outcomes):
    assert [line for line in outcomes(target) if is_untried(target, line)] == []


@pytest.mark.parametrize(
    "targets", [["x86_64"], ["aarch64"], ["arm", "thumb"], ["riscv64"]], ids="+".join
)
def test_no_runnable_mnemonic_is_left_out(targets, outcomes):
    missing = mnemonics(targets[0])
    for target in targets:
        excuses = NOT_COMPARABLE[target] | CANNOT_RUN[target]
        missing -= {form.mnemonic for form in forms(target) if listed(excuses, form)}
        for line in outcomes(target):
            lacked = target == "x86_64" and X86_EXTENSIONS.match(line.mnemonic)
            if line.result == "agreed" or (line.result == "illegal" and lacked):
                missing.discard(line.mnemonic)
    assert missing == set()


def test_llvm_agrees_on_what_this_processor_lacks(outcomes):
    samples = [line.sample for line in outcomes("x86_64") if line.result == "illegal"]
    opinions = check("x86_64", "--compare", SEED, TRIALS, samples=samples)
    assert len(opinions) == len(samples) > 0
    assert [line for line in opinions if line.result != "agreed"] == []


# For each way to be wrong, an instruction whose rule it spoils.
SABOTAGES = ("drop-input", "drop-store", "drop-write", "wrong-lane", "wrong-op")
CONTROLS = {
    "x86_64": ("aesenc", "pextrd", "vpaddq", "pshufd", "paddq"),
    "aarch64": ("aese", "st4", "ldp", "zip1", "madd"),
    "arm": ("aese", "vpush", "umaal", "vext", "mla"),
    "thumb": ("aese", "strd", "vswp", "rev", "uxtab"),
    "cortex-m": ("udiv", "vpush", "umaal", "rev", "mla"),
    "riscv64": ("aes64esm", "amoadd.w", "lw", "pack", "sh2add"),
}


@pytest.mark.parametrize("target", ALL_TARGETS)
@pytest.mark.parametrize("sabotage", SABOTAGES)
def test_execution_catches_a_wrong_rule(sabotage, target, runner):
    mnemonic = CONTROLS[target][SABOTAGES.index(sabotage)]
    samples = [form.sample for form in forms(target) if form.mnemonic == mnemonic]
    lines = check(target, "--execute", f"--sabotage={sabotage}", *runner(target), samples=samples)
    assert any(line.result.startswith("wrong") for line in lines)


@pytest.mark.parametrize(
    ("sabotage", "mnemonic"),
    [("drop-input", "vpermt2q"), ("drop-store", "vpscatterdd"), ("wrong-lane", "valignq")],
)
def test_llvm_catches_a_wrong_rule(sabotage, mnemonic):
    samples = [form.sample for form in forms("x86_64") if form.mnemonic == mnemonic]
    lines = check("x86_64", "--compare", f"--sabotage={sabotage}", samples=samples)
    assert any(line.result.startswith("wrong") for line in lines)
