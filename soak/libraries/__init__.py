"""Builds single operations of the libraries in examples/libraries, and holds them to the rules."""
