"""Random memory-safe machine code.

A program takes a value, moves it about by a few steps, and uses it (scenarios.py). A step leaves
the value as it was, so any sequence of steps is safe, and whether the program leaks depends only on
the value and the use. The steps go through registers (registers.py), memory (memory.py) and calls
(calls.py), and nest (steps.py). All are written once, for the instruction set of assembler.py.
"""
