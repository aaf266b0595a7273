// A core, as core_fma.cl describes, for NVIDIA's tensor cores in double precision. A warp has
// ITEM_ROWS by ITEM_COLUMNS sums, both multiples of 16.
//
// The instruction's M is our columns and its N our rows, so that a lane's sums are neighbours in c.
// Each load serves two of its rows, which therefore interleave.

#define RUN 4
#define RUNS (ITEM_ROWS / 16)
#define HELD_COLUMNS (ITEM_COLUMNS / 8)
#define DOWN (ROWS / ITEM_ROWS)
#define STEPS (NVIDIA >= 90 && DEPTH % 8 == 0 ? 2 : 1)

typedef double Packed;

static INLINE Packed packed_of(Real x) {
    return x;
}

#define STAGE_ITEMS(extent) ((extent)*DEPTH)

// The four steps of depth that are read together go to different banks. An instruction of two steps
// takes both of a row's from neighbouring registers, so on the left they are neighbours here too.
static INLINE uint place_in_stage(uint row, uint k, uint extent, bool is_left) {
    if (is_left && STEPS == 2)
        return ((k / 8 * 4 + k % 4) * extent + (row ^ (k % 2 + k % 4 / 2 * 4))) * 2 + k / 4 % 2;
    return k * extent + (row ^ (k % 4 * 4));
}

static INLINE uint first_row(void) {
    return (uint)get_local_id(0) / 32 % DOWN * ITEM_ROWS;
}
static INLINE uint first_column(void) {
    return (uint)get_local_id(0) / 32 / DOWN * ITEM_COLUMNS;
}
static INLINE uint quad(void) {
    return (uint)get_local_id(0) % 32 / 4;
}
static INLINE uint lane_in_quad(void) {
    return (uint)get_local_id(0) % 4;
}

static INLINE int row_of_run(int run) {
    return first_row() + run * 16 + lane_in_quad() * 4;
}
static INLINE int held_column(int c) {
    return first_column() + c / 2 * 16 + quad() * 2 + c % 2;
}

// `upper` and `lower` are runs of two neighbouring columns, of which this fills every other sum.
static INLINE void mma(double* upper, double* lower, const double2* m, double n0, double n1) {
#if STEPS == 2
    __asm__(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
        : "d"(m[0].x), "d"(m[0].y), "d"(m[1].x), "d"(m[1].y), "d"(n0), "d"(n1));
#elif NVIDIA >= 90
    __asm__(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
        "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
        : "d"(m[0].x), "d"(m[0].y), "d"(n0));
#else
    __asm__(
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};\n"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
        : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
        : "d"(m[0].x), "d"(m[0].y), "d"(n0));
#endif
}

static INLINE double2 pair_at(local const Packed* stage, uint row, uint k, uint extent) {
    return *(local const double2*)(stage + k * extent + row +
                                   place_in_stage(quad() * 2, lane_in_quad(), extent, false));
}

// The steps of one of a lane's two rows on the left.
static INLINE double2 steps_at(local const Packed* left, uint row, uint k, int which) {
    if (STEPS == 1) {
        const double2 pair = pair_at(left, row, k, ROWS);
        return which == 0 ? pair.x : pair.y;
    }
    return *(local const double2*)(left + k * ROWS + row * 2 +
                                   place_in_stage(quad() * 2 + which, lane_in_quad(), ROWS, true));
}

static INLINE void multiply_stage(local const Packed* left, local const Packed* right,
                                  Real sums[HELD_COLUMNS][RUNS][RUN]) {
    UNROLLED for (int k = 0; k < DEPTH; k += 4 * STEPS) {
        double2 b[HELD_COLUMNS / 2][STEPS];
        UNROLLED for (int c = 0; c < HELD_COLUMNS / 2; ++c) {
            UNROLLED for (int s = 0; s < STEPS; ++s) b[c][s] =
                pair_at(right, first_column() + c * 16, k + 4 * s, COLUMNS);
        }
        UNROLLED for (int r = 0; r < RUNS; ++r) {
            const double2 a0 = steps_at(left, first_row() + r * 16, k, 0);
            const double2 a1 = steps_at(left, first_row() + r * 16, k, 1);
            UNROLLED for (int c = 0; c < HELD_COLUMNS; c += 2) {
                mma(sums[c][r], sums[c + 1][r], b[c / 2], a0.x, a0.y);
                mma(sums[c][r] + 1, sums[c + 1][r] + 1, b[c / 2], a1.x, a1.y);
            }
        }
    }
}
