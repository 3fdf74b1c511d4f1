"""The claims of the notes, as executable proofs. docs/proofs.md explains how to read them."""
