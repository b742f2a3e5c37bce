# The best of several local maxima: walk the first unknown over a grid, keep the second at its
# best, and climb from every place where that profile turns from rising to falling.

cdef extern from *:
    # The grid is even near 0, and widens by a constant factor farther out.
    const double FIRST_STRIDE "0.5"
    const double STRIDE_SHARE "0.15"


cdef struct Rung:
    # The profile at one value of the first unknown; NaN slopes where it could not be found.
    vec first
    vec second
    vec drift  # of the second unknown with the first
    vec unit  # of the second unknown
    vec value
    vec slope
    vec bend


cdef struct Lead:
    # A place to climb from, later, so that all lanes climb at once.
    vec first
    vec second
    vec reach
    vec certain  # 1 where the slope changes sign between two rungs


cdef struct Ridge:
    const Problem* problem
    Peak* best
    mask lost  # where a maximum is known to exist but was not reached
    Rung rung
    mask escaped
    Lead lead
    mask has_lead


cdef void keep_higher(Peak* best, const Peak* other) noexcept nogil:
    cdef mask higher = other.found & ~(best.found & (best.value >= other.value))
    blend_vectors(higher, other.point, best.point, sizeof(best.point))
    best.value = select(higher, other.value, best.value)
    best.found = best.found | higher


cdef mask ridge_region(const vec* point, void* context) noexcept nogil:
    cdef const Problem* problem = (<Ridge*>context).problem
    return problem.region(point, problem.context)


cdef void rung_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    """The objective, with a note of the profile that a last Newton step would reach."""
    cdef Ridge* ridge = <Ridge*>context
    cdef Rung rung
    ridge.problem.objective(point, active, ridge.problem.context, surface)
    rung.first, rung.second, rung.value = point[0], point[1], surface.value
    rung.slope, rung.bend = surface.gradient[0], -surface.curvature[0][0]
    rung.drift, rung.unit = vec(0.0), vec(1.0)
    if ridge.problem.free & 2:
        rung.drift, rung.unit = -surface.curvature[1][0] / surface.curvature[1][1], surface.units[1]
        rung.slope = rung.slope + rung.drift * surface.gradient[1]
        rung.bend = rung.bend - rung.drift * surface.curvature[1][0]
    blend_vectors(active, &rung, &ridge.rung, sizeof(Rung))
    ridge.escaped = (active & surface.escaped) | (~active & ridge.escaped)
    surface.escaped = no_lane()


cdef void step_to(Ridge* ridge, vec first, mask active, double last_step) noexcept nogil:
    cdef Peak peak
    cdef Rung* rung = &ridge.rung
    cdef Rung before = rung[0]
    cdef const Problem* whole = ridge.problem
    cdef Problem across = Problem(
        rung_surface, ridge_region, ridge, whole.free & 2, INFINITY, last_step
    )
    cdef vec move = clamp(rung.drift * (first - rung.first), -2.0 * rung.unit, 2.0 * rung.unit)
    peak.point[0], peak.point[1], peak.point[2] = first, rung.second + move, vec(0.0)
    maximize(&across, active, &peak)
    rung.second, rung.value = select(active, peak.point[1], rung.second), peak.value
    before.first, before.drift, before.slope, before.bend = first, vec(0.0), vec(NAN), vec(NAN)
    blend_vectors(active & ~peak.found, &before, rung, sizeof(Rung))
    ridge.escaped = ridge.escaped & peak.found


cdef void lead_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    cdef Ridge* ridge = <Ridge*>context
    ridge.problem.objective(point, active, ridge.problem.context, surface)
    surface.escaped = magnitude(point[0] - ridge.lead.first) > ridge.lead.reach
    surface.units[0] = surface.units[0] * (ridge.lead.reach / FIRST_STRIDE)


cdef void follow_leads(Ridge* ridge) noexcept nogil:
    cdef Peak peak
    cdef const Problem* whole = ridge.problem
    cdef Problem near = Problem(lead_surface, ridge_region, ridge, whole.free, 0.2, 1e-3)
    peak.point[0], peak.point[1], peak.point[2] = ridge.lead.first, ridge.lead.second, vec(0.0)
    maximize(&near, ridge.has_lead, &peak)
    cdef mask owed = ridge.has_lead & (ridge.lead.certain > 0.0) & ~peak.escaped
    maximize(whole, peak.found, &peak)
    keep_higher(ridge.best, &peak)
    ridge.lost = ridge.lost | (owed & ~peak.found & ~peak.escaped)
    ridge.has_lead = no_lane()


cdef void look_between(
    Ridge* ridge, const Rung* left, const Rung* right, mask where
) noexcept nogil:
    """Note a lead where the cubic through the slopes and bends of two rungs falls through 0."""
    cdef int k
    cdef Lead lead
    cdef mask falls, found = no_lane()
    cdef vec width = right.first - left.first
    cdef vec rise = right.slope - left.slope
    cdef vec linear = width * left.bend
    cdef vec cubic = linear + width * right.bend - 2.0 * rise
    cdef vec square = rise - linear - cubic
    cdef vec slope, share = vec(0.0), before = left.slope
    cdef double at
    for k in range(1, 17):
        at = k / 16.0
        slope = right.slope if k == 16 else left.slope + at * (linear + at * (square + at * cubic))
        falls = (before > 0.0) & (slope <= 0.0)
        if any_of(falls):
            share = select(falls, at - slope / (16.0 * (slope - before)), share)
            found = found | falls
        before = slope
    lead.first = left.first + share * width
    where = where & found
    where = where & ~(ridge.best.found & (magnitude(ridge.best.point[0] - lead.first) < 0.05))
    if any_of(where & ridge.has_lead):
        follow_leads(ridge)
    lead.second = left.second + share * (right.second - left.second)
    lead.reach = larger(width, FIRST_STRIDE)
    lead.certain = select((left.slope > 0.0) & (right.slope < 0.0), 1.0, 0.0)
    blend_vectors(where, &lead, &ridge.lead, sizeof(Lead))
    ridge.has_lead = ridge.has_lead | where


cdef mask walk(Ridge* ridge, vec end, double direction, mask active) noexcept nogil:
    """Go on from the last rung to `end`, and return the lanes that got there without escaping."""
    cdef Rung before
    cdef vec first
    cdef mask arrived = no_lane()
    while any_of(active):
        before = ridge.rung
        first = before.first + direction * larger(
            STRIDE_SHARE * magnitude(before.first), FIRST_STRIDE
        )
        first = select(direction * (end - first) < 0.0, end, first)
        step_to(ridge, first, active, 0.03)
        if direction > 0:
            look_between(ridge, &before, &ridge.rung, active)
        else:
            look_between(ridge, &ridge.rung, &before, active)
        active = active & ~ridge.escaped
        arrived = arrived | (active & (first == end))
        active = active & (direction * (end - first) > 0.0)
    return arrived


cdef mask search_ridge(
    const Problem* problem, const vec* start, vec lowest, vec highest, mask active, Peak* best
) noexcept nogil:
    """Improve on `best` between two values of the first unknown, and return where that failed.

    The problem needs a region. An escape ends the walk in its direction. A profile that still rises
    towards `lowest` counts as a maximum there, so it has to be as good as any point beyond.
    """
    cdef Ridge ridge
    cdef Peak edge
    cdef vec zero = vec(0.0)
    ridge.problem, ridge.best = problem, best
    ridge.lost = ridge.has_lead = ridge.escaped = no_lane()
    ridge.lead = Lead(start[0], start[1], zero, zero)
    ridge.rung = Rung(start[0], start[1], zero, zero, zero, zero, zero)
    step_to(&ridge, start[0], active, 0.03)
    cdef Rung middle = ridge.rung
    walk(&ridge, highest, 1.0, active)
    ridge.rung = middle
    edge.found = walk(&ridge, lowest, -1.0, active)
    edge.found = edge.found & (ridge.rung.slope < 1e-3)
    if any_of(edge.found):
        step_to(&ridge, lowest, edge.found, 1e-7)
        edge.found = edge.found & (ridge.rung.slope < 0.0) & ~ridge.escaped
        edge.point[0], edge.point[1], edge.point[2] = lowest, ridge.rung.second, zero
        edge.value = ridge.rung.value
        keep_higher(best, &edge)
    follow_leads(&ridge)
    return ridge.lost
