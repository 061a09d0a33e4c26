"""Records a call on this machine's own CPU, through the program in stepper.c."""

import subprocess
from pathlib import Path

from tools.execution.call import Call
from tools.execution.recording import Access, Crash, Recording, Registers
from tools.paths import CLANG


def build_stepper(program: Path) -> None:
    source = Path(__file__).with_suffix(".c")
    flags = ["-O1", "-Wall", "-Wextra", "-Werror", "-fno-stack-protector", "-fuse-ld=lld"]
    subprocess.run([str(CLANG), *flags, str(source), "-o", str(program)], check=True)


def single_step(program: Path, call: Call) -> Recording:
    commands = [
        f"map {region.address:x} {len(region.data):x} {region.access}\n".encode() + region.data
        for region in call.regions
    ]
    commands += [f"set {name} {value:x}\n".encode() for name, value in call.registers.items()]
    commands += [f"run {call.start:x} {call.finish:x} {call.outside.start:x}\n".encode()]
    done = subprocess.run([program], input=b"".join(commands), capture_output=True)
    if done.returncode:
        raise Crash(done.stderr.decode().strip() or f"the stepper ended with {done.returncode}")

    recording = Recording()
    for line in done.stdout.decode().splitlines():
        match line.split():
            case ["step", address]:
                recording.path.append(int(address, 16))
            case ["load", address]:
                recording.accesses.append(Access(recording.path[-1], int(address, 16), 1, None))
            case ["store", address, data]:
                stored = bytes.fromhex(data)
                recording.accesses.append(Access(recording.path[-1], int(address, 16), 1, stored))
            case ["call", *registers]:
                recording.at_calls.append(_parse_registers(registers))
            case ["return", *registers]:
                recording.at_return = _parse_registers(registers)
            case ["memory", address, data]:
                recording.memory[int(address, 16)] = bytes.fromhex(data)
            case _:
                raise ValueError(f"the stepper said: {line}")
    return recording


def _parse_registers(words: list[str]) -> Registers:
    pairs = (word.split("=") for word in words)
    return {name: int.from_bytes(bytes.fromhex(value), "little") for name, value in pairs}
