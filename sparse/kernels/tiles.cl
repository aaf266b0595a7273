// CSR, COO and BCSR. Their entries and rows are dealt into `count` tiles of at most TILE of each, so
// that the work is even. A longer row has tiles of its own, which count no rows. If it has several,
// they leave their sums in `carries`. If NARROW, an index is the distance from the tile's first column.
//
// CSR's `firsts` has where each row ends in its tile. COO's has each entry's row in its tile.

typedef struct {
    uint first_entry, entries, first_row, rows, first_column;
    int carry;  // Negative for whole rows.
    uint longest, unused;
} Tile;

// With LISTS_ROWS, empty rows are left out.
#define ROW_OF(index) (LISTS_ROWS ? STORED(uint, row_list)[index] : (index))
#define CARRY(index, v, r) carries[((long)(index)*VECTORS + v) * BLOCK_ROWS + r]

#define WRITE_PIECE(tile, r, v, sum) \
    (tile.carry < 0 ? WRITE_Y(tile.first_row, r, v, sum) : (void)(CARRY(tile.carry, v, r) = sum))

static INLINE Value entry_product_of(Value a, Value x) {
    return AREA == 1 ? product_of(a, x) : padded_product_of(a, x);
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
