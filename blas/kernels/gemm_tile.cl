// A group's tile of c, for any core: which one it is, and how its sums are written.

#define STAGE_DEPTH (DEPTH / PARTS)
#define STAGE_CHUNKS(extent) (STAGE_ITEMS(extent) * (int)sizeof(Packed) / 16)
#define FOR_EACH_RUN \
    UNROLLED for (int c = 0; c < HELD_COLUMNS; ++c) UNROLLED for (int r = 0; r < RUNS; ++r)
#define FOR_EACH_VALUE FOR_EACH_RUN UNROLLED for (int v = 0; v < RUN / PARTS; ++v)

// Groups that run together form a patch, and so share their factors in the cache. Those with the
// longest part of a triangular factor come first.
static INLINE uint2 own_tile(Product p) {
    const uint down = get_num_groups(0), across = get_num_groups(1), band_rows = 2048 / ROWS;
    const uint id = get_group_id(0) + get_group_id(1) * down;
    const uint first = id / (band_rows * across) * band_rows, rest = id - first * across;
    const uint height = min(band_rows, down - first);
    uint2 tile = (uint2)(first + rest % height, rest / height);
    if (STRUCTURED && p.a.high == 0) tile.x = down - 1 - tile.x;
    if (STRUCTURED && p.b.high == 0) tile.y = across - 1 - tile.y;
    return tile;
}

static INLINE void clear(Real sums[HELD_COLUMNS][RUNS][RUN]) {
    FOR_EACH_RUN UNROLLED for (int i = 0; i < RUN; ++i) sums[c][r][i] = 0;
}

static INLINE Value sum_in(const Real* run, int v) {
    return value_from((Real2)(run[v * PARTS], run[v * PARTS + COMPLEX]));
}

static INLINE void set_sum(Real* run, int v, Value x) {
    run[v * PARTS] = parts_of(x).x;
    if (COMPLEX) run[v * PARTS + COMPLEX] = parts_of(x).y;
}

// A chunk is as many real numbers of a run as one access can move.
#if HALF
#define CHUNK_REALS RUN
static INLINE uint word_of(const Real* x) {
    return stored_of(x[0]) | (uint)stored_of(x[1]) << 16;
}
static INLINE void unpack_word(uint word, Real* x) {
    x[0] = value_of(word);
    x[1] = value_of(word >> 16);
}
#if RUN == 4
typedef uint2 Chunk;
static INLINE Chunk chunk_of(const Real* x) {
    return (Chunk)(word_of(x), word_of(x + 2));
}
#else
typedef uint4 Chunk;
static INLINE Chunk chunk_of(const Real* x) {
    return (Chunk)(word_of(x), word_of(x + 2), word_of(x + 4), word_of(x + 6));
}
#endif
static INLINE void unpack_chunk(Chunk chunk, Real* x) {
    unpack_word(chunk.x, x);
    unpack_word(chunk.y, x + 2);
#if RUN == 8
    unpack_word(chunk.z, x + 4);
    unpack_word(chunk.w, x + 6);
#endif
}
#else
#define CHUNK_REALS QUAD_REALS
typedef Quad Chunk;
#define chunk_of quad_of
#define unpack_chunk unpack_quad
#endif
#define CHUNK (CHUNK_REALS / PARTS)

// Sums are written a few runs at a time: first all their loads, which a store might alias, and then
// the stores. More at a time would spill registers.
#define FOR_EACH_BATCH(runs) \
    UNROLLED for (int first = 0; first < HELD_COLUMNS * RUNS; first += runs)
#define FOR_EACH_IN_BATCH(runs, step)                                              \
    UNROLLED for (int n = first; n < first + runs && n < HELD_COLUMNS * RUNS; ++n) \
        UNROLLED for (int v = 0; v < RUN / PARTS; v += step)
#define ROW (row_of_run(n % RUNS) / PARTS + v)
#define COLUMN held_column(n / RUNS)
#define SUMS sums[n / RUNS][n % RUNS]

static INLINE void write_whole_tile(global Stored* corner, long pitch, Real2 beta,
                                    Real sums[HELD_COLUMNS][RUNS][RUN]) {
    FOR_EACH_BATCH(4) {
        if (!is_zero(beta)) {
            FOR_EACH_IN_BATCH(4, CHUNK) {
                Real old[CHUNK_REALS];
                unpack_chunk(*(global const Chunk*)(corner + COLUMN * pitch + ROW), old);
                UNROLLED for (int i = 0; i < CHUNK; ++i)
                    set_sum(SUMS, v + i, sum_in(SUMS, v + i) + scaled(beta, sum_in(old, i)));
            }
        }
        FOR_EACH_IN_BATCH(4, CHUNK) {
            *(global Chunk*)(corner + COLUMN * pitch + ROW) = chunk_of(SUMS + v * PARTS);
        }
    }
}

// The stored part of a tile, counted from its corner.
typedef struct {
    int rows, columns, low, high, real_diagonal;
} TilePart;

static INLINE int near_tile(long diagonal) {
    return max(-0x10000L, min(diagonal, 0x10000L));
}

static INLINE bool holds(TilePart part, int i, int j) {
    return i < part.rows && j < part.columns && j - i >= part.low && j - i <= part.high;
}

static INLINE Value real_on_diagonal(TilePart part, int i, int j, Value x) {
    return COMPLEX && j - i == part.real_diagonal ? real_part(x) : x;
}

static INLINE void write_part(global Stored* corner, long pitch, Real2 beta, TilePart part,
                              Real sums[HELD_COLUMNS][RUNS][RUN]) {
    FOR_EACH_BATCH(8 / RUN) {
        if (!is_zero(beta)) {
            FOR_EACH_IN_BATCH(8 / RUN, 1) {
                Value old = 0;
                if (holds(part, ROW, COLUMN)) old = value_of(corner[COLUMN * pitch + ROW]);
                old = real_on_diagonal(part, ROW, COLUMN, old);
                set_sum(SUMS, v, sum_in(SUMS, v) + scaled(beta, old));
            }
        }
        FOR_EACH_IN_BATCH(8 / RUN, 1) {
            const Value result = real_on_diagonal(part, ROW, COLUMN, sum_in(SUMS, v));
            if (holds(part, ROW, COLUMN)) corner[COLUMN * pitch + ROW] = stored_of(result);
        }
    }
}

// The columns of `view` are contiguous.
static INLINE void write_tile(global Stored* cs, Matrix view, Range rows, Range columns,
                              Real2 alpha, Real2 beta, Real sums[HELD_COLUMNS][RUNS][RUN]) {
    FOR_EACH_VALUE set_sum(sums[c][r], v, scaled(alpha, sum_in(sums[c][r], v)));
    const long shift = rows.x - columns.x;
    const TilePart part = {rows.y - rows.x, columns.y - columns.x, near_tile(view.low + shift),
                           near_tile(view.high + shift),
                           near_tile(view.flags & REAL_DIAGONAL ? shift : LONG_MAX)};
    global Stored* corner = cs + view.offset + rows.x + columns.x * view.column_step;
    const bool is_aligned = (size_t)corner % sizeof(Chunk) == 0 && view.column_step % CHUNK == 0;
    if (is_aligned && part.rows == ROWS / PARTS && part.columns == COLUMNS &&
        part.low <= -ROWS / PARTS && part.high >= COLUMNS)
        write_whole_tile(corner, view.column_step, beta, sums);
    else
        write_part(corner, view.column_step, beta, part, sums);
}

// The stages in which a tile has work, counted from the product's first.
static INLINE int2 stages_in(Product p, Range depth) {
    if (depth.y <= depth.x) return 0;
    return (int2)((depth.x - p.depth_begin) / STAGE_DEPTH,
                  (depth.y - p.depth_begin + STAGE_DEPTH - 1) / STAGE_DEPTH);
}

// Where a strip of packed stages begins. `p.slices` is the number of stages in each.
static INLINE long place_of_strip(Product p, uint strip, uint strips, uint extent) {
    return ((long)get_group_id(2) * strips + strip) * p.slices * STAGE_ITEMS(extent);
}
