"""The checker. It shares no code with any solver, and reads models only as data.

Sums and products are exact. Where exp or log enter, their rounding is bounded, and the
result lists what that assumed. docs/certificates.md derives every test made here.
"""
