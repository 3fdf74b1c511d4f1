"""The bridge to scikit-learn. It imports scikit-learn and NumPy only when it is called."""
