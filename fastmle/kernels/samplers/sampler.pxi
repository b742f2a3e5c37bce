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


cdef bint store_counts(vec* drawn, int count, int64_t* out) noexcept nogil:
    """Convert to integers, and return whether they all fit."""
    cdef words whole = to_words(vec(TWO_TO_52))
    cdef mask short_enough = first_lanes(LANES)
    cdef int i
    for i in range(count // LANES):
        short_enough = short_enough & (drawn[i] < TWO_TO_52)
        store(out + i * LANES, from_words(to_words(drawn[i] + TWO_TO_52) - whole))
    for i in range(count - count % LANES if all_of(short_enough) else 0, count):
        if not scalars(drawn)[i] < 2.0 ** 63:
            return False
        out[i] = <int64_t>scalars(drawn)[i]
    return True


cdef class Sampler:
    """A family, its parameters and a key. Threads may share one.

    Each parameter is an aligned float64 array, without dimensions or of the shape to be filled.
    """

    cdef Draw draw
    cdef Table table
    cdef uint64_t[3] key
    cdef Strided[MAX_PARAMETERS] arrays
    cdef double[MAX_PARAMETERS] constants
    cdef list parameters

    def __init__(self, str family, list parameters, key):
        cdef Method method = METHODS[family]
        cdef vec[MAX_PARAMETERS] constants
        cdef Parameter[MAX_PARAMETERS] given
        cdef cnp.ndarray array
        cdef bint varies = False
        cdef int k
        self.draw = method.draw
        self.key = key
        self.parameters = list(parameters)
        for k, array in enumerate(parameters):
            self.arrays[k] = Strided(array.data, array.ndim, array.shape, array.strides)
            if array.ndim:
                varies = True
            else:
                self.constants[k] = array.item()
        if method.masses != NULL and not varies:
            self.give_constants(given, constants)
            fill_table(&self.table, method.masses(given))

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

    def fill(self, cnp.ndarray out, Py_ssize_t block_size, Py_ssize_t first, Py_ssize_t stop):
        """Fill some blocks of a C-contiguous float64 or int64 array; False if a count overflows.

        The blocks of a family drawn without replacement must hold whole rows.
        """
        cdef Py_ssize_t block, size = out.size
        cdef Py_ssize_t n = out.shape[out.ndim - 1] if out.ndim else 1
        cdef bint counts = cnp.PyArray_ISINTEGER(out)
        cdef bint fits = True
        with nogil:
            for block in range(first, stop):
                fits &= self.fill_block(
                    <double*>out.data, counts, n, block, block * block_size,
                    min(size, (block + 1) * block_size),
                )
        return fits

    cdef bint fill_block(
        self, double* out, bint counts, Py_ssize_t n, uint64_t block, Py_ssize_t start,
        Py_ssize_t stop,
    ) noexcept nogil:
        cdef vec[CHUNK] drawn
        cdef vec[MAX_PARAMETERS] constants
        cdef vec[MAX_PARAMETERS * CHUNK] varying
        cdef Parameter[MAX_PARAMETERS] given
        cdef Source source
        cdef Urn urn = Urn(0, 0)
        cdef double* values
        cdef int i, k, count
        seed(&source, self.key, block)
        self.give_constants(given, constants)
        while start < stop:
            count = min(stop - start, <Py_ssize_t>CHUNK_VALUES)
            for k in range(MAX_PARAMETERS):
                if self.arrays[k].ndim:
                    given[k] = parameter_of(&varying[k * CHUNK], -1)
                    values = scalars(given[k].values)
                    read_flat(self.arrays[k], start, count, values)
                    for i in range(count, vectors_for(count) * LANES):
                        values[i] = values[0]
            self.draw_chunk(&source, given, drawn, vectors_for(count))
            if self.draw == draw_tickets:
                deal_in_turn(&urn, given, n, scalars(drawn), count)
            if not counts:
                memcpy(out + start, drawn, count * sizeof(double))
            elif not store_counts(drawn, count, <int64_t*>(out + start)):
                return False
            start += count
        return True


def raw_words(key, uint64_t block):
    """Return the first words of a block, its streams interleaved, to check the generator by."""
    cdef uint64_t[3] words_of_key = key
    cdef vec[CHUNK] bits
    cdef Source source
    seed(&source, words_of_key, block)
    random_bits(&source, bits, CHUNK)
    return (<char*>bits)[:sizeof(bits)]
