# The fused loop of an experiment: draw a tile, fit it while it is in cache, add up the errors.

from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.sequence cimport PySequence_Fast_ITEMS

# The engine's entry: run a job over the first `count` samples of its data.
ctypedef void (*RunJob)(void* job, Py_ssize_t count) noexcept nogil


cdef class Replicator:
    """One thread's means to run the blocks of a cell.

    `tile` has a sample a row, in C or Fortran order, in memory that is aligned to 64 bytes and
    padded to whole steps of the generator, which is seeded once a `batch` of replications. Each of
    the engine's `jobs` fits the tile, and `fitted` are those of their outputs that are wanted. The
    sampler's parameters are constants.
    """

    cdef public Sampler sampler
    cdef double[:, :] tile
    cdef Columns fitted
    cdef Py_ssize_t batch
    cdef tuple jobs
    cdef RunJob run_job

    def __init__(self, Sampler sampler, tile, Py_ssize_t batch, tuple jobs, fitted, entry):
        self.sampler, self.tile, self.jobs, self.fitted = sampler, tile, jobs, Columns(fitted)
        self.batch = batch
        self.run_job = <RunJob>PyCapsule_GetPointer(entry, "fastmle.run_job")

    cdef void draw_tile(self, Source* source, Given given) noexcept nogil:
        cdef Py_ssize_t width = self.tile.shape[0], n = self.tile.shape[1]
        cdef Py_ssize_t start = 0, stop = (width * n + STREAMS - 1) // STREAMS * STEP
        cdef vec* out = <vec*>&self.tile[0, 0]
        while start < stop:
            self.sampler.draw_chunk(source, given, out + start, min(stop - start, <int>CHUNK))
            start += CHUNK
        if self.sampler.draw != draw_tickets:
            return
        if self.tile.strides[0] < self.tile.strides[1]:
            deal_tile(at(given[0], 0), at(given[1], 0), n, width // LANES, out)
        else:
            self.sampler.deal(scalars(out), n, 0, width * n)

    cdef void copy_tile(self, int count, double* out) noexcept nogil:
        cdef Py_ssize_t group, width = self.tile.shape[0], n = self.tile.shape[1]
        cdef const vec* values = <const vec*>&self.tile[0, 0]
        cdef int lanes
        if self.tile.strides[0] >= self.tile.strides[1]:
            memcpy(out, values, count * n * sizeof(double))
            return
        for group in range((count + LANES - 1) // LANES):
            lanes = min(count - group * LANES, <Py_ssize_t>LANES)
            write_lanes(values + group, width // LANES, lanes, n, out + group * LANES * n, n)

    def run(
        self,
        Py_ssize_t start,
        Py_ssize_t reps,
        Tally tally=None,
        double[:, ::1] sums=None,
        double[:, ::1] estimates=None,
        double[:, ::1] samples=None,
    ):
        """Run `reps` replications from `start`, where a batch begins, for any of three results.

        `tally` adds to `sums`, `estimates` takes `fitted` as rows, and `samples` the data.
        """
        cdef vec[MAX_PARAMETERS] constants
        cdef Parameter[MAX_PARAMETERS] given
        cdef Source source
        cdef PyObject** jobs = PySequence_Fast_ITEMS(self.jobs)
        cdef Py_ssize_t job_count = len(self.jobs)
        cdef Py_ssize_t i, count, first = 0, width = self.tile.shape[0]
        with nogil:
            self.sampler.give_constants(given, constants)
            while first < reps:
                if first % self.batch == 0:
                    seed(&source, self.sampler.key, (start + first) // self.batch)
                count = min(width, reps - first)
                self.draw_tile(&source, given)
                for i in range(job_count):
                    self.run_job(jobs[i], width)
                if tally is not None:
                    tally.add_tile(self.fitted, 0, count, &sums[0, 0])
                if estimates is not None:
                    for i in range(estimates.shape[0]):
                        memcpy(&estimates[i, first], self.fitted.column(i), count * sizeof(double))
                if samples is not None:
                    self.copy_tile(count, &samples[first, 0])
                first += count
