# The driver of fastmle.stats' order statistics, which gives any number of results for a sample.

cdef enum:
    # How a result comes from the two values around its place.
    RANK
    MEDIAN
    INVERTED_CDF
    AVERAGED_INVERTED_CDF
    CLOSEST_OBSERVATION
    LOWER
    HIGHER
    MIDPOINT
    NEAREST
    LINEAR
    PLOTTING_POSITION


cdef struct Rule:
    int kind
    double alpha  # of the plotting position (k - alpha) / (n + 1 - alpha - beta) of value k
    double beta


cdef struct Levels:
    Rule rule
    const double* values
    Py_ssize_t count
    double* out  # a row of all samples for each level
    Py_ssize_t samples


QUANTILE_RULES = {
    "inverted_cdf": (INVERTED_CDF, 0, 0),
    "averaged_inverted_cdf": (AVERAGED_INVERTED_CDF, 0, 0),
    "closest_observation": (CLOSEST_OBSERVATION, 0, 0),
    "interpolated_inverted_cdf": (PLOTTING_POSITION, 0, 1),
    "hazen": (PLOTTING_POSITION, 0.5, 0.5),
    "weibull": (PLOTTING_POSITION, 0, 0),
    "linear": (LINEAR, 1, 1),
    "median_unbiased": (PLOTTING_POSITION, 1. / 3, 1. / 3),
    "normal_unbiased": (PLOTTING_POSITION, 3. / 8, 3. / 8),
    "lower": (LOWER, 1, 1),
    "higher": (HIGHER, 1, 1),
    "midpoint": (MIDPOINT, 1, 1),
    "nearest": (NEAREST, 1, 1),
}
MEDIAN_RULE = (MEDIAN, 0, 0)
RANK_RULE = (RANK, 0, 0)


cdef inline vec locate(
    const Samples* samples, const Rule* rule, double level, vec* pair
) noexcept nogil:
    """Set the positions of the two values around a quantile, and return the second's share."""
    # The arithmetic is in NumPy's order, so that rounding picks the same values.
    cdef vec n = samples.count
    cdef vec index = (n - 1.0) * level
    if rule.kind == RANK:
        index = n + level if level < 0 else vec(level)
        pair[0] = pair[1] = index
        return select((index >= 0.0) & (index < n), 0.0, NAN)
    if rule.kind in (MEDIAN, INVERTED_CDF, AVERAGED_INVERTED_CDF):
        straddle(samples, n * level, pair)
        return vec(0.0 if rule.kind == INVERTED_CDF else 0.5)
    if rule.kind == CLOSEST_OBSERVATION:
        index = nearest(n * level) - 1.0
    elif rule.kind == PLOTTING_POSITION:
        index = n * level + (rule.alpha + level * (1 - rule.alpha - rule.beta)) - 1.0
    elif rule.kind == LOWER:
        index = floor(index)
    elif rule.kind == HIGHER:
        index = -floor(-index)
    elif rule.kind == NEAREST:
        index = nearest(index)
    index = larger(index, 0.0)
    pair[0] = floor(index)
    pair[1] = -floor(-index)
    return vec(0.5) if rule.kind == MIDPOINT else index - pair[0]


cdef inline vec interpolate(vec low, vec high, vec share) noexcept nogil:
    cdef vec gap = high - low
    cdef vec value = select(share < 0.5, low + gap * share, high - gap * (1.0 - share))
    value = select(is_finite(gap), value, low * (1.0 - share) + high * share)
    return select(is_nan(share), NAN, select((share == 0.0) | (low == high), low, value))


cdef class Selection:
    """A task for threads: `selection(start, stop)` writes the quantiles of those samples.

    `levels` are flat float64, and `out` has a row for each. A result is NaN where its sample is
    invalid, empty, or too short for the rank. `first_invalid` is -1 if no sample is invalid.
    """

    cdef Data data
    cdef Levels levels
    cdef tuple arrays
    cdef readonly Py_ssize_t first_invalid

    def __init__(self, Data data, tuple rule, cnp.ndarray levels, cnp.ndarray out):
        self.data, self.arrays = data, (levels, out)
        self.levels.rule.kind, self.levels.rule.alpha, self.levels.rule.beta = rule
        self.levels.values = <const double*>cnp.PyArray_DATA(levels)
        self.levels.count = cnp.PyArray_SIZE(levels)
        self.levels.out = <double*>cnp.PyArray_DATA(out)
        self.levels.samples = data.source.count
        self.first_invalid = -1

    def __call__(self, Py_ssize_t start, Py_ssize_t stop):
        cdef Report report
        cdef Source room
        cdef const Source* source
        cdef bint finished = True
        memset(&report, 0, sizeof(report))
        with nogil:
            while finished and start < stop:
                source = self.data.source_at(start, &room)
                finished = select_range(
                    source, &self.levels, start, min(stop, source.count), &report
                )
                start = source.count
        if report.troubled[INVALID] and not 0 <= self.first_invalid < report.first_invalid:
            self.first_invalid = report.first_invalid


cdef inline bint write_quantiles(
    const Samples* samples, const Levels* levels, vec* slots, Report* report
) noexcept nogil:
    """Write the results of one group, with three slots for each level to work in."""
    cdef Py_ssize_t i
    cdef vec value
    cdef Column column = Column(levels.out, False)
    cdef Support anything = Support(-INFINITY, INFINITY, False)
    cdef vec* shares = slots + 2 * levels.count
    cdef int lanes = lanes_at(samples.source, samples.first)
    cdef mask valid = is_valid(samples, &anything, first_lanes(lanes))
    cdef mask wanted = valid & (samples.count > 0.0)
    if not all_of(valid):
        report_trouble(report, samples.first, first_lanes(lanes) & ~valid, vec(<double>INVALID))
    for i in range(levels.count):
        shares[i] = locate(samples, &levels.rule, levels.values[i], &slots[2 * i])
    if not select_at(samples, wanted, slots, 2 * levels.count):
        return False
    for i in range(levels.count):
        if levels.rule.kind == MEDIAN:
            value = midpoint(slots[2 * i], slots[2 * i + 1])
        else:
            value = interpolate(slots[2 * i], slots[2 * i + 1], shares[i])
        # Sorting does not tell the two zeros apart, so neither does the result.
        write_column(&column, samples.first, lanes, select(wanted, value + 0.0, NAN))
        column.data += levels.samples
    return True


cdef bint select_range(
    const Source* source, const Levels* levels, Py_ssize_t first, Py_ssize_t stop, Report* report
) noexcept nogil:
    cdef int group, groups
    cdef Workspace work
    cdef vec* slots = <vec*>allocate((3 * levels.count + 1) * sizeof(vec))
    cdef bint finished = slots != NULL
    cdef Surveyor surveyor
    plan_survey(&surveyor, source, 0, NULL)
    while finished and first < stop:
        groups = <int>((min(source.panel, stop - first) + LANES - 1) // LANES)
        survey(&surveyor, first, groups, &work)
        for group in range(groups):
            finished = finished and write_quantiles(&work.samples[group], levels, slots, report)
        first += source.panel
    free(slots)
    return finished


def select_quickly(x, tuple rule, double level):
    """Return one result for one short and valid sample in a plain array, and otherwise None."""
    cdef Source source
    cdef Report report
    cdef double found
    cdef Levels levels = Levels(Rule(rule[0], rule[1], rule[2]), &level, 1, &found, 1)
    if not start_small(&source, x, None, None, HELD_WORK, False):
        return None
    arrange(&source)
    memset(&report, 0, sizeof(report))
    if not select_range(&source, &levels, 0, 1, &report) or found != found:
        return None
    return float64_scalar(found)
