#include "compiler/summary/footprint.hpp"

#include "compiler/summary/footprint_builder.hpp"
#include "compiler/summary/interpreter.hpp"
#include "compiler/summary/set_image.hpp"

namespace yoke::compiler {
namespace {

using Piece = Offsets::Piece;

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

/// Whether unknown values can take the offset to within one step of both ends of the buffer.
bool roams(const Case& current, const LinearForm& offset, const Interval& buffer) {
    if (!current.is_opaque(offset)) return false;
    const Interval reach = current.set().range(offset);
    return reach.low <= 0 && reach.high + offset.content() > buffer.high;
}

/// For each node, whether an unknown value has a part in it whichever way its selects go.
std::vector<bool> nodes_following_data(const AccessModel& model) {
    std::vector<bool> follows;
    follows.reserve(model.nodes.size());
    for (const Node& node : model.nodes) {
        const auto operands = std::span(node.operands).first(operand_count(node.op));
        const auto operand_follows = [&](NodeId id) -> bool { return follows[id]; };
        follows.push_back(
            node.op == Op::select
                ? std::ranges::all_of(operands.subspan(1), operand_follows)
                : node.op == Op::unknown || node.op == Op::element ||
                      (node.width > 1 && std::ranges::any_of(operands, operand_follows)));
    }
    return follows;
}

class Evaluation {
public:
    Evaluation(const AccessModel& model, std::span<const ArgumentValue> arguments,
               const GroupRange& groups, const IndexReader& read_indices)
        : model_(model), interpreter_(model, arguments, groups) {
        if (read_indices) indices_.emplace(read_indices, arguments);
    }

    void run(std::span<FootprintBuilder> builders) {
        for (const Access& range : model_.stated) {
            if (range.argument >= builders.size()) continue;
            state(range, builders[range.argument]);
        }
        const std::vector<bool> follows_data = nodes_following_data(model_);
        for (const Access& access : model_.accesses) {
            if (access.argument >= builders.size()) continue;
            FootprintBuilder& builder = builders[access.argument];
            if (builder.needs(access.kind, !follows_data[access.offset])) {
                builder.add(access, best_offsets_of(access, builder.buffer()));
            }
        }
    }

private:
    void state(const Access& range, FootprintBuilder& builder) {
        const std::uint64_t blind_before = interpreter_.blind_loads();
        if (indices_) indices_->set_stake(builder.buffer().count());
        const Offsets offsets =
            offsets_of(range, builder.buffer(), indices_ ? &*indices_ : nullptr);
        builder.state(range, offsets, interpreter_.blind_loads() == blind_before);
    }

    /// Index arrays narrow an access, and make it neither known nor certain.
    Offsets best_offsets_of(const Access& access, const Interval& buffer) {
        const std::uint64_t blind_before = interpreter_.blind_loads();
        Offsets plain = offsets_of(access, buffer, nullptr);
        if (!indices_ || interpreter_.blind_loads() == blind_before) return plain;
        const Interval reach = plain.bounded ? intersection(buffer, plain.bounds()) : buffer;
        const bool is_exact = plain.bounded && std::ranges::all_of(plain.pieces, &Piece::exact);
        if (reach.empty() || is_exact) return plain;

        indices_->set_stake(reach.count() - 1 + access.size_bytes);
        Offsets narrowed = offsets_of(access, buffer, &*indices_);
        if (!narrowed.bounded) return plain;
        const bool was_known = plain.bounded && std::ranges::all_of(plain.pieces, &Piece::known);
        for (Piece& piece : narrowed.pieces) {
            piece.known &= was_known;
            piece.exact = false;
        }
        return narrowed;
    }

    Offsets offsets_of(const Access& access, const Interval& buffer, IndexArrays* indices) {
        for (const Effort& effort : efforts) {
            if (interpreter_.steps() >= max_steps_per_evaluation || failures_ >= max_failures)
                break;
            interpreter_.limit_steps(interpreter_.steps() + max_steps_per_attempt);
            try {
                return attempt(access, buffer, indices, effort);
            } catch (const TooComplex&) {
                ++failures_;
            }
        }
        return Offsets::anywhere();
    }

    Offsets attempt(const Access& access, const Interval& buffer, IndexArrays* indices,
                    const Effort& effort) {
        Offsets offsets;
        Choices choices;
        int cases = 0;
        do {
            if (++cases > max_cases) throw TooComplex{};
            Case current(choices, effort.fork);
            const LinearForm offset =
                interpreter_.offset_in(current, access, effort.unroll, indices);
            if (current.abandoned()) continue;
            offsets.note_form(offset);
            offsets.bounded &= !roams(current, offset, buffer);
            if (offsets.bounded) {
                add_pieces(current, offset, offsets.pieces);
            } else if (access.kind == AccessKind::read || access.kind == AccessKind::atomic) {
                break;  // Only a store's unit depends on the other cases.
            }
        } while (choices.advance());
        return offsets;
    }

    static void add_pieces(const Case& current, const LinearForm& offset,
                           std::vector<Piece>& pieces) {
        const bool is_plain = !current.is_opaque(offset);
        for (auto& [values, bounds, is_tight] : image_of(current.set(), offset)) {
            const bool exact = is_plain && is_tight && current.exact();
            // Without forks, guards are dropped that ids alone would have settled.
            const bool known = exact || (is_plain && is_tight && current.may_fork());
            pieces.push_back({std::move(values), bounds, exact, known});
        }
    }

    const AccessModel& model_;
    Interpreter interpreter_;
    std::optional<IndexArrays> indices_;
    /// Attempts that passed a limit. Unwinding makes them slow, however few their steps.
    int failures_ = 0;
};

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
                                           const GroupRange& groups,
                                           const IndexReader& read_indices) {
    if (!has_work_items(groups)) return std::vector<Footprint>(arguments.size());
    std::vector<FootprintBuilder> builders(arguments.begin(), arguments.end());

    if (summary.accesses) {
        Evaluation(*summary.accesses, arguments, groups, read_indices).run(builders);
    } else {
        for (FootprintBuilder& builder : builders) builder.add_anything();
    }

    std::vector<Footprint> footprints;
    footprints.reserve(builders.size());
    for (const FootprintBuilder& builder : builders) footprints.push_back(builder.finish());
    return footprints;
}

}  // namespace yoke::compiler
