// Half-precision GEMM on packed factors with Hopper's warp-group instructions, which NVIDIA's
// OpenCL compiler refuses. So Clang turns this into PTX when Yoke is built: see HopperKernel.cmake.
//
// Two groups of four warps each multiply 256 rows by 64 columns. One more warp has whole stages
// copied. A slot's `full` barrier opens when its bytes have come, and its `free` one when every
// multiplying warp has done with them.

#define LEFT_BYTES (ROWS * DEPTH * 2)
#define SLOT_BYTES ((ROWS + COLUMNS) * DEPTH * 2)

static INLINE void await_phase(uint barrier_address, uint parity) {
    uint is_open;
    do {
        __asm__ volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
            "selp.u32 %0, 1, 0, p; }"
            : "=r"(is_open)
            : "r"(barrier_address), "r"(parity)
            : "memory");
    } while (!is_open);
}

static INLINE void start_bulk_copy(uint target, global const Packed* source, uint bytes,
                                   uint full) {
    __asm__ volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(target),
        "l"((ulong)source), "r"(bytes), "r"(full)
        : "memory");
}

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
    const uint full = (uint)(size_t)barriers, free = full + 8 * STAGES;
    if (id < 2 * STAGES) {
        __asm__ volatile(
            "mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(full +
                                                                                           8 * id),
            "r"(id < STAGES ? 1 : THREADS / 32)
            : "memory");
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id >= THREADS) {
        left_strips += place_of_strip(p, tile.x, get_num_groups(0), ROWS);
        right_strips += place_of_strip(p, tile.y, get_num_groups(1), COLUMNS);
        for (uint step = 0; id == THREADS && step < count; ++step) {
            const uint slot = step % STAGES;
            const long stage = stages.x + step;
            await_phase(free + 8 * slot, step / STAGES % 2 ^ 1);
            __asm__ volatile(
                "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full + 8 * slot),
                "r"(SLOT_BYTES)
                : "memory");
            const uint target = slots + slot * SLOT_BYTES;
            start_bulk_copy(target, left_strips + stage * STAGE_ITEMS(ROWS), LEFT_BYTES,
                            full + 8 * slot);
            start_bulk_copy(target + LEFT_BYTES, right_strips + stage * STAGE_ITEMS(COLUMNS),
                            SLOT_BYTES - LEFT_BYTES, full + 8 * slot);
        }
        return;
    }

    Real sums[HELD_COLUMNS][RUNS][RUN];
    clear(sums);
    _Pragma("unroll 1") for (uint step = 0; step < count; ++step) {
        const uint left = slots + step % STAGES * SLOT_BYTES;
        await_phase(full + 8 * (step % STAGES), step / STAGES % 2);
        start_multiplying(left, left + LEFT_BYTES + id / 128 * (64 * DEPTH * 2), sums);
        __asm__ volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (step > 0 && lane() == 0) {
            __asm__ volatile(
                "mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(free + 8 * ((step - 1) % STAGES))
                : "memory");
        }
    }
    __asm__ volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS::"memory");
    write_tile(cs, p.c, rows, columns, alpha, beta, sums);
}
