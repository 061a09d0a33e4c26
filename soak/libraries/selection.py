"""The options that choose part of the matrix."""

import argparse
from collections.abc import Iterator

from soak.libraries.operations import ALL_MACHINES, OPERATIONS, OVERFLOW_MODES, Operation
from tools.execution.machines import Machine


def _prefix(text: str) -> str:
    if not any(name.startswith(text) for name in OPERATIONS):
        raise argparse.ArgumentTypeError(f"'{text}' starts none of: {' '.join(OPERATIONS)}")
    return text


def add_options(parser: argparse.ArgumentParser) -> None:
    modes = [*OVERFLOW_MODES, "refuse"]
    parser.add_argument("names", nargs="*", type=_prefix, help="libraries or operations")
    parser.add_argument("--machines", nargs="+", choices=ALL_MACHINES, default=ALL_MACHINES)
    parser.add_argument("--modes", nargs="+", choices=modes, default=modes)


def chosen(options: argparse.Namespace) -> Iterator[tuple[Operation, Machine, list[str]]]:
    for machine in map(ALL_MACHINES.__getitem__, options.machines):
        for operation in OPERATIONS.values():
            modes = [mode for mode in operation.modes(machine) if mode in options.modes]
            if modes and operation.name.startswith(tuple(options.names) or ""):
                yield operation, machine, modes
