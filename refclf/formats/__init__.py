"""Files of models: refclf's own, LIBSVM's, and exported Python."""
