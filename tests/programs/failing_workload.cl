kernel void mix(global const uint* in, global uint* out) {
    const size_t i = get_global_id(0);
    out[i] = 3 * in[i] + in[i == 0 ? 0 : i - 1];
}

kernel void bump(global uint* values) {
    values[get_global_id(0)] = 5 * values[get_global_id(0)] + get_group_id(0);
}

kernel void count(global const uint* values, global uint* bins) {
    atomic_inc(bins + values[get_global_id(0)] % 16);
}
