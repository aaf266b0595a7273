// What the BLAS routines take: descriptions of data that lies in OpenCL buffers. A view owns
// nothing. Sizes, offsets and strides count elements.

#pragma once

#include <CL/cl.h>

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#define YOKE_BLAS_API __attribute__((visibility("default")))

namespace yoke::blas {

using Index = std::int64_t;

/// Half precision is a way of storing numbers: its sums and products are in single precision.
enum class Precision { f16, f32, f64, complex_f32, complex_f64 };

enum class Layout { column_major, row_major };
enum class Storage { dense, banded, packed };
enum class Structure { general, symmetric, hermitian, triangular };
enum class Triangle { upper, lower };
enum class Diagonal { stored, unit };
enum class Side { left, right };

/// Where a routine runs: after the events of `wait_list`, and after an in-order queue's earlier
/// commands. If `event` is not null it receives one for the routine's end, to be released.
struct Submission {
    Submission(cl_command_queue queue, std::span<const cl_event> wait_list = {},
               cl_event* event = nullptr)
        : queue(queue), wait_list(wait_list), event(event) {}

    cl_command_queue queue;
    std::span<const cl_event> wait_list;
    cl_event* event;
};

struct ElementView {
    cl_mem buffer = nullptr;
    Index offset = 0;
};

/// As in the BLAS, `offset` is the lowest place: with a negative increment the last element is
/// there.
struct VectorView {
    cl_mem buffer = nullptr;
    Index size = 0;
    Index offset = 0;
    Index increment = 1;
    bool is_conjugated = false;  ///< Only for a vector that is not written.
};

/// Banded and packed storage are those of CBLAS. A matrix that is not general is square, and only
/// its `triangle` is stored; if it is banded, only that side's number of diagonals counts.
struct MatrixView {
    cl_mem buffer = nullptr;
    Index rows = 0;
    Index columns = 0;
    Index offset = 0;
    std::optional<Index> leading = std::nullopt;  ///< By default there are no gaps.
    Layout layout = Layout::column_major;
    Storage storage = Storage::dense;
    Structure structure = Structure::general;
    Triangle triangle = Triangle::upper;
    Diagonal diagonal = Diagonal::stored;
    Index diagonals_below = 0;
    Index diagonals_above = 0;
    bool is_conjugated = false;  ///< Only for a matrix that is not written.

    /// The same memory, read the other way.
    MatrixView transposed() const {
        MatrixView other = *this;
        std::swap(other.rows, other.columns);
        std::swap(other.diagonals_below, other.diagonals_above);
        other.layout = layout == Layout::row_major ? Layout::column_major : Layout::row_major;
        other.triangle = triangle == Triangle::upper ? Triangle::lower : Triangle::upper;
        return other;
    }

    MatrixView conjugated() const {
        MatrixView other = *this;
        other.is_conjugated = !is_conjugated;
        return other;
    }
};

/// How far apart the matrices of a strided batch are.
struct Strides {
    Index a = 0;
    Index b = 0;
    Index c = 0;
};

/// A two-dimensional convolution of an image that is stored as [channel][row][column].
struct Convolution {
    struct Axis {
        Index image = 1;
        Index kernel = 1;
        Index padding = 0;
        Index stride = 1;
        Index dilation = 1;

        /// It is 1 if the kernel is larger than the padded image.
        Index output() const {
            const Index room = image + 2 * padding - dilation * (kernel - 1) - 1;
            return room < 0 ? 1 : room / stride + 1;
        }
    };

    Index channels = 1;
    Axis height = {};
    Axis width = {};
    bool flips_kernel = false;  ///< Otherwise it is a cross-correlation.
};

/// Unless its problem is `opencl`, the routine has enqueued nothing.
class YOKE_BLAS_API Error : public std::runtime_error {
public:
    enum class Problem {
        size,  ///< Negative, too large, or not what the other arguments need.
        leading_dimension,
        stride,  ///< Of a batch.
        increment,
        structure,
        buffer,  ///< Not a buffer of the queue's context.
        buffer_too_small,
        precision,  ///< The device or the routine lacks it.
        opencl,
    };

    Error(Problem problem, std::string routine, std::string argument, std::string reason,
          cl_int code = CL_INVALID_VALUE)
        : std::runtime_error(routine + ": " + (argument.empty() ? "" : argument + ": ") + reason),
          problem(problem),
          routine(std::move(routine)),
          argument(std::move(argument)),
          reason(std::move(reason)),
          code(code) {}

    Problem problem;
    std::string routine;
    std::string argument;  ///< The parameter's name, or empty.
    std::string reason;
    cl_int code;
};

}  // namespace yoke::blas
