# Both tails of a distribution at a point, in a form that neither underflows nor cancels. Densities
# and slopes are in a variable u that runs over the whole line, such as ln x.


cdef struct Place:
    vec log_mass
    vec rate  # the density is rate * exp(log_mass)
    vec slope  # of the log-density
    vec hazard  # the density over the near tail, which is at most about 0.9
    mask upper  # whether the near tail is the one above


cdef vec log_near_tail(Place at) noexcept nogil:
    cdef vec ratio = log_ratio(at.rate, smaller(at.hazard, DBL_MAX))
    return select(at.log_mass == -INFINITY, -INFINITY, at.log_mass + ratio)


cdef vec near_tail(Place at) noexcept nogil:
    return select(at.log_mass == -INFINITY, 0.0, exp(at.log_mass) * (at.rate / at.hazard))


cdef inline vec tail_at(Place at, mask upper) noexcept nogil:
    cdef vec near = near_tail(at)
    return select(differ(at.upper, upper), 1.0 - near, near)
