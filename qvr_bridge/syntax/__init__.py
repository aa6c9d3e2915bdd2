"""QVR source text: both surface forms give one syntax tree.

A .qvr file declares types of trees, and networks over them. Each declaration is written either with
braces or with indentation.

>>> from qvr_bridge.syntax.parser import parse
>>> parse("encoder E over S", None) == parse("encoder E : S", None)
True

Read tree.py, then the .lark grammars, tokens.py, parser.py and builder.py.
"""
