FROM_SLEEF(sin, u35)
FROM_SLEEF(cos, u35)
FROM_SLEEF(tan, u35)
FROM_SLEEF(asin, u35)
FROM_SLEEF(acos, u35)
FROM_SLEEF(atan, u35)

T sleef_atan2(T, T) MATH(atan2, u35);
T atan2(T y, T x) { return sleef_atan2(y, x); }

T sincos(T x) { return sin(x); }
T sincos_stored(T x) { return cos(x); }

// Dividing by pi adds error, so these start from SLEEF's closer versions.
T close_asin(T) MATH(asin, u10);
T close_acos(T) MATH(acos, u10);
T close_atan(T) MATH(atan, u10);
T close_atan2(T, T) MATH(atan2, u10);

T asinpi(T x) { return close_asin(x) / PI; }
T acospi(T x) { return close_acos(x) / PI; }
T atanpi(T x) { return close_atan(x) / PI; }
T atan2pi(T y, T x) { return close_atan2(y, x) / PI; }

// SLEEF's versions of these take small arguments only, and give other signs to zero.
T sleef_sinpi(T) MATH(sinpi, u05);
T sleef_cospi(T) MATH(cospi, u05);

static T within_one_turn(T half_turns) { return half_turns - 2 * rint(half_turns / 2); }

T sinpi(T x) {
    const T sine = sleef_sinpi(within_one_turn(x));
    return choose(sine == 0, copysign(0, x), sine);
}

T cospi(T x) {
    const T cosine = sleef_cospi(within_one_turn(x));
    return choose(cosine == 0, 0, cosine);
}

T tanpi(T x) { return sinpi(x) / cospi(x); }
