"""The tuned and the exact solvers. They see numbers only: no labels, names or files."""
