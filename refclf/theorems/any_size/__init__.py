"""Statements about data of any size. "Proved for any size" rests on these files too.

A vector or a data set is opaque. A loop over it runs at one index that stands for each, and the
statement is interpreted, so that it can do only what is listed in `forms`. Each file uses only
those above it.

    sums          formulas with indices in them, and their sums and minima
    terms         the value of a loop's body as one expression, whichever branch it takes
    quantifiers   "for each row" and "for some row"
    families      the lists and dicts that a statement sees
    forms         what `sum`, `zip` and the other built-in functions do with them
    source        a function's syntax tree
    objects       the values that it may take from outside
    scopes        its variables
    loops         a `for` over the rows
    expressions   evaluating an expression
    interpreter   running a statement
    induction     a loop that carries state, by way of an invariant
"""
