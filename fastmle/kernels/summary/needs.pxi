# What a summary can hold, and the slots of the sums that it is made from.

cdef enum:
    # What a family can ask a summary for. Count, minimum and maximum are always there.
    MEAN = 1 << 0
    MEAN_ERROR = 1 << 1  # and what rounding it left out, which is exact for counts
    SPREAD = 1 << 2  # the variance, and a mean that is accurate in units of the spread
    LOG_MEAN = 1 << 3
    LOG_EXCESS = 1 << 4  # a mean of logarithms that stays accurate less that of the minimum
    LOG_SPREAD = 1 << 5
    LOG_GAP = 1 << 6
    MIRROR_LOGS = 1 << 7  # with LOG_GAP: the same of 1 - x
    CROSS = 1 << 8
    FAILURES = 1 << 9
    POISSON_PEAK = 1 << 10
    BINOMIAL_PEAK = 1 << 11
    WHOLE_CHECK = 1 << 12
    PIVOT = 1 << 23  # for a family's own statistic, whose number is in the bits above
    ANY_LOGS = LOG_MEAN | LOG_EXCESS | LOG_SPREAD | LOG_GAP

cdef enum:
    # The survey's slots. Shifted sums are about the pivot.
    SUM_WEIGHTS
    SUM_VALUES
    SUM_SHIFTED
    SUM_SQUARES
    SUM_LOGS
    SUM_SHIFTED_LOGS
    SUM_LOG_SQUARES
    SUM_MIRROR_LOGS
    SUM_CROSS
    SUM_FAILURES
    SUM_ABOVE_TRIALS
    SUM_FACTORIALS
    SUM_FRACTIONS
    SUM_NEGATIVE_WEIGHTS
    SUM_OWN  # and the next

cdef enum:
    FACTORS = 8  # values in a product before it is renormalized

cdef extern from *:
    const double LARGEST_FACTOR "0x1p120"
