"""A caller's rows, labels and arguments: checked, copied, and made ready for a solver."""

from ..migrations import serve_stored_names

serve_stored_names(__name__)
