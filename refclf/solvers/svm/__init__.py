"""The SVM: `problem` states it, `policy` chooses what runs, and the rest are one method a file."""
