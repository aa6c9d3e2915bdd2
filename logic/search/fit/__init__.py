"""Which collapse did a model learn? The one whose verdicts best tell its right from its wrong.

>>> from logic import Study, demo_paths
>>> study = Study(*demo_paths())
>>> verdicts = study.coverage("last")["last"].verdicts
>>> found = study.fit([verdict == "admissible" for verdict in verdicts], tries=1)
>>> found.score, found.identifications
(1.0, ['forget all but the last label'])

Read rules/search/fit/menu.lp and choice.lp, then identifications.py and fit.py. climb.py tries the
collapses that moves.py proposes. candidate_collapses.py makes each into rules, and judge.py has the
gates judge it. scores.py counts the model's results under those verdicts, in the samples of
blocks.py, and choice.py has the rules pick the best. trust.py says how far the winner can be
trusted, and collapse_file.py writes it as a file.
"""
