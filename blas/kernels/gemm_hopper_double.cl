// Double-precision GEMM on a ring of stages. A warp more for the copies would leave the others too
// few registers, so the first work-item asks for them, into a slot that the slowest warp has left.

#define AHEAD (STAGES - 2)

kernel void gemm_hopper(PRODUCT_PARAMETERS, global const Packed* left_strips,
                        global const Packed* right_strips) {
    local uint4 memory[STAGES][SLOT_BYTES / 16] __attribute__((aligned(128)));
    local ulong barriers[2 * STAGES];
    SELECT_FROM_BATCH(get_group_id(2));
    const uint2 tile = own_tile(p);
    const Range rows = block_of(rows_of(p, tiles), tile.x, ROWS / PARTS);
    const Range columns = block_of(columns_of(p, tiles), tile.y, COLUMNS);
    if (rows.x >= rows.y || columns.x >= columns.y || !has_work(p, rows, columns)) return;
    const int2 stages = stages_in(p, depth_of(p, rows, columns));
    const uint count = stages.y - stages.x, id = get_local_id(0);
    const Ring ring = open_ring((uint)(size_t)memory, barriers, p, tile, stages.x, left_strips, right_strips);

    for (uint step = 0; id == 0 && step < min(count, (uint)AHEAD); ++step) request_stage(ring, step);
    Real sums[HELD_COLUMNS][RUNS][RUN];
    clear(sums);
    _Pragma("unroll 1") for (uint step = 0; step < count; ++step) {
        if (id == 0 && step + AHEAD < count) request_stage(ring, step + AHEAD);
        await_stage(ring, step);
        __asm__ volatile("bar.warp.sync -1;" ::: "memory");
        local const Packed* left = (local const Packed*)memory[step % STAGES];
        multiply_stage(left, left + STAGE_ITEMS(ROWS), sums);
        __asm__ volatile("bar.warp.sync -1;" ::: "memory");
        release_stage(ring, step);
    }
    write_tile(cs, p.c, rows, columns, alpha, beta, sums);
}
