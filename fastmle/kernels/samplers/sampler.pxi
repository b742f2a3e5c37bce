# The driver: broadcasts the parameters, and draws block after block into an array.


cdef struct Strided:
    char* data
    int ndim  # 0 for a constant
    cnp.npy_intp* shape
    cnp.npy_intp* strides


cdef void read_flat(Strided array, Py_ssize_t start, int count, double* out) noexcept nogil:
    """Copy `count` values of an array, from position `start` in C order."""
    cdef Py_ssize_t[cnp.NPY_MAXDIMS] index
    cdef int last = array.ndim - 1
    cdef Py_ssize_t stride = array.strides[last]
    cdef char* address = array.data
    cdef int axis, i, run
    for axis in range(last, -1, -1):
        index[axis] = start % array.shape[axis]
        start //= array.shape[axis]
        address += index[axis] * array.strides[axis]
    while True:
        run = min(count, array.shape[last] - index[last])
        for i in range(run):
            out[i] = (<double*>(address + i * stride))[0]
        out += run
        count -= run
        if count == 0:
            return
        address -= index[last] * stride
        index[last] = 0
        for axis in range(last - 1, -1, -1):
            index[axis] += 1
            address += array.strides[axis]
            if index[axis] < array.shape[axis]:
                break
            address -= index[axis] * array.strides[axis]
            index[axis] = 0


cdef bint store_counts(const double* drawn, Py_ssize_t count, int64_t* out) noexcept nogil:
    """Convert to integers, and return whether they all fit."""
    cdef words whole = to_words(vec(TWO_TO_52))
    cdef Py_ssize_t i = 0
    cdef double value
    while i + LANES <= count and all_of(load(drawn + i) < TWO_TO_52):
        store(out + i, from_words(to_words(load(drawn + i) + TWO_TO_52) - whole))
        i += LANES
    for i in range(i, count):
        value = drawn[i]
        if not value < 2.0 ** 63:
            return False
        out[i] = <int64_t>value
    return True


cdef class Sampler:
    """A family, its parameters and a key. Threads may share one.

    Each parameter is an aligned float64 array, without dimensions or of the shape to be filled.
    """

    cdef Draw draw
    cdef Masses masses
    cdef Table table
    cdef uint64_t[3] key
    cdef Strided[MAX_PARAMETERS] arrays
    cdef double[MAX_PARAMETERS] constants
    cdef list parameters

    def __init__(self, str family, list parameters, key):
        """Without `parameters`, the sampler is one thread's own, which has to `take` some."""
        cdef Method method = METHODS[family]
        cdef double[MAX_PARAMETERS] constants
        cdef cnp.ndarray array
        cdef int k
        self.draw, self.masses, self.key = method.draw, method.masses, key
        self.parameters = list(parameters)
        self.constants[0] = NAN
        for k, array in enumerate(parameters):
            self.arrays[k] = Strided(array.data, array.ndim, array.shape, array.strides)
            constants[k] = 0.0 if array.ndim else (<double*>array.data)[0]
            if array.ndim:
                self.masses = NULL
        self.take(constants, len(parameters))

    cdef void take(self, const double* parameters, Py_ssize_t count) noexcept nogil:
        """Draw with these constant parameters from now on."""
        cdef vec[MAX_PARAMETERS] constants
        cdef Parameter[MAX_PARAMETERS] given
        if memcmp(self.constants, parameters, count * sizeof(double)) == 0:
            return
        memcpy(self.constants, parameters, count * sizeof(double))
        if self.masses != NULL:
            self.give_constants(given, constants)
            fill_table(&self.table, self.masses(given))

    cdef void give_constants(self, Parameter* given, vec* constants) noexcept nogil:
        cdef int k
        for k in range(MAX_PARAMETERS):
            constants[k] = vec(self.constants[k])
            given[k] = parameter_of(constants + k, 0)

    cdef void draw_chunk(self, Source* source, Given given, vec* out, int count) noexcept nogil:
        if self.table.size:
            draw_from_table(source, &self.table, out, count)
        else:
            self.draw(source, given, out, count)

    def fill(self, cnp.ndarray out, Py_ssize_t block_size, Py_ssize_t first, Py_ssize_t last):
        """Fill some blocks of a C-contiguous float64 or int64 array; False if a count overflows.

        The blocks of a family drawn without replacement must hold whole rows.
        """
        cdef Py_ssize_t block, start, stop, size = out.size
        cdef Py_ssize_t n = out.shape[out.ndim - 1] if out.ndim else 1
        cdef double* values = <double*>out.data
        cdef bint counts = cnp.PyArray_ISINTEGER(out), deals = self.draw == draw_tickets
        cdef bint fits = True
        with nogil:
            for block in range(first, last):
                start = block * block_size
                stop = min(size, start + block_size)
                fits &= self.fill_block(values, counts and not deals, block, start, stop)
                if deals:
                    self.deal(values, counts, n, start, stop)
        return fits

    def fill_runs(
        self,
        double[::1] out,
        const Py_ssize_t[::1] stops,
        const uint64_t[:, ::1] keys,
        const double[:, ::1] inputs,
        uint64_t block,
    ):
        """Fill each run of `out` from a key and constants of its own; not without replacement.

        This changes the sampler, so threads cannot share it.
        """
        cdef Py_ssize_t run, start = 0
        with nogil:
            for run in range(stops.shape[0]):
                if start < stops[run]:
                    memcpy(self.key, &keys[run, 0], sizeof(self.key))
                    self.take(&inputs[run, 0], inputs.shape[1])
                    self.fill_block(&out[0], False, block, start, stops[run])
                start = stops[run]

    cdef bint fill_block(
        self, double* out, bint counts, uint64_t block, Py_ssize_t start, Py_ssize_t stop
    ) except -1 nogil:
        cdef Py_ssize_t first = start
        cdef vec[CHUNK] drawn
        cdef vec[MAX_PARAMETERS] constants
        cdef vec[MAX_PARAMETERS * CHUNK] varying
        cdef Parameter[MAX_PARAMETERS] given
        cdef Source source
        cdef double* values
        cdef int i, k, count
        seed(&source, self.key, block)
        self.give_constants(given, constants)
        while start < stop:
            count = min(stop - start, <Py_ssize_t>CHUNK_VALUES)
            for k in range(MAX_PARAMETERS):
                if self.arrays[k].ndim and self.draw != draw_tickets:
                    given[k] = parameter_of(&varying[k * CHUNK], -1)
                    values = scalars(given[k].values)
                    read_flat(self.arrays[k], start, count, values)
                    for i in range(count, vectors_for(count) * LANES):
                        values[i] = values[0]
            self.draw_chunk(&source, given, drawn, vectors_for(count))
            if not counts:
                memcpy(out + start, drawn, count * sizeof(double))
            elif not store_counts(scalars(drawn), count, <int64_t*>(out + start)):
                return False
            start += count
            heed_after(start - first)
        return True

    cdef vec of_rows(self, int k, Py_ssize_t first, int lanes) noexcept nogil:
        """A parameter that is the same along each row, for some rows from `first` on."""
        cdef vec values = vec(self.constants[k])
        cdef Strided column = self.arrays[k]
        column.ndim = max(column.ndim - 1, 1)
        if self.arrays[k].ndim:
            read_flat(column, first, lanes, scalars(&values))
        return values

    cdef int deal(
        self, double* out, bint counts, Py_ssize_t n, Py_ssize_t start, Py_ssize_t stop
    ) except -1 nogil:
        """Deal the tickets of some whole rows."""
        cdef Py_ssize_t row = start // n, last = stop // n
        cdef uint64_t one = 1 if counts else ONE_BITS
        cdef vec population, marked
        cdef int lanes
        while row < last:
            lanes = min(last - row, <Py_ssize_t>LANES)
            population, marked = self.of_rows(0, row, lanes), self.of_rows(1, row, lanes)
            if lanes == 1:
                deal_alone(population.get(0), <int64_t>marked.get(0), n, one, out + row * n)
            else:
                deal_rows(population, marked, lanes, n, one, out + row * n)
            row += lanes
        return 0


def next_key(bit_generator):
    """Return the next three words of one of NumPy's generators."""
    cdef bitgen_t* bits = <bitgen_t*>PyCapsule_GetPointer(bit_generator.capsule, "BitGenerator")
    with bit_generator.lock:
        return [bits.next_uint64(bits.state) for _ in range(3)]


def raw_words(key, uint64_t block):
    """Return the first words of a block, its streams interleaved, to check the generator by."""
    cdef uint64_t[3] words_of_key = key
    cdef vec[CHUNK] bits
    cdef Source source
    seed(&source, words_of_key, block)
    random_bits(&source, bits, CHUNK)
    return (<char*>bits)[:sizeof(bits)]
