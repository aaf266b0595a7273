#pragma once

#include <array>
#include <atomic>
#include <utility>
#include <yoke/algebra/untyped.hpp>

namespace yoke::algebra {

using untyped::Array;
using untyped::Node;
using untyped::Op;
using untyped::Term;
using untyped::Terms;
using untyped::Type;

struct Buffer;
class LibraryMatrix;

inline Index bytes_of(Type type) {
    constexpr std::array<Index, 8> bytes{1, 1, 4, 4, 8, 8, 4, 8};
    return bytes[static_cast<int>(type)];
}

inline bool is_real(Type type) {
    return type == Type::f32 || type == Type::f64;
}

inline bool is_signed_integer(Type type) {
    return type == Type::i32 || type == Type::i64;
}

/// The indices that a function is of: its element's, and the one that a reduction runs over.
enum Axis : std::uint8_t { row_axis, column_axis, inner_axis };

/// A place in a recipe's code.
using Id = std::int32_t;
inline constexpr Id absent = -1;

struct Instruction {
    Op op;
    Type type;
    std::uint16_t field = 0;  ///< Of a load's input, or of a reduction's `left` or `right`.
    std::array<Id, 3> operands{absent, absent, absent};  ///< A load's are its row and column.
    std::uint64_t detail = 0;  ///< A literal's bits, an Axis, or which argument or input.

    bool operator==(const Instruction&) const = default;
};
static_assert(std::has_unique_object_representations_v<Instruction>);

enum class Kind : std::uint8_t {
    stored,
    map,    ///< Element (i, j) is `values`.
    fold,   ///< It is the reduction of `values` over k below `length`, or from `begin` to `end`.
    keyed,  ///< Element (r, j) is the reduction of `values` over the k whose `key` is r.
    mark,   ///< Element `key` is true if `values` is, for any i that passes `guard` and any of its
            ///< k.
    scan,   ///< The running reduction of `values` along each row, anew every `scan_block`.
    sort,   ///< Merges the input's sorted runs of `length` in each row, or makes the first runs.
};

inline constexpr Index scan_block = 1024;
inline constexpr Index first_sorted_run = 16;

/// All of a recipe that is plain data.
struct Form {
    Shape domain;       ///< What i and j run over.
    Index length = 1;   ///< With `begin` and `end`, the mean.
    Index longest = 1;  ///< A bound on the same.
    Id begin = absent;
    Id end = absent;
    Id key = absent;
    Id guard = absent;

    enum class Role : std::uint32_t {
        other,
        view,
        transpose,
        dense_product,
        sparse_product,
        turned_scan,  ///< One that is stored transposed.
    };
    Role role = Role::other;
    std::uint32_t factor = 0;  ///< Which input is the right factor of such a plain product.
};
static_assert(std::has_unique_object_representations_v<Form>);

/// How to compute a matrix from others.
struct Recipe : Form {
    Kind kind = Kind::stored;
    std::vector<Array> inputs;
    std::vector<Instruction> code;  ///< Operands come before their uses.
    Terms arguments;
    std::vector<Id> values;
    std::vector<Id> identity;
    std::vector<Id> merged;   ///< The reduction of `left` and `right`.
    std::vector<Id> stepped;  ///< The same, where `right` is from a later k.
    std::shared_ptr<LibraryMatrix> library_matrix;

    bool is_ragged() const { return begin != absent; }
};

/// One matrix of the lazy graph. Evaluation turns its recipe into buffers, under the session's
/// lock.
struct untyped::Node {
    const char* name = "input";
    Shape shape;
    std::vector<Type> types;
    /// At least the longest chain of recipes that leads here.
    std::atomic<int> depth = 0;

    Recipe recipe;
    /// One for each number of the element, row by row.
    std::vector<std::shared_ptr<Buffer>> buffers;
    /// Whether an evaluation has computed it on the way, without storing it.
    bool was_computed = false;

    bool is_stored() const { return recipe.kind == Kind::stored; }

    Index element_bytes() const {
        Index bytes = 0;
        for (const Type type : types) bytes += bytes_of(type);
        return bytes;
    }

    /// It may be past the range of an Index.
    double bytes() const { return static_cast<double>(shape.size()) * element_bytes(); }
};

std::string to_string(Shape shape);

/// Throws Error, as "operation: reason".
[[noreturn]] void refuse(const char* operation, const std::string& reason);

void require_valid(const char* operation, Shape shape);

}  // namespace yoke::algebra
