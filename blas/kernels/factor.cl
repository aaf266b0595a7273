// A factor of a product, as a real matrix. A complex product is a real one of twice the rows and
// twice the depth: x + iy is the block [x -y; y x] on the left, and the column [x; y] on the right.
// So every core multiplies only real numbers.

typedef struct {
    global const Stored* data;
    Matrix view;
    long first_row;
    int rows;  // Real ones.
    bool is_left;
    bool is_along_depth;  // Neighbours in memory are neighbours in depth.
    bool is_plain;        // It is read as a dense, general matrix.
} Factor;

static INLINE Factor as_plain(Factor f) {
    if (f.is_along_depth) f.view.column_step = 1;
    if (!f.is_along_depth) f.view.row_step = 1;
    f.view.row_curve = f.view.column_curve = 0;
    f.is_plain = true;
    return f;
}

// Whether that is right for `count` elements of depth. Most of a structured matrix is plain.
static INLINE bool is_plain_at(Factor f, long first_k, int count) {
    const long least = first_k - (f.first_row + f.rows - 1), most = first_k + count - 1 - f.first_row;
    const bool meets_diagonal = least <= 0 && most >= 0 && f.view.flags > CONJUGATED;
    return !(f.view.row_curve | f.view.column_curve) && !meets_diagonal && least >= f.view.low &&
           most <= f.view.high;
}

static INLINE Factor factor_of(global const Stored* data, Matrix view, Range rows, bool is_left) {
    const bool is_along_depth = is_left ? LEFT_ALONG_DEPTH : RIGHT_ALONG_DEPTH;
    const Factor factor = {
        data, view, rows.x, (rows.y - rows.x) * (is_left ? PARTS : 1), is_left, is_along_depth};
    return STRUCTURED ? factor : as_plain(factor);
}

// From here on, `row` and `k` are real indices, from the factor's first row and the element
// `first_k`.

static INLINE uint element_row(Factor f, uint row) {
    return f.is_left ? row / PARTS : row;
}

// Only for a plain factor.
static INLINE Stored stored_at(Factor f, uint row, long first_k, uint k) {
    global const Stored* corner = f.data + place_in_matrix(f.view, f.first_row, first_k);
    return corner[element_row(f, row) * f.view.row_step + k / PARTS * f.view.column_step];
}

static INLINE Value value_at(Factor f, uint row, long first_k, uint k) {
    if (!f.is_plain)
        return matrix_element(f.data, f.view, f.first_row + element_row(f, row),
                              first_k + k / PARTS);
    return conjugate_if(f.view.flags & CONJUGATED, value_of(stored_at(f, row, first_k, k)));
}

static INLINE Real part_for(Factor f, Value x, uint row, uint k) {
    const uint row_part = f.is_left ? row % PARTS : 0, k_part = k % PARTS;
    if (row_part == k_part) return parts_of(x).x;
    return f.is_left && k_part == 1 ? -parts_of(x).y : parts_of(x).y;
}

static INLINE Real real_at(Factor f, uint row, long first_k, uint k) {
    return part_for(f, value_at(f, row, first_k, k), row, k);
}
