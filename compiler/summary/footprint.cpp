#include "compiler/summary/footprint.hpp"

#include "compiler/summary/interpreter.hpp"
#include "compiler/summary/set_image.hpp"

namespace yoke::compiler {
namespace {

constexpr int max_cases = 160;
constexpr int max_failures = 256;
constexpr std::uint64_t max_steps_per_attempt = 40'000;
constexpr std::uint64_t max_steps_per_evaluation = 1'000'000;

struct Effort {
    bool fork = true;
    bool unroll = true;
};
/// When an access passes a limit it is tried again with less precision.
constexpr Effort efforts[] = {{true, true}, {true, false}, {false, false}};

struct Offsets {
    std::vector<ImagePiece> pieces;
    bool bounded = true;
};

class FootprintBuilder {
public:
    explicit FootprintBuilder(const ArgumentValue& argument)
        : buffer_{0, Wide{argument.buffer_size_bytes} - 1},
          pixel_bytes_(argument.image.pixel_bytes) {}

    const Interval& buffer() const { return buffer_; }

    /// Whether an access of this kind could still change the footprint.
    bool needs(AccessKind kind) const {
        return !buffer_.empty() && (kind != AccessKind::read || !may_read_.covers(buffer_));
    }

    void add(const Access& access, const Offsets& offsets) {
        if (!offsets.bounded) return add_anywhere(access.kind);
        const Wide size = pixel_bytes_ != 0 ? pixel_bytes_ : access.size_bytes;
        for (const auto& [values, bounds, exact] : offsets.pieces) {
            Lattice bytes = values;
            bytes.axes.push_back({1, size});
            const Interval window = intersection(buffer_, {bounds.low, bounds.high + size - 1});
            if (access.kind == AccessKind::write && exact) must_write_.add(bytes, window);
            may(access.kind).add(std::move(bytes), window);
        }
    }

    void add_anywhere(AccessKind kind) {
        if (buffer_.empty()) return;
        may(kind).add({0, {{1, buffer_.count()}}}, buffer_);
        writes_unbounded_ |= kind != AccessKind::read;
    }

    Footprint finish() const {
        return {may_read_.ranges(), may_write_.ranges(), must_write_.ranges(), writes_unbounded_};
    }

private:
    RangeUnion& may(AccessKind kind) { return kind == AccessKind::read ? may_read_ : may_write_; }

    Interval buffer_;
    std::uint64_t pixel_bytes_;
    RangeUnion may_read_{RangeUnion::Rounding::outward};
    RangeUnion may_write_{RangeUnion::Rounding::outward};
    RangeUnion must_write_{RangeUnion::Rounding::inward};
    bool writes_unbounded_ = false;
};

/// Whether unknown values can take the offset to within one step of both ends of the buffer.
bool roams(const Case& current, const LinearForm& offset, const Interval& buffer) {
    if (!current.is_opaque(offset)) return false;
    const Interval reach = current.set().range(offset);
    return reach.low <= 0 && reach.high + offset.content() > buffer.high;
}

Offsets offsets_of(Interpreter& interpreter, const Access& access, const Interval& buffer,
                   const Effort& effort) {
    Offsets offsets;
    Choices choices;
    int cases = 0;
    do {
        if (++cases > max_cases) throw TooComplex{};
        Case current(choices, effort.fork);
        const LinearForm offset = interpreter.offset_in(current, access, effort.unroll);
        if (current.abandoned()) continue;
        if (roams(current, offset, buffer)) return {.bounded = false};
        const bool exact = current.exact() && !current.is_opaque(offset);
        for (ImagePiece& piece : image_of(current.set(), offset)) {
            piece.exact &= exact;
            offsets.pieces.push_back(std::move(piece));
        }
    } while (choices.advance());
    return offsets;
}

/// `failures` counts the attempts that passed a limit. Unwinding makes them slow, however few their
/// steps.
void add_access(Interpreter& interpreter, const Access& access, FootprintBuilder& builder,
                int& failures) {
    for (const Effort& effort : efforts) {
        if (interpreter.steps() >= max_steps_per_evaluation || failures >= max_failures) break;
        interpreter.limit_steps(interpreter.steps() + max_steps_per_attempt);
        try {
            return builder.add(access, offsets_of(interpreter, access, builder.buffer(), effort));
        } catch (const TooComplex&) {
            ++failures;
        }
    }
    builder.add_anywhere(access.kind);
}

bool has_work_items(const GroupRange& groups) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (groups.first_group[axis] >= groups.end_group[axis]) return false;
        if (groups.local_size[axis] == 0) return false;
    }
    return true;
}

}  // namespace

bool may_write_through(const KernelSummary& summary, std::size_t argument) {
    return !summary.accesses ||
           std::ranges::any_of(summary.accesses->accesses, [&](const Access& access) {
               return access.argument == argument && access.kind != AccessKind::read;
           });
}

std::vector<Footprint> evaluate_footprints(const KernelSummary& summary,
                                           std::span<const ArgumentValue> arguments,
                                           const GroupRange& groups, const IndexReader&) {
    if (!has_work_items(groups)) return std::vector<Footprint>(arguments.size());
    std::vector<FootprintBuilder> builders(arguments.begin(), arguments.end());

    if (summary.accesses) {
        Interpreter interpreter(*summary.accesses, arguments, groups);
        int failures = 0;
        for (const Access& access : summary.accesses->accesses) {
            if (access.argument < builders.size() && builders[access.argument].needs(access.kind)) {
                add_access(interpreter, access, builders[access.argument], failures);
            }
        }
    } else {
        for (FootprintBuilder& builder : builders) {
            builder.add_anywhere(AccessKind::read);
            builder.add_anywhere(AccessKind::possible_write);
        }
    }

    std::vector<Footprint> footprints;
    footprints.reserve(builders.size());
    for (const FootprintBuilder& builder : builders) footprints.push_back(builder.finish());
    return footprints;
}

}  // namespace yoke::compiler
