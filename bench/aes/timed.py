"""Times the library beside OpenSSL and Linux on this machine, at each vector width."""

import ctypes
import functools
import multiprocessing
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.aes.peers import linux_objects
from bench.harness import Measurement, Samples, interleave, judged, print_table, ratio
from tools.aes_backends import AES_BACKENDS
from tools.paths import BUILD, ONSOC_CC, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC

# These follow timed.c's enums.
MODES = (
    *("XTS encrypt", "XTS decrypt", "XTS sectors encrypt", "XTS sectors decrypt"),
    *("GCM encrypt", "GCM decrypt", "CBC encrypt", "CBC decrypt", "CTR"),
)
ONSOC, OPENSSL = -1, -2

# Sectors are of 512 bytes, so these are eight. Linux has CBC and CTR in 128 bits only.
SIZES = {"XTS": (512, 4096, 65536), "XTS sectors": (4096,), "GCM": (1024, 16384)}
NARROW_SIZES = SIZES | {"CBC": (4096,), "CTR": (4096,)}

# OPENSSL_ia32cap takes bits from CPUID's leaves 1 and 7; a leaf that it does not name is cleared.
AVX512F, VAES = 1 << 16, 1 << 41


@dataclass(frozen=True)
class Width:
    backend: str
    linux: int
    hidden_from_openssl: int
    sizes: Mapping[str, Sequence[int]]
    # Over Linux for XTS, and over the faster peer for GCM.
    targets: Mapping[tuple[str, int], float]


SHARED_TARGETS = {("XTS", 512): 0.65, ("XTS sectors", 4096): 0.85, ("GCM", 16384): 0.8}
WIDTHS = (
    Width("vaes_avx512", -5, 0, SIZES, SHARED_TARGETS | {("XTS", 4096): 0.92}),
    Width("vaes_avx2", -4, AVX512F, SIZES, SHARED_TARGETS | {("XTS", 4096): 0.82}),
    Width("aesni_avx", -3, AVX512F | VAES, NARROW_SIZES, {}),
)


@dataclass(frozen=True)
class Rig:
    openssl: Path
    rounds: int

    def build(self, folder: Path, *replacements: Path) -> Path:
        """Each of `replacements` takes the place of a member of the library."""
        shared = folder / "timed.so"
        source, library = Path(__file__).with_suffix(".c"), BUILD / "lib/libonsoc_aes.a"
        flags = "-O2", "-fPIC", "-shared", "-Wl,-Bsymbolic", f"-I{ROOT}", f"-I{BUILD / 'include'}"
        inputs = source, *linux_objects("x86_64", folder), *replacements, library
        prefix = self.openssl.absolute()
        openssl = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lcrypto"
        subprocess.run(
            [*STOCK_CC, *LINK_FLAGS, *flags, *inputs, *openssl, "-lm", "-o", shared], check=True
        )
        return shared


class Timer:
    def __init__(self, shared: Path, rounds: int) -> None:
        self.rounds = rounds
        self.c = ctypes.CDLL(str(shared))
        for function in self.c.backend_name, self.c.onsoc_aes_backend, self.c.OpenSSL_version:
            function.restype = ctypes.c_char_p
        self.c.output.restype, self.c.measure.restype = ctypes.c_void_p, ctypes.c_double
        names = map(self.c.backend_name, range(len(AES_BACKENDS["x86_64"])))
        self.backends = {name.decode(): number for number, name in enumerate(names) if name}
        if "aesni_avx" not in self.backends:
            sys.exit("bench/aes: Linux's routines need a CPU with AES-NI and AVX")

    def measurement(self, contender: int, mode: str, size: int) -> Measurement:
        """Checks first that the contender computes what OpenSSL does."""
        arguments = MODES.index(mode), ctypes.c_size_t(size)
        ours, theirs = (
            ctypes.string_at(self.c.output(c, *arguments), size) for c in (contender, OPENSSL)
        )
        if ours != theirs:
            sys.exit(f"bench/aes: contender {contender} gets {mode} of {size} bytes wrong")
        return functools.partial(self.c.measure, contender, *arguments)

    def time(self, contenders: Mapping[str, int], mode: str, size: int) -> dict[str, Samples]:
        measurements = {name: self.measurement(c, mode, size) for name, c in contenders.items()}
        return interleave(measurements, self.rounds)


def _speed(samples: Samples, size: int) -> str:
    return f"{size / statistics.median(samples) / 1e9:.2f}"


def _family(mode: str) -> str:
    return mode.removesuffix(" encrypt").removesuffix(" decrypt")


def _compare(timer: Timer, width: Width, mode: str, size: int) -> list[str]:
    is_chosen = timer.c.onsoc_aes_backend().decode() == width.backend
    contenders = {"onsoc": ONSOC if is_chosen else timer.backends[width.backend]}
    contenders["OpenSSL"] = OPENSSL
    # Linux's wide GCM needs the 32 registers of AVX-512, at either width.
    has_linux = _family(mode) != "GCM" or width.linux == -3 or "vaes_avx512" in timer.backends
    contenders["Linux"] = width.linux if has_linux else -3
    samples = timer.time(contenders, mode, size)
    ratios = {peer: ratio(samples[peer], samples["onsoc"]) for peer in ("OpenSSL", "Linux")}
    rival = min(ratios, key=ratios.__getitem__) if _family(mode) == "GCM" else "Linux"
    target = width.targets.get((_family(mode), size))
    texts = (judged(r, at_least=target if peer == rival else None) for peer, r in ratios.items())
    speeds = (_speed(each, size) for each in samples.values())
    note = "" if has_linux else " (Linux: 128 bits)"
    return [f"{mode}, {size} B{note}", *speeds, *(f"{text:28}" for text in texts)]


def _report_width(shared: Path, rounds: int, width: Width) -> None:
    timer = Timer(shared, rounds)
    openssl = " ".join(timer.c.OpenSSL_version(0).decode().split()[:2])
    title = f"AES-256, {width.backend}, GB/s"
    print_table(
        [title, "onsoc", openssl, "Linux", f"{'over OpenSSL':28}", "over Linux"],
        [
            _compare(timer, width, mode, size)
            for mode in MODES
            for size in width.sizes.get(_family(mode), ())
        ],
    )


def report(rig: Rig, folder: Path) -> None:
    shared = rig.build(folder)
    timer = Timer(shared, rig.rounds)
    for width in WIDTHS:
        if width.backend not in timer.backends:
            print(f"\nbench/aes: this CPU cannot run {width.backend}", flush=True)
            continue
        # OpenSSL reads this as it is loaded, so each width needs a process of its own.
        os.environ["OPENSSL_ia32cap"] = f"~0:~{width.hidden_from_openssl:#x}"  # noqa: SIM112
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(_report_width, shared, rig.rounds, width).result()
    rows = []
    for mode in MODES:
        samples = timer.time(timer.backends, mode, 4096)
        rows.append([mode, *(_speed(each, 4096) for each in samples.values())])
    print_table(["Each back end, 4096 B, GB/s", *timer.backends], rows)


def report_alternatives(rig: Rig, folder: Path, backend: str, counts: Sequence[int]) -> None:
    """Times the planner's choice beside other numbers of registers in flight."""
    timers = {"planned": Timer(rig.build(folder), rig.rounds)}
    if (number := timers["planned"].backends.get(backend)) is None:
        sys.exit(f"bench/aes: this CPU runs no back end {backend}")
    for count in counts:
        (own := folder / str(count)).mkdir()
        ir, compiled = own / "aes.ll", own / "aes.o"
        options = f"--backend={backend}", f"--vectors={count}"
        subprocess.run([BUILD / "bin/onsoc-aes-gen", *options, "-o", ir], check=True)
        flags = "--target=x86_64-linux-gnu", "-O2", "-fPIC", "-c"
        if subprocess.run([ONSOC_CC, *flags, ir, "-o", compiled]).returncode:
            print(f"bench/aes: leaving out {count} vectors, which onsoc-cc refuses", flush=True)
            continue
        timers[f"{count} vectors"] = Timer(rig.build(own, compiled), rig.rounds)
    rows = []
    for mode in MODES:
        measurements = {
            name: timer.measurement(number, mode, 4096) for name, timer in timers.items()
        }
        samples = interleave(measurements, rig.rounds)
        rows.append(
            [mode, *(f"{ratio(samples['planned'], each):.2f}" for each in samples.values())]
        )
    print_table([f"{backend}, 4096 B, relative speed", *timers], rows)
