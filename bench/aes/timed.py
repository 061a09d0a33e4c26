"""Times the library beside OpenSSL and Linux on this machine."""

import ctypes
import functools
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.aes.peers import linux_objects
from bench.harness import Measurement, Samples, interleave, judged, print_table, ratio
from tools.paths import BUILD, ONSOC_CC, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC

# These follow timed.c's enums.
MODES = "XTS encrypt", "XTS decrypt", "CTR", "CBC encrypt", "CBC decrypt"
ONSOC, OPENSSL = -1, -2
LINUX_WITH_THE_NEEDS_OF = {"aesni_avx": -3, "vaes_avx2": -4, "vaes_avx512": -5}
BACKEND_COUNT = 5

SIZES = 512, 4096, 65536
XTS_TARGETS = {("OpenSSL", 512): 0.65, ("OpenSSL", 4096): 1.0, ("Linux", 4096): 0.65}


class Timer:
    def __init__(self, folder: Path, rounds: int, *replacements: Path) -> None:
        """Each of `replacements` takes the place of a member of the library."""
        shared = folder / "timed.so"
        source, library = Path(__file__).with_suffix(".c"), BUILD / "lib/libonsoc_aes.a"
        flags = "-O2", "-fPIC", "-shared", "-Wl,-Bsymbolic", f"-I{ROOT}", f"-I{BUILD / 'include'}"
        inputs = source, *linux_objects("x86_64", folder), *replacements, library
        libraries = "-lcrypto", "-lm"
        subprocess.run(
            [*STOCK_CC, *LINK_FLAGS, *flags, *inputs, *libraries, "-o", shared], check=True
        )
        self.rounds = rounds
        self.c = ctypes.CDLL(str(shared))
        self.c.backend_name.restype = self.c.onsoc_aes_backend.restype = ctypes.c_char_p
        self.c.output.restype, self.c.measure.restype = ctypes.c_void_p, ctypes.c_double
        names = map(self.c.backend_name, range(BACKEND_COUNT))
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


def _compare(timer: Timer, mode: str, size: int) -> list[str]:
    linux = {name: n for name, n in LINUX_WITH_THE_NEEDS_OF.items() if name in timer.backends}
    samples = timer.time({"onsoc": ONSOC, "OpenSSL": OPENSSL, **linux}, mode, size)
    samples["Linux"] = min((samples[name] for name in linux), key=statistics.median)
    targets = XTS_TARGETS if mode.startswith("XTS") else {}
    ratios = (
        judged(ratio(samples[peer], samples["onsoc"]), at_least=targets.get((peer, size)))
        for peer in ("OpenSSL", "Linux")
    )
    speeds = (_speed(samples[name], size) for name in ("onsoc", "OpenSSL", "Linux"))
    return [f"{mode}, {size} B", *speeds, *(f"{text:26}" for text in ratios)]


def report(folder: Path, rounds: int) -> None:
    timer = Timer(folder, rounds)
    title = f"AES-256 ({timer.c.onsoc_aes_backend().decode()}), GB/s"
    print_table(
        [title, "onsoc", "OpenSSL", "Linux", f"{'over OpenSSL':26}", "over Linux's fastest"],
        [_compare(timer, mode, size) for mode in MODES for size in SIZES],
    )
    rows = []
    for mode in MODES:
        samples = timer.time(timer.backends, mode, 4096)
        rows.append([mode, *(_speed(each, 4096) for each in samples.values())])
    print_table(["Each back end, 4096 B, GB/s", *timer.backends], rows)


def report_alternatives(folder: Path, rounds: int, backend: str, counts: Sequence[int]) -> None:
    """Times the planner's choice beside other numbers of registers in flight."""
    timers = {"planned": Timer(folder, rounds)}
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
        timers[f"{count} vectors"] = Timer(own, rounds, compiled)
    rows = []
    for mode in MODES:
        measurements = {
            name: timer.measurement(number, mode, 4096) for name, timer in timers.items()
        }
        samples = interleave(measurements, rounds)
        rows.append(
            [mode, *(f"{ratio(samples['planned'], each):.2f}" for each in samples.values())]
        )
    print_table([f"{backend}, 4096 B, relative speed", *timers], rows)
