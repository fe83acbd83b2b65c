"""The compiled core: blocks of rows, hashing, text parsers and the online kernels."""
