"""Everything that a report shows. logic/html makes the page, and logic/figures the figures.

>>> from logic import Study, demo_paths
>>> report = Study(*demo_paths()).report(["id", "last"])
>>> len(report.held.examples), report.findings[1].alike
(100, [('agent', 'ccomp.agent')])

Read report.py first. heat_map.py counts verdicts by type. held.py numbers the parts of the examples
that the page holds, and findings.py gathers what the rules say of those parts under one collapse,
with pieces.py for gate G2 and alike.py to illustrate the collapse. outputs.py prepares a model's
outputs, and audit_lists.py the rows of the audit.
"""
