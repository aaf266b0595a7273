#include "compiler/summary/footprint_builder.hpp"

namespace yoke::compiler {
namespace {

using Piece = Offsets::Piece;

/// One cell of this size holds any buffer.
constexpr Wide max_cell = power_of_two(62);

bool is_store(AccessKind kind) {
    return kind == AccessKind::write || kind == AccessKind::possible_write;
}

}  // namespace

void Offsets::note_form(const LinearForm& offset) {
    const Wide step = offset.content();
    divisor = common_divisor(divisor, common_divisor(step, offset.constant));
    // Even steps from an odd start never come to an even offset, and likewise for higher bits.
    const Wide phase = offset.constant & -offset.constant;
    if (phase != 0 && step % (2 * phase) == 0) max_alignment = common_divisor(max_alignment, phase);
}

Interval Offsets::bounds() const {
    Interval all{unlimited, -unlimited};
    for (const Piece& piece : pieces) all = hull(all, piece.bounds);
    return all;
}

bool FootprintBuilder::needs(AccessKind kind, bool may_be_known) const {
    if (buffer_.empty()) return false;
    return kind != AccessKind::read || !(may_be_known ? known_read_ : may_read_).covers(buffer_);
}

Wide FootprintBuilder::size_of(const Access& access) const {
    return pixel_bytes_ != 0 ? pixel_bytes_ : access.size_bytes;
}

Piece FootprintBuilder::bytes_of(Piece piece, Wide size) const {
    piece.values.axes.push_back({1, size});
    piece.bounds = intersection(buffer_, {piece.bounds.low, piece.bounds.high + size - 1});
    return piece;
}

Piece FootprintBuilder::whole_buffer() const {
    return {{0, {{1, buffer_.count()}}}, buffer_};
}

void FootprintBuilder::state(const Access& range, const Offsets& offsets, bool is_known) {
    std::optional<Stated>& stated = range.kind == AccessKind::read ? stated_reads_ : stated_writes_;
    if (!stated) stated = Stated{};
    stated->bounded &= offsets.bounded;
    stated->known &= is_known;
    try {
        for (const Piece& piece : offsets.pieces) {
            const Piece bytes = bytes_of(piece, range.size_bytes);
            stated->bytes.add(bytes.values, bytes.bounds);
        }
    } catch (const TooComplex&) {
        stated->bounded = false;
    }
}

const FootprintBuilder::Stated* FootprintBuilder::stated_for(AccessKind kind) const {
    const std::optional<Stated>& stated = kind == AccessKind::read ? stated_reads_ : stated_writes_;
    return stated && stated->bounded ? &*stated : nullptr;
}

void FootprintBuilder::add(const Access& access, const Offsets& offsets) {
    if (offsets.bounded && offsets.pieces.empty()) return;
    if (is_store(access.kind)) note_store(access, offsets);
    try {
        for (const Piece& piece : offsets.pieces) {
            add_within_stated(access, bytes_of(piece, size_of(access)));
        }
        if (!offsets.bounded) add_within_stated(access, whole_buffer());
        writes_unbounded_ |= is_store(access.kind) && !offsets.bounded && !stated_for(access.kind);
    } catch (const TooComplex&) {
        add_bytes(access, whole_buffer());
        writes_unbounded_ |= is_store(access.kind);
    }
}

void FootprintBuilder::add_anything() {
    if (buffer_.empty()) return;
    Piece all = whole_buffer();
    all.known = true;
    add_bytes({.kind = AccessKind::read}, all);
    add_bytes({.kind = AccessKind::possible_write}, all);
    add_bytes({.kind = AccessKind::atomic, .size_bytes = 4}, all);
    writes_unbounded_ = true;
    store_unit_ = 1;
    store_cell_ = widest_vector_bytes;
}

void FootprintBuilder::note_store(const Access& access, const Offsets& offsets) {
    const Wide size = size_of(access);
    // A cast can break the language's promise, and some devices let that pass.
    const Wide alignment = common_divisor(access.alignment_bytes, offsets.max_alignment);
    const bool is_whole = pixel_bytes_ != 0 || offsets.divisor % size == 0;
    const Wide unit = is_whole ? size : common_divisor(size, alignment);
    store_unit_ = common_divisor(store_unit_, unit);
    const Wide cell = std::max<Wide>(store_cell_, 1);
    store_cell_ = std::min(cell / common_divisor(cell, unit) * unit, max_cell);
}

/// Two strided sets need not meet in one, so the tighter is kept within the other's bounds.
void FootprintBuilder::add_within_stated(const Access& access, const Piece& bytes) {
    const Stated* stated = stated_for(access.kind);
    if (!stated) return add_bytes(access, bytes);
    for (const Lattice& range : stated->bytes.members()) {
        const bool keeps_own = bytes.exact || range.axes.size() == 1;
        add_bytes(access,
                  {keeps_own ? bytes.values : range, intersection(bytes.bounds, bounds_of(range)),
                   bytes.exact, bytes.known || stated->known});
    }
}

void FootprintBuilder::add_bytes(const Access& access, const Piece& bytes) {
    const auto& [values, window, exact, known] = bytes;
    if (access.kind == AccessKind::atomic) {
        atomics_.try_emplace({access.operation, access.size_bytes}, Rounding::outward)
            .first->second.add(values, window);
        return;
    }
    const bool reads = access.kind == AccessKind::read;
    (reads ? may_read_ : may_write_).add(values, window);
    if (known) (reads ? known_read_ : known_write_).add(values, window);
    if (exact && access.kind == AccessKind::write) must_write_.add(values, window);
}

Footprint FootprintBuilder::finish() const {
    Footprint footprint{.may_read = may_read_.ranges(),
                        .may_write = may_write_.ranges(),
                        .must_write = must_write_.ranges(),
                        .writes_unbounded = writes_unbounded_,
                        .known_read = known_read_.ranges(),
                        .known_write = known_write_.ranges(),
                        .store_unit_bytes = static_cast<std::uint64_t>(store_unit_),
                        .store_cell_bytes = static_cast<std::uint64_t>(store_cell_)};
    for (const auto& [kind, bytes] : atomics_) {
        if (bytes.members().empty()) continue;
        footprint.atomics.push_back({kind.first, kind.second, bytes.ranges()});
    }
    return footprint;
}

}  // namespace yoke::compiler
