// A core multiplies one stage of a group's tile, ROWS by COLUMNS by DEPTH real numbers, from local
// memory. It says how a stage lies there, and which sums a work-item holds: RUNS runs of RUN
// neighbouring rows, in each of HELD_COLUMNS columns.
//
// This one uses plain arithmetic. A work-item has ITEM_ROWS by ITEM_COLUMNS sums.

#define RUN QUAD_REALS
#define RUNS (ITEM_ROWS / RUN)
#define HELD_COLUMNS ITEM_COLUMNS
#define DOWN (ROWS / ITEM_ROWS)
#define ACROSS (COLUMNS / ITEM_COLUMNS)

typedef Real Packed;

static INLINE Packed packed_of(Real x) {
    return x;
}

// The spare run spreads the steps of depth over the banks.
#define STAGE_ITEMS(extent) (((extent) + RUN) * DEPTH)

static INLINE uint place_in_stage(uint row, uint k, uint extent, bool is_left) {
    return k * (extent + RUN) + row;
}

// Thirty-two neighbours cover 8 by 4 places if they can, and so read the fewest different runs.
static INLINE uint2 own_place(void) {
    const uint id = get_local_id(0);
    if (DOWN % 8 != 0 || ACROSS % 4 != 0) return (uint2)(id % DOWN, id / DOWN);
    const uint warp = id / 32, warps_down = (DOWN + 7) / 8;
    return (uint2)(warp % warps_down * 8 + id % 8, warp / warps_down * 4 + id / 8 % 4);
}

static INLINE int row_of_run(int run) {
    return (run * DOWN + own_place().x) * RUN;
}

static INLINE int held_column(int c) {
    return (c / RUN * ACROSS + own_place().y) * RUN + c % RUN;
}

static INLINE void multiply_stage(local const Packed* left, local const Packed* right,
                                  Real sums[HELD_COLUMNS][RUNS][RUN]) {
    UNROLLED for (int k = 0; k < DEPTH; ++k) {
        local const Packed* left_line = left + place_in_stage(0, k, ROWS, true);
        local const Packed* right_line = right + place_in_stage(0, k, COLUMNS, false);
        Real a[ITEM_ROWS], b[HELD_COLUMNS];
        UNROLLED for (int r = 0; r < RUNS; ++r)
            unpack_quad(*(local const Quad*)(left_line + row_of_run(r)), a + r * RUN);
        UNROLLED for (int c = 0; c < HELD_COLUMNS; c += RUN)
            unpack_quad(*(local const Quad*)(right_line + held_column(c)), b + c);
        UNROLLED for (int c = 0; c < HELD_COLUMNS; ++c) {
            UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) sums[c][r / RUN][r % RUN] += a[r] * b[c];
        }
    }
}
