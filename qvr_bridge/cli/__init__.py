"""The kanlog-qvr command.

>>> from qvr_bridge.cli.main import main
>>> main.list_commands(None)[:3]
['check', 'enumerate', 'repl']

Read main.py, then a file of commands/. They share options.py, and models.py if they need torch.
run_setup.py and resuming.py serve `train`.
"""
