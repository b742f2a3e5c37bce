# Where a truncated likelihood can have several maxima, walks over a grid find where to climb from:
# every ledge that slopes up towards a neighbour which is lower has a maximum beside it.

cdef enum:
    # In steps of 1.5 from the rate that matches the moments. Past the inner two, a walk goes only
    # as far as there is something to see.
    LOWEST_STEP = -23
    LOW_STEP = -5
    HIGH_STEP = 7
    HIGHEST_STEP = 80
    SHIFT_STEPS = 64


cdef struct Ledge:
    vec shift
    vec rate
    vec value
    vec slope  # in the direction of the walk


cdef struct Traverse:
    Ascent* ascent
    vec slope  # of the profile in the rate, at the last point that was looked at


cdef inline Ledge no_ledge() noexcept nogil:
    return Ledge(vec(0.0), vec(1.0), vec(-INFINITY), vec(0.0))


cdef void scout_from(Ascent* ascent, const Ledge* ledge, mask where, Peak* best) noexcept nogil:
    cdef Peak start
    if any_of(where):
        start.point[0], start.point[1], start.point[2] = ledge.shift, ledge.rate, vec(0.0)
        scout(ascent, &start, where, best)


cdef void pass_by(Ascent* ascent, Ledge ledge, mask where, Ledge* last, Peak* best) noexcept nogil:
    scout_from(ascent, last, where & (last.slope > 0.0) & (ledge.value < last.value), best)
    scout_from(ascent, &ledge, where & (ledge.slope < 0.0) & (ledge.value > last.value), best)
    blend_vectors(where, &ledge, last, sizeof(Ledge))


cdef void along_shift(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    cdef Traverse* traverse = <Traverse*>context
    ascent_surface(point, active, traverse.ascent, surface)
    cdef vec slope = surface.gradient[1]
    cdef vec move = surface.gradient[0] / surface.curvature[0][0]
    if traverse.ascent.free_shift:
        slope = select(magnitude(move) < 1.0, slope - surface.curvature[1][0] * move, slope)
    traverse.slope = select(active, slope, traverse.slope)
    surface.escaped = magnitude(surface.gradient[0]) < 1e-4


cdef Ledge best_shift(Ascent* ascent, mask where, Peak* peak) noexcept nogil:
    """Go from a start to roughly the best shift for its rate."""
    cdef Traverse traverse = Traverse(ascent, vec(0.0))
    cdef Problem problem = Problem(along_shift, NULL, &traverse, ascent.free_shift, INFINITY, 0.05)
    maximize(&problem, where, peak)
    return Ledge(peak.point[0], peak.point[1], peak.value, traverse.slope)


cdef void walk_rates(Ascent* ascent, vec place, mask walking, Peak* best) noexcept nogil:
    """Each shift starts with the location at `place`, or by the moments where that is NaN."""
    cdef int step
    cdef Peak peak
    cdef Ledge last = no_ledge()
    cdef mask here
    cdef vec shift, side = vec(<double>ascent.law.steep), highest = vec(-INFINITY)
    cdef vec edge = framed(
        ascent.reader, ascent.census.floor if ascent.law.steep > 0 else ascent.census.ceiling
    )
    for step in range(LOWEST_STEP, HIGHEST_STEP):
        start_ascent(ascent, 1.5 ** step, &peak)
        shift = peak.point[1] * place
        if ascent.law.steep:
            shift = side * larger(side * shift, side * peak.point[1] * edge - 2.0)
        peak.point[0] = select(is_nan(place), peak.point[0], shift)
        here = walking
        if step < LOW_STEP:
            # Ends that conflict may lie much closer together than the data does.
            here = walking & (peak.point[1] * ascent.sketch.extent > 1.0)
        pass_by(ascent, best_shift(ascent, here, &peak), here, &last, best)
        highest = larger(highest, last.value)
        if step >= HIGH_STEP:
            walking = walking & (last.value > highest - 2.0)
            walking = walking & (magnitude(last.value - ascent.spike) > NEAR_LIMIT)
        if not any_of(walking):
            return


cdef void walk_shifts(Ascent* ascent, mask where, Peak* best) noexcept nogil:
    """Take the location across the window, at the known rate."""
    cdef int step
    cdef Surface surface
    cdef vec[2] line
    cdef Ledge ledge, last = no_ledge()
    cdef vec stride = (ascent.stop - ascent.start) * (1.0 / <double>SHIFT_STEPS)
    for step in range(SHIFT_STEPS + 1):
        line[0], line[1] = (ascent.start + stride * <double>step) * ascent.rate, ascent.rate
        ascent_surface(line, where, ascent, &surface)
        ledge = Ledge(line[0], line[1], surface.value, surface.gradient[0])
        pass_by(ascent, ledge, where, &last, best)
    scout_from(ascent, &last, where & (last.slope > 0.0), best)


cdef void search_widely(Ascent* ascent, mask where, Peak* best) noexcept nogil:
    """Raise `best` to the highest maximum that the walks lead to."""
    cdef vec floor = framed(ascent.reader, ascent.census.floor)
    cdef vec ceiling = framed(ascent.reader, ascent.census.ceiling)
    if not ascent.free_rate:
        walk_shifts(ascent, where, best)
        return
    walk_rates(ascent, vec(NAN), where, best)
    if ascent.free_shift:
        walk_rates(ascent, floor, where & is_finite(floor), best)
        walk_rates(ascent, ceiling, where & is_finite(ceiling) & (ceiling != floor), best)
