// Packed stages that Hopper's copy engine brings into a ring of slots. NVIDIA's OpenCL compiler refuses
// its instructions and so much local memory, so Clang makes the PTX: see HopperKernels.cmake.
//
// A slot's `full` barrier opens when its bytes have come, and its `free` one when every multiplying
// warp has done with them. So the warps need not keep in step.

#define LEFT_BYTES (STAGE_CHUNKS(ROWS) * 16)
#define SLOT_BYTES (LEFT_BYTES + STAGE_CHUNKS(COLUMNS) * 16)

typedef struct {
    uint slots, full, free;  // Addresses in local memory.
    global const Packed *left, *right;
} Ring;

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

// The whole group must call it. There are 2 * STAGES barriers.
static INLINE Ring open_ring(uint slots, local ulong* barriers, Product p, uint2 tile, long first_stage,
                             global const Packed* left_strips, global const Packed* right_strips) {
    const uint id = get_local_id(0), full = (uint)(size_t)barriers;
    if (id < 2 * STAGES) {
        __asm__ volatile(
            "mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(full + 8 * id),
            "r"(id < STAGES ? 1 : THREADS / 32)
            : "memory");
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const Ring ring = {
        slots, full, full + 8 * STAGES,
        left_strips + place_of_strip(p, tile.x, get_num_groups(0), ROWS) + first_stage * STAGE_ITEMS(ROWS),
        right_strips + place_of_strip(p, tile.y, get_num_groups(1), COLUMNS) + first_stage * STAGE_ITEMS(COLUMNS)};
    return ring;
}

// By one work-item.
static INLINE void request_stage(Ring ring, uint step) {
    const uint slot = step % STAGES, full = ring.full + 8 * slot, target = ring.slots + slot * SLOT_BYTES;
    await_phase(ring.free + 8 * slot, step / STAGES % 2 ^ 1);
    __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full), "r"(SLOT_BYTES)
                     : "memory");
    start_bulk_copy(target, ring.left + (long)step * STAGE_ITEMS(ROWS), LEFT_BYTES, full);
    start_bulk_copy(target + LEFT_BYTES, ring.right + (long)step * STAGE_ITEMS(COLUMNS),
                    SLOT_BYTES - LEFT_BYTES, full);
}

static INLINE void await_stage(Ring ring, uint step) {
    await_phase(ring.full + 8 * (step % STAGES), step / STAGES % 2);
}

// By each multiplying warp, once all of it has done.
static INLINE void release_stage(Ring ring, uint step) {
    if (get_local_id(0) % 32 != 0) return;
    __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(ring.free + 8 * (step % STAGES))
                     : "memory");
}
