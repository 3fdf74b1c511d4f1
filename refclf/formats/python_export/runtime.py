# mypy: ignore-errors
"""Every function that an exported module may have. A module gets only those that it calls.

Where there are several ways to do a job, each is named job__way, and is written out as job. This
keeps to the Python that MicroPython knows, and has no annotations, which would fill a board's heap.
After any change, run `python -m tests.formats.write_runtime_text`.
"""

from math import exp, log
from struct import unpack

# Each export gives these their meaning.
BITS = CENTRE = CLASSES = COEF = CONSTANTS = FEATURES = FILL = GAMMA = GUESSES = IGNORED = None
INTERCEPT = INTERCEPTS = KNOWN = LEVELS = LOOSE = LOSS = MISSING = OFFSET = ORDER = PLANES = None
REQUIRED = SIGMOIDS = SLOPE = SPREAD = TABLES = THRESHOLD = TOLERANCE = VECTORS = WEIGHTS = None
CENTRING = MAY_BE_WIDER = REMEDY = WIDTH = None
cells = class_scores = density = kernel = label = logits = nearest = probabilities = None
by_position = scores = steps = unpacked = None


# What a caller uses


def predict__by_sign(rows):
    return [CLASSES[f > 0] for f in scores(rows)]


def predict__calibrated(rows):
    return [CLASSES[SLOPE * f + OFFSET > 0] for f in scores(rows)]


def predict__from_lists(rows):
    return [label(f) for f in scores(rows)]


def predict_proba__logistic(rows):
    return [[expit(-f), expit(f)] for f in scores(rows)]


def predict_proba__calibrated(rows):
    logits = [SLOPE * f + OFFSET for f in scores(rows)]
    return [[expit(-f), expit(f)] for f in logits]


def predict_proba__from_lists(rows):
    return [probabilities(f) for f in scores(rows)]


def predict_proba__none(rows):
    raise ValueError("this model has no probabilities")


def decision_function__of_one_score(rows):
    return scores(rows)


def decision_function__from_lists(rows):
    return [f[0] if len(f) == 1 else class_scores(f) for f in scores(rows)]


def scores__in_steps(rows):
    try:
        return [steps(row) for row in rows]
    except (TypeError, OverflowError):
        raise ValueError("give a list of rows of finite numbers") from None


def scores__of_a_few_columns(rows):
    found = []
    c0, c1 = COEF
    try:
        for row in rows:
            x0, x1 = row if type(row) in (list, tuple) else cells(row)
            t0, t1 = c0 * float(+x0), c1 * float(+x1)  # + refuses text
            found.append(INTERCEPT + (t0 + t1))
            if not t0 * t0 + t1 * t1 < 1e9:
                check_rounding(abs(found[-1]), abs(t0) + abs(t1))
    except (TypeError, OverflowError):
        raise ValueError("give a list of rows of finite numbers") from None
    return found


def check_floats(one=1.0):
    """A compiler cannot work this out ahead, on some other machine."""
    if one + 2.0**-BITS == one:
        raise ValueError("this model needs floats of more precision than these; " + REMEDY)


# Reading a row


def cells__of_a_table(row):
    if hasattr(row, "keys"):
        row = [row[name] for name in FEATURES if name in row]
    if not is_plain(row) or len(row) != len(FEATURES):
        raise ValueError("a row must be a list or a dict of values for " + ", ".join(FEATURES))
    return row


def is_plain(row):
    kinds = "list", "tuple", "array", "ndarray", "SparseRow", "WiderRow"
    return type(row).__name__ in kinds or getattr(row, "_fields", 0) == FEATURES


def cells__of_mappings(row):
    """An absent key is zero, or for text missing."""
    if not hasattr(row, "keys"):
        return by_position(row)[: len(FEATURES)]
    row = by_name(row)
    return [row.get(name, None if name in LEVELS else 0) for name in FEATURES]


def by_position__refused(row):
    raise ValueError("a row must be a dict")


def by_position__as_features(row):
    if (
        not is_plain(row)
        or len(row) < len(FEATURES)
        or (len(row) > len(FEATURES) and not MAY_BE_WIDER)
    ):
        raise ValueError("a row must be a dict, or a list of " + str(len(FEATURES)) + " values")
    return list(row)


def by_name(row):
    if not hasattr(row, "keys"):
        return dict(zip(FEATURES, numbers(by_position(row))))
    if hasattr(row, "dtype") or not hasattr(row, "items"):
        raise ValueError("a row must be a list or a dict")
    named = {name_of(key): cell for key, cell in row.items()}
    if len(named) < len(row):
        raise ValueError("two different keys of a row are written alike")
    for name in REQUIRED:
        if name not in named:
            raise ValueError("a row lacks " + repr(name))
    return named


def name_of(key):
    """1, 1.0 and True are one key."""
    if isinstance(key, (int, float)) and key - key == 0:
        for equal in (int(key), float(key), bool(key)):
            if equal == key and str(equal) in KNOWN:
                return str(equal)
    return str(key)


def unseen(row):
    """Its values in features that training never saw. They count in a kernel's distance."""
    if not hasattr(row, "keys"):
        return numbers(list(getattr(row, "unseen", ())) + list(row)[len(FEATURES) :])
    others = [v for name, v in by_name(row).items() if name not in KNOWN and name not in IGNORED]
    return numbers([v for v in others if isinstance(v, (int, float)) and v == v])


def numbers(cells):
    x = [float(+cell) for cell in cells]  # + refuses text
    if sum(x) * 0:  # which is nan unless all are finite
        raise ValueError("a value is not finite")
    return x


def encoded(cells):
    """Missing cells are filled. Text becomes an indicator for each level but the first."""
    x = []
    for j, cell in enumerate(cells):
        levels = LEVELS.get(FEATURES[j], ())
        is_text = isinstance(cell, str)
        if not (is_text and cell in levels):
            if cell.strip() in MISSING if is_text else cell is None or cell != cell:
                cell = FILL[j] if FILL else None
            elif is_text and j in LOOSE:
                cell = {folded(level): level for level in levels}.get(folded(cell), cell)
        if levels and cell not in levels:
            raise ValueError(repr(cell) + " is a level never seen in training")
        x += [cell == level for level in levels[1:]] if levels else [cell]
    return numbers(x)


def folded(text):
    """Without its differences of case, spacing, letter forms and a final full stop."""
    try:
        from unicodedata import normalize

        text = normalize("NFKC", text).casefold()
    except ImportError:
        text = text.lower()
    text = "".join(text.split())
    return text[:-1] if text.endswith(".") else text


def scaled(x):
    return [(x_j - c) / s for x_j, c, s in zip(x, CENTRE, SPREAD)]


# Scoring it


def plane(x):
    """CENTRING is the size of the terms that scaling took out, after a board had rounded them."""
    terms = [c * x_j for c, x_j in zip(COEF, x)]
    f = INTERCEPT + sum(terms)
    check_rounding(abs(f), CENTRING + sum(map(abs, terms)))
    return f


def check_rounding(distance, size):
    if not size + max(distance, 0.1) / 8 > size:
        raise ValueError("a value is too large or not finite; subtract offsets, or use differences")


def planes(x):
    """Each plane is its intercept, and then its coefficients."""
    f, size = [], 0
    for own in map(unpacked, PLANES):
        terms = [c * x_j for c, x_j in zip(own[1:], x)]
        f.append(own[0] + sum(terms))
        size = max(size, sum(map(abs, terms)))
    check_rounding(nearest(f), CENTRING + size)
    return f


def sparse(row):
    """WEIGHTS has a feature's coefficient in each plane."""
    sums, size = [0.0] * len(INTERCEPTS), 0
    for name, cell in by_name(row).items():
        if name in WEIGHTS:
            (x_j,) = numbers([cell])
            terms = [w * (x_j if THRESHOLD is None else x_j > THRESHOLD) for w in WEIGHTS[name]]
            sums = [total + term for total, term in zip(sums, terms)]
            size += max(map(abs, terms))
    f = [b + total for b, total in zip(INTERCEPTS, sums)]
    check_rounding(nearest(f), size)
    return f


def nearest__to_zero(f):
    return min(map(abs, f))


def nearest__to_the_top(f):
    return max(f) - sorted(f)[-2]


def rbf(x):
    """Each of VECTORS is a weight, and then a support vector."""
    x0, x1 = x
    f = 0.0
    for weight, z0, z1 in VECTORS:
        f += weight * exp(-GAMMA * ((x0 - z0) ** 2 + (x1 - z1) ** 2))
    return INTERCEPT + f


def machines(x):
    """After each support vector is a count, and then so many machines, each with its weight."""
    sums, x, p = [0.0] * len(INTERCEPTS), tuple(x), WIDTH
    zeros = (0.0,) * (len(x) - p)
    for row in map(unpacked, VECTORS):  # a small heap has no room for them all at once
        while row:
            k = kernel(x, row[:p] + zeros)
            end = p + 1 + 2 * int(row[p])
            for i in range(p + 1, end, 2):
                sums[int(row[i])] += row[i + 1] * k
            row = row[end:]
    return finite([b + total for b, total in zip(INTERCEPTS, sums)])


def densities(x):
    """log P(x | c) + log P(c), for each class."""
    return finite([c + density(x, table) for c, table in zip(CONSTANTS, TABLES)])


def density__gaussian(x, table):
    """Its log, less a constant. The rows are the mean, and then the whitener."""
    deviation = [x_j - m for x_j, m in zip(x, unpacked(table[0]))]
    z = [dot(unpacked(row), deviation) for row in table[1:]]
    return -dot(z, z) / 2


def density__wide_gaussian(x, table):
    """Its log, less a constant. The rows are the mean, precisions, and directions to take out."""
    z = [(x_j - m) * s for x_j, m, s in zip(x, unpacked(table[0]), unpacked(table[1]))]
    z += [0.0] * (len(table) - 2)
    for direction in map(unpacked, table[2:]):
        along = dot(direction, z)
        z = [z_j - along * d for z_j, d in zip(z, direction)]
    return -dot(z, z) / 2


def density__of_bumps(x, table):
    return bumps(x, table)


def density__of_counts(x, table):
    """The rows are a plane, and then any rows for the columns that are not counted."""
    plane, counts = unpacked(table[0]), x if THRESHOLD is None else [v > THRESHOLD for v in x]
    return plane[0] + dot(plane[1:], counts) + (bumps(x, table[1:]) if table[1:] else 0)


def bumps(x, table):
    """A log density, less a constant. The rows are origin, precisions, log weights, centres."""
    z = tuple([(x_j - o) * s for x_j, o, s in zip(x, unpacked(table[0]), unpacked(table[1]))])
    logs = [w - dist(z, unpacked(c)) ** 2 / 2 for w, c in zip(unpacked(table[2]), table[3:])]
    top = max(logs)
    return top + log(sum(exp(f - top) for f in logs))


def log_odds(f):
    return f[1] - f[0]


def finite(f):
    if sum(f) * 0:
        raise ValueError("the score of a row passes the range of floats")
    return f


def unpacked__as_it_is(row):
    return row


def unpacked__from_bytes(row):
    """A large table is packed as doubles, which takes far less memory."""
    return unpack("<" + str(len(row) // 8) + "d", row)


def dot(u, v):
    return sum([a * b for a, b in zip(u, v)])


try:
    from math import dist, fsum  # noqa: F401  (a board has no fsum, and may have a dist of two)
except ImportError:

    def dist(u, v):
        return sum([(a - b) * (a - b) for a, b in zip(u, v)]) ** 0.5


def expm1(t):
    """exp(t) - 1, with the rounding of exp undone, which is Kahan's method."""
    u = exp(t)
    return t if u == 1 else u - 1 if u < 0.5 else (u - 1) * t / log(u)


# Deciding


def expit(f):
    return 1 / (1 + exp(-f)) if f >= 0 else exp(f) / (1 + exp(f))


def clipped(p):
    return min(max(p, 1e-7), 1 - 1e-7)


def pairs():
    return [(i, j) for i in range(len(CLASSES)) for j in range(i + 1, len(CLASSES))]


def class_scores__as_they_are(f):
    return f


def class_scores__of_pairs(f):
    """Each class's votes, plus its summed scores squeezed to break ties."""
    votes, sums = [0] * len(CLASSES), [0] * len(CLASSES)
    for (i, j), f_ij in zip(pairs(), f):
        votes[j if f_ij > 0 else i] += 1
        sums[i] -= f_ij
        sums[j] += f_ij
    return [vote + total / (3 * (abs(total) + 1)) for vote, total in zip(votes, sums)]


def logits__as_they_are(f):
    return f


def logits__calibrated(f):
    return [slope * f_k + offset for (slope, offset), f_k in zip(SIGMOIDS, f)]


def probabilities__of_two(f):
    (logit,) = logits(f)
    return [expit(-logit), expit(logit)]


def probabilities__clipped(f):
    (logit,) = logits(f)
    return [clipped(expit(-logit)), clipped(expit(logit))]


def probabilities__softmax(f):
    top = max(f)
    powers = [exp(f_k - top) for f_k in f]
    return [power / sum(powers) for power in powers]


def probabilities__coupled(f):
    """From those of the pairs, by the second method of Wu, Lin and Weng (2004)."""
    K = len(ORDER)
    Q, p = [[0.0] * K for _ in ORDER], [1 / K] * K
    for (i, j), logit in zip(pairs(), logits(f)):
        r = clipped(expit(logit))
        Q[i][i] += r * r
        Q[j][j] += (1 - r) * (1 - r)
        Q[i][j] = Q[j][i] = -r * (1 - r)
    for _ in range(max(100, K)):
        Qp = [dot(row, p) for row in Q]
        pQp = dot(p, Qp)
        if max(abs(Qp_k - pQp) for Qp_k in Qp) < TOLERANCE:
            break
        for k in ORDER:
            change = (dot(p, Qp) - Qp[k]) / Q[k][k]
            p[k] += change
            p = [p_j / (1 + change) for p_j in p]
            Qp = [(Qp_j + change * q) / (1 + change) for Qp_j, q in zip(Qp, Q[k])]
    return p


def label__of_the_top_score(f):
    return CLASSES[f.index(max(f))]


def label__of_most_votes(f):
    """Equal votes go to the greater sum of scores."""
    votes, sums = [0] * len(CLASSES), [0] * len(CLASSES)
    for (i, j), f_ij in zip(pairs(), f):
        votes[j if f_ij > 0 else i] += 1
        sums[i] -= f_ij
        sums[j] += f_ij
    return CLASSES[max(range(len(CLASSES)), key=lambda k: (votes[k], sums[k]))]


def label__as_libsvm_votes(f):
    """A zero votes for the later class in ORDER, and a tie goes to the earlier."""
    votes = [0] * len(ORDER)
    for (i, j), f_ij in zip(pairs(), f):
        votes[j if f_ij > 0 else i if f_ij < 0 else max(i, j, key=ORDER.index)] += 1
    return CLASSES[max(ORDER, key=lambda k: votes[k])]


def label__most_probable(f):
    p = probabilities(f)
    return CLASSES[p.index(max(p))]


def label__of_least_loss(f):
    p = probabilities(f)
    risks = [dot(row, p) for row in LOSS]
    return GUESSES[risks.index(min(risks))]
