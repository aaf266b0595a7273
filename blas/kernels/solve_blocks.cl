// As solve_leaf.cl, for a GPU. A group takes COLUMNS columns of b. Each team of that many work-items
// holds STEP rows of them, in patches of four by four. In each step one team solves its rows, a column
// each, and the teams below take those from their own. Without STRUCTURED the triangle is dense.

#define STEP 16
#define COLUMNS 32
#define TEAMS (LEAF / STEP)
#define FETCHED (STEP * STEP / COLUMNS)
#define PADDED(count) (count + 16 / (int)sizeof(Value))
#define EACH(name, count) UNROLLED for (int name = 0; name < count; ++name)

// An upper triangle is a lower one, counted from its end.
static INLINE long index_of(long4 sizes, int i) {
    return sizes.w ? sizes.x - 1 - i : i;
}

// The row and column of a work-item's part of its team's square of a. Neighbours take neighbours.
static INLINE int2 place_in_square(int item) {
    const int2 place = (int2)(get_local_id(0) % STEP, get_local_id(0) / STEP + item * (COLUMNS / STEP));
    return A_ROWS_FIRST ? place : place.yx;
}

static INLINE void fetch_square(global const Stored* as, Matrix a, long4 sizes, int top, int first,
                                Value* fetched) {
    EACH(item, FETCHED) {
        const int2 at = (int2)(top, first) + place_in_square(item);
        fetched[item] = at.x < sizes.x && at.y < at.x
                            ? matrix_element(as, a, index_of(sizes, at.x), index_of(sizes, at.y))
                            : real_value(0);
    }
}

// A division would hold up every row below, so the reciprocal is taken beforehand. This factor keeps
// that in range.
static INLINE Real factor_for(Value divisor) {
    const Real size = fmax(fabs(parts_of(divisor).x), fabs(parts_of(divisor).y));
    return size < 0x1p-100f ? 0x1p60f : size > 0x1p100f ? 0x1p-60f : 1;
}

static INLINE void read_four(local const Value* from, Value* four) {
    Real parts[4 * PARTS];
    EACH(i, 4 * PARTS / QUAD_REALS) unpack_quad(((local const Quad*)from)[i], parts + i * QUAD_REALS);
    EACH(i, 4) four[i] = value_from((Real2)(parts[i * PARTS], parts[i * PARTS + COMPLEX]));
}

kernel __attribute__((reqd_work_group_size(COLUMNS, TEAMS, 1))) void solve_blocks(
    long8 tiles, long4 sizes, Real2 alpha, global const Stored* as, Matrix a, global Stored* bs, Matrix b) {
    local Value squares[TEAMS][STEP][PADDED(STEP)] __attribute__((aligned(16)));
    local Value solved[STEP][PADDED(COLUMNS)] __attribute__((aligned(16)));
    local Value reciprocals[LEAF] __attribute__((aligned(16)));
    local Real factors[LEAF] __attribute__((aligned(16)));
    const int lane = get_local_id(0), team = get_local_id(1), top = team * STEP, n = sizes.x;
    const int own_row = lane % 4 * 4, own_column = lane / 4 * 4;
    const Range columns = block_of(range_of(tiles.s04, sizes.z, sizes.y), get_group_id(0), COLUMNS);
    const int width = columns.y - columns.x;
    bs += b.offset + columns.x * b.column_step;
#define B_AT(i, j) bs[index_of(sizes, i) * b.row_step + (j)*b.column_step]

    Value held[4][4], fetched[FETCHED];
    EACH(c, 4) EACH(r, 4) {
        held[r][c] = top + own_row + r < n && own_column + c < width
                         ? scaled(alpha, value_of(B_AT(top + own_row + r, own_column + c)))
                         : real_value(0);
    }
    fetch_square(as, a, sizes, top, 0, fetched);
    if (lane < STEP) {
        const long i = index_of(sizes, top + lane);
        const Value divisor = top + lane >= n || (a.flags & UNIT_DIAGONAL) ? real_value(1)
                                                                           : matrix_element(as, a, i, i);
        factors[top + lane] = factor_for(divisor);
        reciprocals[top + lane] = over(real_value(1), divisor * factor_for(divisor));
    }

    for (int first = 0; first < n; first += STEP) {
        if (top >= first) EACH(item, FETCHED) {
            const int2 at = place_in_square(item);
            squares[team][at.y][at.x] = fetched[item];
        }
        if (top == first) EACH(r, 4) EACH(c, 4) solved[own_row + r][own_column + c] = held[r][c];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (top > first) fetch_square(as, a, sizes, top, first + STEP, fetched);
        if (top == first) {
            Value x[STEP];
            EACH(j, STEP) x[j] = solved[j][lane];
            EACH(j, STEP) {
                x[j] = times(x[j], reciprocals[top + j]) * factors[top + j];
                EACH(i, STEP) if (i > j) x[i] -= times(squares[team][j][i], x[j]);
            }
            EACH(j, STEP) solved[j][lane] = x[j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (top > first && top < n) EACH(j, STEP) {
            Value left[4], right[4];
            read_four(&squares[team][j][own_row], left);
            read_four(&solved[j][own_column], right);
            EACH(r, 4) EACH(c, 4) held[r][c] -= times(left[r], right[c]);
        }
        // The teams that have ended are the ones that are free.
        for (int e = team * COLUMNS + lane; top <= first && e < STEP * COLUMNS; e += (first / STEP + 1) * COLUMNS) {
            const int2 at = B_ROWS_FIRST ? (int2)(e % STEP, e / STEP) : (int2)(e / COLUMNS, e % COLUMNS);
            if (first + at.x < n && at.y < width) B_AT(first + at.x, at.y) = stored_of(solved[at.x][at.y]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
