# The survey's cheapest sums, kept in registers while rows of values pass.
# A `form` says which of them are taken. It is always a constant, so each form compiles to a loop
# of its own with no decisions left in it.

cdef enum:
    # The count, the bounds and the total are in every form.
    PLAIN = 0
    WITH_FRACTIONS = 1 << 0
    WITH_SQUARES = 1 << 1
    WITH_LOGS = 1 << 2
    WITH_MIRROR_LOGS = 1 << 3
    WITH_LOG_SQUARES = 1 << 4
    WITH_TABLE = 1 << 5
    KEPT = 1 << 6  # rows have weights of 0 or 1
    REPEATED = 1 << 7  # rows have any weights
    WEIGHED = KEPT | REPEATED


cdef struct StreamForm:
    unsigned sums
    Term term  # a family's own, about the pivot; or NULL
    const double* table


cdef struct Running:
    vec low
    vec high
    vec count
    vec lightest
    vec total
    words fractions
    vec shifted  # these two also hold the sums of a family's own term, or of logarithms
    vec squares
    vec tabled
    # Of x and of 1 - x. Where `multiplies`, products, with their exponents set apart.
    vec[2] logs
    vec[2] exponents


cdef struct Pivot:
    vec value
    vec log
    bint sought  # it is to be the first value that counts, which some lane has yet to meet
    mask missing


cdef inline bint multiplies(StreamForm form) noexcept nogil:
    """Whether a sum of logarithms is taken as the logarithm of a product."""
    return form.sums & WITH_LOGS and not form.sums & (REPEATED | WITH_LOG_SQUARES)


cdef inline bint is_pivoted(StreamForm form) noexcept nogil:
    return form.sums & (WITH_SQUARES | WITH_LOG_SQUARES) or form.term != NULL


cdef inline void start_running(StreamForm form, Running* sums) noexcept nogil:
    # Unlike an addition to 0, one to -0 changes nothing, so the compiler leaves it out.
    sums.count = sums.total = sums.shifted = sums.squares = sums.tabled = vec(-0.0)
    sums.low, sums.high, sums.lightest = vec(INFINITY), vec(-INFINITY), vec(0.0)
    sums.fractions = words(0)
    sums.logs[0] = sums.logs[1] = vec(1.0 if multiplies(form) else -0.0)
    sums.exponents[0] = sums.exponents[1] = vec(0.0)


cdef inline vec add_weighed(StreamForm form, vec total, vec term, vec weight) noexcept nogil:
    if not form.sums & WEIGHED:
        return total + term
    return add_where(weight != 0.0, total, weight * term if form.sums & REPEATED else term)


cdef inline vec or_else(StreamForm form, vec x, vec weight, double absent) noexcept nogil:
    return select(weight != 0.0, x, absent) if form.sums & WEIGHED else x


cdef inline vec add_log(StreamForm form, vec total, vec x, vec weight) noexcept nogil:
    if multiplies(form):
        return total * or_else(form, x, weight, 1.0)
    return add_weighed(form, total, log_normal(x), weight)


cdef inline void take_row(
    StreamForm form, vec x, vec weight, bint leads, Pivot* pivot, Running* part
) noexcept nogil:
    """Add a row to the sums of a few rows, of which it is the first if it `leads`."""
    cdef Point point
    cdef vec[2] terms
    cdef mask found
    cdef vec logarithm = log_normal(x) if form.sums & WITH_LOG_SQUARES else x
    cdef vec low = or_else(form, x, weight, INFINITY), high = or_else(form, x, weight, -INFINITY)
    if is_pivoted(form) and pivot.sought:
        if form.sums & WEIGHED:
            found = pivot.missing & (weight != 0.0)
            pivot.value = select(found, x, pivot.value)
            pivot.log = select(found, logarithm, pivot.log)
            pivot.missing = pivot.missing & ~found
        elif leads:
            pivot.value, pivot.log = x, logarithm
    part.low = low if leads else smaller(part.low, low)
    part.high = high if leads else larger(part.high, high)
    part.count = part.count + weight
    part.lightest = smaller(part.lightest, weight)
    part.total = add_weighed(form, part.total, x, weight)
    if form.sums & WITH_FRACTIONS:
        part.fractions = part.fractions | to_words(fraction(or_else(form, x, weight, 0.0)))
    if form.sums & WITH_TABLE:
        part.tabled = add_weighed(form, part.tabled, tabulated(form.table, x), weight)
    if form.sums & WITH_LOG_SQUARES:
        part.logs[0] = add_weighed(form, part.logs[0], logarithm, weight)
    elif form.sums & WITH_LOGS:
        part.logs[0] = add_log(form, part.logs[0], x, weight)
    if form.sums & WITH_MIRROR_LOGS:
        part.logs[1] = add_log(form, part.logs[1], 1.0 - x, weight)
    if form.term != NULL:
        point.x, terms[1] = x, vec(-0.0)
        form.term(&point, &pivot.value, terms)
        part.shifted, part.squares = part.shifted + terms[0], part.squares + terms[1]
    elif is_pivoted(form):
        x = logarithm - (pivot.log if form.sums & WITH_LOG_SQUARES else pivot.value)
        x = or_else(form, x, weight, 0.0)
        weight = weight * x if form.sums & REPEATED else x
        part.shifted = part.shifted + weight
        part.squares = multiply_add(weight, x, part.squares)


cdef inline void add_logs(
    StreamForm form, const Running* part, int k, Running* sums
) noexcept nogil:
    """Right for a product of FACTORS values that are each within LARGEST_FACTOR of 1."""
    cdef Split product
    if multiplies(form):
        product = split_normal(sums.logs[k] * part.logs[k])
        sums.logs[k], sums.exponents[k] = product.mantissa, sums.exponents[k] + product.exponent
    else:
        sums.logs[k] = sums.logs[k] + part.logs[k]


cdef inline void add_part(StreamForm form, const Running* part, Running* sums) noexcept nogil:
    """Add the sums of a few rows. They start afresh, so that they need not wait for these."""
    sums.low, sums.high = smaller(sums.low, part.low), larger(sums.high, part.high)
    sums.count, sums.total = sums.count + part.count, sums.total + part.total
    sums.lightest = smaller(sums.lightest, part.lightest)
    sums.fractions = sums.fractions | part.fractions
    sums.shifted, sums.squares = sums.shifted + part.shifted, sums.squares + part.squares
    sums.tabled = sums.tabled + part.tabled
    add_logs(form, part, 0, sums)
    add_logs(form, part, 1, sums)


cdef enum Transfer:
    RESUME  # from the slots to the registers
    PAUSE
    FINISH


cdef inline unsigned move_sum(Transfer move, vec* held, Sums* sums, int slot) noexcept nogil:
    if move == RESUME:
        held[0] = sums.slots[slot].value
    elif move == PAUSE:
        sums.slots[slot].value = held[0]
    else:
        sums.slots[slot] = widen(held[0] + 0.0)
    return 1u << slot


cdef inline unsigned move_logs(
    StreamForm form, Transfer move, Running* held, int k, Sums* sums, int slot
) noexcept nogil:
    cdef Split product
    if multiplies(form):
        if move == RESUME:
            held.exponents[k] = sums.slots[slot].error
        elif move == PAUSE:
            sums.slots[slot].error = held.exponents[k]
        else:
            product.mantissa, product.exponent = held.logs[k], held.exponents[k]
            held.logs[k] = log_of_parts(product)
    return move_sum(move, &held.logs[k], sums, slot)


cdef inline void move_sums(
    StreamForm form, Transfer move, Running* held, Sums* sums
) noexcept nogil:
    """Move each sum of a form between the registers and its slot."""
    cdef vec fractions = magnitude(from_words(held.fractions))
    cdef unsigned used = BOUNDS | move_sum(move, &held.total, sums, SUM_VALUES)
    cdef int shifted = SUM_SHIFTED_LOGS if form.sums & WITH_LOG_SQUARES else SUM_SHIFTED
    if move == RESUME:
        held.low, held.high = sums.low, sums.high
    else:
        sums.low, sums.high = held.low, held.high
    if form.sums & WEIGHED or move == FINISH:
        used |= move_sum(move, &held.count, sums, SUM_WEIGHTS)
    if form.sums & REPEATED:
        used |= move_sum(move, &held.lightest, sums, SUM_NEGATIVE_WEIGHTS)
    if form.sums & WITH_FRACTIONS:
        used |= move_sum(move, &fractions, sums, SUM_FRACTIONS)
        held.fractions = to_words(fractions)
    if form.sums & WITH_TABLE:
        used |= move_sum(move, &held.tabled, sums, SUM_FACTORIALS)
    if is_pivoted(form):
        if form.term != NULL:
            shifted = SUM_OWN
        used |= move_sum(move, &held.shifted, sums, shifted)
        used |= move_sum(move, &held.squares, sums, shifted + 1)
    if form.sums & WITH_LOGS:
        used |= move_logs(form, move, held, 0, sums, SUM_LOGS)
    if form.sums & WITH_MIRROR_LOGS:
        used |= move_logs(form, move, held, 1, sums, SUM_MIRROR_LOGS)
    if move == FINISH:
        sums.used = used
