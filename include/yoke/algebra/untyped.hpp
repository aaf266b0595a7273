// The library's core, which knows elements as lists of numbers. <yoke/algebra.hpp> gives them
// types and documents the operations.

#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <yoke/algebra/session.hpp>

namespace yoke::algebra::untyped {

enum class Type : std::uint8_t { boolean, u8, i32, u32, i64, u64, f32, f64 };

enum class Op : std::uint8_t {
    // What a function starts from.
    literal,
    argument,
    axis,
    left,
    right,
    load,
    // What it computes.
    cast,
    bits_of,
    select,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    equal,
    not_equal,
    less,
    less_equal,
    negate,
    bit_not,
    min,
    max,
    abs,
    // The same as OpenCL's functions of these names.
    sqrt,
    rsqrt,
    exp,
    log,
    sin,
    cos,
    tanh,
    floor,
    ceil,
    pow,
    atan2,
};

/// A number of the host's, or one that the function being traced computes.
struct Term {
    Type type = Type::i32;
    std::uint32_t trace = 0;  ///< Zero for the host's.
    std::uint64_t bits = 0;   ///< The number, or its place in the trace.
};

/// The numbers of some elements, one element after another.
using Terms = std::vector<Term>;
using Function = std::function<Terms(const Terms&)>;

struct Node;
using Array = std::shared_ptr<Node>;

// These three are for use inside a Function.
YOKE_ALGEBRA_API Term apply(Op op, Type result, std::initializer_list<Term> operands);
YOKE_ALGEBRA_API Term literal(Term host);
YOKE_ALGEBRA_API Terms element_at(const Array& array, Term row, Term column);

struct Reducer {
    enum class Kind { custom, plus, times, minimum, maximum, logical_or, logical_and };

    Kind kind = Kind::custom;
    Terms identity = {};
    Function merge = {};
    /// If set, it does the work of `merge` where the right operand comes from a later index.
    Function step = {};
};

struct Semiring {
    Function combine;
    bool multiplies = false;  ///< Whether `combine` is the ordinary product.
    Reducer reducer;
};

/// How an element lies in the host's memory.
struct Layout {
    struct Field {
        Type type;
        std::size_t offset;
    };

    std::size_t size_bytes = 0;
    std::vector<Field> fields;
};

struct Range {
    Index begin = 0;
    Index end = 0;
    Index step = 1;
};

/// What a reduction leaves one element of.
enum class Each { row, column, whole };

YOKE_ALGEBRA_API Shape shape_of(const Array& array);
YOKE_ALGEBRA_API Array upload(Shape shape, const Layout& layout, const void* elements, Index count);
YOKE_ALGEBRA_API void download(const Array& array, const Layout& layout, void* elements);
YOKE_ALGEBRA_API void require_one_element(const Array& array);
YOKE_ALGEBRA_API void require_columns(const char* operation, const Array& a, const Array& b);

YOKE_ALGEBRA_API Array generate(Shape shape, const Function& of_indices);
YOKE_ALGEBRA_API Array zip(const char* name, std::span<const Array> arrays, const Function& of_all);
YOKE_ALGEBRA_API Array transposed(const Array& array);
YOKE_ALGEBRA_API Array slice(const Array& array, Range rows, Range columns);
YOKE_ALGEBRA_API Array reduce(const Array& array, Each each, const Reducer& reducer);
YOKE_ALGEBRA_API Array find_extreme(const Array& array, Each each, bool is_greatest);
/// The mask may be null.
YOKE_ALGEBRA_API Array product(const Array& a, const Array& b, const Semiring& semiring,
                               const Array& mask);

// With Each::whole, these take a vector of either kind.
YOKE_ALGEBRA_API Array scan(const Array& array, Each each, const Reducer& reducer,
                            bool is_exclusive);
YOKE_ALGEBRA_API Array sorted_order(const Array& keys, Each each);
YOKE_ALGEBRA_API Array sort_by_key(const Array& keys, const Array& values, Each each);

YOKE_ALGEBRA_API Array reduce_by_key(const Array& keys, Index key_count, const Array& values,
                                     const Reducer& reducer);

struct SparseRows;

struct Sparse {
    std::shared_ptr<SparseRows> rows;
    bool is_transposed = false;
};

struct Coordinates {
    std::vector<std::int32_t> rows;
    std::vector<std::int32_t> columns;
};

YOKE_ALGEBRA_API Sparse upload(Shape shape, std::span<const std::int32_t> rows,
                               std::span<const std::int32_t> columns, const Layout& layout,
                               const void* values, Index count);
YOKE_ALGEBRA_API Sparse read_sparse(const std::filesystem::path& path, Type type);
YOKE_ALGEBRA_API Shape shape_of(const Sparse& sparse);
YOKE_ALGEBRA_API Index entry_count(const Sparse& sparse);
YOKE_ALGEBRA_API Coordinates coordinates_of(const Sparse& sparse);
YOKE_ALGEBRA_API Array values_of(const Sparse& sparse);
YOKE_ALGEBRA_API Sparse zip(const Sparse& sparse, std::span<const Array> arrays,
                            const Function& of_all);
YOKE_ALGEBRA_API Sparse slice(const Sparse& sparse, Range rows, Range columns);
YOKE_ALGEBRA_API Array to_dense(const Sparse& sparse, const Reducer& reducer);
YOKE_ALGEBRA_API Array reduce(const Sparse& sparse, Each each, const Reducer& reducer);
YOKE_ALGEBRA_API Array product(const Sparse& a, const Array& b, const Semiring& semiring,
                               const Array& mask);
YOKE_ALGEBRA_API Array product(const Array& a, const Sparse& b, const Semiring& semiring,
                               const Array& mask);

YOKE_ALGEBRA_API void evaluate(std::span<const Array> arrays);
YOKE_ALGEBRA_API Explanation explain(std::span<const Array> arrays);
YOKE_ALGEBRA_API Array fixed_point(Array state, const std::function<Array(const Array&, int)>& step,
                                   int max_rounds);

}  // namespace yoke::algebra::untyped
