"""Each folder here with a program named `run` is a part of `./dev bench`."""
