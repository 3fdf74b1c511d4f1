from proofs.conftest import replayed_by_z3  # noqa: F401
