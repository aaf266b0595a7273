// GEMM on packed factors, with STAGES - 1 stages on their way to local memory at any time.

#if NVIDIA >= 80
static INLINE void start_copy(local uint4* target, global const uint4* source) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)target),
                     "l"((ulong)source)
                     : "memory");
}
static INLINE void close_copies(void) {
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}
static INLINE void await_oldest_copies(void) {
    __asm__ volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
}
#else
static INLINE void start_copy(local uint4* target, global const uint4* source) {
    *target = *source;
}
static INLINE void close_copies(void) {}
static INLINE void await_oldest_copies(void) {}
#endif

static INLINE void copy_stage(local uint4* target, global const uint4* source, uint chunks) {
    const uint id = get_local_id(0);
    UNROLLED for (uint i = 0; i < chunks; i += THREADS) {
        if (i + THREADS <= chunks || i + id < chunks) start_copy(target + id + i, source + id + i);
    }
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_packed(
    PRODUCT_PARAMETERS, global const Packed* left_strips, global const Packed* right_strips) {
    local uint4 left[STAGES][STAGE_CHUNKS(ROWS)];
    local uint4 right[STAGES][STAGE_CHUNKS(COLUMNS)];
    SELECT_FROM_BATCH(get_group_id(2));
    const uint2 tile = own_tile(p);
    const Range rows = block_of(rows_of(p, tiles), tile.x, ROWS / PARTS);
    const Range columns = block_of(columns_of(p, tiles), tile.y, COLUMNS);
    if (rows.x >= rows.y || columns.x >= columns.y || !has_work(p, rows, columns)) return;

    const int2 stages = stages_in(p, depth_of(p, rows, columns));
    global const uint4* next_left =
        (global const uint4*)(left_strips + place_of_strip(p, tile.x, get_num_groups(0), ROWS)) +
        (long)stages.x * STAGE_CHUNKS(ROWS);
    global const uint4* next_right =
        (global const uint4*)(right_strips +
                              place_of_strip(p, tile.y, get_num_groups(1), COLUMNS)) +
        (long)stages.x * STAGE_CHUNKS(COLUMNS);
    Real sums[HELD_COLUMNS][RUNS][RUN];
    clear(sums);

    int to_copy = stages.y - stages.x;
    uint slot = 0;
#define COPY_NEXT_STAGE(into)                                       \
    if (to_copy-- > 0) {                                            \
        copy_stage(left[into], next_left, STAGE_CHUNKS(ROWS));      \
        copy_stage(right[into], next_right, STAGE_CHUNKS(COLUMNS)); \
    }                                                               \
    close_copies();                                                 \
    next_left += STAGE_CHUNKS(ROWS);                                \
    next_right += STAGE_CHUNKS(COLUMNS)

    UNROLLED for (int early = 0; early < STAGES - 1; ++early) {
        COPY_NEXT_STAGE(early);
    }
    _Pragma("unroll 1") while (to_copy > 1 - STAGES) {
        await_oldest_copies();
        barrier(CLK_LOCAL_MEM_FENCE);
        COPY_NEXT_STAGE(slot == 0 ? STAGES - 1 : slot - 1);
        multiply_stage((local Packed*)left[slot], (local Packed*)right[slot], sums);
        slot = slot == STAGES - 1 ? 0 : slot + 1;
    }
    write_tile(cs, p.c, rows, columns, alpha, beta, sums);
}
