#include "blas/operations/operands.hpp"

#include <algorithm>

namespace yoke::blas {
namespace {

Index triangle_number(Index n) {
    return static_cast<Index>(__int128_t{n} * (n - 1) / 2);
}

Index place_of(const MatrixOperand::Places& p, Index i, Index j) {
    return p.offset + i * p.row_step + j * p.column_step +
           (p.row_curve == 0 ? 0 : p.row_curve * triangle_number(i)) +
           (p.column_curve == 0 ? 0 : p.column_curve * triangle_number(j));
}

cl_long flags_of(const MatrixView& view) {
    const bool is_hermitian = view.structure == Structure::hermitian;
    const bool is_unit = view.structure == Structure::triangular && view.diagonal == Diagonal::unit;
    return (view.is_conjugated ? MatrixOperand::conjugated : cl_long{0}) |
           (is_hermitian || view.structure == Structure::symmetric ? MatrixOperand::mirrored
                                                                   : cl_long{0}) |
           (is_hermitian ? MatrixOperand::real_diagonal : cl_long{0}) |
           (is_unit ? MatrixOperand::unit_diagonal : cl_long{0});
}

cl_extent_yoke extent_of(Index count, Index stride_bytes, Division division) {
    return {static_cast<cl_ulong>(count), stride_bytes, division.axis,
            static_cast<cl_ulong>(division.per_tile), nullptr};
}

/// Tile t has the indices from `range_of(t).first` up to `range_of(t).second`.
cl_extent_yoke bounded_extent(Call& call, cl_uint axis, Index stride_bytes, const auto& range_of) {
    std::vector<cl_ulong>& bounds = call.bounds.emplace_back();
    for (Index tile = 0; tile < call.tiles[axis]; ++tile) {
        const auto [begin, end] = range_of(tile);
        bounds.push_back(begin);
        bounds.push_back(end);
    }
    return {std::ranges::max(bounds), stride_bytes, axis, 0, bounds.data()};
}

/// The places of a tile's columns, in a banded or packed matrix whose columns are contiguous.
cl_extent_yoke stored_columns(Call& call, const MatrixOperand& matrix, Division columns,
                              Index bytes) {
    return bounded_extent(call, columns.axis, bytes, [&](Index tile) {
        const MatrixOperand::Places& p = matrix.places;
        const Index first = std::max(tile * columns.per_tile, p.low);
        const Index last =
            std::min({(tile + 1) * columns.per_tile, matrix.columns, matrix.rows + p.high}) - 1;
        if (first > last) return std::pair<Index, Index>{};
        return std::pair{place_of(p, std::max<Index>(first - p.high, 0), first),
                         place_of(p, std::min(last - p.low, matrix.rows - 1), last) + 1};
    });
}

}  // namespace

VectorOperand VectorOperand::of(const VectorView& view) {
    const Index back = view.increment < 0 && view.size > 0 ? (1 - view.size) * view.increment : 0;
    return {view.buffer, view.size, {view.offset + back, view.increment, view.is_conjugated}};
}

VectorOperand VectorOperand::conjugated_if(bool condition) const {
    return {buffer, size, {places.first, places.step, places.is_conjugated ^ cl_long{condition}}};
}

MatrixOperand MatrixOperand::dense(cl_mem buffer, Index rows, Index columns, Index offset,
                                   Index leading) {
    return {buffer, rows, columns, {.offset = offset, .column_step = leading}};
}

MatrixOperand MatrixOperand::column_of(const VectorOperand& vector) {
    const auto& [first, step, is_conjugated] = vector.places;
    return {
        vector.buffer, vector.size, 1, {.offset = first, .row_step = step, .flags = is_conjugated}};
}

MatrixOperand MatrixOperand::of(const MatrixView& view) {
    if (view.layout == Layout::row_major) return of(view.transposed()).transposed();
    MatrixOperand matrix = dense(view.buffer, view.rows, view.columns, view.offset,
                                 view.leading.value_or(std::max<Index>(view.rows, 1)));
    Places& p = matrix.places;
    p.flags = flags_of(view);
    if (view.storage == Storage::banded) {
        p.low = -view.diagonals_below;
        p.high = view.diagonals_above;
    }
    if (view.structure != Structure::general)
        (view.triangle == Triangle::upper ? p.low : p.high) = 0;
    if (view.storage == Storage::dense || view.rows == 0 || view.columns == 0) return matrix;

    if (view.storage == Storage::banded) {
        p.offset += p.high;
        p.column_step = view.leading.value_or(p.high - p.low + 1) - 1;
    } else {
        p.column_step = view.triangle == Triangle::upper ? 1 : view.rows - 1;
        p.column_curve = view.triangle == Triangle::upper ? 1 : -1;
    }
    const Index last_column = std::min(view.columns, view.rows + p.high) - 1;
    matrix.stored_first = p.offset;
    matrix.stored_count =
        place_of(p, std::min(view.rows - 1, last_column - p.low), last_column) + 1 - p.offset;
    return matrix;
}

MatrixOperand MatrixOperand::transposed() const {
    MatrixOperand other = *this;
    std::swap(other.rows, other.columns);
    std::swap(other.places.row_step, other.places.column_step);
    std::swap(other.places.row_curve, other.places.column_curve);
    other.places.low = -places.high;
    other.places.high = -places.low;
    return other;
}

MatrixOperand MatrixOperand::conjugated_if(bool condition) const {
    MatrixOperand other = *this;
    if (condition) other.places.flags ^= conjugated;
    return other;
}

MatrixOperand MatrixOperand::block(Index row, Index column, Index row_count,
                                   Index column_count) const {
    MatrixOperand part{buffer, row_count, column_count, places, stored_first, stored_count};
    Places& p = part.places;
    p.offset = place_of(places, row, column);
    p.row_step += p.row_curve * row;
    p.column_step += p.column_curve * column;
    if (row == column) return part;
    p.flags &= conjugated;
    p.low = p.low + row - column <= 1 - row_count ? -unbounded : p.low + row - column;
    p.high = p.high + row - column >= column_count - 1 ? unbounded : p.high + row - column;
    return part;
}

bool MatrixOperand::is_structured() const {
    return places.low != -unbounded || places.high != unbounded || places.row_curve != 0 ||
           places.column_curve != 0;
}

Argument BatchTable::add_to(Call& call, Chain& chain, cl_uint axis) const {
    if (empty()) return call.add_operand("batch", nullptr, false, 0);
    std::string bytes;
    for (std::size_t entry = 0; entry < alphas.size(); ++entry) {
        bytes += Argument::longs(offsets[0][entry], offsets[1][entry], offsets[2][entry], 0).bytes;
        bytes += chain.scalar(alphas[entry]).bytes;
        bytes += chain.scalar(betas[entry]).bytes;
    }
    return use_records(call, "batch", CL_ACCESS_READ_YOKE, {chain.constant(bytes)},
                       bytes.size() / alphas.size(), 0, alphas.size(), {axis, 1});
}

Argument use(Call& call, const char* name, Precision precision, cl_uint mode,
             const MatrixOperand& matrix, Division rows, Division columns,
             const BatchPlaces& batch) {
    const bool is_empty = matrix.rows == 0 || matrix.columns == 0;
    Argument operand = call.add_operand(name, is_empty ? nullptr : matrix.buffer,
                                        mode != CL_ACCESS_READ_YOKE, stored_real_bytes(precision));
    if (is_empty) return operand;
    const Index bytes = element_bytes(precision);
    const MatrixOperand::Places& p = matrix.places;
    if (mode == CL_ACCESS_READ_YOKE && (p.flags & MatrixOperand::mirrored) != 0)
        rows = columns = {};

    cl_access_yoke access{operand.index, mode, 0, static_cast<cl_ulong>(bytes)};
    if (matrix.stored_count == 0) {
        access.offset_bytes = p.offset * bytes;
        // The step of a dimension of one element may be anything.
        access.extents[0] = extent_of(matrix.rows, matrix.rows > 1 ? p.row_step * bytes : 0, rows);
        access.extents[1] =
            extent_of(matrix.columns, matrix.columns > 1 ? p.column_step * bytes : 0, columns);
    } else if (mode != CL_ACCESS_READ_YOKE) {
        access.extents[0] = stored_columns(call, matrix, columns, bytes);
    } else {
        access.offset_bytes = matrix.stored_first * bytes;
        access.extents[0] = extent_of(matrix.stored_count, bytes, {});
    }
    if (!batch.offsets.empty()) {
        access.extents[2] = bounded_extent(call, batch.axis, bytes, [&](Index tile) {
            return std::pair{batch.offsets[tile], batch.offsets[tile] + 1};
        });
    } else if (batch.axis != CL_NO_AXIS_YOKE && call.tiles[batch.axis] > 1) {
        access.extents[2] =
            extent_of(call.tiles[batch.axis], p.batch_step * bytes, {batch.axis, 1});
    }
    call.accesses.push_back(access);
    return operand;
}

Argument use_records(Call& call, const char* name, cl_uint mode, ElementView first,
                     Index record_bytes, Index float_bytes, Index count, Division division) {
    Argument operand =
        call.add_operand(name, first.buffer, mode != CL_ACCESS_READ_YOKE, float_bytes);
    call.accesses.push_back({operand.index,
                             mode,
                             static_cast<cl_ulong>(first.offset * record_bytes),
                             static_cast<cl_ulong>(record_bytes),
                             {extent_of(count, record_bytes, division)}});
    return operand;
}

}  // namespace yoke::blas
