"""Woundlab in Python: a function for each command, and the explorer. `import sim` gives all of them."""
