#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/summary/access_model.hpp"
#include "compiler/summary/lattice.hpp"
#include "compiler/summary/linear_form.hpp"

namespace yoke::compiler {

/// The offsets at which a box of work-groups may make one access.
struct Offsets {
    /// The points of `values` that lie in `bounds`.
    struct Piece {
        Lattice values;
        Interval bounds;
        bool exact = false;  ///< The access is made at every one.
        bool known = false;  ///< It would be, but for guards that data decides.
    };
    std::vector<Piece> pieces;
    bool bounded = true;  ///< If not, there may be others anywhere.

    /// The forms show every offset to be a multiple of this.
    Wide divisor = 0;
    /// The largest alignment that the forms leave possible, or 0 for any.
    Wide max_alignment = 0;

    static Offsets anywhere() { return {.bounded = false, .divisor = 1}; }

    void note_form(const LinearForm& offset);
    /// Around all the pieces. Empty if there are none.
    Interval bounds() const;
};

/// Gathers the accesses through one argument into its Footprint.
class FootprintBuilder {
public:
    explicit FootprintBuilder(const ArgumentValue& argument)
        : buffer_{0, Wide{argument.buffer_size_bytes} - 1},
          pixel_bytes_(argument.image.pixel_bytes) {}

    const Interval& buffer() const { return buffer_; }

    /// Whether an access of this kind could still change the footprint.
    bool needs(AccessKind kind, bool may_be_known) const;

    /// Adds a directive's range. These must all come before the accesses. What lies in it is
    /// known, unless it rests on an index array that could not be read.
    void state(const Access& range, const Offsets& offsets, bool is_known);
    void add(const Access& access, const Offsets& offsets);
    /// For a kernel of which nothing is known.
    void add_anything();

    Footprint finish() const;

private:
    using Rounding = RangeUnion::Rounding;
    struct Stated {
        RangeUnion bytes{Rounding::outward};
        bool bounded = true;
        bool known = true;
    };

    Wide size_of(const Access& access) const;
    Offsets::Piece bytes_of(Offsets::Piece piece, Wide size) const;
    Offsets::Piece whole_buffer() const;
    void note_store(const Access& access, const Offsets& offsets);
    void add_within_stated(const Access& access, const Offsets::Piece& bytes);
    void add_bytes(const Access& access, const Offsets::Piece& bytes);
    const Stated* stated_for(AccessKind kind) const;

    Interval buffer_;
    std::uint64_t pixel_bytes_;
    std::optional<Stated> stated_reads_;
    std::optional<Stated> stated_writes_;

    RangeUnion may_read_{Rounding::outward};
    RangeUnion may_write_{Rounding::outward};
    RangeUnion must_write_{Rounding::inward};
    RangeUnion known_read_{Rounding::inward};
    RangeUnion known_write_{Rounding::inward};
    std::map<std::pair<AtomicOperation, std::uint32_t>, RangeUnion> atomics_;
    bool writes_unbounded_ = false;
    Wide store_unit_ = 0;
    Wide store_cell_ = 0;
};

}  // namespace yoke::compiler
