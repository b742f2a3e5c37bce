# The plain statistics of fastmle.stats, which run like families that have no likelihood.


cdef unsigned mean_needs(const Request* _request) noexcept nogil:
    return MEAN


cdef void give_mean(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.values.mean.value


cdef unsigned spread_needs(const Request* _request) noexcept nogil:
    return SPREAD


cdef inline vec plain_variance(const Moments* moments) noexcept nogil:
    return moments.variance * moments.unit * moments.unit


cdef void give_moments(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.values.mean.value
    fit.params[1] = plain_variance(&data.values)
    fit.params[2] = fit.params[1] + fit.params[0] * fit.params[0]


cdef unsigned mean_log_needs(const Request* _request) noexcept nogil:
    return LOG_MEAN


cdef void give_mean_log(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.logs.mean.value


cdef unsigned no_needs(const Request* _request) noexcept nogil:
    return 0


cdef void give_extremes(const Summary* data, Fitting* fit) noexcept nogil:
    fit.params[0] = data.low
    fit.params[1] = data.high


cdef void give_lmoments(const Summary* _data, Fitting* fit) noexcept nogil:
    cdef LMoments found = find_lmoments(fit.samples, fit.active, True)
    fit.params[0], fit.params[1], fit.params[2] = found.mean, found.scale, found.skewness


register("lmoments", (), no_needs, give_lmoments)
register("mean", (), mean_needs, give_mean)
register("moments", (), spread_needs, give_moments)
register("mean_log", (), mean_log_needs, give_mean_log)
register("extremes", (), no_needs, give_extremes)
