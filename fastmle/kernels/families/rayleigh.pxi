from libc.math cimport M_2_SQRTPI, M_SQRT1_2

cdef enum:
    ROOT_MEAN_SQUARE


cdef inline void square_term(const Point* point, const vec* _arguments, vec* out) noexcept nogil:
    out[0] = point.x * point.x


cdef void sum_squares(const Tile* tile, const Arguments* _arguments, Sums* sums) noexcept nogil:
    fold(tile, square_term, NULL, sums, SUM_OWN, 1)


cdef void stream_squares(const Stream* stream, bint single, Sums* out) noexcept nogil:
    stream_term(stream, square_term, single, out)


cdef vec careful_root_mean_square(const Samples* samples, mask wanted) noexcept nogil:
    cdef Sums sums
    cdef vec[2] arguments
    cdef vec unit = working_unit(samples.survey.low, samples.survey.high)
    arguments[0], arguments[1] = 1.0 / unit, vec(0.0)
    scan(samples, sum_scaled, arguments, 2, wanted, &sums)
    return sqrt(mean_at(samples, &sums, 1)) * unit


cdef void finish_squares(const Samples* samples, mask active, Summary* data) noexcept nogil:
    cdef vec square = mean_at(samples, samples.survey, SUM_OWN)
    cdef vec root = sqrt(square)
    cdef mask wanted = active & ~((square > SMALLEST_SAFE) & (square < INFINITY))
    if any_of(wanted):
        root = select(wanted, careful_root_mean_square(samples, wanted), root)
    data.own[ROOT_MEAN_SQUARE] = smaller(root, data.high)


cdef void pool_squares(
    const Summary* a, const Summary* b, const vec* shares, Summary* whole
) noexcept nogil:
    cdef vec root = blend_roots(shares, a.own[ROOT_MEAN_SQUARE], b.own[ROOT_MEAN_SQUARE])
    whole.own[ROOT_MEAN_SQUARE] = smaller(root, whole.high)


cdef unsigned SQUARES = register_statistic(
    ("root_mean_square",), OwnStatistic(sum_squares, stream_squares, finish_squares, pool_squares)
)


cdef inline unsigned rayleigh_needs(const Request* request) noexcept nogil:
    cdef unsigned needs = MEAN if request.method == MOMENTS else SQUARES << OWN_SHIFT
    return needs | (SQUARES << OWN_SHIFT | LOG_MEAN if request.loglik else 0)


cdef inline void solve_rayleigh(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec ratio
    if fit.request.free and fit.request.method == MOMENTS:
        fit.params[0] = data.values.mean.value * (M_2_SQRTPI * M_SQRT1_2)
    elif fit.request.free:
        fit.params[0] = data.own[ROOT_MEAN_SQUARE] * M_SQRT1_2
    if fit.request.loglik:
        ratio = data.own[ROOT_MEAN_SQUARE] / fit.params[0]
        fit.loglik = data.logs.mean.value - 2.0 * log(fit.params[0]) - 0.5 * ratio * ratio


cdef bint express_rayleigh(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, rayleigh_needs, solve_rayleigh, 1, 0b1)


register("rayleigh", ("mle", "moments"), rayleigh_needs, solve_rayleigh, express_rayleigh)
