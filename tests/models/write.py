"""`python -m tests.models.write`: a file of each kind in the present format, with its answers.

Run it once, when a format is new. After its release those files never change.
"""

import io
import json
import warnings
from collections import Counter

from refclf import (
    HardMarginSVM,
    LogisticRegression,
    NaiveBayes,
    Pipeline,
    SoftMarginSVM,
    load,
    read_table,
    save,
    verify,
)
from refclf.formats.model_file import VERSION

from ..samples import KINDS, ROOT, blobs, data_for, fitted, flat


def models():
    for kind in KINDS:
        yield kind, fitted(kind), *data_for(kind)
    older = json.loads((ROOT / "tests/models/answers.json").read_text())
    for name in sorted(older.keys() - KINDS.keys()):
        yield name, load(ROOT / f"tests/models/1/{name}.json"), older[name]["X"], older[name]["y"]
    table = b"x;side;y\n1,5;u;a\n;v;a\n2;;b\n7,25;v;b\n3;u;a\n9;u;b\n"
    data = read_table(io.BytesIO(table), keep_missing=True)
    loss = {"a": {"a": 0, "b": 4}, "b": {"a": 1, "b": 0}}
    for name, estimator in [("loss", LogisticRegression(C=1)), ("levels", NaiveBayes())]:
        yield (
            name,
            Pipeline(estimator, "standard", impute=True, loss=loss, positive="a").fit(
                data.X, data.y
            ),
            data.X,
            data.y,
        )
    X, y = blobs(spread=0.25)
    yield "scaled-exactly", Pipeline(HardMarginSVM(exact=True), "standard").fit(X, y), X, y
    words, y = [dict(Counter(text)) for text in ("aab", "abc", "ccd", "dde")], [0, 0, 1, 1]
    yield "words", SoftMarginSVM().fit(words, y), words, y
    records = [{"age": 20 + 5 * n, "town": "uv"[n % 2]} for n in range(4)]
    yield "records", Pipeline(SoftMarginSVM(), "standard").fit(records, y), records, y
    for density in ("bernoulli", "multinomial"):
        yield density, NaiveBayes(density=density).fit(words, y), words, y


if __name__ == "__main__":
    warnings.simplefilter("error")
    folder, lines = ROOT / f"tests/models/{VERSION}", []
    folder.mkdir()
    for name, model, X, y in models():
        save(model, folder / f"{name}.json")
        answer = {
            "X": X,
            "y": y,
            "predict": model.predict(X),
            "scores": flat(model.decision_function(X)),
        }
        if hasattr(model, "predict_proba"):
            answer["proba"] = flat(model.predict_proba(X))
        lines.append(f'"{name}": ' + json.dumps({**answer, "verified": verify(model, X, y).ok}))
    (folder.parent / f"answers-{VERSION}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
