#pragma once

// Valid views as kernels see them, and what tiles touch of them. See kernels/views.cl.

#include "blas/device/chain.hpp"

namespace yoke::blas {

/// The rows or columns of a tile, in operations on matrices.
inline constexpr Index matrix_tile_size = 256;

struct VectorOperand {
    struct Places {
        cl_long first = 0;
        cl_long step = 1;
        cl_long is_conjugated = 0;
    };

    static VectorOperand of(const VectorView& view);

    VectorOperand conjugated_if(bool condition) const;

    cl_mem buffer = nullptr;
    Index size = 0;
    Places places;
};

struct MatrixOperand {
    static constexpr cl_long unbounded = cl_long{1} << 60;
    enum Flag : cl_long { conjugated = 1, mirrored = 2, real_diagonal = 4, unit_diagonal = 8 };

    struct Places {
        cl_long offset = 0;
        cl_long row_step = 1;
        cl_long column_step = 1;
        cl_long row_curve = 0;
        cl_long column_curve = 0;
        cl_long batch_step = 0;
        cl_long low = -unbounded;
        cl_long high = unbounded;
        cl_long flags = 0;

        bool operator==(const Places&) const = default;
    };

    static MatrixOperand of(const MatrixView& view);
    static MatrixOperand column_of(const VectorOperand& vector);
    static MatrixOperand dense(cl_mem buffer, Index rows, Index columns, Index offset,
                               Index leading);

    MatrixOperand transposed() const;
    MatrixOperand conjugated_if(bool condition) const;
    /// Expects no mirror, and a block that starts on the diagonal or does not meet it.
    MatrixOperand block(Index row, Index column, Index row_count, Index column_count) const;

    bool is_structured() const;
    bool has_contiguous_columns() const { return places.row_step == 1 && places.row_curve == 0; }

    cl_mem buffer = nullptr;
    Index rows = 0;
    Index columns = 0;
    Places places;
    /// For banded and packed storage, the range of the buffer that holds the whole matrix.
    Index stored_first = 0;
    Index stored_count = 0;
};

/// How one dimension of an operand is shared among tiles. By default each touches all of it.
struct Division {
    cl_uint axis = CL_NO_AXIS_YOKE;
    Index per_tile = 0;
};

/// Where an operand's copies lie, one for each tile along `axis`: at `offsets`, or else a
/// `batch_step` apart.
struct BatchPlaces {
    cl_uint axis = CL_NO_AXIS_YOKE;
    std::span<const Index> offsets;
};

/// What differs between the members of a batch that has no strides.
struct BatchTable {
    /// As `BatchEntry`s, in a buffer that lasts as long as the chain.
    Argument add_to(Call& call, Chain& chain, cl_uint axis) const;

    bool empty() const { return alphas.empty(); }

    std::array<std::vector<Index>, 3> offsets;
    std::vector<Scalar> alphas;
    std::vector<Scalar> betas;
};

/// Adds an operand to the call, and declares what its tiles do to it.
Argument use(Call& call, const char* name, Precision precision, cl_uint mode,
             const MatrixOperand& matrix, Division rows = {}, Division columns = {},
             const BatchPlaces& batch = {});

inline Argument use(Call& call, const char* name, Precision precision, cl_uint mode,
                    const VectorOperand& vector, Division elements = {},
                    const BatchPlaces& batch = {}) {
    return use(call, name, precision, mode, MatrixOperand::column_of(vector), elements, {}, batch);
}

/// The same for `count` neighbouring records of any kind.
Argument use_records(Call& call, const char* name, cl_uint mode, ElementView first,
                     Index record_bytes, Index float_bytes, Index count = 1,
                     Division division = {});

}  // namespace yoke::blas
