"""The code of every exported module. `export_python` puts a model after it, as data.

It is text, so that it is there even where refclf ships without its sources. It keeps to the Python
that MicroPython knows, and a differential test holds it to the library for every kind of model.
"""

RUNTIME = '''\
from math import exp, log
from struct import unpack

inf = float("inf")

SINGLE_PRECISION = float("1.000000000001") == 1
if SINGLE_PRECISION:
    print("warning: floats here have single precision, so some answers may differ from refclf's")

try:
    from math import dist
except ImportError:

    def dist(u, v):
        return sum((a - b) * (a - b) for a, b in zip(u, v)) ** 0.5


try:
    from math import sumprod as dot
except ImportError:

    def dot(u, v):
        return sum(a * b for a, b in zip(u, v))


def decision_function(rows):
    """With two classes, a score that is positive for CLASSES[1]; otherwise one for each class."""
    return [f[0] if len(f) == 1 else class_scores(f) for f in raw_scores(rows)]


def predict_proba(rows):
    """The probability of each class, for each row."""
    if not MODEL["has_probabilities"]:
        raise ValueError("this model has no probabilities")
    return [probabilities(f) for f in raw_scores(rows)]


def predict(rows):
    """The label of each row."""
    return [label(f) for f in raw_scores(rows)]


def numbers(row):
    """A row of a table. Large tables are packed as doubles, which takes far less memory."""
    return unpack("<" + str(len(row) // 8) + "d", row) if isinstance(row, bytes) else row


# Reading a row


def records(rows):
    """Each row as a dict if it has names that the model knows of, or else as a list."""
    if hasattr(rows, "columns"):  # a frame
        cells = rows.iter_rows() if hasattr(rows, "iter_rows") else rows.itertuples(False, None)
        return (labelled(list(rows.columns), x) for x in cells)
    if hasattr(rows, "tocsr"):
        return (x.toarray().ravel().tolist() for x in rows.tocsr())
    return (record(x) for x in rows)


def record(x):
    names = getattr(x, "_fields", None) or getattr(getattr(x, "dtype", None), "names", None)
    if names or (hasattr(x, "keys") and not hasattr(x, "items")) or hasattr(x, "to_dict"):
        return labelled(list(names or x.keys()), x)
    if isinstance(x, (str, bytes, set)):
        raise ValueError("a row must be a sequence or a mapping")
    if not hasattr(x, "keys"):
        return x
    cells = {name_of(key): x[key] for key in x.keys()}
    if len(cells) < len(x):
        raise ValueError("two different keys of a row are written alike")
    return cells


def labelled(labels, x):
    """A row of a frame, or a named tuple. The labels 0, 1, 2 are names only to numbered columns."""
    names = [str(label) for label in labels]
    is_default = labels == list(range(len(labels)))
    is_numbered = MODEL["lookup"] in ("ByName", "ByKey") and "".join(FEATURES).isdigit()
    if not MODEL["is_named"] and "".join(names).isdigit() and names != sorted(names, key=int):
        raise ValueError("the columns are numbered out of order")
    if not MODEL["is_named"] or (is_default and not is_numbered) or tuple(names) == FEATURES:
        return list(x)
    cells = dict(zip(names, x))
    if len(cells) < len(names) and any(names.count(name) > 1 for name in FEATURES):
        raise ValueError("some columns share a name")
    return {name: cell_of(cells, name, True) for name in FEATURES}


def name_of(key):
    """1, 1.0 and True are one key."""
    if isinstance(key, (int, float)) and abs(key) < inf:
        for equal in (int(key), float(key), bool(key)):
            if equal == key and str(equal) in KNOWN:
                return str(equal)
    return str(key)


def cell_of(cells, name, is_needed):
    if is_needed and name not in cells:
        raise ValueError("a row lacks " + repr(name))
    return cells.get(name, None if name in MODEL["levels"] else 0)


def unseen(cells):
    """A row's length in features that the model never saw."""
    for name in MODEL["usual"]:
        cell_of(cells, name, True)
    others = [name for name in cells if name not in KNOWN and name not in MODEL["ignored"]]
    values = [cells[name] for name in others if isinstance(cells[name], (int, float))]
    return tuple(v for v in values if v == v)


def is_missing(cell):
    if isinstance(cell, str):
        return cell.strip() in MODEL["missing"]
    return cell is None or type(cell).__name__ in ("NAType", "MaskedConstant") or cell != cell


def finite(cell):
    if isinstance(cell, (str, bytes)) or is_missing(cell) or not abs(cell) < inf:
        raise ValueError(repr(cell) + " is not a finite number")
    return float(cell)


def encoded(cell, j):
    levels = MODEL["levels"].get(FEATURES[j], ())
    if not (isinstance(cell, str) and cell in levels) and is_missing(cell) and MODEL["fill"]:
        cell = MODEL["fill"][j]
    if not levels:
        return [finite(cell)]
    if j in MODEL["loose"] and isinstance(cell, str) and not (cell in levels or is_missing(cell)):
        cell = {folded(level): level for level in levels}.get(folded(cell), cell)
    if not isinstance(cell, str) or cell not in levels:
        raise ValueError(repr(cell) + " is a level never seen in training")
    return [float(cell == level) for level in levels[1:]]


def point(row):
    """A row as the model takes it: filled, with indicators, scaled. And its unseen length."""
    p, is_table = len(FEATURES), MODEL["lookup"] == "ByName"
    if isinstance(row, dict):
        away = () if is_table else unseen(row)
        row = [cell_of(row, name, is_table) for name in FEATURES]
    else:
        away, row = getattr(row, "unseen", ()), list(row)
        if len(row) < p or (len(row) > p and (MODEL["lookup"], FEATURES[0]) != ("ByAnyIndex", "0")):
            raise ValueError("a row has " + str(len(row)) + " values; give " + str(p))
        away += tuple(map(finite, row[p:]))
    x = [x_j for j in range(p) for x_j in encoded(row[j], j)]
    if MODEL["scaling"]:
        centre, spread = map(numbers, MODEL["scaling"])
        x = [(x_j - c) / s for x_j, c, s in zip(x, centre, spread)]
    return tuple(x), away


# Scoring it


def raw_scores(rows):
    for row in records(rows):
        kind, tables = MODEL["scores"][0], MODEL["scores"][1:]
        f = by_name(row, *tables) if kind == "by_name" else globals()[kind](point(row), *tables)
        if MODEL["is_generative"] and len(f) == 2:
            f = [f[1] - f[0]]
        if not all(abs(f_k) < inf for f_k in f):
            raise ValueError("the score of a row passes the range of floats")
        yield f


def planes(point, table):
    """Each plane is its intercept, then its coefficients. It rounds as the library does."""
    return [f[0] + sum(a * b for a, b in zip(f[1:], point[0])) for f in map(numbers, table)]


# Deciding


def expit(f):
    return 1 / (1 + exp(-f)) if f >= 0 else exp(f) / (1 + exp(f))


def clipped(p):
    return min(max(p, 1e-7), 1 - 1e-7)


def pairs():
    return [(i, j) for i in range(len(CLASSES)) for j in range(i + 1, len(CLASSES))]


def class_scores(f):
    """From pairs, each class's votes, plus its summed scores squeezed to break ties."""
    if not MODEL["order"]:
        return f
    votes, sums = [0] * len(CLASSES), [0] * len(CLASSES)
    for (i, j), f_ij in zip(pairs(), f):
        votes[j if f_ij > 0 else i] += 1
        sums[i] -= f_ij
        sums[j] += f_ij
    return [vote + total / (3 * (abs(total) + 1)) for vote, total in zip(votes, sums)]


def probabilities(f):
    if MODEL["sigmoids"]:
        f = [slope * f_k + offset for (slope, offset), f_k in zip(MODEL["sigmoids"], f)]
    if MODEL["coupling"]:
        return coupled(f, MODEL["order"], MODEL["coupling"])
    if len(f) == 1:
        p = [expit(-f[0]), expit(f[0])]
        return [clipped(p_k) for p_k in p] if MODEL["rule"] == "libsvm" else p
    powers = [exp(f_k - max(f)) for f_k in f]
    return [power / sum(powers) for power in powers]


def label(f):
    order = MODEL["order"]
    if MODEL["guesses"]:  # the Bayes rule
        p = probabilities(f)
        risks = [sum(a * b for a, b in zip(numbers(row), p)) for row in MODEL["loss"]]
        return MODEL["guesses"][risks.index(min(risks))]
    if MODEL["rule"] != "refclf":  # LIBSVM's: a zero votes for the later class, a tie the earlier
        votes = [0] * len(order)
        for (i, j), f_ij in zip(pairs(), f):
            votes[j if f_ij > 0 else i if f_ij < 0 else max(i, j, key=order.index)] += 1
        return CLASSES[max(order, key=lambda k: votes[k])]
    if not MODEL["has_probabilities"] and len(f) == 1:
        return CLASSES[int(f[0] > 0)]
    scores = probabilities(f) if MODEL["has_probabilities"] else class_scores(f)
    return CLASSES[scores.index(max(scores))]
'''

# A module has those of these that its model names. Compiling the rest would take a board's memory.
PARTS = {
    "by_name": '''\
def by_name(row, intercepts, weights, threshold):
    """Planes over many features, in time that follows the names in the row."""
    if isinstance(row, dict):
        unseen(row)
    else:
        row = dict(zip(FEATURES, point(row)[0]))
    sums = [0.0] * len(intercepts)
    for name in row:
        if name in weights:
            x_j = finite(row[name]) if threshold is None else float(finite(row[name]) > threshold)
            sums = [total + w * x_j for total, w in zip(sums, weights[name])]
    return [b + total for b, total in zip(intercepts, sums)]
''',
    "machines": '''\
def machines(point, settings, intercepts, vectors):
    """A row has some support vectors. After each is a count, and so many machines with weights."""
    (x, away), sums = point, [0.0] * len(intercepts)
    for row in map(numbers, vectors):  # one at a time, since a small heap has no room for them all
        while row:
            k = kernel(x + away, row[: len(x)] + (0,) * len(away), *settings)
            end = len(x) + 1 + 2 * int(row[len(x)])
            for i in range(len(x) + 1, end, 2):
                sums[int(row[i])] += row[i + 1] * k
            row = row[end:]
    return [b + total for b, total in zip(intercepts, sums)]
''',
    "densities": '''\
def gaussian(x, table):
    """The log density, less a constant. The rows are the mean, then the whitener."""
    deviation = [x_j - m for x_j, m in zip(x, numbers(table[0]))]
    z = [dot(numbers(row), deviation) for row in table[1:]]
    return -dot(z, z) / 2


def bumps(x, table):
    """The log density, less a constant. The rows are origin, precisions, log weights, centres."""
    z = tuple([(x_j - o) * s for x_j, o, s in zip(x, numbers(table[0]), numbers(table[1]))])
    logs = [w - dist(z, numbers(c)) ** 2 / 2 for w, c in zip(numbers(table[2]), table[3:])]
    top = max(logs)
    return top + log(sum(exp(f - top) for f in logs))


def counts(x, table):
    """The rows are the threshold if there is one, the plane, then any rows for `bumps`."""
    cut = numbers(table[0])
    (counted,) = planes([[float(x_j > cut[0]) for x_j in x] if cut else x], table[1:2])
    return counted + bumps(x, table[2:]) if table[2:] else counted


def densities(point, density, constants, tables):
    """log P(x | c) + log P(c) for each class."""
    return [c + globals()[density](point[0], table) for c, table in zip(constants, tables)]
''',
    "coupling": '''\
def coupled(logits, order, tolerance):
    """The second method of Wu, Lin and Weng (2004)."""
    K = len(order)
    Q, p = [[0.0] * K for _ in order], [1 / K] * K
    for (i, j), logit in zip(pairs(), logits):
        r = clipped(expit(logit))
        Q[i][i] += r * r
        Q[j][j] += (1 - r) * (1 - r)
        Q[i][j] = Q[j][i] = -r * (1 - r)
    for _ in range(max(100, K)):
        Qp = [sum(q * p_j for q, p_j in zip(row, p)) for row in Q]
        pQp = sum(p_k * Qp_k for p_k, Qp_k in zip(p, Qp))
        if max(abs(Qp_k - pQp) for Qp_k in Qp) < tolerance:
            break
        for k in order:
            change = (sum(p_j * Qp_j for p_j, Qp_j in zip(p, Qp)) - Qp[k]) / Q[k][k]
            p[k] += change
            p = [p_j / (1 + change) for p_j in p]
            Qp = [(Qp_j + change * q) / (1 + change) for Qp_j, q in zip(Qp, Q[k])]
    return p
''',
    "levels": """\
def folded(text):
    try:
        from unicodedata import normalize

        text = normalize("NFKC", text).casefold()
    except ImportError:
        text = text.lower()
    text = "".join(text.split())
    return text[:-1] if text.endswith(".") else text
""",
}
