// GEMM for a CPU. A group is one work-item, which computes a block of at most ROWS by COLUMNS real
// sums. For each DEPTH it packs the right factor, and then PANEL_ROWS of the left at a time, which
// stay in the second-level cache. The innermost loop keeps ITEM_ROWS by ITEM_COLUMNS sums in
// registers of LANES numbers.

typedef JOIN(REAL, LANES) Lanes;
#define REGISTERS (ITEM_ROWS / LANES)
#define ROUNDED_UP(n, unit) (((n) + (unit)-1) / (unit) * (unit))

#if HALF
#define LOAD_LANES(place) JOIN(vload_half, LANES)(0, (global const half*)(place))
#define STORE_LANES(x, place) JOIN(JOIN(vstore_half, LANES), _rte)(x, 0, (global half*)(place))
#else
#define LOAD_LANES(place) JOIN(vload, LANES)(0, (global const Real*)(place))
#define STORE_LANES(x, place) JOIN(vstore, LANES)(x, 0, (global Real*)(place))
#endif

// One step of depth for a strip of `width` rows.
static INLINE void pack_line(Factor f, int row, long first_k, int k, int width, Real* line) {
    if (row + width > f.rows) {
        for (int r = 0; r < width; ++r)
            line[r] = row + r < f.rows ? real_at(f, row + r, first_k, k) : 0;
    } else if (!COMPLEX && f.is_plain && !f.is_along_depth && width % LANES == 0) {
        global const Stored* source =
            f.data + place_in_matrix(f.view, f.first_row + row, first_k + k);
        UNROLLED for (int r = 0; r < width / LANES; ++r)((Lanes*)line)[r] =
            LOAD_LANES(source + r * LANES);
    } else if (!f.is_plain) {
        for (int r = 0; r < width; ++r) line[r] = real_at(f, row + r, first_k, k);
    } else {
        UNROLLED for (int r = 0; r < width; ++r) line[r] = real_at(f, row + r, first_k, k);
    }
}

// Strips of `width` rows, each a step of depth after another. It reads in the order of memory.
static INLINE void pack_strips(Factor f, long first_k, int depth, int width, Real* strips) {
    if (f.is_along_depth) {
        for (int row = 0; row < f.rows; row += width) {
            for (int k = 0; k < depth; ++k)
                pack_line(f, row, first_k, k, width, strips + row * depth + k * width);
        }
        return;
    }
    for (int k = 0; k < depth; ++k) {
        for (int row = 0; row < f.rows; row += width)
            pack_line(f, row, first_k, k, width, strips + row * depth + k * width);
    }
}

static INLINE void pack(Factor f, long first_k, int depth, int width, Real* strips) {
    if (!STRUCTURED || is_plain_at(f, first_k, depth / PARTS))
        pack_strips(as_plain(f), first_k, depth, width, strips);
    else
        pack_strips(f, first_k, depth, width, strips);
}

static INLINE bool reaches(Range depth, long first_k) {
    return depth.y > first_k && depth.x < first_k + DEPTH / PARTS;
}

static INLINE void multiply_strips(const Lanes* left, const Real* right, int depth, Lanes* sums,
                                   int pitch) {
    Lanes held[ITEM_COLUMNS][REGISTERS];
    UNROLLED for (int c = 0; c < ITEM_COLUMNS; ++c) {
        UNROLLED for (int r = 0; r < REGISTERS; ++r) held[c][r] = 0;
    }
    _Pragma("unroll 4") for (long k = 0; k < depth; ++k) {
        UNROLLED for (int c = 0; c < ITEM_COLUMNS; ++c) {
            UNROLLED for (int r = 0; r < REGISTERS; ++r) held[c][r] +=
                left[k * REGISTERS + r] * right[k * ITEM_COLUMNS + c];
        }
    }
    UNROLLED for (int c = 0; c < ITEM_COLUMNS; ++c) {
        UNROLLED for (int r = 0; r < REGISTERS; ++r) sums[c * pitch + r] += held[c][r];
    }
}

static INLINE void write_column(global Stored* cs, Matrix c, Range rows, long j, Real2 alpha,
                                Real2 beta, const Value* sums) {
    const Range stored = overlap(rows, (Range)(j - c.high, j - c.low + 1));
    long i = stored.x;
#if !COMPLEX
    for (; i + LANES <= stored.y; i += LANES) {
        global Stored* target = cs + c.offset + i + j * c.column_step;
        Lanes result = alpha.x * JOIN(vload, LANES)(0, sums + (i - rows.x));
        if (beta.x != 0) result += beta.x * LOAD_LANES(target);
        STORE_LANES(result, target);
    }
#endif
    for (; i < stored.y; ++i) write_element(cs, c, i, j, alpha, beta, sums[i - rows.x]);
}

// `block` is this launch's block size, in elements.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu(PRODUCT_PARAMETERS,
                                                                    long2 block) {
    Lanes left[PANEL_ROWS * DEPTH / LANES];
    Lanes right[ROUNDED_UP(COLUMNS, ITEM_COLUMNS) * DEPTH / LANES];
    Lanes sums[(ROUNDED_UP(ROWS, ITEM_ROWS) / LANES + 1) * ROUNDED_UP(COLUMNS, ITEM_COLUMNS)];
    SELECT_FROM_BATCH(get_group_id(2));
    const Range rows = block_of(rows_of(p, tiles), get_group_id(0), block.x);
    const Range columns = block_of(columns_of(p, tiles), get_group_id(1), block.y);
    if (rows.x >= rows.y || columns.x >= columns.y || !has_work(p, rows, columns)) return;

    // The odd pitch keeps a strip's columns in different sets of the cache.
    const int pitch = ROUNDED_UP((rows.y - rows.x) * PARTS, ITEM_ROWS) / LANES | 1;
    const Factor b = factor_of(bs, p.b, columns, false);
    for (int i = 0; i < pitch * ROUNDED_UP(b.rows, ITEM_COLUMNS); ++i) sums[i] = 0;

    const Range whole_depth = depth_of(p, rows, columns);
    for (long first_k = whole_depth.x; first_k < whole_depth.y; first_k += DEPTH / PARTS) {
        const int depth = min(whole_depth.y - first_k, (long)DEPTH / PARTS) * PARTS;
        pack(b, first_k, depth, ITEM_COLUMNS, (Real*)right);
        for (long first_row = rows.x; first_row < rows.y; first_row += PANEL_ROWS / PARTS) {
            const Range panel = (Range)(first_row, min(first_row + PANEL_ROWS / PARTS, rows.y));
            if (!reaches(depth_of(p, panel, columns), first_k)) continue;
            const Factor a = factor_of(as, p.a, panel, true);
            pack(a, first_k, depth, ITEM_ROWS, (Real*)left);
            Lanes* panel_sums = sums + (first_row - rows.x) * PARTS / LANES;
            for (int c = 0; c < b.rows; c += ITEM_COLUMNS) {
                const Range strip = columns.x + c + (Range)(0, ITEM_COLUMNS);
                if (!has_work(p, panel, strip) || !reaches(depth_of(p, panel, strip), first_k))
                    continue;
                for (int r = 0; r < a.rows / LANES + (a.rows % LANES != 0); r += REGISTERS) {
                    multiply_strips(left + r * depth, (const Real*)right + c * depth, depth,
                                    panel_sums + c * pitch + r, pitch);
                }
            }
        }
    }
    for (int c = 0; c < b.rows; ++c)
        write_column(cs, p.c, rows, columns.x + c, alpha, beta, (const Value*)(sums + c * pitch));
}
