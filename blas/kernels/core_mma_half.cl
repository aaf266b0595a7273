// A core, as core_fma.cl describes, for NVIDIA's tensor cores on half-precision factors, with sums
// in single precision. A warp has ITEM_ROWS by ITEM_COLUMNS sums, multiples of 32 and of 16.
// The instruction's M is our columns and its N our rows.

#define RUN 8
#define RUNS (ITEM_ROWS / 32)
#define HELD_COLUMNS (ITEM_COLUMNS / 8)
#define DOWN (ROWS / ITEM_ROWS)

#define PACKS_HALVES 1
typedef ushort Packed;

static INLINE Packed packed_of(Real x) {
    return stored_of(x);
}

#define STAGE_ITEMS(extent) ((extent)*DEPTH)

// Eight lines that are read together go to different banks. At a DEPTH of 64 this is the
// hardware's own 128-byte swizzle.
static INLINE uint place_in_line(uint line, uint k) {
    return line * DEPTH + (k ^ (line * DEPTH / 64 % (DEPTH / 8) * 8));
}

// The left factor's rows are shuffled, so that a lane's eight sums are neighbours in c.
static INLINE uint place_in_stage(uint row, uint k, uint extent, bool is_left) {
    return place_in_line(is_left ? (row & ~30u) | (row & 6) << 2 | (row & 24) >> 2 : row, k);
}

static INLINE uint lane(void) {
    return (uint)get_local_id(0) % 32;
}
static INLINE uint first_row(void) {
    return (uint)get_local_id(0) / 32 % DOWN * ITEM_ROWS;
}
static INLINE uint first_column(void) {
    return (uint)get_local_id(0) / 32 / DOWN * ITEM_COLUMNS;
}

static INLINE int row_of_run(int run) {
    return first_row() + run * 32 + lane() % 4 * 8;
}
static INLINE int held_column(int c) {
    return first_column() + c * 8 + lane() / 4;
}

// Sixteen lines by sixteen steps, as four matrices of 8 by 8: the lines' halves, for each half of
// the steps. `first_line` is a multiple of 16.
static INLINE uint4 load_matrices(local const Packed* stage, uint first_line, uint k) {
    const uint address = (uint)(size_t)(stage + first_line * DEPTH +
                                        place_in_line(lane() % 16, k + lane() / 16 * 8));
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address)
                     : "memory");
    return (uint4)(x, y, z, w);
}

static INLINE void mma(float* upper, float* lower, uint4 m, uint n0, uint n1) {
    __asm__(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(upper[0]), "+f"(upper[1]), "+f"(lower[0]), "+f"(lower[1])
        : "r"(m.x), "r"(m.y), "r"(m.z), "r"(m.w), "r"(n0), "r"(n1));
}

static INLINE void multiply_stage(local const Packed* left, local const Packed* right,
                                  Real sums[HELD_COLUMNS][RUNS][RUN]) {
    UNROLLED for (int k = 0; k < DEPTH; k += 16) {
        uint4 b[HELD_COLUMNS / 2];
        UNROLLED for (int c = 0; c < HELD_COLUMNS / 2; ++c) b[c] =
            load_matrices(right, first_column() + c * 16, k);
        UNROLLED for (int r = 0; r < 2 * RUNS; ++r) {
            const uint4 a = load_matrices(left, first_row() + r * 16, k);
            UNROLLED for (int c = 0; c < HELD_COLUMNS; c += 2) {
                float* upper = sums[c][r / 2] + r % 2 * 4;
                float* lower = sums[c + 1][r / 2] + r % 2 * 4;
                mma(upper, lower, b[c / 2], a.x, a.z);
                mma(upper + 2, lower + 2, b[c / 2], a.y, a.w);
            }
        }
    }
}
