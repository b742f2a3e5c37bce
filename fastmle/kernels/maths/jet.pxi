# Values with their first and second derivatives in two unknowns, so that a likelihood is
# differentiated once by hand however it is parametrized.


cdef struct Jet:
    vec value
    vec d0
    vec d1
    vec d00
    vec d01
    vec d11


cdef inline Jet jet_constant(vec value) noexcept nogil:
    cdef vec zero = vec(0.0)
    return Jet(value, zero, zero, zero, zero, zero)


cdef inline Jet jet_unknown(const vec* point, int k) noexcept nogil:
    cdef Jet jet = jet_constant(point[k])
    jet.d0, jet.d1 = vec(1.0 - k), vec(<double>k)
    return jet


cdef Jet jet_add(Jet a, vec factor, Jet b) noexcept nogil:
    """a + factor * b."""
    return Jet(
        multiply_add(factor, b.value, a.value),
        multiply_add(factor, b.d0, a.d0),
        multiply_add(factor, b.d1, a.d1),
        multiply_add(factor, b.d00, a.d00),
        multiply_add(factor, b.d01, a.d01),
        multiply_add(factor, b.d11, a.d11),
    )


cdef inline Jet jet_times(vec factor, Jet a) noexcept nogil:
    return jet_add(jet_constant(vec(0.0)), factor, a)


cdef Jet jet_product(Jet a, Jet b) noexcept nogil:
    return Jet(
        a.value * b.value,
        a.d0 * b.value + a.value * b.d0,
        a.d1 * b.value + a.value * b.d1,
        a.d00 * b.value + a.value * b.d00 + 2.0 * a.d0 * b.d0,
        a.d01 * b.value + a.value * b.d01 + (a.d0 * b.d1 + a.d1 * b.d0),
        a.d11 * b.value + a.value * b.d11 + 2.0 * a.d1 * b.d1,
    )


cdef Jet jet_apply(Jet a, vec value, vec first, vec second) noexcept nogil:
    """A function of `a`, given its value and two derivatives there."""
    return Jet(
        value,
        first * a.d0,
        first * a.d1,
        first * a.d00 + second * a.d0 * a.d0,
        first * a.d01 + second * a.d0 * a.d1,
        first * a.d11 + second * a.d1 * a.d1,
    )


cdef Jet jet_exp(Jet a) noexcept nogil:
    cdef vec value = exp(a.value)
    return jet_apply(a, value, value, value)


cdef inline void set_surface(Surface* surface, Jet jet) noexcept nogil:
    surface.value = jet.value
    surface.gradient[0], surface.gradient[1] = jet.d0, jet.d1
    surface.curvature[0][0] = -jet.d00
    surface.curvature[1][0] = -jet.d01
    surface.curvature[1][1] = -jet.d11


cdef vec jet_near(Jet a, vec step0, vec step1) noexcept nogil:
    """The value after a short step in the unknowns."""
    return a.value + (
        step0 * (a.d0 + 0.5 * step0 * a.d00 + step1 * a.d01) + step1 * (a.d1 + 0.5 * step1 * a.d11)
    )
