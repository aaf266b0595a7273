// Where elements lie. blas/operations/operands.hpp has the host's side of these structures.

typedef struct {
    long first, step, is_conjugated;
} Vector;

// UNIT_STEPS promises that every step is 1, which lets a CPU load whole registers.
static INLINE long place_in_vector(Vector x, long i) {
    return x.first + (UNIT_STEPS ? i : i * x.step);
}

static INLINE Value vector_element(global const Stored* data, Vector x, long i) {
    return conjugate_if(x.is_conjugated, value_of(data[place_in_vector(x, i)]));
}

enum { CONJUGATED = 1, MIRRORED = 2, REAL_DIAGONAL = 4, UNIT_DIAGONAL = 8 };

// Element (i, j) is stored if j - i lies from `low` to `high`. The curves are for packed storage.
typedef struct {
    long offset, row_step, column_step, row_curve, column_curve, batch_step, low, high, flags;
} Matrix;

static INLINE bool is_stored(Matrix a, long i, long j) {
    return j - i >= a.low && j - i <= a.high;
}

// Without STRUCTURED, every matrix that is read is dense and general.
static INLINE long place_in_matrix(Matrix a, long i, long j) {
    long place = a.offset + i * a.row_step + j * a.column_step;
    if (STRUCTURED && (a.row_curve | a.column_curve)) {
        const long along = a.row_curve ? i : j;
        place += (a.row_curve + a.column_curve) * (along * (along - 1) >> 1);
    }
    return place;
}

static INLINE Value matrix_element(global const Stored* data, Matrix a, long i, long j) {
    bool is_conjugated = a.flags & CONJUGATED;
    if (!STRUCTURED) return conjugate_if(is_conjugated, value_of(data[place_in_matrix(a, i, j)]));

    const bool is_mirrored = (a.flags & MIRRORED) && !is_stored(a, i, j);
    const long row = is_mirrored ? j : i;
    const long column = is_mirrored ? i : j;
    is_conjugated ^= is_mirrored && (a.flags & REAL_DIAGONAL);
    const bool is_one = i == j && (a.flags & UNIT_DIAGONAL);
    Value x = real_value(is_one ? 1 : 0);
    if (is_stored(a, row, column) && !is_one) x = value_of(data[place_in_matrix(a, row, column)]);
    return i == j && (a.flags & REAL_DIAGONAL) ? real_part(x) : conjugate_if(is_conjugated, x);
}

// A range has its beginning in x and its end in y.
typedef long2 Range;

static INLINE Range overlap(Range a, Range b) {
    return (Range)(max(a.x, b.x), min(a.y, b.y));
}

// The columns outside which these rows are zero.
static INLINE Range reach(Matrix a, Range rows) {
    const long widest = max(-a.low, a.high);
    return rows + (a.flags & MIRRORED ? (Range)(-widest, widest) : (Range)(a.low, a.high));
}

// The indices of the tiles from `tiles.x` up to `tiles.y`.
static INLINE Range range_of(Range tiles, long tile_size, long count) {
    return (Range)(tiles.x * tile_size, min(tiles.y * tile_size, count));
}

static INLINE Range block_of(Range whole, long index, long size) {
    return (Range)(whole.x + index * size, min(whole.x + (index + 1) * size, whole.y));
}

// One of `count` parts, each a multiple of `unit` long. The last ones may be empty.
static INLINE Range slice_of(Range whole, uint index, uint count, uint unit) {
    const long step = count * unit;
    return block_of(whole, index, (max(whole.y - whole.x, 0L) + step - 1) / step * unit);
}

// What differs between the members of a batch that has no strides.
typedef struct {
    long offsets[4];
    Real2 alpha, beta;
} BatchEntry;
