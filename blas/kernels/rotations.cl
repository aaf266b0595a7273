// Making plane rotations, on one work-item.

#if COMPLEX
kernel void rotg(global Stored* as, global Stored* bs, global StoredReal* cs, global Stored* ss,
                 long8 at) {
    const Value a = as[at.s0], b = bs[at.s1];
    const Real a_size = hypot(a.x, a.y), b_size = hypot(b.x, b.y);
    const Real norm = hypot(a_size, b_size);
    const Value phase = a_size == 0 ? real_value(1) : a / a_size;
    as[at.s0] = b_size == 0 ? a : phase * norm;
    cs[at.s2] = b_size == 0 ? 1 : a_size / norm;
    ss[at.s3] = b_size == 0 ? real_value(0) : times(phase, conjugate_if(true, b) / norm);
}
#else
kernel void rotg(global Stored* as, global Stored* bs, global Stored* cs, global Stored* ss,
                 long8 at) {
    const Real a = value_of(as[at.s0]), b = value_of(bs[at.s1]);
    const bool a_is_larger = fabs(a) > fabs(b);
    const Real r = b == 0 ? a : copysign(hypot(a, b), a_is_larger ? a : b);
    const Real c = b == 0 ? 1 : a / r;
    const Real s = b == 0 ? 0 : a == 0 ? 1 : b / r;
    as[at.s0] = stored_of(r);
    // This one number is enough to rebuild c and s.
    bs[at.s1] = stored_of(a_is_larger || b == 0 ? s : c == 0 ? 1 : 1 / c);
    cs[at.s2] = stored_of(c);
    ss[at.s3] = stored_of(s);
}

// The power of 4096 by whose square `weight` must be divided to come within the agreed range.
static INLINE Real rescale(Real* weight) {
    const Real unit = 4096, limit = unit * unit;
    Real factor = 1;
    while (*weight != 0 && isfinite(*weight) &&
           (fabs(*weight) >= limit || fabs(*weight) <= 1 / limit)) {
        const Real step = fabs(*weight) >= limit ? unit : 1 / unit;
        *weight *= 1 / (step * step);
        factor *= step;
    }
    return factor;
}

// The modified rotation of Lawson, Hanson, Kincaid and Krogh. `h` is h11, h21, h12, h22.
kernel void rotmg(global Stored* d1s, global Stored* d2s, global Stored* x1s,
                  global const Stored* y1s, global Stored* param, long8 at) {
    Real d1 = value_of(d1s[at.s0]), d2 = value_of(d2s[at.s1]), x1 = value_of(x1s[at.s2]);
    const Real y1 = value_of(y1s[at.s3]);
    const Real p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
    param += at.s4;
    if (d1 >= 0 && p2 == 0) {
        param[0] = stored_of(-2);
        return;
    }

    const bool keeps_order = fabs(q1) > fabs(q2);
    Real flag = keeps_order ? 0 : 1;
    Real4 h = keeps_order ? (Real4)(1, -y1 / x1, p2 / p1, 1) : (Real4)(p1 / p2, -1, 1, x1 / y1);
    const Real growth = h.s0 * h.s3 - h.s1 * h.s2;
    if (d1 < 0 || (keeps_order ? !(growth > 0) : q2 < 0)) {
        flag = -1;
        h = 0;
        d1 = d2 = x1 = 0;
    } else {
        const Real2 weights = (keeps_order ? (Real2)(d1, d2) : (Real2)(d2, d1)) / growth;
        d1 = weights.x;
        d2 = weights.y;
        const Real first = rescale(&d1), second = rescale(&d2);
        x1 = (keeps_order ? x1 : y1) * growth * first;
        h *= (Real4)(first, second, first, second);
        if (first != 1 || second != 1) flag = -1;
    }

    d1s[at.s0] = stored_of(d1);
    d2s[at.s1] = stored_of(d2);
    x1s[at.s2] = stored_of(x1);
    param[0] = stored_of(flag);
    if (flag != 0) param[1] = stored_of(h.s0), param[4] = stored_of(h.s3);
    if (flag != 1) param[2] = stored_of(h.s1), param[3] = stored_of(h.s2);
}
#endif
