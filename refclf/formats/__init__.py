"""Files: tables in, predictions out, and models both ways."""
