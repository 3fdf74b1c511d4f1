"""The proof for any size by itself. In `prove`, a run on numbers could hide a fault in it."""

from refclf.theorems.core.paths import Stuck
from refclf.theorems.core.runs import every_path
from refclf.theorems.core.stand_ins import true_functions
from refclf.theorems.prover import Attempt
from refclf.theorems.search.searcher import Searcher


def is_proved(statement, budget=3_000_000):
    new_run = Attempt(statement).interpreted_run
    with true_functions(statement):
        try:
            return not any(run.failure for run in every_path(new_run, Searcher(), budget))
        except Stuck:
            return False
