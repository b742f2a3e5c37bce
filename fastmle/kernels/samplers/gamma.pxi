# Gamma variates of unit scale, by Marsaglia and Tsang's method (ACM TOMS 26, 2000).


cdef inline vec centre_of(vec shape) noexcept nogil:
    return select(shape < 1.0, shape + 1.0, shape) - 1.0 / 3.0


cdef inline vec spread_of(vec centre) noexcept nogil:
    return (1.0 / 3.0) / sqrt(centre)


cdef void attempt_gamma(Source* source, Given given, vec* out, int count) noexcept nogil:
    """Propose d (1 + t)^3 for a normal t, given d and the deviation of t.

    The chance to accept is exp(-3d I), with I the integral of s^3 / (1 + s) from 0 to t.
    """
    cdef vec[CHUNK] normal, chance
    cdef int[CHUNK] doubtful
    cdef Parameter centre = given[0], spread = given[1]
    cdef int i, j
    cdef int doubts = 0
    cdef vec d, t, root, square, integral, proposal
    cdef mask accepted
    normals(source, normal, count)
    uniforms(source, chance, count)
    for i in range(count):
        d = at(centre, i)
        t = normal[i] * at(spread, i)
        root = t + 1.0
        square = t * t
        # I is at most t^4 / (4 min(1, 1 + t)), which settles nearly every draw without logarithms.
        accepted = chance[i] * smaller(root, 1.0) > (d * 0.75) * square * square
        out[i] = select(accepted, (d * root) * (root * root), NAN)
        doubtful[doubts] = i
        doubts += not all_of(accepted)
    for j in range(doubts):
        i = doubtful[j]
        d = at(centre, i)
        t = normal[i] * at(spread, i)
        root = t + 1.0
        square = t * t
        integral = minus_log(larger(root, DBL_MIN)) + t + square * multiply_add(t, 1.0 / 3.0, -0.5)
        # For a huge shape those terms cancel, and the series takes over.
        integral = select(
            square < 1e-6,
            square * square * multiply_add(t, multiply_add(t, 1.0 / 6.0, -0.2), 0.25),
            integral,
        )
        accepted = (root > 0.0) & (minus_log(1.0 - chance[i]) > 3.0 * (d * integral))
        proposal = (d * root) * (root * root)
        out[i] = select(accepted, proposal, out[i])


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
    exponentials(source, exponent, count)
    given[0] = shape
    transform(boost_exponent, given, exponent, count)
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
