"""What `kanlog` and `kanlog-qvr` do in a terminal: commands, options, printing and the REPL.

>>> from logic.console.output import print_table
>>> print_table(["type", "examples"], [["cp_recursion", 1000]])
type          examples
──────────────────────
cp_recursion     1,000

For a command, read `app`, `options`, `output`, `status` and `layout`.
For the REPL, read `shell`, `loop` and `prompt`.
"""
