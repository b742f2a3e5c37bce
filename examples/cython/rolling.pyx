"""A gamma fit in every window of a series, without the GIL and without copying the windows."""

import numpy as np

from fastmle.cython_api cimport OK, gamma_mle


def rolling_gamma(const double[::1] x, Py_ssize_t window):
    """Return a row of (shape, scale) for each window, and the number of fits that are OK."""
    cdef Py_ssize_t start, good = 0
    params = np.empty((x.shape[0] - window + 1, 2))
    cdef double[:, ::1] out = params
    with nogil:
        for start in range(out.shape[0]):
            good += gamma_mle(&x[start], NULL, window, &out[start, 0]) == OK
    return params, good
