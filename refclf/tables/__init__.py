"""Files of rows: reading them to learn from, and for a fitted model."""
