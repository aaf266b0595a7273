#include "runtime/core/verification.hpp"

#include <ranges>
#include <set>

#include "runtime/core/eligibility.hpp"
#include "runtime/core/launch_form.hpp"
#include "runtime/core/placement.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;
using compiler::StoredType;

StoredType type_stored_in(const Launch& launch, std::size_t argument) {
    if (const ImageShape* image = launch.arguments.list[argument].buffer->image()) {
        switch (image->format.channel_type) {
            case CL_FLOAT: return StoredType::single_precision;
            case CL_HALF_FLOAT: return StoredType::half;
            default: return StoredType::other;
        }
    }
    const std::vector<StoredType>& types = launch.code->summary().stored_types;
    return argument < types.size() ? types[argument] : StoredType::other;
}

/// A program may repeat a launch thousands of times.
bool is_first_report(const std::string& kernel, Verdict verdict) {
    static std::mutex mutex;
    static auto* const reported = new std::set<std::pair<std::string, Verdict>>;
    const std::scoped_lock lock(mutex);
    return reported->emplace(kernel, verdict).second;
}

bool is_combined(const Split& split, std::size_t buffer, std::uint64_t offset) {
    return std::ranges::any_of(split.sharing.merges, [&](const Merge& merge) {
        return merge.buffer == buffer && is_combination(merge.rule) &&
               overlaps(merge.region, Region({offset, offset + 1}));
    });
}

/// Whether the order of the groups, which OpenCL leaves open, may decide that byte.
bool may_race(const Split& split, std::size_t buffer, std::uint64_t offset) {
    return std::ranges::any_of(split.sharing.merges, [&](const Merge& merge) {
        return merge.rule == MergeRule::lone_copy ||
               (merge.buffer == buffer && !is_combination(merge.rule) &&
                overlaps(merge.region, Region({offset, offset + 1})));
    });
}

}  // namespace

Verification::Verification(const Launch& launch, const ShareSubmitter& submitter,
                           CrowdedRun run_crowded)
    : launch_(launch),
      submitter_(submitter),
      run_crowded_(std::move(run_crowded)),
      execution_(prerequisites_, {.may_block = true}) {
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (buffer && launch.code->may_write_through(index)) {
            outputs_.push_back(
                {index, buffer->storage(), buffer->range(), type_stored_in(launch, index)});
        }
    }
}

std::unique_ptr<Verification> Verification::begin(const Launch& launch,
                                                  const ShareSubmitter& submitter,
                                                  CrowdedRun run_crowded) {
    const trace::HostSpan span(trace::HostWork::verify);
    const auto decline = [&](std::string_view reason) {
        const std::string& name = launch.code->signature().name;
        if (is_first_report(name, Verdict::unverified)) {
            log(LogLevel::warn, "verify: {} is not checked: {}", name, reason);
        }
        if (Stats* stats = launch.code->machine().stats.get())
            stats->note_verdict(name, Verdict::unverified, {});
        return nullptr;
    };
    if (launch.code->summary().prints) return decline("it would print twice");
    auto verification = std::make_unique<Verification>(launch, submitter, std::move(run_crowded));
    verification->before_ = verification->current_outcome();
    try {
        verification->whole_.push_back(verification->run_whole(*member_for_whole(launch, true)));
    } catch (const ApiError& error) {
        verification->restore(verification->before_);
        return decline(error.what());
    }
    verification->restore(verification->before_);
    verification->wipe_copies_on(*verification->reference_member_);
    return verification;
}

Verification::Outcome Verification::current_outcome() {
    Outcome outcome;
    for (const Output& output : outputs_) {
        const Region all(output.range);
        settle_on_host(output.storage, all, execution_);
        outcome.emplace_back(output.storage, output.range).take_from_host_copy(all);
    }
    return outcome;
}

void Verification::restore(const Outcome& outcome) {
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
        settle_on_host(outputs_[index].storage, {}, execution_);
        outcome[index].put_back(Region(outputs_[index].range));
    }
}

/// Or its share would find bytes that its footprints leave out, and hide that they are too small.
void Verification::wipe_copies_on(Member& member) {
    for (Storage* storage : submitter_.lock_order()) {
        const MemoryId memory = storage->memory_of(member);
        const Range window = storage->window_on(member);
        if (memory == MemoryId::host || window.empty()) continue;
        settle_on_host(*storage, Region(window), execution_);
        storage->holders.update(window,
                                [memory](MemorySet holders) { return holders.without(memory); });
        clear_range(storage->allocation_on(member, execution_), window,
                    [&](const Operation& fill) { execution_.submit(member, fill).wait(); });
    }
}

/// It trusts no footprint, unless it must to fit.
Verification::Outcome Verification::run_whole(Member& member) {
    const Share everything = share_of_everything(launch_, member.id());
    for (Storage* storage : submitter_.lock_order()) settle_on_host(*storage, {}, execution_);
    const bool has_room = submitter_.finds_room_on(member, execution_);
    Member& runner = has_room ? member : run_crowded_(member);
    if (!reference_member_) reference_member_ = &runner;
    if (!has_room) return current_outcome();

    submitter_.bring_data_now(everything, execution_);
    submitter_.submit_whole(member, execution_);
    const Share* submitted = &everything;
    submitter_.note_accesses({&submitted, 1});
    execution_.submitted().back().wait();
    return current_outcome();
}

Bytes Verification::bytes_of(const Outcome& outcome, std::size_t output) const {
    const Range range = outputs_[output].range;
    return {outcome[output].at(range.begin), range.size()};
}

std::optional<Verification::Difference> Verification::compare(const Outcome& result,
                                                              std::span<const Outcome> references,
                                                              Tolerance tolerance) const {
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        std::vector<Bytes> versions;
        for (const Outcome& reference : references) versions.push_back(bytes_of(reference, output));
        if (const auto offset = first_difference(bytes_of(result, output), versions,
                                                 outputs_[output].type, tolerance)) {
            return Difference{output, *offset};
        }
    }
    return std::nullopt;
}

void Verification::judge(const Split& split) {
    const trace::HostSpan span(trace::HostWork::verify);
    const Outcome result = current_outcome();
    std::optional<Difference> difference = compare(result, whole_, Tolerance::last_bits);
    if (!difference) {
        const auto is_same = [&](std::size_t output) {
            return std::ranges::equal(bytes_of(result, output), bytes_of(whole_.front(), output));
        };
        const bool are_same =
            std::ranges::all_of(std::views::iota(std::size_t{0}, outputs_.size()), is_same);
        if (Stats* stats = launch_.code->machine().stats.get()) {
            stats->note_verdict(launch_.code->signature().name,
                                are_same ? Verdict::same : Verdict::rounding, {});
        }
        return;
    }
    const Verdict verdict = explain(split, result, *difference);
    restore(whole_.front());
    report(verdict, result, *difference);
}

/// A share that ran right gives what its member gives for the whole launch. So only what no member
/// gives by itself can be the split's doing.
Verdict Verification::explain(const Split& split, const Outcome& result, Difference& difference) {
    const Team& team = launch_.code->machine().team;
    std::set<std::string> identities{reference_member_->profile().identity};
    for (const Share& share : split.shares) {
        Member& member = team[share.member];
        if (!identities.insert(member.profile().identity).second) continue;
        if (has_code_on(member, launch_, Variant::whole, true) != true) continue;
        restore(before_);
        try {
            whole_.push_back(run_whole(member));
        } catch (const ApiError& error) {
            log(LogLevel::info, "verify: {} cannot run it whole: {}", member.name(), error.what());
        }
    }
    const std::span reference(whole_.data(), 1);
    if (const auto unexplained = compare(result, whole_, Tolerance::last_bits)) {
        difference = *unexplained;
        const Output& output = outputs_[difference.output];
        const std::size_t buffer =
            index_in(storages_of(launch_), *launch_.arguments.list[output.argument].buffer);
        const std::uint64_t offset = output.range.begin + difference.offset_bytes;
        if (may_race(split, buffer, offset)) return Verdict::race;
        // A total takes a part from each member, and so is no one member's.
        const auto differs = [&](const Outcome& other) {
            return !std::ranges::equal(bytes_of(other, difference.output),
                                       bytes_of(whole_.front(), difference.output));
        };
        if (is_combined(split, buffer, offset) && std::ranges::any_of(whole_, differs))
            return Verdict::members_differ;
        restore(before_);
        return compare(run_whole(*reference_member_), reference, Tolerance::last_bits)
                   ? Verdict::race
                   : Verdict::wrong;
    }
    const auto large = compare(result, reference, Tolerance::rounding);
    difference = large.value_or(difference);
    return large ? Verdict::members_differ : Verdict::rounding;
}

void Verification::report(Verdict verdict, const Outcome& result, Difference difference) const {
    const auto [level, meaning] = [verdict]() -> std::pair<LogLevel, const char*> {
        switch (verdict) {
            case Verdict::rounding: return {LogLevel::info, "The members round differently"};
            case Verdict::members_differ:
                return {LogLevel::warn, "The members disagree on it when each runs it whole"};
            case Verdict::race: return {LogLevel::warn, "Its work-items may race for those bytes"};
            default:
                return {LogLevel::error,
                        "The split is wrong: check the kernel's directives, if it has any"};
        }
    }();
    const compiler::KernelSignature& signature = launch_.code->signature();
    const Output& output = outputs_[difference.output];
    const auto value_in = [&](const Outcome& outcome) {
        return describe_element(bytes_of(outcome, difference.output), difference.offset_bytes,
                                output.type);
    };
    const std::string where =
        fmt::format("buffer '{}' first differs at byte offset {}: {} when split, {} when whole",
                    signature.arguments[output.argument].name, difference.offset_bytes,
                    value_in(result), value_in(whole_.front()));
    if (is_first_report(signature.name, verdict))
        log(level, "verify: kernel {}: {}. {}.", signature.name, where, meaning);
    if (Stats* stats = launch_.code->machine().stats.get())
        stats->note_verdict(signature.name, verdict, where);
}

}  // namespace yoke::runtime
