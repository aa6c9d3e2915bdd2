"""How easy each test example should be, and how a model's results compare with the verdicts.

An example's verdict says whether training has all its parts. Its ease, from 0 to 1, says how often
training has them. The gold is the output that the test set expects.

>>> from logic import Study, demo_paths
>>> study = Study(*demo_paths())
>>> min(study.predict(), key=lambda forecast: forecast.ease).reason
'the address *.ccomp.xcomp never occurs in training'
>>> study.against([len(example.words) < 4 for example in study.test.examples]).length_auc.auc
1.0

For ease, read rules/predict.lp, `ladder` and `ease`. For a model, start at `grade`, whose steps are

    reading   makes the predictions a `model_file` (with `json_rows`, `text_table` and `cells`)
    join      finds each row's test example (by `row_order`, or for CoNLL-U by `tokens`)
    columns   chooses the column of each model (with `column_names`)
    outputs   compares each output with its gold
    doubts    stops if a low score seems to come from reading the file wrongly

A paper's table by type goes through `accuracies` instead. `against` then sets the results beside
the verdicts, with `auc`, and gives a `comparison`.
"""
