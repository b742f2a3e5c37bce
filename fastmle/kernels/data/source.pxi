# Where the samples lie in memory, and how they are walked.

cimport numpy as cnp
from libc.stdlib cimport labs

cnp.import_array()

cdef enum:
    MAX_AXES = 64
    MAX_MASKS = 5
    # Vectors in a tile: a tile and its weights stay in the first-level cache.
    TILE_ROWS = 256
    # Vectors read between spells of arithmetic, short enough that memory never falls idle.
    STREAM_ROWS = 128
    # Values of each sample in a block, the unit that threads share and that is summed on its own.
    BLOCK_ALONG = 65536
    BLOCK_ACROSS = 4096
    # Groups of lanes that are read together, so that interleaved samples are read in long runs.
    PANEL_GROUPS = 32
    # Rows that lie further apart than this are read in strips, few enough to prefetch them all.
    WIDE_BYTES = 256
    STRIP_ROWS = 32

cdef enum:
    # The bounds of incomplete data: an upper end or a censoring flag, and the truncation's limits.
    PARTNER
    LOW
    HIGH
    BOUND_COUNT


cdef struct Axes:
    int count  # at least 1; the last varies fastest
    Py_ssize_t[MAX_AXES] sizes


cdef struct Operand:
    const char* data  # NULL for an operand that is absent
    const char* end  # just past the highest element
    char kind  # NumPy's letter: b, i, u or f
    int itemsize
    bint swapped
    bint vectors  # whether the processor can convert a vector of these at once
    bint same_along  # one value for a whole sample
    bint constant  # one value for all samples
    Py_ssize_t[MAX_AXES] sample_strides
    Py_ssize_t[MAX_AXES] value_strides


cdef struct Source:
    Axes samples
    Axes values
    # Every operand stands between these two, `data` and `masks`, for loops over them all.
    Operand data
    Operand weights
    Operand trials
    Operand[BOUND_COUNT] bounds
    Operand[MAX_MASKS] masks  # those that are there come first
    double open_end  # of a flagged value's span, or 0 if the partner is its upper end
    bint omit_nan
    void* threads  # the `Data` whose threads share each long scan, or NULL
    # The rest is set by `arrange`.
    Py_ssize_t count  # samples
    Py_ssize_t length  # values in each, at least 1
    bint weighted  # whether any value may count other than once
    bint along  # lanes are parts of one sample; otherwise each lane is another sample
    bint resident  # a whole group of samples fits one tile
    Py_ssize_t panel  # samples that are surveyed together
    Py_ssize_t block
    double noise  # a mean below this share of the values has lost too many digits to cancellation


cdef inline Py_ssize_t size_of(const Axes* axes) noexcept nogil:
    cdef int axis
    cdef Py_ssize_t size = 1
    for axis in range(axes.count):
        size *= axes.sizes[axis]
    return size


cdef inline Py_ssize_t offset_of(
    const Axes* axes, const Py_ssize_t* strides, Py_ssize_t index
) noexcept nogil:
    cdef int axis
    cdef Py_ssize_t offset = 0
    for axis in range(axes.count - 1, 0, -1):
        offset += index % axes.sizes[axis] * strides[axis]
        index //= axes.sizes[axis]
    return offset + index * strides[0]


cdef inline Py_ssize_t evenly_spaced(const Source* source, Py_ssize_t first) noexcept nogil:
    """How many samples from `first` on lie one stride apart."""
    cdef Py_ssize_t inner = source.samples.sizes[source.samples.count - 1]
    return source.count - first if source.samples.count == 1 else inner - first % inner


cdef void describe(
    Operand* operand, const Source* source, const void* data, char kind, int itemsize, bint swapped
) noexcept nogil:
    """Complete an operand whose strides are set."""
    cdef int axis
    operand.data = <const char*>data
    operand.kind = kind
    operand.itemsize = itemsize
    operand.swapped = swapped
    operand.vectors = not swapped and itemsize <= 8
    operand.same_along = True
    operand.end = operand.data + itemsize
    for axis in range(source.samples.count):
        operand.end += max(0, (source.samples.sizes[axis] - 1) * operand.sample_strides[axis])
    for axis in range(source.values.count):
        operand.end += max(0, (source.values.sizes[axis] - 1) * operand.value_strides[axis])
        operand.same_along &= operand.value_strides[axis] == 0
    operand.constant = operand.same_along
    for axis in range(source.samples.count):
        operand.constant &= operand.sample_strides[axis] == 0


cdef void describe_array(Operand* operand, const Source* source, cnp.ndarray array) noexcept:
    describe(
        operand,
        source,
        cnp.PyArray_DATA(array),
        array.descr.kind,
        cnp.PyArray_ITEMSIZE(array),
        cnp.PyArray_ISBYTESWAPPED(array),
    )


cdef void start_matrix(
    Source* source,
    Py_ssize_t count,
    Py_ssize_t length,
    Py_ssize_t sample_stride,
    Py_ssize_t value_stride,
) noexcept nogil:
    """Start a source that is one plain matrix; `describe` its data and `arrange` it next."""
    cdef int i
    source.samples.count = source.values.count = 1
    source.samples.sizes[0] = count
    source.values.sizes[0] = length
    source.data.sample_strides[0] = sample_stride
    source.data.value_strides[0] = value_stride
    source.weights.data = source.trials.data = NULL
    for i in range(MAX_MASKS):
        source.masks[i].data = NULL
    for i in range(BOUND_COUNT):
        source.bounds[i].data = NULL
    source.omit_nan = False
    source.threads = NULL


cdef inline bint is_wide(const Source* source) noexcept nogil:
    """Whether samples are interleaved, with each one's values far apart in memory."""
    cdef Py_ssize_t sample_stride = labs(source.data.sample_strides[source.samples.count - 1])
    cdef Py_ssize_t value_stride = labs(source.data.value_strides[source.values.count - 1])
    return sample_stride > 0 and value_stride > max(sample_stride, <Py_ssize_t>WIDE_BYTES)


cdef void arrange(Source* source) noexcept nogil:
    """Choose the walk from the layout alone, so that threads never change a result."""
    cdef Py_ssize_t sample_stride = labs(source.data.sample_strides[source.samples.count - 1])
    cdef Py_ssize_t value_stride = labs(source.data.value_strides[source.values.count - 1])
    source.count = size_of(&source.samples)
    source.length = size_of(&source.values)
    source.weighted = (
        source.omit_nan or source.weights.data != NULL or source.masks[0].data != NULL
    )
    source.along = (source.length >= 32 and 4 * source.count <= max(<int>LANES, 4)) or (
        source.length > TILE_ROWS and not 0 < sample_stride < value_stride
    )
    source.resident = not source.along and source.length <= (
        STRIP_ROWS if is_wide(source) else TILE_ROWS
    )
    source.panel = LANES
    if source.resident:
        source.panel *= max(1, STREAM_ROWS // (source.length + 8))
    elif not source.along:
        source.panel *= PANEL_GROUPS
    source.block = BLOCK_ALONG if source.along else BLOCK_ACROSS
    source.noise = 1e-3 / sqrt(vec(<double>source.length)).get(0)


cdef void set_axes(Axes* axes, tuple sizes):
    axes.count = len(sizes)
    for axis, size in enumerate(sizes):
        axes.sizes[axis] = size


cdef void set_operand(Operand* operand, const Source* source, tuple strided):
    if strided is None:
        return
    array, sample_strides, value_strides = strided
    for axis, stride in enumerate(sample_strides):
        operand.sample_strides[axis] = stride
    for axis, stride in enumerate(value_strides):
        operand.value_strides[axis] = stride
    describe_array(operand, source, array)


cdef class Data:
    """The arrays of one call. Each is (array, strides between samples, strides within one)."""

    cdef Source source
    cdef object arrays
    cdef object spread

    def __init__(self, sample_shape, value_shape, values, weights, trials, masks, bint omit_nan):
        cdef int i
        self.arrays = (values, weights, trials, masks)
        set_axes(&self.source.samples, sample_shape)
        set_axes(&self.source.values, value_shape)
        set_operand(&self.source.data, &self.source, values)
        set_operand(&self.source.weights, &self.source, weights)
        set_operand(&self.source.trials, &self.source, trials)
        for i in range(len(masks)):
            set_operand(&self.source.masks[i], &self.source, masks[i])
        self.source.omit_nan = omit_nan
        arrange(&self.source)

    cdef const Source* source_at(self, Py_ssize_t _sample, Source* _room) noexcept nogil:
        """The source of a sample and of those after it, up to that source's `count`."""
        return &self.source

    def set_bounds(self, bounds, double open_end):
        """Add the partner, low and high of censored or truncated data, each strided or None."""
        cdef int i
        self.arrays += (bounds,)
        self.source.open_end = open_end
        for i in range(BOUND_COUNT):
            set_operand(&self.source.bounds[i], &self.source, bounds[i])

    @property
    def panel(self):
        return self.source.panel

    @property
    def block(self):
        return self.source.block

    def share_scans(self, spread):
        """Have `spread(task, blocks)` run the blocks of every scan."""
        self.spread = spread
        self.source.threads = <void*>self
