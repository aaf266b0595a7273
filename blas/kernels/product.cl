// What all kernels for c = alpha a b + beta c share. Axis 0 of the tiles has the rows of c, axis 1
// its columns, and axis 2 the batch.

// `b` is transposed, so that both factors have the depth along their rows.
typedef struct {
    long rows, columns, tile_rows, tile_columns, depth_begin, depth_end, slices;
    Matrix a, b, c;
} Product;

#define PRODUCT_PARAMETERS                                                    \
    long8 tiles, Product p, Real2 alpha, Real2 beta, global const Stored *as, \
        global const Stored *bs, global Stored *cs, global const BatchEntry *batch
#define SELECT_FROM_BATCH(index) select_from_batch(&p, &alpha, &beta, batch, tiles.s2 + (index))

static INLINE void select_from_batch(Product* p, Real2* alpha, Real2* beta,
                                     global const BatchEntry* batch, long index) {
#if BATCHED
    const BatchEntry entry = batch[index];
    p->a.offset += entry.offsets[0];
    p->b.offset += entry.offsets[1];
    p->c.offset += entry.offsets[2];
    *alpha = entry.alpha;
    // The first part of a long depth has applied beta.
    if (p->depth_begin == 0) *beta = entry.beta;
    if (is_zero(entry.alpha)) p->depth_end = p->depth_begin;
#else
    p->a.offset += index * p->a.batch_step;
    p->b.offset += index * p->b.batch_step;
    p->c.offset += index * p->c.batch_step;
#endif
}

static INLINE Range rows_of(Product p, long8 tiles) {
    return range_of(tiles.s04, p.tile_rows, p.rows);
}

static INLINE Range columns_of(Product p, long8 tiles) {
    return range_of(tiles.s15, p.tile_columns, p.columns);
}

static INLINE bool has_work(Product p, Range rows, Range columns) {
    return columns.y - 1 - rows.x >= p.c.low && columns.x - (rows.y - 1) <= p.c.high;
}

// The part of the depth in which neither factor is zero.
static INLINE Range depth_of(Product p, Range rows, Range columns) {
    const Range all = (Range)(p.depth_begin, p.depth_end);
    return STRUCTURED ? overlap(all, overlap(reach(p.a, rows), reach(p.b, columns))) : all;
}

static INLINE void write_element(global Stored* cs, Matrix c, long i, long j, Real2 alpha,
                                 Real2 beta, Value sum) {
    if (!is_stored(c, i, j)) return;
    global Stored* target = cs + c.offset + i * c.row_step + j * c.column_step;
    const bool is_real = COMPLEX && i == j && (c.flags & REAL_DIAGONAL);
    sum = scaled(alpha, sum);
    if (!is_zero(beta))
        sum += scaled(beta, is_real ? real_part(value_of(*target)) : value_of(*target));
    *target = stored_of(is_real ? real_part(sum) : sum);
}

// Where one slice of the depth keeps its sum for an element. `layer` counts slices and then the
// batch.
static INLINE long place_of_partial(Product p, long8 tiles, long layer, long i, long j) {
    const Range rows = rows_of(p, tiles), columns = columns_of(p, tiles);
    return (layer * (columns.y - columns.x) + j - columns.x) * (rows.y - rows.x) + i - rows.x;
}

#ifdef ADDERS
kernel __attribute__((reqd_work_group_size(ADDERS, 1, 1))) void add_slices(PRODUCT_PARAMETERS,
                                                                           global Value* partials) {
    SELECT_FROM_BATCH(get_group_id(2));
    const Range rows = rows_of(p, tiles), columns = columns_of(p, tiles);
    const long i = rows.x + get_global_id(0), j = columns.x + get_group_id(1);
    if (i >= rows.y || j >= columns.y || !is_stored(p.c, i, j)) return;
    const long step = (rows.y - rows.x) * (columns.y - columns.x);
    partials += place_of_partial(p, tiles, get_group_id(2) * p.slices, i, j);
    Value sum = 0;
    _Pragma("unroll 8") for (int slice = 0; slice < p.slices; ++slice) sum +=
        partials[slice * step];
    write_element(cs, p.c, i, j, alpha, beta, sum);
}
#endif
