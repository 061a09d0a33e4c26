"""Estimates Arm's cycles: QEMU lists the instructions of a call, and llvm-mca schedules them."""

import re
import subprocess
from itertools import product
from pathlib import Path

from bench.aes.peers import linux_objects
from bench.harness import judged, print_table
from tools.paths import BUILD, LLVM_BIN, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC, TARGETS

SIZE = 4096
WITHOUT_AES_TARGET = 0.7
TRIPLES = {"aarch64": "aarch64-linux-gnu", "arm": "arm-linux-gnueabihf"}
# The architecture, our back end, Linux's routine, and the cores to model.
MATCHES = (
    ("aarch64", "armv8_ce", "aes-ce", ("cortex-a55", "cortex-a72", "neoverse-n1")),
    ("aarch64", "armv8_neon", "aes-neonbs", ("cortex-a55", "cortex-a72")),
    ("arm", "armv7_neon", "aes-neonbs", ("cortex-a57",)),
)


def _output(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def _build(arch: str, folder: Path) -> Path:
    program, library = folder / arch, BUILD / f"lib/{TRIPLES[arch]}/libonsoc_aes.a"
    flags = *TARGETS[arch].flags, "-O2", "-no-pie", f"-I{ROOT}", f"-I{BUILD / 'include'}"
    inputs = Path(__file__).with_suffix(".c"), *linux_objects(arch, folder), library
    _output(*STOCK_CC, *LINK_FLAGS, *flags, *inputs, "-o", program)
    return program


def _trace(arch: str, program: Path, routine: str, direction: str) -> list[str]:
    """The instructions that the routine executes, as assembly."""
    listing = _output(
        LLVM_BIN / "llvm-objdump", "-d", "--mattr=+neon,+aes", "--no-show-raw-insn", program
    )
    instructions = {
        int(address, 16): re.sub(r"0x\w+ <.*", ".", text)
        for address, text in re.findall(r"^ +(\w+):\s+(.*)$", listing, re.MULTILINE)
    }
    boundary = int(re.findall(r"(\w+) <boundary>:", listing)[0], 16)
    log = program.with_suffix(".log")
    tracing = "-singlestep", "-d", "nochain,exec", "-D", log
    _output(*TARGETS[arch].emulator, *tracing, program, routine, direction)
    executed = [int(address, 16) for address in re.findall(r"\[\w+/(\w+)/", log.read_text())]
    start = executed.index(boundary) + 1
    return [instructions[address] for address in executed[start : executed.index(boundary, start)]]


def _cycles(arch: str, core: str, trace: list[str]) -> int:
    model = f"-mtriple={TRIPLES[arch].replace('arm-', 'armv7a-')}", f"-mcpu={core}", "-mattr=+aes"
    views = "-all-views=false", "-summary-view"
    # llvm-mca knows no latency for calls and some returns, and warns of each.
    straight = [line for line in trace if not re.match(r"(bl|blr|blx|bx|ret)\b|.*\bpc}", line)]
    report = _output(
        LLVM_BIN / "llvm-mca", *model, *views, "-iterations=1", text="\n".join(straight)
    )
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def report(folder: Path) -> None:
    programs = {arch: _build(arch, folder) for arch in TRIPLES}
    rows = []
    for (arch, ours, theirs, cores), direction in product(MATCHES, ("encrypt", "decrypt")):
        traces = [_trace(arch, programs[arch], routine, direction) for routine in (ours, theirs)]
        target = WITHOUT_AES_TARGET if theirs == "aes-neonbs" else None
        for core in cores:
            onsoc, linux = (_cycles(arch, core, trace) / SIZE for trace in traces)
            figures = f"{onsoc:.2f}", f"{linux:.2f}", f"{judged(linux / onsoc, at_least=target):28}"
            rows.append([f"{ours} beside {theirs}, {direction}, {core}", *figures])
    title = f"llvm-mca ESTIMATES, AES-256-XTS, {SIZE} B, cycles a byte"
    print_table([title, "onsoc", "Linux", "speed over Linux"], rows)
