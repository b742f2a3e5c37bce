# The one solver for equations in a single positive unknown.

cdef enum:
    MAX_ITERATIONS = 200


cdef struct Tangent:
    vec value  # positive below the root, negative above it
    vec slope  # the derivative in the logarithm of the unknown


ctypedef Tangent (*Equation)(vec unknown, mask active, void* context) noexcept nogil


cdef inline vec grow(vec x, vec step) noexcept nogil:
    """x * exp(step) to third order in the step, and by a factor of at most 39 either way."""
    step = clamp(step, vec(-1.9), vec(1.9))
    return x * ((2.0 + step) / (2.0 - step))


cdef inline Tangent log_mismatch(vec value, vec slope, vec target) noexcept nogil:
    """Restate value = target so that it is almost linear for a value that falls like a power."""
    cdef Tangent tangent
    tangent.value = 2.0 * (value - target) / (value + target)
    tangent.slope = slope / value
    return tangent


cdef inline Tangent halley_mismatch(vec value, vec slope, vec bend) noexcept nogil:
    """Restate value = 1, for a value that rises like a power, so that the error falls by cubes.

    `slope` and `bend` are its first two derivatives in the logarithm of the unknown.
    """
    cdef Tangent tangent
    cdef vec power = slope / value
    tangent.value = 2.0 * (1.0 - value) / (1.0 + value)
    if any_of(value > 4.0):
        tangent.value = select(value > 4.0, -log(value), tangent.value)
    cdef vec correction = 0.5 * tangent.value * (bend / slope - power)
    tangent.slope = -(power + clamp(correction, -0.5 * power, power))
    return tangent


cdef inline vec find_root(
    Equation equation, void* context, vec start, mask active, double last_step
) noexcept nogil:
    """Solve by Newton steps in the logarithm, kept inside a bracket; NaN where that fails.

    A lane stops for good after a relative step below `last_step`, which leaves an error of about
    its square. So no lane's answer depends on how long its neighbours take.
    """
    cdef Tangent tangent
    cdef vec step, proposal
    cdef mask done, inside
    cdef vec x = start
    cdef vec root = vec(NAN)
    cdef vec low = vec(0.0)
    cdef vec high = vec(INFINITY)
    cdef int _iteration
    for _iteration in range(MAX_ITERATIONS):
        if not any_of(active):
            break
        tangent = equation(x, active, context)
        active = active & ~is_nan(tangent.value)
        low = select(tangent.value > 0.0, x, low)
        high = select(tangent.value < 0.0, x, high)
        step = select(
            tangent.slope < 0.0,
            -tangent.value / tangent.slope,
            select(tangent.value > 0.0, 2.0, -2.0),
        )
        step = select(tangent.value == 0.0, 0.0, step)
        proposal = grow(x, step)
        done = magnitude(step) < last_step
        inside = done | ((proposal > low) & (proposal < high))
        if any_of(active & ~inside):
            proposal = select(inside, proposal, sqrt(low) * sqrt(high))
            done = done | (low > high * (1.0 - 1e-14))
        root = select(active & done, proposal, root)
        active = active & ~done
        x = select(active, proposal, x)
    return root


ctypedef vec (*Falling)(vec unknown) noexcept nogil


cdef struct Level:
    Falling function
    vec target


cdef Tangent level_equation(vec unknown, mask _active, void* context) noexcept nogil:
    """function(unknown) = target for a `Level` whose function is positive, cheap and falling."""
    cdef Level* level = <Level*>context
    cdef vec value = level.function(unknown)
    cdef vec slope = (level.function(unknown * (1.0 + 1e-6)) - value) * 1e6
    return log_mismatch(value, slope, level.target)
