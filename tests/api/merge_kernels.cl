#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define ID get_global_id(0)

/* Each item's value differs from zero in a byte of its own, so that any mixture shows. */
ulong mark_of(size_t item) {
    return 1UL << (item / 16 % 8 * 8);
}

kernel void race(global ulong* out, global const uint* index) {
    out[index[ID]] = mark_of(ID);
}

kernel void race_with_bytes(global ulong* out, global const uint* index, uint bytes_at) {
    out[index[ID]] = mark_of(ID);
    ((global uchar*)out)[bytes_at + index[ID]] = 7;
}

kernel void scatter(global uint* out, global const uint* index, uint base) {
    out[index[ID]] = base + ID;
}

kernel void visit_neighbours(global int* level, global const uint* next, int depth,
                             global char* changed) {
    if (level[ID] != depth) return;
    for (int i = 0; i < 2; ++i) {
        const uint node = next[2 * ID + i];
        if (level[node] < 0) {
            level[node] = depth + 1;
            *changed = 1;
        }
    }
}

kernel void tally(global const int* in, global int* extremes, global ulong* sum) {
    atomic_min(extremes, in[ID]);
    atomic_max(extremes + 1, in[ID]);
    atomic_dec(extremes + 2);
    atom_add(sum, (ulong)ID << 28);
}

/* `state` shows whether a replay started from the first values. */
kernel void search(global uint* state, uint wanted, global uint* count, global uint* hits) {
    if (state[ID]++ == wanted) hits[atomic_inc(count)] = ID;
}

/* The lock is as it was after each share, so only the total shows that they met. */
kernel void add_under_lock(global int* lock, global uint* total, global const uint* index,
                           global uint* got_lock) {
    if (get_local_id(0) != 0 || atomic_cmpxchg(lock, 0, 1) != 0) return;
    total[index[0]] += 1;
    got_lock[get_group_id(0)] = 1;
    atomic_xchg(lock, 0);
}
