// Each kernel records, for every work-item, queries that it reaches in a different way.

#define SLOTS 32

// The first word holds the launch's offset, so that finding a record asks nothing that changes.
global ulong* record(global ulong* out) {
    const size_t x = get_global_id(0) - out[0];
    const size_t y = get_work_dim() > 1 ? get_global_id(1) - out[0] : 0;
    const size_t z = get_work_dim() > 2 ? get_global_id(2) - out[0] : 0;
    return out + SLOTS * (1 + x + 12 * (y + 6 * z));
}

kernel void direct(global ulong* out) {
    global ulong* slot = record(out);
    // The bound comes from memory and passes the last dimension.
    for (uint d = 0; d < out[1]; ++d) {
        *slot++ = get_group_id(d);
        *slot++ = get_num_groups(d);
        *slot++ = get_global_size(d);
        *slot++ = get_global_offset(d);
        *slot++ = get_local_id(d);
    }
    *slot = get_global_linear_id();
}

#define QUERY(name) get_##name
#define APPLY(f, x) f(x)
#define DEFINE_GETTER(name, value) size_t name(void) { return value; }

size_t later(void);
size_t later();
DEFINE_GETTER(generated, QUERY(num_groups)(0))
inline size_t nested(uint d) { return later() * 100 + generated() + get_group_id(d); }
size_t later(
    void
) { return APPLY(get_global_size, 0); }

#define OVERLOAD __attribute__((overloadable))
size_t OVERLOAD pick(int d) { return get_group_id(d); }
size_t OVERLOAD pick(int d, ulong8 v) { return d + v.s1; }
size_t OVERLOAD pick(float f) { return 77; }
size_t OVERLOAD min(int a, int b, int c) { return min(a, b) + get_num_groups(c); }

constant size_t unevaluated = sizeof(later()) + sizeof(get_group_id(0));

kernel void indirect(global ulong* out) {
    size_t generated(void);
    const int yoke_share = 3, yoke1_get_group_id = 4, ulong8 = 5;
    const size_t listed[] = {nested(get_group_id(0) % 2), (get_group_id)(0), ((generated))()};
    global ulong* slot = record(out);
    for (int i = 0; i < 3; ++i) *slot++ = listed[i];
    *slot++ = pick(0) + pick(1.f) + pick(1, (ulong)2) + min(1, 2, 0);
    *slot++ = as_uint((int)get_group_id(0)) + yoke_share + yoke1_get_group_id + ulong8;
    *slot++ = unevaluated;
}

kernel void calls_kernel(global ulong* out) { indirect(out); }

kernel void offset_only(global ulong* out) { *record(out) = get_global_id(0) + get_local_size(0); }
