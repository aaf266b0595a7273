// The result depends on the order of the steps, so a lost or swapped launch shows.
void advance(global uint* state, int n, uint step) {
    const int i = get_global_id(0);
    if (i < n) state[i] = state[i] * 1664525u + step;
}

// One name a workload keeps their entries in a profile apart.
kernel void tiny_queued(global uint* state, int n, uint step) { advance(state, n, step); }
kernel void tiny_finish(global uint* state, int n, uint step) { advance(state, n, step); }
kernel void tiny_read(global uint* state, int n, uint step) { advance(state, n, step); }
