// Reductions in two stages: a partial result for each tile, and then their total. The order of the
// sums does not depend on which member took which tile.

static INLINE Real magnitude(Value x) {
    return fabs(parts_of(x).x) + fabs(parts_of(x).y);
}

#if defined NRM2
// Blue's method: the squares of small, medium and large numbers are summed apart, each at a scale
// at which 2^40 of them neither overflow nor vanish.
#if DOUBLE
constant Real small = 0x1p-511, small_scale = 0x1p600, large = 0x1p480, large_scale = 0x1p-544;
#else
constant Real small = 0x1p-63f, small_scale = 0x1p96f, large = 0x1p40f, large_scale = 0x1p-88f;
#endif
typedef Real4 Partial;

static INLINE Partial square_of(Real x) {
    const bool is_small = fabs(x)<small, is_large = fabs(x)> large;
    x *= is_small ? small_scale : is_large ? large_scale : 1;
    x *= x;
    return (Partial)(is_small ? x : 0, is_small || is_large ? 0 : x, is_large ? x : 0, 0);
}
static INLINE Partial partial_of(Value x, long i) {
    return COMPLEX ? square_of(parts_of(x).x) + square_of(parts_of(x).y) : square_of(parts_of(x).x);
}
static INLINE void write_result(global void* result, long at, Partial sums) {
    const Real lesser = hypot(sqrt(sums.x) * (1 / small_scale), sqrt(sums.y));
    const Real norm = hypot(lesser, sqrt(sums.z) * (1 / large_scale));
    ((global StoredReal*)result)[at] = stored_real_of(isnan(sums.y) ? sums.y : norm);
}

#elif defined DOT
typedef Value Partial;
static INLINE Partial partial_of(Value x, long i) {
    return x;
}
static INLINE void write_result(global void* result, long at, Partial sum) {
    ((global Stored*)result)[at] = stored_of(sum);
}

#elif defined SUM
typedef Real Partial;
static INLINE Partial partial_of(Value x, long i) {
    return ABSOLUTE ? magnitude(x) : parts_of(x).x + parts_of(x).y;
}
static INLINE void write_result(global void* result, long at, Partial sum) {
    ((global StoredReal*)result)[at] = stored_real_of(sum);
}

#elif defined FIND
typedef struct {
    long index;
    Real key;  // The greatest wins.
} Partial;

static INLINE Partial nothing(void) {
    const Partial none = {LONG_MAX, -INFINITY};
    return none;
}
static INLINE Partial partial_of(Value x, long i) {
    const Real key = SIGN * (ABSOLUTE || COMPLEX ? magnitude(x) : parts_of(x).x);
    const Partial own = {i, i == 0 && isnan(key) ? INFINITY : key};
    return own;
}
// A NaN in `b` loses both tests, and so never gets into `a`.
static INLINE Partial combined(Partial a, Partial b) {
    const bool takes_b = b.key > a.key || (b.key == a.key && b.index < a.index);
    const Partial best = {takes_b ? b.index : a.index, takes_b ? b.key : a.key};
    return best;
}
static INLINE void write_result(global void* result, long at, Partial best) {
    ((global INDEX*)result)[at] = best.index == LONG_MAX ? 0 : best.index;
}
#endif

#ifndef FIND
static INLINE Partial nothing(void) {
    return 0;
}
static INLINE Partial combined(Partial a, Partial b) {
    return a + b;
}
#endif

static INLINE Partial group_total(local Partial* shared, Partial own) {
    const uint id = get_local_id(0);
    shared[id] = own;
    UNROLLED for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride) shared[id] = own = combined(own, shared[id + stride]);
    }
    return own;
}

static INLINE Partial term(global const Stored* xs, Vector x, global const Stored* ys, Vector y,
                           long i) {
#ifdef DOT
    return times(vector_element(xs, x, i), vector_element(ys, y, i));
#else
    return partial_of(vector_element(xs, x, i), i);
#endif
}

// `sizes` has the vectors' and a tile's. With ONE_TILE, `out` is the result, and `at` its place.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce_tiles(
    long8 tiles, long2 sizes, global const Stored* xs, Vector x, global const Stored* ys, Vector y,
    global Partial* out, long at) {
    local Partial shared[GROUP];
    const long tile = tiles.s0 + get_group_id(0);
    const Range range = block_of((Range)(0, sizes.x), tile, sizes.y);
    const long id = get_local_id(0);
    Partial own = nothing();
    long first = range.x;
    for (; first + GROUP * ITEMS <= range.y; first += GROUP * ITEMS) {
        Partial terms[ITEMS];
        UNROLLED for (int item = 0; item < ITEMS; ++item) terms[item] =
            term(xs, x, ys, y, first + item * GROUP + id);
        UNROLLED for (int item = 0; item < ITEMS; ++item) own = combined(own, terms[item]);
    }
    for (; first < range.y; first += GROUP) {
        if (first + id < range.y) own = combined(own, term(xs, x, ys, y, first + id));
    }
    own = group_total(shared, own);
    if (id != 0) return;
    if (ONE_TILE)
        write_result(out, at, own);
    else
        out[tile] = own;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce_partials(
    long count, global const Partial* partials, global Partial* result, long at) {
    local Partial shared[GROUP];
    Partial own = nothing();
    for (int i = get_local_id(0); i < count; i += GROUP) own = combined(own, partials[i]);
    own = group_total(shared, own);
    if (get_local_id(0) == 0) write_result(result, at, own);
}
