#include "runtime/core/variants/variant_run.hpp"

#include "runtime/core/variants/operation_call.hpp"
#include "runtime/core/variants/variant_set.hpp"
#include "runtime/memory/ledger.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using compiler::ArgumentKind;
using scheduler::GroupBox;
using scheduler::Triple;

/// Several operations of one lane, as one.
class SequenceSignal final : public Signal {
public:
    SequenceSignal(std::shared_ptr<Signal> first, std::shared_ptr<Signal> last)
        : first_(std::move(first)), last_(std::move(last)) {}

    cl_int status() override { return last_->status(); }
    void wait() override { last_->wait(); }
    TimeSpan times() override { return {first_->times().start_ns, last_->times().end_ns}; }
    void when_ended(std::function<void()> action) override { last_->when_ended(std::move(action)); }
    std::shared_ptr<Signal> stands_for() override { return last_; }

private:
    std::shared_ptr<Signal> first_;
    std::shared_ptr<Signal> last_;
};

/// Calls `visit(GroupBox)` for parts of about equal size, with none above `limits`.
void for_each_part(const GroupBox& box, const Triple& limits, auto&& visit) {
    const Triple size = box.size();
    Triple parts;
    for (std::size_t axis = 0; axis < 3; ++axis)
        parts[axis] = (size[axis] + limits[axis] - 1) / limits[axis];
    for (std::uint64_t index = 0; index < scheduler::volume(parts); ++index) {
        const Triple place{index % parts[0], index / parts[0] % parts[1],
                           index / parts[0] / parts[1]};
        GroupBox part;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            part.begin[axis] = box.begin[axis] + size[axis] * place[axis] / parts[axis];
            part.end[axis] = box.begin[axis] + size[axis] * (place[axis] + 1) / parts[axis];
        }
        visit(part);
    }
}

/// The engine would read past a short value, and take a value for an address.
void check_arguments(const OperationCall::Step& step, const compiler::KernelSignature& signature) {
    const auto matches = [](const OperationCall::Argument& given,
                            const compiler::ArgumentInfo& declared) {
        if (given.value_bytes > 0)
            return declared.kind == ArgumentKind::value &&
                   (declared.size_bytes == given.value_bytes ||
                    declared.size_bytes == unknown_argument_size);
        return declared.kind == ArgumentKind::global_pointer ||
               declared.kind == ArgumentKind::constant_pointer;
    };
    if (!std::ranges::equal(step.arguments, signature.arguments, matches)) {
        throw ApiError(CL_INVALID_KERNEL_ARGS,
                       "a step's arguments are not those of " + signature.name);
    }
}

class VariantRun {
public:
    VariantRun(const Launch& launch, Member& member, std::span<const BoundArgument> operands,
               Execution& execution)
        : launch_(launch),
          call_(*launch.call),
          variants_(*launch.code->variants()),
          member_(member),
          operands_(operands),
          execution_(execution) {}

    const Ticket& submit(const GroupBox& tiles) {
        choose_variant(tiles.size());
        for (const OperationCall::Step& step : sequence().steps) {
            if (const auto* signature = built_->kernels[step.kernel].signature)
                check_arguments(step, *signature);
        }
        try {
            for_each_part(tiles, sequence().max_tiles, [this](const GroupBox& part) {
                for (const OperationCall::Step& step : sequence().steps) submit(step, part);
            });
        } catch (const ApiError& error) {
            if (has_written_) throw UnfinishedVariant(error.what());
            throw;
        }
        for (Lease& lease : scratch_) ledger_of(member_).keep_scratch(std::move(lease), last_);
        if (execution_.options().timed && first_signal_ != last_.signal)
            last_.signal = std::make_shared<SequenceSignal>(first_signal_, last_.signal);
        return execution_.submitted().emplace_back(last_);
    }

private:
    const OperationCall::Sequence& sequence() const { return call_.sequences[built_->variant]; }

    /// Nothing can be evicted while the buffers are locked, so it goes on to a thriftier variant.
    void choose_variant(const Triple& tiles) {
        built_ = variants_.find_for(member_);
        while (built_ && !takes_scratch(tiles))
            built_ = variants_.find_for(member_, built_->variant + 1);
        require(built_, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a member has no room for the scratch buffers of any variant");
    }

    bool takes_scratch(const Triple& tiles) {
        scratch_.clear();
        for (const auto& [bytes, axes] : sequence().scratch) {
            std::uint64_t size_bytes = bytes;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (axes >> axis & 1)
                    size_bytes *= std::min(tiles[axis], sequence().max_tiles[axis]);
            }
            if (!scratch_.emplace_back(ledger_of(member_).take_scratch(size_bytes, execution_)))
                return false;
        }
        return true;
    }

    void submit(const OperationCall::Step& step, const GroupBox& part) {
        if (step.only_tile != 0 &&
            (step.only_tile <= part.begin[0] || step.only_tile > part.end[0]))
            return;
        const VariantSet::Kernel& kernel =
            variants_.descriptions()[built_->variant].kernels[step.kernel];
        scheduler::LaunchShape shape{.dimensions = 3, .local_size = kernel.local_size};
        std::array<std::uint64_t, 8> tiles{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            shape.global_size[axis] =
                group_count(step.groups[axis], part.size()) * kernel.local_size[axis];
            tiles[axis] = part.begin[axis];
            tiles[axis + 4] = part.end[axis];
        }
        SmallVector<BoundArgument, 16> arguments;
        for (const OperationCall::Argument& argument : step.arguments)
            arguments.push_back(bind(argument, std::as_bytes(std::span(tiles))));

        const compiler::Specialisation form = VariantSet::form_of(kernel);
        last_ = execution_.submit(
            member_, operation::Launch{.kernel = *built_->kernels[step.kernel].code,
                                       .arguments = arguments,
                                       .shape = shape,
                                       .form = &form,
                                       .leaves_a_core = execution_.options().leaves_a_core});
        execution_.submitted().pop_back();
        if (!first_signal_) first_signal_ = last_.signal;
        for (Lease& lease : scratch_) lease.note_use(last_);
        has_written_ |= std::ranges::any_of(step.arguments, [this](const auto& argument) {
            return argument.kind == CL_ARGUMENT_OPERAND_YOKE &&
                   launch_.code->may_write_through(argument.index);
        });
    }

    BoundArgument bind(const OperationCall::Argument& argument,
                       std::span<const std::byte> tiles) const {
        switch (argument.kind) {
            case CL_ARGUMENT_OPERAND_YOKE: return operands_[argument.index];
            case CL_ARGUMENT_SCRATCH_YOKE: return {.memory = scratch_[argument.index].get()};
            case CL_ARGUMENT_TILES_YOKE: return {tiles};
            default: return {std::span(call_.values).subspan(argument.index, argument.value_bytes)};
        }
    }

    const Launch& launch_;
    const OperationCall& call_;
    VariantSet& variants_;
    Member& member_;
    std::span<const BoundArgument> operands_;
    Execution& execution_;
    const VariantSet::Built* built_ = nullptr;
    std::vector<Lease> scratch_;
    std::shared_ptr<Signal> first_signal_;
    Ticket last_;
    bool has_written_ = false;
};

}  // namespace

const Ticket& submit_variant(const Launch& launch, Member& member, const GroupBox& tiles,
                             std::span<const BoundArgument> operands, Execution& execution) {
    return VariantRun(launch, member, operands, execution).submit(tiles);
}

}  // namespace yoke::runtime
