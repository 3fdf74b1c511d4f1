"""Train, verify, save and predict, with nothing but refclf. Each runtime that we name runs this."""

import os
import tempfile


def run(refclf):
    data = refclf.datasets.load("iris")
    for estimator in (
        refclf.SoftMarginSVM(kernel="rbf"),
        refclf.SoftMarginSVM(),
        refclf.LogisticRegression(C=1),
    ):
        model = refclf.Pipeline(estimator, scale="standard").fit(data.X, data.y)
        with tempfile.TemporaryDirectory() as folder:
            refclf.save(model, os.path.join(folder, "model.json"))
            model = refclf.load(os.path.join(folder, "model.json"))
        assert refclf.verify(model, data.X, data.y).ok
        assert model.score(data.X, data.y) > 0.95
        exported = {}
        exec(refclf.export_python(model), exported)
        assert exported["predict"](data.X) == model.predict(data.X)
    exercise = refclf.datasets.load("islr-9-3")
    assert "lam = 1/5" in refclf.plots.path(refclf.soft_margin_path(exercise.X, exercise.y)).svg
    assert refclf.LinearDiscriminant().fit(data.X, data.y).score(data.X, data.y) == 0.98
    print("ok")
