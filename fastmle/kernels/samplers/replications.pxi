# The fused loop of an experiment: draw a tile, fit it while it is in cache, add up the errors.

from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS

# The engine's entry: run a job over the first `count` samples of its data.
ctypedef void (*RunJob)(void* job, Py_ssize_t count) noexcept nogil

cdef RunJob run_job = <RunJob>PyCapsule_GetPointer(engine.RUN_JOB, "fastmle.run_job")


cdef struct Results:
    # Where replications go. Any of the three may be NULL.
    double* sums
    double* estimates
    Py_ssize_t spacing  # between the rows of `estimates`
    double* samples


cdef double* start_of(double[:, ::1] array) noexcept:
    if array is None or array.shape[0] == 0:
        return NULL
    return &array[0, 0]


cdef class Replicator:
    """One thread's means to run the blocks of a cell.

    `tile` has a sample a row, in C or Fortran order, in memory that is aligned to 64 bytes and
    padded to whole steps of the generator, which is seeded once a `batch` of replications. Each of
    the engine's `jobs` fits the tile, and `fitted` are those of their outputs that are wanted. The
    sampler's parameters are constants. `known` are the arrays, with a value for each sample, from
    which the jobs read the parameters that `run_each` sets.
    """

    cdef Sampler sampler
    cdef double[:, :] tile
    cdef bint abreast
    cdef Columns fitted, known
    cdef Py_ssize_t batch
    cdef tuple jobs
    cdef PyObject** job_pointers
    cdef Py_ssize_t job_count

    def __init__(self, Sampler sampler, tile, Py_ssize_t batch, tuple jobs, fitted, known=()):
        self.sampler, self.tile, self.batch = sampler, tile, batch
        self.abreast = self.tile.strides[0] < self.tile.strides[1]
        self.fitted, self.known = Columns(fitted), Columns(known)
        self.jobs, self.job_pointers, self.job_count = jobs, PySequence_Fast_ITEMS(jobs), len(jobs)

    cdef int draw_tile(self, Source* source, Given given, Py_ssize_t count) except -1 nogil:
        """Draw at least the first `count` samples, as they would be in a whole tile."""
        cdef Py_ssize_t width = self.tile.shape[0], n = self.tile.shape[1]
        cdef Py_ssize_t start = 0, stop = (width * n + STREAMS - 1) // STREAMS * STEP
        cdef vec* out = <vec*>&self.tile[0, 0]
        while start * LANES < (width if self.abreast else count) * n:
            self.sampler.draw_chunk(source, given, out + start, min(stop - start, <int>CHUNK))
            start += CHUNK
            heed_after(start * LANES)
        if self.sampler.draw != draw_tickets:
            return 0
        if self.abreast:
            deal_tile(at(given[0], 0), at(given[1], 0), n, width // LANES, out)
        else:
            self.sampler.deal(scalars(out), False, n, 0, count * n)
        return 0

    cdef void copy_tile(self, int count, double* out) noexcept nogil:
        cdef Py_ssize_t group, width = self.tile.shape[0], n = self.tile.shape[1]
        cdef const vec* values = <const vec*>&self.tile[0, 0]
        cdef int lanes
        if not self.abreast:
            memcpy(out, values, count * n * sizeof(double))
            return
        for group in range((count + LANES - 1) // LANES):
            lanes = min(count - group * LANES, <Py_ssize_t>LANES)
            write_lanes(values + group, width // LANES, lanes, n, out + group * LANES * n, n)

    cdef int replicate(
        self, const uint64_t* key, Py_ssize_t start, Py_ssize_t reps, Tally tally, Results out
    ) except -1 nogil:
        cdef vec[MAX_PARAMETERS] constants
        cdef Parameter[MAX_PARAMETERS] given
        cdef Source source
        cdef Py_ssize_t i, count, fitted, first = 0, width = self.tile.shape[0]
        self.sampler.give_constants(given, constants)
        while first < reps:
            if first % self.batch == 0:
                seed(&source, key, (start + first) // self.batch)
            count = min(width, reps - first)
            self.draw_tile(&source, given, count)
            # Whole vectors take the quickest loops.
            fitted = (count + LANES - 1) // LANES * LANES if self.abreast else count
            for i in range(self.job_count):
                run_job(self.job_pointers[i], fitted)
            if out.sums != NULL:
                tally.add_tile(self.fitted, 0, count, out.sums)
            for i in range(self.fitted.count if out.estimates != NULL else 0):
                memcpy(
                    out.estimates + i * out.spacing + first,
                    self.fitted.column(i),
                    count * sizeof(double),
                )
            if out.samples != NULL:
                self.copy_tile(count, out.samples + first * self.tile.shape[1])
            first += count
        return 0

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
        cdef Results out = Results(start_of(sums), start_of(estimates), reps, start_of(samples))
        with nogil:
            self.replicate(self.sampler.key, start, reps, tally, out)

    def run_each(
        self,
        const uint64_t[:, ::1] keys,
        const double[:, ::1] inputs,
        const double[:, ::1] known,
        Py_ssize_t start,
        Py_ssize_t reps,
        double[:, ::1] estimates,
        double[:, ::1] samples,
    ):
        """As `run`, for each row of keys, inputs to the sampler and known parameters in turn."""
        cdef Results out = Results(NULL, start_of(estimates), estimates.shape[1], start_of(samples))
        cdef Py_ssize_t row, k, sample
        with nogil:
            for row in range(keys.shape[0]):
                self.sampler.take(&inputs[row, 0], inputs.shape[1])
                for k in range(known.shape[1]):
                    for sample in range(self.tile.shape[0]):
                        self.known.column(k)[sample] = known[row, k]
                self.replicate(&keys[row, 0], start, reps, None, out)
                if out.estimates != NULL:
                    out.estimates += reps
                if out.samples != NULL:
                    out.samples += reps * self.tile.shape[1]
