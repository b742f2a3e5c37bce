# The mean of unit vectors at the angles x, as its direction and its length.

cdef enum:
    DIRECTION  # in [-pi, pi]
    DIRECTION_ERROR
    RESULTANT
    CIRCULAR_VARIANCE  # 1 - RESULTANT, for only the smaller of the two has all its digits

cdef enum:
    # Each round about a better centre gains about 16 digits on a very narrow spread.
    MAX_RECENTRINGS = 24

cdef extern from *:
    # Multiplies the sines in a careful pass, so that their squares do not underflow.
    const double SINE_UNIT "0x1p300"
    # A resultant below this has lost too many digits to cancellation in float64.
    const double SHORT_RESULTANT "2e-3"
    # The rounding of angles within a turn leaves up to this much of a resultant that is 0.
    const double LEAST_RESULTANT "1e-15"


cdef inline Wide direction_of(const vec* circle) noexcept nogil:
    return wide(circle[DIRECTION], circle[DIRECTION_ERROR])


cdef inline void set_direction(vec* circle, Wide centre, vec sine, vec cosine) noexcept nogil:
    """Set the direction and the resultant from the mean vector as seen from `centre`."""
    cdef vec length = sqrt(sine * sine + cosine * cosine)
    cdef mask aimless = length < LEAST_RESULTANT
    cdef Wide direction = wrap_once(
        wide_add(centre, widen(select(aimless, 0.0, arctangent(sine, cosine))))
    )
    circle[DIRECTION], circle[DIRECTION_ERROR] = direction.value, direction.error
    circle[RESULTANT] = select(aimless, 0.0, smaller(length, 1.0))


cdef inline void add_half_angle(vec angle, double unit, vec* out) noexcept nogil:
    cdef HalfAngle half = halve(angle)
    half.sine = half.sine * unit
    out[0] = half.sine * half.cosine
    out[1] = half.sine * half.sine


cdef inline void rough_angle_term(const Point* point, const vec* pivot, vec* out) noexcept nogil:
    add_half_angle(wrap_roughly(point.x - pivot[0]), 1.0, out)


cdef void sum_rough_angles(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, rough_angle_term, arguments.values, sums, SUM_OWN, 2)


cdef void angle_term(const Point* point, const vec* centre, vec* out) noexcept nogil:
    add_half_angle(turn_between(direction_of(centre), wrap(point.x)), SINE_UNIT, out)


cdef void sum_angles(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, angle_term, arguments.values, sums, SUM_OWN, 2)


cdef inline mask about_centre(
    const Samples* samples, const Sums* sums, Wide centre, double unit, vec* circle
) noexcept nogil:
    """Finish the sums of half angles from a centre, and say where that was near enough."""
    cdef vec sine = 2.0 * mean_at(samples, sums, SUM_OWN)
    cdef vec drop = 2.0 * mean_at(samples, sums, SUM_OWN + 1)  # the mean of 1 - cos
    cdef vec cosine = 1.0 - drop / (unit * unit)
    cdef vec spread = drop * (1.0 + cosine) - sine * sine  # 1 - resultant^2
    set_direction(circle, centre, sine / unit, cosine)
    circle[CIRCULAR_VARIANCE] = spread / (1.0 + circle[RESULTANT]) / (unit * unit)
    return drop <= 32.0 * spread


cdef inline void keep_where(mask where, const vec* found, vec* circle) noexcept nogil:
    cdef int field
    for field in range(OWN_FIELDS):
        circle[field] = select(where, found[field], circle[field])


cdef void careful_angles(const Samples* samples, mask wanted, vec* circle) noexcept nogil:
    """Sum again, with exact turns from the direction found so far."""
    cdef int _round
    cdef Sums sums
    cdef mask good
    cdef vec[OWN_FIELDS] found
    cdef mask lost = ~(magnitude(circle[DIRECTION]) <= M_PI)
    circle[DIRECTION] = select(lost, 0.0, circle[DIRECTION])
    circle[DIRECTION_ERROR] = select(lost, 0.0, circle[DIRECTION_ERROR])
    for _round in range(MAX_RECENTRINGS):
        scan(samples, sum_angles, circle, 2, wanted, &sums)
        good = about_centre(samples, &sums, direction_of(circle), SINE_UNIT, found)
        keep_where(wanted, found, circle)
        wanted = wanted & ~good
        if not any_of(wanted):
            break


cdef void sum_vectors(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    """Sum the weights, half the sines, and half of 1 - cos, all to about 25 digits."""
    cdef int k
    cdef Py_ssize_t row
    cdef Wide angle, sine, cosine, weighted_sine, weight = widen(vec(1.0))
    cdef Wide[3] totals
    totals[0] = totals[1] = totals[2] = widen(vec(0.0))
    for row in range(tile.rows):
        if tile.weighted:
            weight.value = stream_row(tile.weights, row)
        angle = wrap(select(weight.value == 0.0, 0.0, stream_row(tile.values, row)))
        sine, cosine = wide_half_angle(angle, True), wide_half_angle(angle, False)
        weighted_sine = wide_multiply(weight, sine)
        totals[0] = accumulate(totals[0], weight)
        totals[1] = accumulate(totals[1], wide_multiply(weighted_sine, cosine))
        totals[2] = accumulate(totals[2], wide_multiply(weighted_sine, sine))
    for k in range(3):
        set_sum(sums, k, totals[k])


cdef void careful_resultant(const Samples* samples, mask wanted, vec* circle) noexcept nogil:
    """For angles so evenly spread that their vectors all but cancel."""
    cdef Sums sums
    cdef vec[OWN_FIELDS] found
    scan(samples, sum_vectors, NULL, 0, wanted, &sums)
    cdef vec sine = 2.0 * mean_at(samples, &sums, 1)
    cdef vec cosines = wide_difference(sums.slots[0], scaled(sums.slots[2], vec(2.0)))
    set_direction(found, widen(vec(0.0)), sine, cosines / samples.count)
    found[CIRCULAR_VARIANCE] = 1.0 - found[RESULTANT]
    keep_where(wanted, found, circle)


cdef void finish_angles(const Samples* samples, mask active, Summary* data) noexcept nogil:
    cdef vec* circle = data.own
    cdef mask constant = is_constant(data)
    cdef Wide pivot = wrap(select(constant, data.low, samples.pivot))
    cdef mask good = about_centre(samples, samples.survey, pivot, 1.0, circle)
    # Taking off a turn costs digits in proportion to the size of the angle.
    cdef vec extent = data.high - data.low
    cdef vec least = select(extent < 4.0, SMALLEST_SAFE, 1e-6 * extent * extent)
    good = good & (circle[CIRCULAR_VARIANCE] > least)
    good = good & ((extent < 8.0) | (circle[RESULTANT] > SHORT_RESULTANT / 8.0 * extent))
    active = active & ~constant
    if any_of(active & ~good):
        careful_angles(samples, active & ~good, circle)
    active = active & (circle[RESULTANT] < SHORT_RESULTANT)
    if any_of(active):
        careful_resultant(samples, active, circle)
    circle[DIRECTION] = select(constant, pivot.value, circle[DIRECTION])
    circle[DIRECTION_ERROR] = select(constant, pivot.error, circle[DIRECTION_ERROR])
    circle[RESULTANT] = select(constant, 1.0, circle[RESULTANT])
    circle[CIRCULAR_VARIANCE] = select(constant, 0.0, circle[CIRCULAR_VARIANCE])


cdef struct Bearing:
    # Means over a sample, of the angles from some centre.
    vec sine
    vec cosine
    vec drop  # 1 - cosine


cdef Bearing seen_from(Wide centre, const vec* circle) noexcept nogil:
    cdef Bearing mean
    cdef HalfAngle half = halve(turn_between(centre, direction_of(circle)))
    cdef vec lost = 2.0 * circle[RESULTANT] * half.sine * half.sine
    mean.sine = 2.0 * circle[RESULTANT] * half.sine * half.cosine
    mean.cosine = circle[RESULTANT] - lost
    mean.drop = circle[CIRCULAR_VARIANCE] + lost
    return mean


cdef void pool_angles(
    const Summary* a, const Summary* b, const vec* shares, Summary* whole
) noexcept nogil:
    cdef Wide centre = select_wide(shares[0] >= shares[1], direction_of(a.own), direction_of(b.own))
    cdef Bearing first = seen_from(centre, a.own), second = seen_from(centre, b.own)
    cdef vec cosine = blend(shares, first.cosine, second.cosine)
    set_direction(whole.own, centre, blend(shares, first.sine, second.sine), cosine)
    centre = direction_of(whole.own)
    first, second = seen_from(centre, a.own), seen_from(centre, b.own)
    whole.own[CIRCULAR_VARIANCE] = blend(shares, first.drop, second.drop)


cdef unsigned ANGLES = register_statistic(
    ("direction", "direction_error", "resultant", "circular_variance"),
    OwnStatistic(sum_rough_angles, NULL, finish_angles, pool_angles),
)
