"""Random draws from every family."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memcpy, memset
from numpy.random cimport bitgen_t

from fastmle.kernels import engine

cnp.import_array()

include "maths/vector.pxi"
include "maths/elementary.pxi"
include "maths/bulk.pxi"
include "maths/lanes.pxi"
include "maths/wide.pxi"
include "maths/special.pxi"
include "samplers/interruption.pxi"
include "samplers/functions.pxi"
include "samplers/parameters.pxi"
include "samplers/generator.pxi"
include "samplers/variates.pxi"
include "samplers/rejection.pxi"
include "samplers/gamma.pxi"
include "samplers/counts.pxi"
include "samplers/registry.pxi"
include "samplers/continuous.pxi"
include "samplers/von_mises.pxi"
include "samplers/extremes.pxi"
include "samplers/symmetric.pxi"
include "samplers/discrete.pxi"
include "samplers/urn.pxi"
include "samplers/sampler.pxi"
include "samplers/resampler.pxi"
include "samplers/measures.pxi"
include "samplers/replications.pxi"
