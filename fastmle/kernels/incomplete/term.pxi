# The one term for every standard distribution of z = rate * u - shift: the log-probability of a
# span, or the log-density of z at an exact value, less the log-probability of the limits.

cdef extern from *:
    # A span over which the log-density changes by less than this is integrated, to rounding.
    const double NARROW "0.02"
    const double GAUSS_NODE "0.3872983346207417"  # of the three-point rule, in widths


cdef struct Slopes:
    vec value
    vec by_shift
    vec by_rate
    vec shift_shift  # minus the second derivatives
    vec shift_rate
    vec rate_rate


cdef inline Slopes slopes_at(Curve curve, vec u) noexcept nogil:
    cdef vec cross = curve.bend * u
    return Slopes(curve.value, -curve.slope, curve.slope * u, curve.bend, -cross, cross * u)


cdef inline void add_slopes(Slopes* total, mask where, vec factor, Slopes part) noexcept nogil:
    total.value = add_where(where, total.value, factor * part.value)
    total.by_shift = add_where(where, total.by_shift, factor * part.by_shift)
    total.by_rate = add_where(where, total.by_rate, factor * part.by_rate)
    total.shift_shift = add_where(where, total.shift_shift, factor * part.shift_shift)
    total.shift_rate = add_where(where, total.shift_rate, factor * part.shift_rate)
    total.rate_rate = add_where(where, total.rate_rate, factor * part.rate_rate)


cdef inline Slopes no_slopes() noexcept nogil:
    cdef vec zero = vec(0.0)
    return Slopes(zero, zero, zero, zero, zero, zero)


cdef inline Slopes squared(vec by_shift, vec by_rate) noexcept nogil:
    """The outer product of a gradient, as second derivatives."""
    cdef vec zero = vec(0.0)
    return Slopes(zero, zero, zero, by_shift * by_shift, by_shift * by_rate, by_rate * by_rate)


cdef Slopes integrate(Curves curves, const Span* span, const vec* line) noexcept nogil:
    """A narrow span as a mixture of three exact values, since its tails would cancel."""
    cdef int k
    cdef vec u, mass = vec(0.0), scale = 1.0 / line[1]
    cdef vec[3] shares
    cdef Slopes[3] nodes
    cdef Slopes total = no_slopes()
    cdef mask every = every_lane()
    for k in range(3):
        u = multiply_add(span.width, 0.5 + (k - 1) * GAUSS_NODE, span.lower)
        nodes[k] = slopes_at(curves(multiply_add(u, line[1], -line[0]), every, every), u)
    for k in range(3):
        shares[k] = vec(8.0) if k == 1 else 5.0 * fading_exp(nodes[k].value - nodes[1].value)
        mass = mass + shares[k]
    for k in range(3):
        shares[k] = shares[k] / mass
        add_slopes(&total, every, shares[k], nodes[k])
    for k in range(3):
        add_slopes(
            &total,
            every,
            -shares[k],
            squared(nodes[k].by_shift - total.by_shift, nodes[k].by_rate - total.by_rate),
        )
    total.value = nodes[1].value + log(mass * (1.0 / 18.0) * line[1]) + log(span.width)
    total.by_rate = total.by_rate + scale
    total.rate_rate = total.rate_rate + scale * scale
    return total


cdef void close_span(
    Curves curves, const Span* span, const vec* line, mask closed, mask above, Slopes* tail
) noexcept nogil:
    """Where a span has two ends, take from the tail at one end that at the other."""
    cdef int k
    cdef Slopes far, other
    cdef vec u, ratio, rest, odds
    cdef mask narrow = closed & (line[1] * span.width * (1.0 + magnitude(tail.by_shift)) < NARROW)
    cdef mask wide = closed & ~narrow
    if any_of(wide):
        u = select(above, span.upper, span.lower)
        far = slopes_at(curves(multiply_add(u, line[1], -line[0]), ~wide, above), u)
        ratio = far.value - tail.value
        wide = wide & (ratio > -700.0)
        ratio = fading_exp(ratio)
        rest = 1.0 - ratio
        odds = ratio / rest
        other = tail[0]
        add_slopes(&other, wide, vec(-1.0), far)
        other.value = vec(0.0)
        add_slopes(tail, wide, odds, other)
        add_slopes(tail, wide, odds * (1.0 + odds), squared(other.by_shift, other.by_rate))
        tail.value = add_where(wide, tail.value, log_near_one(rest, -ratio))
    if any_of(narrow):
        other = integrate(curves, span, line)
        for k in range(6):
            (<vec*>tail)[k] = select(narrow, (<vec*>&other)[k], (<vec*>tail)[k])


cdef inline mask lies_above(Span span, const vec* line) noexcept nogil:
    """Whether the smaller tail that holds a span, which keeps its digits, is the upper one."""
    return ((span.lower + span.upper) * line[1] > line[0] + line[0]) | (span.upper == INFINITY)


cdef inline Slopes tail_slopes(Curves curves, Span span, const vec* line) noexcept nogil:
    """Of an exact value, or else of that tail; `line` is the shift and the rate."""
    cdef mask above = lies_above(span, line)
    cdef vec u = select(above, span.lower, span.upper)
    return slopes_at(curves(multiply_add(u, line[1], -line[0]), span.width == 0.0, above), u)


cdef Slopes any_slopes(Curves curves, const Span* span, const vec* line) noexcept nogil:
    cdef Slopes slopes = tail_slopes(curves, span[0], line)
    cdef mask closed = (span.width > 0.0) & (span.width < INFINITY)
    if any_of(closed):
        close_span(curves, span, line, closed, lies_above(span[0], line), &slopes)
    return slopes


cdef inline Slopes span_slopes(
    Curves curves, Span span, const vec* line, bint closed
) noexcept nogil:
    """For a span with at least one finite end, or if not `closed` with just one."""
    return any_slopes(curves, &span, line) if closed else tail_slopes(curves, span, line)


cdef inline mask shares_near_end(
    const Evidence* evidence, Py_ssize_t row, const vec* line
) noexcept nogil:
    cdef Span seen = span_at(&evidence.seen, row), limits = span_at(&evidence.limits, row)
    cdef mask above = lies_above(limits, line)
    cdef vec gap = select(above, seen.lower - limits.lower, seen.upper - limits.upper)
    return (gap == 0.0) & (seen.width > 0.0)


cdef inline void sum_slopes(
    Curves curves, const Evidence* evidence, const vec* line, bint limits, bint closed, Sums* sums
) noexcept nogil:
    cdef Py_ssize_t row
    cdef Span bounds
    cdef Slopes term, chance = no_slopes(), total = no_slopes()
    cdef vec weight, low = vec(NAN), high = vec(NAN)
    cdef mask limited
    for row in range(evidence.rows):
        weight = evidence.weights[row]
        term = span_slopes(curves, span_at(&evidence.seen, row), line, closed)
        if limits:
            bounds = span_at(&evidence.limits, row)
            limited = (bounds.lower > -INFINITY) | (bounds.upper < INFINITY)
            # Limits are most often the same for a whole sample.
            if any_of(limited & ~((bounds.lower == low) & (bounds.upper == high))):
                low, high = bounds.lower, bounds.upper
                chance = span_slopes(curves, bounds, line, closed)
            add_slopes(&term, limited, vec(-1.0), chance)
            if closed:
                # So far down a steep side that ln P overflows, the nearer limit holds all of it.
                weight = select(
                    limited & (chance.value == -INFINITY) & shares_near_end(evidence, row, line),
                    0.0,
                    weight,
                )
        add_slopes(&total, weight != 0.0, weight, term)
    cdef Slopes stored = total
    set_sums(sums, <const vec*>&stored, 6)


cdef void sum_closed_slopes(
    Curves curves, const Evidence* evidence, const vec* line, Sums* sums
) noexcept nogil:
    sum_slopes(curves, evidence, line, evidence.limited, True, sums)


cdef inline void tally_slopes(
    Curves curves, const Evidence* evidence, const vec* line, Sums* sums
) noexcept nogil:
    """All three loops give the same bits. The last two make no call, and so stay in registers."""
    if evidence.closed:
        sum_closed_slopes(curves, evidence, line, sums)
    elif evidence.limited:
        sum_slopes(curves, evidence, line, True, False, sums)
    else:
        sum_slopes(curves, evidence, line, False, False, sums)


cdef void tally_normal(const Evidence* evidence, const Arguments* line, Sums* sums) noexcept nogil:
    tally_slopes(normal_curves, evidence, line.values, sums)


cdef void tally_logistic(
    const Evidence* evidence, const Arguments* line, Sums* sums
) noexcept nogil:
    tally_slopes(logistic_curves, evidence, line.values, sums)


cdef void tally_gumbel(const Evidence* evidence, const Arguments* line, Sums* sums) noexcept nogil:
    tally_slopes(gumbel_curves, evidence, line.values, sums)


cdef void tally_weibull(const Evidence* evidence, const Arguments* line, Sums* sums) noexcept nogil:
    tally_slopes(least_gumbel_curves, evidence, line.values, sums)
