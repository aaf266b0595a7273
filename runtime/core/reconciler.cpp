#include "runtime/core/reconciler.hpp"

#include <set>

#include "runtime/members/trace/spans.hpp"

namespace yoke::runtime {

using namespace scheduler;

Reconciler::Reconciler(const Launch& launch, const Split& split, Execution& execution)
    : split_(split),
      execution_(execution),
      storages_(storages_of(launch)),
      may_replay_(split.sharing.is_speculative()) {
    for (const Share& share : split.shares)
        may_replay_ |= launch.code->machine().team[share.member].profile().is_remote;
    for (const Merge& merge : split.sharing.merges) {
        std::vector<Member*> writers;
        for (std::size_t share = 0; share < split.shares.size(); ++share) {
            if (merge.involves(share))
                writers.push_back(&launch.code->machine().team[split.shares[share].member]);
        }
        mergers_.push_back(make_merger(*storages_[merge.buffer], merge, writers, execution));
    }
}

void Reconciler::prepare() {
    if (!split_.sharing.interact) return;
    const trace::HostSpan span(trace::HostWork::merge);
    for (std::size_t buffer = 0; buffer < storages_.size(); ++buffer) {
        // An upload may still be reading bytes of the host copy that a share is about to write.
        settle_on_host(*storages_[buffer], {}, execution_);
        if (may_replay_) save_for_replay(buffer);
    }
    for (const auto& merger : mergers_) merger->prepare();
}

/// Bytes that are written but needed by no share will be written again.
void Reconciler::save_for_replay(std::size_t buffer) {
    Region needed;
    Region written;
    for (const Share& share : split_.shares) {
        needed = unite(needed, share.accesses[buffer].needed);
        written = unite(written, share.accesses[buffer].written);
    }
    for (const Merge& merge : split_.sharing.merges) {
        if (merge.buffer == buffer) needed = unite(needed, merge.region);
    }
    const Region region = intersect(needed, written);
    if (region.empty()) return;
    Storage& storage = *storages_[buffer];
    settle_on_host(storage, region, execution_);
    saved_.emplace_back(Saved{region, {storage, region.hull()}}).bytes.take_from_host_copy(region);
}

bool Reconciler::has_conflict() {
    std::set<MemoryId> seen_to_change;
    for (std::size_t index = 0; index < mergers_.size(); ++index) {
        const auto [changed, has_collision] = mergers_[index]->inspect();
        if (split_.sharing.merges[index].rule == MergeRule::lone_copy) {
            seen_to_change.insert(changed.begin(), changed.end());
        }
        if (has_collision || seen_to_change.size() > 1) return true;
    }
    return false;
}

void Reconciler::undo() const {
    for (const auto& [region, bytes] : saved_) bytes.put_back(region);
}

bool Reconciler::finish() {
    if (mergers_.empty()) return true;
    Tickets shares;
    shares.add(execution_.submitted());
    shares.wait();

    const trace::HostSpan span(trace::HostWork::merge);
    if (has_conflict()) {
        undo();
        return false;
    }
    for (const auto& merger : mergers_) merger->finish();
    return true;
}

}  // namespace yoke::runtime
