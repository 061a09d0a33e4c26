"""The Python in here runs the module's test guests: see vm/."""
