// Routines that visit each element of a matrix once. A group takes a square of SIDE, with WALKERS
// work-items along each row. The written matrix has contiguous columns. `sizes` has its rows and
// columns, and a tile's.

#define SIDE 32
#define MATRIX_KERNEL kernel __attribute__((reqd_work_group_size(SIDE, WALKERS, 1))) void

static INLINE Range own_rows(long8 tiles, long4 sizes) {
    return block_of(range_of(tiles.s04, sizes.z, sizes.x), get_group_id(0), SIDE);
}

static INLINE Range own_columns(long8 tiles, long4 sizes) {
    return block_of(range_of(tiles.s15, sizes.w, sizes.y), get_group_id(1), SIDE);
}

#ifdef COPY
// b = alpha a. If TRANSPOSES, the rows of `a` are contiguous, and the square turns in local memory.
MATRIX_KERNEL copy_matrix(long8 tiles, long4 sizes, Real2 alpha, global const Stored* as, Matrix a,
                          global Stored* bs, Matrix b) {
    const Range rows = own_rows(tiles, sizes), columns = own_columns(tiles, sizes);
    const int lane = get_local_id(0), walker = get_local_id(1);
    if (!STRUCTURED && TRANSPOSES) a.column_step = 1;
    if (!STRUCTURED && !TRANSPOSES) a.row_step = 1;
    Value held[SIDE / WALKERS];
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item) {
        const int line = item * WALKERS + walker;
        const long i = rows.x + (TRANSPOSES ? line : lane),
                   j = columns.x + (TRANSPOSES ? lane : line);
        held[item] = i < rows.y && j < columns.y && !is_zero(alpha)
                         ? scaled(alpha, matrix_element(as, a, i, j))
                         : real_value(0);
    }
#if TRANSPOSES
    local Value square[SIDE][SIDE + 1];
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item)
        square[item * WALKERS + walker][lane] = held[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item) held[item] =
        square[lane][item * WALKERS + walker];
#endif
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item) {
        const long i = rows.x + lane, j = columns.x + item * WALKERS + walker;
        if (i < rows.y && j < columns.y)
            bs[b.offset + i + j * b.column_step] = stored_of(held[item]);
    }
}
#else
// a += alpha x y^T, and if BOTH_WAYS also + beta conj(y) conj(x)^T, where `conj` is only for a
// Hermitian `a`.
MATRIX_KERNEL add_outer_product(long8 tiles, long4 sizes, Real2 alpha, Real2 beta,
                                global const Stored* xs, Vector x, global const Stored* ys,
                                Vector y, global Stored* as, Matrix a) {
    const Range rows = own_rows(tiles, sizes), columns = own_columns(tiles, sizes);
    const long i = rows.x + get_local_id(0);
    if (i >= rows.y) return;
    const bool is_hermitian = a.flags & REAL_DIAGONAL;
    const Value x_i = scaled(alpha, vector_element(xs, x, i));
    const Value y_i =
        BOTH_WAYS ? scaled(beta, conjugate_if(is_hermitian, vector_element(ys, y, i))) : x_i;
    a.row_step = 1;

    Value held[SIDE / WALKERS];
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item) {
        const long j = columns.x + item * WALKERS + get_local_id(1);
        if (j >= columns.y || !is_stored(a, i, j)) continue;
        Value sum = value_of(as[place_in_matrix(a, i, j)]) + times(x_i, vector_element(ys, y, j));
        if (BOTH_WAYS) sum += times(y_i, conjugate_if(is_hermitian, vector_element(xs, x, j)));
        held[item] = is_hermitian && i == j ? real_part(sum) : sum;
    }
    UNROLLED for (int item = 0; item < SIDE / WALKERS; ++item) {
        const long j = columns.x + item * WALKERS + get_local_id(1);
        if (j < columns.y && is_stored(a, i, j))
            as[place_in_matrix(a, i, j)] = stored_of(held[item]);
    }
}
#endif
