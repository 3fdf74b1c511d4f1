"""`verify` and `grade`: they read a claim and its data, and put them before `check`."""
