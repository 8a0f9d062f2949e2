"""Sizes past which input is refused at once. FLINT aborts the process when memory runs out."""

MAX_DIGITS = 100_000  # of one numerator or denominator, a decimal exponent included
MAX_NUMBER_BITS = 332_000  # the same, in bits
MAX_MATRIX_BITS = 2**32  # of all the entries of one matrix
MAX_DIM = 4096  # rows or columns of a matrix, so also heads and hidden units
MAX_LENGTH = 100_000  # tokens in a sequence
MAX_BITS = 2**18  # the N of bits:N
MAX_WORKING_BITS = 2**23  # where a search for enough precision gives up
