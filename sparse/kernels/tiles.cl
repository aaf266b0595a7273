// CSR, COO and BCSR. Their entries and rows are dealt into `count` tiles of at most TILE of each, so
// that all tiles are about as much work. A tile has whole rows, or one piece of a longer row, whose
// sum it leaves in `carries`. If NARROW, an index is the distance from the tile's first column.
//
// CSR's `firsts` has where each row ends in its tile. COO's has each entry's row in its tile.

typedef struct {
    uint first_entry, entries, first_row, rows, first_column;
    int carry;  // Negative for whole rows.
    uint unused[2];
} Tile;

// With LISTS_ROWS, empty rows are left out.
#define ROW_OF(index) (LISTS_ROWS ? STORED(uint, row_list)[index] : (index))
#define CARRY(index, v, r) carries[((long)(index)*VECTORS + v) * BLOCK_ROWS + r]

static INLINE void add_entry(global const Value* restrict a, global const Value* restrict xs,
                             Vectors at, uint column, int v, Value* sums) {
    EACH(c, BLOCK_COLUMNS) {
        const Value x = x_in_block(xs, at, column, c, v);
        EACH(r, BLOCK_ROWS)
        sums[r] += AREA == 1 ? product_of(*a, x) : padded_product_of(a[r * BLOCK_COLUMNS + c], x);
    }
}

// `runs` has each long row, its first carry and its number of them.
kernel void add_carries(PARAMETERS) {
    if (get_global_id(0) >= part.run_count) return;
    const uint4 run = STORED(uint4, runs)[get_global_id(0)];
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) {
        Value sum = 0;
        for (uint i = 0; i < run.z; ++i) sum += CARRY(run.y + i, v, r);
        WRITE_Y(run.x, r, v, sum);
    }
}
