# The global maximum in the location alone, where every cluster of values has a local one.
#
# The loss is the mean of ln(1 + u^2). From a first peak, the search marches outwards over intervals
# that grow while a lower bound on the loss rules them out, shrink where it does not, and are
# climbed once they are short or better than the best.

cdef enum:
    MOST_INTERVALS = 100000
    MOST_STALLS = 30


cdef struct Slide:
    const View* view
    vec rate  # 1 / width
    vec scale


cdef struct Loss:
    # About the middle of an interval, with distances in widths.
    vec value
    vec slope
    vec least_curvature
    vec least  # a bound from each value's distance to the interval


cdef struct Summits:
    vec loss
    vec lowest  # the ends of the locations that share that loss
    vec highest
    vec stalls  # climbs that ended at no clear peak
    mask lost


cdef inline void loss_term(const Point* point, const vec* interval, vec* out) noexcept nogil:
    cdef vec u = within_reach((point.x - interval[0]) * interval[1])
    cdef vec near = larger(magnitude(u) - interval[2], 0.0), far = magnitude(u) + interval[2]
    out[0] = multiply_add(u, u, 1.0)
    out[1] = multiply_add(near, near, 1.0)
    out[2] = u / out[0]
    # The second derivative of ln(1 + u^2) is 2p (2p - 1), which is least at p = 1/4.
    cdef vec p = 1.0 / smaller(larger(out[1], 4.0), multiply_add(far, far, 1.0))
    out[3] = p * (p - 0.5)


cdef void sum_losses(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold_with_large_logs(tile, loss_term, arguments.values, sums, 4, 2)


cdef Loss loss_over(const Slide* line, vec middle, vec radius, mask wanted) noexcept nogil:
    cdef Sums sums
    cdef Loss loss
    cdef vec[3] interval
    cdef vec share = 1.0 / line.view.samples.count
    interval[0], interval[1], interval[2] = middle, line.rate, radius
    scan_view(line.view, sum_losses, interval, 3, wanted, &sums)
    loss.value, loss.least = sum_at(&sums, 0) * share, sum_at(&sums, 1) * share
    loss.slope = -2.0 * sum_at(&sums, 2) * share
    loss.least_curvature = 4.0 * sum_at(&sums, 3) * share
    return loss


cdef inline vec lower_bound(const Loss* loss, vec radius) noexcept nogil:
    cdef vec slope = magnitude(loss.slope), curvature = loss.least_curvature
    cdef vec move = select(curvature * radius > slope, slope / curvature, radius)
    return larger(loss.least, loss.value + move * (0.5 * curvature * move - slope))


cdef void location_surface(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil:
    cdef const Slide* line = <const Slide*>context
    cdef Loss loss = loss_over(line, point[0], vec(0.0), active)
    surface.value = -loss.value
    surface.gradient[0] = -loss.slope * line.rate
    surface.curvature[0][0] = loss.least_curvature * line.rate * line.rate
    surface.units[0] = line.scale


cdef inline vec tie_margin(vec loss) noexcept nogil:
    return 1e-13 * (1.0 + magnitude(loss))


cdef void climb_location(const Slide* line, vec start, mask where, Summits* best) noexcept nogil:
    # A top so flat that it is not found to be concave still counts: the march vouches for it.
    cdef Peak peak
    cdef Problem problem = Problem(location_surface, NULL, <void*>line, 1, INFINITY, 1e-7)
    peak.point[0] = peak.point[1] = peak.point[2] = start
    maximize(&problem, where, &peak)
    cdef vec loss = -peak.value, loc = peak.point[0], apart = 0.01 / line.rate
    cdef mask better = where & (loss + tie_margin(loss) < best.loss)
    cdef mask tied = where & (loss - tie_margin(loss) <= best.loss)
    best.lowest = select(better | (tied & (loc < best.lowest - apart)), loc, best.lowest)
    best.highest = select(better | (tied & (loc > best.highest + apart)), loc, best.highest)
    best.loss = select(better, loss, best.loss)
    best.stalls = best.stalls + select(where & ~peak.found, 1.0, 0.0)
    best.lost = best.lost | (where & ~is_finite(loss)) | (best.stalls > <double>MOST_STALLS)


cdef void march(
    const Slide* line, vec edge, double direction, vec end, mask active, Summits* best
) noexcept nogil:
    """Search from a peak at `edge` to `end`."""
    cdef Loss loss
    cdef vec middle, half, radius = vec(0.25)
    cdef mask settled, promising, convex, beside_peak = every_lane()
    cdef int _interval
    for _interval in range(MOST_INTERVALS):
        active = active & ~best.lost & ((end - edge) * direction > 0.0)
        if not any_of(active):
            return
        half = direction * radius / line.rate
        middle = edge + half
        loss = loss_over(line, middle, radius, active)
        convex = loss.least_curvature > 0.0
        settled = (lower_bound(&loss, radius) > best.loss + tie_margin(best.loss)) | (
            convex & beside_peak
        )
        promising = active & ~settled & ((convex & (radius <= 0.25)) | (radius < 1e-3))
        settled = settled | promising
        promising = promising | (active & (loss.value + tie_margin(loss.value) < best.loss))
        if any_of(promising):
            climb_location(line, middle, promising, best)
        # A width below the spacing of floats cannot be resolved.
        best.lost = best.lost | (active & ~settled & (magnitude(half) < 1e-14 * magnitude(edge)))
        edge = select(settled, middle + half, edge)
        radius = radius * select(settled, 3.0, 0.4)
        beside_peak = beside_peak & (convex | ~settled)
    best.lost = best.lost | active


cdef Summits best_locations(
    const Samples* samples, Student start, const vec* median, mask where
) noexcept nogil:
    """The global maximizers for the df and scale of `start`, given the two middle values."""
    cdef StudentClimb ascent
    cdef Slide line
    cdef Summits best
    # From a value of the data: midway between two distant ones, the slope is lost in rounding.
    start.loc = select(median[1] - median[0] > 4.0 * start.scale, median[1], start.loc)
    begin_climb(&ascent, samples, start, 0)
    line.view, line.rate = &ascent.view, 1.0 / (ascent.start.scale * sqrt(start.df))
    line.scale = smaller(ascent.start.scale, 1.0 / line.rate)
    best.loss, best.lost = vec(INFINITY), no_lane()
    best.lowest = best.highest = best.stalls = vec(0.0)
    climb_location(&line, vec(0.0), where, &best)
    # Half of the weight lies beyond the median, which bounds the distance from it.
    cdef vec peak = best.lowest, reach = exp(best.loss) / line.rate
    cdef vec low = larger(seen(&ascent, samples.survey.low), seen(&ascent, median[0]) - reach)
    cdef vec high = smaller(seen(&ascent, samples.survey.high), seen(&ascent, median[1]) + reach)
    best.lost = best.lost | (where & (larger(high, -low) * line.rate > 1e-3 * FARTHEST_WIDTHS))
    march(&line, peak, 1.0, high, where, &best)
    march(&line, peak, -1.0, low, where, &best)
    best.lowest = multiply_add(best.lowest, ascent.unit, ascent.origin)
    best.highest = multiply_add(best.highest, ascent.unit, ascent.origin)
    return best
