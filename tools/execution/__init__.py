"""Runs machine code with different secrets, and says which rules the runs show to be broken."""
