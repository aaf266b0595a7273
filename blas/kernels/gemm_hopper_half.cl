// Half-precision GEMM on a ring of stages, with Hopper's warp-group instructions. Two groups of four
// warps each multiply 256 rows by 64 columns. One more warp has the stages copied.

// Lines of 128 bytes, swizzled, with 1,024 bytes from one set of eight to the next.
static INLINE ulong descriptor_of(uint address) {
    return (address & 0x3FFFF) >> 4 | 1UL << 16 | 64UL << 32 | 1UL << 62;
}

#define FOUR(r, i) \
    "+f"(sums[0][r][i]), "+f"(sums[0][r][i + 1]), "+f"(sums[1][r][i]), "+f"(sums[1][r][i + 1])
#define SIXTEEN(r) FOUR(r, 0), FOUR(r, 2), FOUR(r, 4), FOUR(r, 6)
#define ALL_SUMS \
    SIXTEEN(0), SIXTEEN(1), SIXTEEN(2), SIXTEEN(3), SIXTEEN(4), SIXTEEN(5), SIXTEEN(6), SIXTEEN(7)
#define TEN(tens)                                                                         \
    "%" tens "0,%" tens "1,%" tens "2,%" tens "3,%" tens "4,%" tens "5,%" tens "6,%" tens \
    "7,%" tens "8,%" tens "9,"

static INLINE void start_multiplying(uint left, uint right, Real sums[HELD_COLUMNS][RUNS][RUN]) {
    __asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLLED for (int k = 0; k < DEPTH; k += 16) {
        __asm__ volatile(
            "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" TEN("") TEN("1") TEN("2")
                TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9") TEN("10")
                    TEN("11") "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, 0, 0;"
            : ALL_SUMS
            : "l"(descriptor_of(right + 2 * k)), "l"(descriptor_of(left + 2 * k)));
    }
    __asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

kernel void gemm_hopper(PRODUCT_PARAMETERS, global const Packed* left_strips,
                        global const Packed* right_strips) {
    local uint4 memory[(STAGES * SLOT_BYTES + 1024) / 16];
    local ulong barriers[2 * STAGES];
    SELECT_FROM_BATCH(get_group_id(2));
    const uint2 tile = own_tile(p);
    const Range rows = block_of(rows_of(p, tiles), tile.x, ROWS);
    const Range columns = block_of(columns_of(p, tiles), tile.y, COLUMNS);
    if (rows.x >= rows.y || columns.x >= columns.y || !has_work(p, rows, columns)) return;
    const int2 stages = stages_in(p, depth_of(p, rows, columns));
    const uint count = stages.y - stages.x, id = get_local_id(0);

    const uint slots = ((uint)(size_t)memory + 1023) & ~1023u;
    const Ring ring = open_ring(slots, barriers, p, tile, stages.x, left_strips, right_strips);
    if (id >= THREADS) {
        for (uint step = 0; id == THREADS && step < count; ++step) request_stage(ring, step);
        return;
    }

    Real sums[HELD_COLUMNS][RUNS][RUN];
    clear(sums);
    _Pragma("unroll 1") for (uint step = 0; step < count; ++step) {
        const uint left = slots + step % STAGES * SLOT_BYTES;
        await_stage(ring, step);
        start_multiplying(left, left + LEFT_BYTES + id / 128 * (64 * DEPTH * 2), sums);
        __asm__ volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (step > 0) release_stage(ring, step - 1);
    }
    __asm__ volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS::"memory");
    write_tile(cs, p.c, rows, columns, alpha, beta, sums);
}
