// Item i takes `rounds` steps, and `slope` more for each 1,024 items before it. Each step needs the
// one before, so a few items are bound by latency and many by arithmetic.
kernel void churn(global uint* state, uint rounds, uint slope) {
    const uint i = get_global_id(0);
    uint x = state[i];
    for (uint round = rounds + slope * (i >> 10); round > 0; --round) x = x * (2 * x + 1) + round;
    state[i] = x;
}
