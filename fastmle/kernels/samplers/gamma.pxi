# Gamma variates of unit scale, by Marsaglia and Tsang's method (ACM TOMS 26, 2000).


cdef inline vec centre_of(vec shape) noexcept nogil:
    return select(shape < 1.0, shape + 1.0, shape) - 1.0 / 3.0


cdef inline vec spread_of(vec centre) noexcept nogil:
    return (1.0 / 3.0) / sqrt(centre)


cdef inline void squeeze(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    """Propose, keep the chance, and flag the draws that need logarithms to settle them."""
    cdef vec d = at(work.first, i), t = at(work.third, i) * at(work.second, i)
    cdef vec root = t + 1.0, square = t * t, chance = uniform(bits)
    work.out[i] = (d * root) * (root * root)
    work.kept[i] = chance
    # I is at most t^4 / (4 min(1, 1 + t)).
    flag(work.own, i, ~(chance * smaller(root, 1.0) > (d * 0.75) * square * square))


cdef inline mask accepts_gamma(vec d, vec t, vec chance) noexcept nogil:
    cdef vec root = t + 1.0, square = t * t
    cdef vec integral = minus_log(larger(root, DBL_MIN)) + t
    # For a huge shape those terms cancel, and the series takes over.
    integral = select(
        square < 1e-6,
        square * square * multiply_add(t, multiply_add(t, 1.0 / 6.0, -0.2), 0.25),
        integral + square * multiply_add(t, 1.0 / 3.0, -0.5),
    )
    return (root > 0.0) & (minus_log(1.0 - chance) > 3.0 * (d * integral))


cdef int attempt_gamma(
    Source* source, Given given, vec* out, int count, int* rejected
) noexcept nogil:
    """Propose d (1 + t)^3 for a normal t, given d and the deviation of t.

    The chance to accept is exp(-3d I), with I the integral of s^3 / (1 + s) from 0 to t.
    """
    cdef vec[CHUNK] normal, chance
    cdef vec[4 * CHUNK] buffers
    cdef uint8_t[CHUNK] flags
    cdef Parameter[4] inputs = [
        given[0], given[1], parameter_of(normal, -1), parameter_of(chance, -1)
    ]
    cdef int i, doubts, left = 0
    cdef vec t
    standard_normals(source, normal, count)
    generate(source, work_on(out, chance, flags, inputs), squeeze, NULL, NULL, count)
    doubts = list_flagged(flags, count, rejected)
    for i in range(4):
        inputs[i] = packed(inputs[i], rejected, doubts, &buffers[i * CHUNK])
    for i in range((doubts + LANES - 1) // LANES):
        t = at(inputs[2], i) * at(inputs[1], i)
        flag(flags, i, ~accepts_gamma(at(inputs[0], i), t, at(inputs[3], i)))
    for i in range(doubts):
        rejected[left] = rejected[i]
        left += flags[i // LANES] >> (i % LANES) & 1
    return left


cdef bint gamma_parts(
    Source* source, Parameter shape, vec* out, vec* exponent, int count
) noexcept nogil:
    """Draw gamma variates as out * exp(-exponent), a form in which they cannot underflow.

    A shape k below 1 is drawn as Gamma(k + 1) U^(1/k). Returns whether there was one; if not,
    `exponent` is left as it was.
    """
    cdef vec[CHUNK] centres, spreads
    cdef Parameter[MAX_PARAMETERS] given
    cdef int i
    cdef vec least = vec(1.0)
    given[0] = derived(centre_of, shape, centres, count)
    given[1] = derived(spread_of, given[0], spreads, count)
    given[2] = parameter_of(centres, 0)
    until_accepted(attempt_gamma, source, given, out, count)
    for i in range(vectors_in(shape, count)):
        least = smaller(least, at(shape, i))
    if not any_of(least < 1.0):
        return False
    given[0] = shape
    from_exponentials(source, boost_exponent, given, exponent, count)
    return True


cdef inline vec boost_exponent(vec exponential, vec shape, vec _b, vec _c) noexcept nogil:
    # The floor keeps the quotient finite. Any shape that small gives a draw that underflows.
    return select(shape < 1.0, exponential / larger(shape, 1e-306), 0.0)


cdef void gammas(
    Source* source, Parameter shape, Parameter scale, vec* out, int count
) noexcept nogil:
    cdef vec[CHUNK] exponent
    cdef vec root
    cdef int i
    if gamma_parts(source, shape, out, exponent, count):
        for i in range(count):
            # In two halves, because a large scale can bring back what one factor would lose.
            root = quick_exp(exponent[i] * -0.5)
            out[i] = positive((out[i] * root) * (at(scale, i) * root))
    else:
        for i in range(count):
            out[i] = positive(out[i] * at(scale, i))
