#include "blas/routines/routine.hpp"

#include <algorithm>

namespace yoke::blas {
namespace {

using Problem = Error::Problem;

/// No buffer has as many elements, and sums of a few such numbers do not overflow.
constexpr Index max_place = Index{1} << 56;

/// Expects a column-major view with valid sizes. Returns an estimate of the places that it spans.
Routine::Wide check_storage(const char* argument, const MatrixView& view) {
    const bool is_general = view.structure == Structure::general;
    Routine::require(is_general || view.rows == view.columns, Problem::size, argument,
                     "it is symmetric, Hermitian or triangular, but not square");
    if (view.storage == Storage::packed) {
        Routine::require(!is_general, Problem::structure, argument,
                         "a general matrix cannot be packed");
        return Routine::Wide{view.rows} * view.rows / 2;
    }
    Index least = std::max<Index>(view.rows, 1);
    Index columns = view.columns;
    if (view.storage == Storage::banded) {
        const Index below =
            is_general || view.triangle == Triangle::lower ? view.diagonals_below : 0;
        const Index above =
            is_general || view.triangle == Triangle::upper ? view.diagonals_above : 0;
        Routine::require_count(argument, below);
        Routine::require_count(argument, above);
        least = below + above + 1;
        columns = std::min(columns, view.rows + above);
    }
    const Index leading = view.leading.value_or(least);
    if (leading < least || leading > max_place) {
        throw Error(Problem::leading_dimension, "", argument,
                    "its leading dimension is " + std::to_string(leading) + ", and must be from " +
                        std::to_string(least) + " to 2^56");
    }
    return Routine::Wide{leading} * (columns - 1);
}

}  // namespace

Routine::Routine(const untyped::On& on) : chain(on) {
    require(static_cast<std::size_t>(on.precision) < precision_names.size(), Problem::precision, "",
            "there is no such precision");
    require(!chain.members().empty(), Problem::precision, "", "the device has no double precision");
}

void Routine::require_size(const char* argument, const char* what, Index size, Index needed) {
    if (size == needed) return;
    throw Error(Problem::size, "", argument,
                "it has " + std::to_string(size) + " " + what + ", and the other arguments need " +
                    std::to_string(needed));
}

void Routine::require_count(const char* argument, Wide count, Index least, Index most) {
    if (count >= least && count <= most) return;
    throw Error(Problem::size, "", argument,
                "a size is outside " + std::to_string(least) + " to " + std::to_string(most));
}

void Routine::require_real() const {
    require(!is_complex(chain.precision()), Problem::precision, "", "it takes only real numbers");
}

void Routine::check_range(const char* argument, cl_mem buffer, Wide begin, Wide end,
                          Index bytes) const {
    cl_context context = nullptr;
    cl_mem_object_type type = 0;
    std::size_t size_bytes = 0;
    const auto get = [buffer]<class Answer>(cl_mem_info name, Answer& answer) {
        return clGetMemObjectInfo(buffer, name, sizeof(Answer), &answer, nullptr) == CL_SUCCESS;
    };
    require(buffer && get(CL_MEM_CONTEXT, context) && get(CL_MEM_TYPE, type) &&
                get(CL_MEM_SIZE, size_bytes) && context == chain.device().context() &&
                type == CL_MEM_OBJECT_BUFFER,
            Problem::buffer, argument, "it is not a buffer of the queue's context");
    require(begin >= 0, Problem::buffer_too_small, argument, "it starts before its buffer");
    const Index room = size_bytes / bytes;
    if (end <= room) return;
    throw Error(Problem::buffer_too_small, "", argument,
                "its buffer has " + std::to_string(room) + " elements, and it needs " +
                    (end > max_place ? "over 2^56" : std::to_string(static_cast<Index>(end))));
}

void Routine::elements(const char* argument, ElementView first, Wide count, Index bytes) const {
    if (count == 0) return;
    check_range(argument, first.buffer, first.offset, first.offset + count,
                bytes > 0 ? bytes : element_bytes(chain.precision()));
}

VectorOperand Routine::vector(const char* argument, const VectorView& view, Use use,
                              Shifts shifts) const {
    require_count(argument, view.size);
    require(view.increment != 0 && view.increment >= -max_place && view.increment <= max_place,
            Problem::increment, argument, "its increment is zero or too large");
    require(use == read || !view.is_conjugated, Problem::structure, argument,
            "what is written cannot be conjugated");
    if (view.size == 0) return {};
    const Wide span = Wide{view.size - 1} * std::abs(view.increment) + 1;
    check_range(argument, view.buffer, view.offset + shifts.least, view.offset + shifts.most + span,
                element_bytes(chain.precision()));
    VectorView first = view;
    first.offset += static_cast<Index>(shifts.least);
    return VectorOperand::of(first);
}

MatrixOperand Routine::matrix(const char* argument, const MatrixView& view, Use use,
                              Shifts shifts) const {
    require_count(argument, view.rows);
    require_count(argument, view.columns);
    const Wide rough_span =
        check_storage(argument, view.layout == Layout::row_major ? view.transposed() : view);
    require(use == read || !view.is_conjugated, Problem::structure, argument,
            "what is written cannot be conjugated");
    MatrixView first = view;
    first.offset = 0;
    if (view.rows == 0 || view.columns == 0) return MatrixOperand::of(first);

    const Index bytes = element_bytes(chain.precision());
    const Wide begin = view.offset + shifts.least;
    if (begin < 0 || begin + rough_span > max_place)
        check_range(argument, view.buffer, begin, begin + rough_span, bytes);
    first.offset = static_cast<Index>(begin);
    const MatrixOperand matrix = MatrixOperand::of(first);
    const MatrixOperand::Places& p = matrix.places;
    const Index end = matrix.stored_count > 0 ? matrix.stored_first + matrix.stored_count
                                              : p.offset + (view.rows - 1) * p.row_step +
                                                    (view.columns - 1) * p.column_step + 1;
    check_range(argument, view.buffer, begin, end + shifts.most - shifts.least, bytes);
    return matrix;
}

MatrixOperand Routine::plain_matrix(const char* argument, const MatrixView& view, Use use) const {
    require(view.storage == Storage::dense && view.structure == Structure::general,
            Problem::structure, argument, "it must be dense and general");
    return matrix(argument, view, use);
}

MatrixOperand Routine::triangular_matrix(const char* argument, const MatrixView& view) const {
    require(view.structure == Structure::triangular, Problem::structure, argument,
            "it must be triangular");
    return matrix(argument, view);
}

MatrixOperand Routine::mirrored_matrix(const char* argument, const MatrixView& view) const {
    require((view.structure == Structure::symmetric || view.structure == Structure::hermitian) &&
                view.storage != Storage::banded,
            Problem::structure, argument, "it must be symmetric or Hermitian, and not banded");
    return matrix(argument, view, written);
}

Routine::Shifts Routine::rebase(std::vector<Index>& offsets) {
    const auto [least, most] = std::ranges::minmax(offsets);
    // Offsets that lie further apart are refused with their buffer.
    if (Wide{most} - least <= max_place) {
        for (Index& offset : offsets) offset -= least;
    }
    return {least, most};
}

}  // namespace yoke::blas
