#include "runtime/core/auto/auto_placement.hpp"

#include "runtime/core/eligibility.hpp"
#include "runtime/core/launch_form.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// Hold the StorageLock while it lives.
class RealLaunch final : public LaunchView {
public:
    RealLaunch(const Launch& launch, const ShareSubmitter& submitter, Execution& execution)
        : launch_(launch),
          code_(*launch.code),
          machine_(code_.machine()),
          storages_(submitter.storages()),
          execution_(execution) {
        for (Storage* storage : storages_)
            views_.push_back({{}, false, &storage->holders, &storage->affinity});
        for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
            const Buffer* buffer = launch.arguments.list[index].buffer.get();
            if (!buffer) continue;
            BufferView& view = views_[index_in(storages_, *buffer)];
            view.range = hull(view.range, buffer->range());
            view.may_be_written |= code_.may_write_through(index);
        }
        groups = launch.shape.all_groups();
        work_items = static_cast<double>(launch.work_items());
        buffers = views_;
        now_seconds = to_seconds(host_time_ns());
        may_wait = machine_.experience->backlog().may_hold_up(execution);
    }

    MemoryId memory_of(std::size_t buffer, MemberId member) override {
        return storages_[buffer]->memory_of(machine_.team[member]);
    }

    bool is_fresh(std::size_t buffer, MemberId id) override {
        Storage& storage = *storages_[buffer];
        return memory_of(buffer, id) == MemoryId::host ? !storage.has_host_copy()
                                                       : !storage.takes_room_on(machine_.team[id]);
    }

    Readiness readiness(MemberId member, bool for_share) override {
        return for_share ? readiness_for_share(launch_, machine_.team[member])
                         : readiness_for_whole(launch_, machine_.team[member]);
    }

    Plan plan(std::span<const MemberWeight> weights, std::optional<std::size_t> axis) override {
        const compiler::KernelSummary* summary = code_.summary_if_ready();
        if (!summary) return nullptr;
        const std::uint64_t before_ns = PlanCache::making_ns;
        Plan plan = weights.size() == 1 ? plan_launch(launch_, *summary, weights)
                                        : plan_safe_split(launch_, *summary, weights, axis);
        planning_seconds += to_seconds(PlanCache::making_ns - before_ns);
        return plan;
    }

    bool is_analysed() override { return code_.summary_if_known() != nullptr; }

    bool allows_pieces(MemberId id) override {
        // A driver's stand-in for an image is copied whole, over bytes that are on their way.
        if (machine_.settings.verifies || code_.takes_images() || code_.are_splits_forbidden() ||
            !code_.signature().rewrite_failure.empty()) {
            return false;
        }
        // The buffers stay locked until the last piece has ended, which would hold other commands
        // up.
        const auto is_shared = [](const Storage* storage) {
            return std::popcount(storage->lane_slots_seen) > 1;
        };
        if (!std::ranges::all_of(storages_, &Storage::is_intact)) return false;
        if (may_wait || std::ranges::any_of(storages_, is_shared)) return false;
        const compiler::KernelSummary* summary = code_.summary_if_known();
        if (summary ? !summary->whole_reason.empty() : code_.signature().may_wait_for_groups)
            return false;
        Member& member = machine_.team[id];
        return could_hold_buffers(launch_, member) &&
               has_code_on(member, launch_, code_.share_variant(member), false) == true;
    }

    double wait_seconds(MemberId member, double run_seconds) override {
        return machine_.experience->backlog().wait_seconds(machine_.team[member], run_seconds,
                                                           execution_);
    }

private:
    const Launch& launch_;
    KernelCode& code_;
    Machine& machine_;
    std::span<Storage* const> storages_;
    Execution& execution_;
    SmallVector<BufferView, 12> views_;
};

TimedLaunch timed(const Launch& launch, const Placement& placement) {
    return {.timing = {.work_items = static_cast<double>(launch.work_items()),
                       .cold_seconds = placement.choice->cold_seconds},
            .delay_seconds = placement.choice->delay_seconds};
}

}  // namespace

void prepare_for_auto(const Launch& launch, LaunchKey key) {
    KernelCode& code = *launch.code;
    const Team& team = code.machine().team;
    const std::uint64_t groups = launch.shape.all_groups().group_count();
    if (code.machine().experience->has_rivals() && groups > 1) code.summary_if_ready();
    const MemberMask expected = code.history().expected_members(
        key, {static_cast<double>(launch.work_items()), static_cast<double>(groups),
              static_cast<double>(key.buffer_bytes)});
    for (const auto& member : team.members) {
        if (expected[member->index()] && member->id() != team.lead_id)
            readiness_for_whole(launch, *member);
    }
}

bool keeps_pace(const Launch& launch, LaunchKey key, const Execution& execution) {
    Experience& experience = *launch.code->machine().experience;
    if (!experience.has_rivals()) return true;
    Member& lead = launch.code->machine().team.lead();
    if (launch.code->share_variant(lead) == Variant::split && !bar_to_splitting(launch) &&
        !has_code_on(lead, launch, Variant::split, execution.options().may_block)) {
        return false;
    }
    std::optional<Ticket> earlier = launch.code->history().first_timing(key, execution);
    if (!earlier) earlier = experience.backlog().far_ahead_of(execution);
    if (!earlier) return true;
    if (!execution.options().may_block) return false;
    earlier->has_succeeded();  // A failure is that command's to report.
    return true;
}

std::optional<Placement> place_automatically(const Launch& launch, LaunchKey key,
                                             const ShareSubmitter& submitter,
                                             Execution& execution) {
    const StorageLock lock(submitter.lock_order(), execution);
    if (!lock) return std::nullopt;
    const std::optional<WholeReason> bar = bar_to_splitting(launch);
    RealLaunch view(launch, submitter, execution);
    if (bar) view.bar_to_splitting = bar->text;

    Placement placement{.key = key};
    const Choice& choice = placement.choice.emplace(launch.code->history().decide(key, view));
    placement.reason = bar.value_or(WholeReason{choice.whole_reason, choice.refusal != nullptr});
    placement.split = choice.split;
    placement.predicted_seconds =
        choice.run_seconds > 0 ? choice.run_seconds + choice.delay_seconds : 0;
    return placement;
}

void report_whole(const Launch& launch, const Placement& placement, Execution& execution) {
    const Ticket& ticket = execution.submitted().back();
    launch.code->machine().experience->backlog().note(ticket, placement.choice->run_seconds,
                                                      execution);
    if (!placement.choice->wants_timing) return;
    TimedLaunch whole = timed(launch, placement);
    whole.timing.pieces.push_back({ticket.lane->member().id()});
    whole.tickets.push_back(ticket);
    launch.code->history().note(placement.key, std::move(whole));
}

void report_shares(const Launch& launch, const Placement& placement, const Split& ran,
                   std::optional<TimeSpan> host_span, Execution& execution) {
    TimedLaunch shares = timed(launch, placement);
    shares.timing.axis = ran.axis;
    shares.tickets = execution.submitted();
    shares.host_span = host_span;
    // A compiler takes a core from one member or another.
    if (host_span && (builders().is_busy() || analysts().is_busy()))
        shares.timing.cold_seconds += placement.choice->run_seconds;
    const GroupBox all = launch.shape.all_groups();
    for (const Share& share : ran.shares)
        shares.timing.pieces.push_back(piece_timing(share, all, ran.axis));
    for (const Ticket& ticket : shares.tickets) {
        if (host_span && !ticket.is_known_done())
            launch.code->machine().experience->backlog().note(ticket, placement.choice->run_seconds,
                                                              execution);
    }
    launch.code->history().note(placement.key, std::move(shares));
}

}  // namespace yoke::runtime
