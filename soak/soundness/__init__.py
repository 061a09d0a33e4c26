"""Holds the verifier to what random programs do when they run."""
