"""Boots Linux under QEMU with onsoc.ko: what `./dev vm`, the tests and the benchmark run on."""
