"""Random C for the stock compilers, with the same plan as `machine_code`."""
