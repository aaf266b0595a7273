// What the kernels of all formats share. Each computes y = alpha part x + beta y for VECTORS vectors.
// An entry is a block of BLOCK_ROWS by BLOCK_COLUMNS values, row by row; most are one by one.

#define AREA (BLOCK_ROWS * BLOCK_COLUMNS)
#define EACH(name, count) UNROLLED for (int name = 0; name < count; ++name)

// sparse/formats/part.hpp explains these two.
typedef struct {
    long rows, count, width, values, indices, starts, firsts, row_list, runs, run_count, tops;
} Part;

typedef struct {
    long x_first, x_row, x_vector, y_first, y_row, y_vector, first_row, rows, columns;
} Vectors;

#define PARAMETERS                                                              \
    global const char *restrict store, Part part, Vectors at, Real2 alpha, Real2 beta, \
        global const Value *restrict xs, global Value *ys, global Value *carries
#define STORED(Type, field) ((global const Type*)(store + part.field))

#if NARROW
typedef ushort ColumnIndex;
#else
typedef uint ColumnIndex;
#endif

static INLINE Value x_at(global const Value* restrict xs, Vectors at, long column, int v) {
    return xs[at.x_first + (UNIT_X ? column : column * at.x_row) + v * at.x_vector];
}

// If RAGGED, a block is wider than the matrix, and sticks out with zeros.
static INLINE Value x_in_block(global const Value* restrict xs, Vectors at, uint first, int c, int v) {
    const long column = (long)first + c;
    return x_at(xs, at, RAGGED && c > 0 ? min(column, at.columns - 1) : column, v);
}

static INLINE Value product_of(Value a, Value x) { return times(conjugate_if(CONJUGATES, a), x); }

// Padding must not meet an infinity, or a part of x that the member was not brought.
static INLINE Value padded_product_of(Value a, Value x) {
    return product_of(a, is_zero(parts_of(a)) ? real_value(0) : x);
}

// `tops` has the first row of each row of blocks, which may have fewer than BLOCK_ROWS.
static INLINE void write_y(global Value* ys, Vectors at, Real2 alpha, Real2 beta,
                           global const uint* restrict tops, long block_row, int r, int v, Value sum) {
    const long row = BLOCK_ROWS > 1 ? tops[block_row] + r : block_row;
    if (r > 0 && row >= tops[block_row + 1]) return;
    global Value* y = ys + at.y_first + row * at.y_row + v * at.y_vector;
    sum = scaled(alpha, sum);
    *y = is_zero(beta) ? sum : sum + scaled(beta, *y);
}

#define WRITE_Y(block_row, r, v, sum) write_y(ys, at, alpha, beta, STORED(uint, tops), block_row, r, v, sum)

// Sorting moves a row only within its WINDOW.
#define ROW_AT(place) (SORTED ? (place) / WINDOW * WINDOW + STORED(ushort, row_list)[place] : (place))
