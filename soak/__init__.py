"""The campaigns of `./dev soak`."""
