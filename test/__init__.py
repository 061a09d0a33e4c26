"""Makes test.vm importable: Python has a package named test of its own."""
