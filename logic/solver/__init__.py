"""The only code that imports clingo."""
