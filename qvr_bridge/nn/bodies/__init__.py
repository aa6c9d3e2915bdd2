"""The interpreter of written expressions, and the losses that are written in them.

>>> from qvr_bridge.nn import loads
>>> loads("loss size { sum(square(x)) }").losses.evaluate({"x": [3, 4]})
tensor(25.)

Read values.py; then interpreter.py with functions.py, learned.py and namespace.py; then losses.py
with examples.py.
"""
