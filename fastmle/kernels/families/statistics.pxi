# The plain statistics of fastmle.stats, which run like families that have no likelihood.


cdef inline unsigned mean_needs(const Request* _request) noexcept nogil:
    return MEAN


cdef inline void give_mean(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.values.mean.value


cdef inline unsigned spread_needs(const Request* _request) noexcept nogil:
    return SPREAD


cdef inline vec plain_variance(const Moments* moments) noexcept nogil:
    return moments.variance * moments.unit * moments.unit


cdef inline void give_moments(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.values.mean.value
    fit.params[1] = plain_variance(&data.values)
    fit.params[2] = fit.params[1] + fit.params[0] * fit.params[0]


cdef inline unsigned mean_log_needs(const Request* _request) noexcept nogil:
    return LOG_MEAN


cdef inline void give_mean_log(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.logs.mean.value


cdef inline unsigned no_needs(const Request* _request) noexcept nogil:
    return 0


cdef inline void give_extremes(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.low
    fit.params[1] = data.high


cdef void give_lmoments(const Summary* _data, Fitting* fit) noexcept nogil:
    cdef LMoments found = find_lmoments(fit.samples, fit.active, True)
    fit.params[0], fit.params[1], fit.params[2] = found.mean, found.scale, found.skewness


cdef bint express_mean(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, mean_needs, give_mean, 1, 0b1)


cdef bint express_moments(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, spread_needs, give_moments, 3, 0b111)


cdef bint express_mean_log(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, mean_log_needs, give_mean_log, 1, 0b1)


cdef bint express_extremes(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, no_needs, give_extremes, 2, 0b11)


register("lmoments", (), no_needs, give_lmoments)
register("mean", (), mean_needs, give_mean, express_mean)
register("moments", (), spread_needs, give_moments, express_moments)
register("mean_log", (), mean_log_needs, give_mean_log, express_mean_log)
register("extremes", (), no_needs, give_extremes, express_extremes)
