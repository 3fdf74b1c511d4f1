"""What "proved" rests on. Each file uses only those above it.

    algebra       formulas in named reals, exp, log and sqrt
    paths         one way through a statement, and the facts that its branches imply
    reals         what the statement sees in place of a number
    runs          a statement holds if every path on which it fails is contradictory
    rules         facts of analysis that a proof may cite
    derivatives   the word `derivative`
    constants     what `math` gives for plain numbers
    stand_ins     putting the true exp, log and the rest in place of those of `math`

A search looks for the contradictions. It need not be trusted, since `is_contradiction` checks them.
"""
