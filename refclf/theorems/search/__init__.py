"""The search for a proof. Nothing here is trusted: it can only cite rules, which check themselves.

At each comparison it looks for a linear combination of the facts. It tries harder on a path that
fails. Each file uses only those above it.

    simplex          the linear programme
    products         products and squares that may help
    laws             where to use the laws of exp
    contradictions   adding up the facts to a contradiction
    scalars          the order in which to try all that, with squaring and the mean value theorem
    rewriting        other ways to write a sum
    rows             which rules for rows, columns and classes to use, and where
    searcher         what a path asks of the search
"""
