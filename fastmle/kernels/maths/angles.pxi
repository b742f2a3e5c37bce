# Angles: reduction to one turn, and the sine and cosine of half an angle, whose square and
# product give 1 - cos and sin without cancellation.

from libc.math cimport M_PI, atan2 as scalar_atan2, cos as scalar_cos, sin as scalar_sin

cdef extern from "vector.h" namespace "xsimd" nogil:
    vec arctangent "xsimd::atan2"(vec, vec)

cdef extern from *:
    # What M_PI leaves out of pi, in two parts.
    const double PI_ERROR "0x1.1a62633145c07p-53"
    const double PI_LAST_ERROR "(-0x1.f1976b7ed8fbcp-109)"

cdef enum:
    # Enough for float64, and for 25 digits if the first WIDE_SINE_TERMS have their errors too.
    SINE_TERMS = 12
    ALL_SINE_TERMS = 16
    WIDE_SINE_TERMS = 8

# The series of cos(a / 2) and of sin(a / 2) / a in a^2, and what rounding left out of each term.
cdef double[2][ALL_SINE_TERMS] HALF_ANGLE_SERIES, HALF_ANGLE_ERRORS


cdef void fill_half_angle_series():
    cdef int power
    cdef double term
    divisor = 1
    for power in range(2 * ALL_SINE_TERMS):
        term = 1 / divisor
        top, bottom = (<object>term).as_integer_ratio()
        HALF_ANGLE_SERIES[power & 1][power >> 1] = term
        HALF_ANGLE_ERRORS[power & 1][power >> 1] = (bottom - top * divisor) / (bottom * divisor)
        divisor *= 2 * (power + 1) * (-1 if power & 1 else 1)


fill_half_angle_series()


cdef struct HalfAngle:
    vec sine
    vec cosine


cdef inline HalfAngle halve(vec angle) noexcept nogil:
    """The sine and cosine of half an angle that is within half a turn of 0."""
    cdef HalfAngle half
    cdef vec square = angle * angle
    half.cosine = polynomial(square, HALF_ANGLE_SERIES[0], SINE_TERMS)
    half.sine = angle * polynomial(square, HALF_ANGLE_SERIES[1], SINE_TERMS)
    return half


cdef Wide wide_half_angle(Wide angle, bint sine) noexcept nogil:
    """One member of `halve`, to about 25 digits."""
    cdef int term
    cdef Wide square = wide_multiply(angle, angle)
    cdef Wide total = widen(vec(0.0))
    for term in range(ALL_SINE_TERMS - 1, WIDE_SINE_TERMS - 1, -1):
        total.value = multiply_add(total.value, square.value, HALF_ANGLE_SERIES[sine][term])
    for term in range(WIDE_SINE_TERMS - 1, -1, -1):
        total = accumulate(
            wide_multiply(total, square),
            wide(vec(HALF_ANGLE_SERIES[sine][term]), vec(HALF_ANGLE_ERRORS[sine][term])),
        )
    return wide_multiply(total, angle) if sine else exact_sum(total.value, total.error)


cdef inline vec whole_turns(vec angle) noexcept nogil:
    return multiply_add(angle, 0.5 / M_PI, 1.5 * TWO_TO_52) - 1.5 * TWO_TO_52


cdef inline vec wrap_roughly(vec angle) noexcept nogil:
    """Take off whole turns, with an error like that of rounding the angle."""
    return multiply_add(whole_turns(angle), -2.0 * M_PI, angle)


cdef Wide take_off_turns(Wide angle, vec turns) noexcept nogil:
    angle = wide_add(angle, exact_product(turns, vec(-2.0 * M_PI)))
    angle = wide_add(angle, exact_product(turns, vec(-2.0 * PI_ERROR)))
    return exact_sum(angle.value, angle.error - turns * (2.0 * PI_LAST_ERROR))


cdef inline Wide wrap_once(Wide angle) noexcept nogil:
    """Bring an angle of at most a turn and a half into [-pi, pi]."""
    cdef vec turns = select(angle.value > M_PI, 1.0, select(angle.value < -M_PI, -1.0, 0.0))
    return angle if all_of(turns == 0.0) else take_off_turns(angle, turns)


cdef Wide wrap(vec angle) noexcept nogil:
    """Bring any angle into [-pi, pi]."""
    cdef int lane
    cdef double[8] lanes
    if all_of(magnitude(angle) <= M_PI):
        return widen(angle)
    if any_of(magnitude(angle) > 1e15):
        # Only the C library has enough digits of pi for these.
        store(lanes, angle)
        for lane in range(<int>LANES):
            if abs(lanes[lane]) > 1e15:
                lanes[lane] = scalar_atan2(scalar_sin(lanes[lane]), scalar_cos(lanes[lane]))
        angle = load(&lanes[0])
    return wrap_once(
        take_off_turns(widen(angle), select(magnitude(angle) <= M_PI, 0.0, whole_turns(angle)))
    )


cdef vec turn_between(Wide start, Wide end) noexcept nogil:
    """The shorter turn from one wrapped angle to another."""
    return wrap_once(wide_add(end, wide(-start.value, -start.error))).value
