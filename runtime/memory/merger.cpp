#include "runtime/memory/merger.hpp"

#include <cstring>
#include <numeric>

#include "runtime/memory/device_merge.hpp"
#include "runtime/memory/excerpt.hpp"
#include "runtime/memory/merge_rules.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// A merge's region, cut at cells into the pieces that threads take and that changes are told by.
class Chunks {
public:
    explicit Chunks(const Merge& merge) : total_bytes_(merge.region.size_bytes()) {
        constexpr std::uint64_t least_bytes = 4096;
        const std::uint64_t step = std::lcm(merge.cell_bytes, DevicePristine::word_bytes);
        chunk_bytes_ =
            (std::max(total_bytes_ / DevicePristine::max_chunks, least_bytes) / step + 1) * step;
        for (const Range& range : merge.region.ranges()) {
            for (std::uint64_t at = range.begin; at < range.end; at += chunk_bytes_) {
                list_.push_back({at, std::min(at + chunk_bytes_, range.end)});
            }
        }
    }

    std::size_t count() const { return list_.size(); }
    std::uint64_t chunk_bytes() const { return chunk_bytes_; }

    /// Calls `visit(index, Range)` on all cores.
    void for_each(auto&& visit) const {
        for_each_on_host(count(), total_bytes_, [&](std::size_t i) { visit(i, list_[i]); });
    }

    Region where(auto&& holds) const {
        Region region;
        for (std::size_t i = 0; i < count(); ++i) {
            if (holds(i)) region.append(list_[i]);
        }
        return region;
    }

private:
    std::uint64_t total_bytes_;
    std::uint64_t chunk_bytes_ = 0;
    std::vector<Range> list_;
};

/// Members that work in the host copy are as one device, and leave nothing to merge among them.
std::vector<Member*> with_own_copy(Storage& storage, std::span<Member* const> writers) {
    std::vector<Member*> members;
    std::ranges::copy_if(writers, std::back_inserter(members), [&](Member* member) {
        return storage.memory_of(*member) != MemoryId::host;
    });
    return members;
}

/// The host copy keeps the first values, and the others start at the identity.
class Combiner final : public Merger {
public:
    Combiner(Storage& storage, const Merge& merge, std::span<Member* const> writers,
             Execution& execution)
        : storage_(storage),
          merge_(merge),
          members_(with_own_copy(storage, writers)),
          execution_(execution) {}

    void prepare() override {
        settle_on_host(storage_, merge_.region, execution_);
        storage_.host_copy();
        storage_.note_written(merge_.region, MemoryId::host);
        const std::vector<std::byte> identity = identity_of(merge_.rule, merge_.cell_bytes);
        for (Member* member : members_) {
            Allocation& copy = storage_.allocation_on(*member, execution_);
            for (Range range : merge_.region.ranges()) {
                range.end -= range.size() % identity.size();
                if (range.empty()) continue;
                storage_.users.add(
                    execution_.submit_preparation(*member, operation::Fill{copy, range, identity}));
            }
        }
    }

    Findings inspect() override { return {}; }

    void finish() override {
        const Chunks chunks(merge_);
        Excerpt theirs(storage_, merge_.region.hull());
        std::byte* ours = storage_.host_copy();
        for (Member* member : members_) {
            theirs.take_from(*member, merge_.region, execution_);
            chunks.for_each([&](std::size_t, Range chunk) {
                combine({ours + chunk.begin, chunk.size()}, theirs.at(chunk.begin), merge_.rule,
                        merge_.cell_bytes);
            });
        }
        storage_.note_written(merge_.region, MemoryId::host);
    }

private:
    Storage& storage_;
    const Merge& merge_;
    std::vector<Member*> members_;
    Execution& execution_;
};

/// Every copy starts pristine. Chunks that at most one memory changed stay where they are.
class StoreMerger final : public Merger {
public:
    StoreMerger(Storage& storage, const Merge& merge, std::span<Member* const> writers,
                Execution& execution)
        : storage_(storage),
          merge_(merge),
          execution_(execution),
          chunks_(merge),
          pristine_(storage, merge.region.hull()),
          changed_on_host_(chunks_.count()) {
        for (Member* member : with_own_copy(storage, writers)) {
            const MemoryId memory = storage.memory_of(*member);
            copies_.push_back(
                {*member, memory, storage.is_held_only_by(merge.region.hull(), memory),
                 Excerpt(storage, merge.region.hull()), std::vector<std::byte>(chunks_.count())});
        }
        is_written_on_host_ = copies_.size() < writers.size();
    }

    void prepare() override {
        settle_on_host(storage_, merge_.region, execution_);
        if (is_written_on_host_) pristine_.take_from_host_copy(merge_.region);
        if (merge_.region.ranges().size() > 1) return;
        for (Copy& copy : copies_) {
            copy.on_device =
                DevicePristine::take(storage_, merge_.region.hull(), copy.member, execution_);
        }
    }

    Findings inspect() override {
        Findings findings;
        const auto note = [&](MemoryId memory, const Flags& flags) {
            if (std::ranges::any_of(flags, is_set)) findings.changed.push_back(memory);
        };
        if (is_written_on_host_)
            flag_changes(changed_on_host_, storage_.host_copy() + merge_.region.hull().begin);
        note(MemoryId::host, changed_on_host_);
        for (Copy& copy : copies_) {
            if (copy.on_device) {
                copy.changed = copy.on_device->changed_chunks(chunks_.chunk_bytes());
            } else {
                fetch(copy, merge_.region);
                flag_changes(copy.changed, copy.on_host.at(merge_.region.hull().begin));
            }
            note(copy.memory, copy.changed);
        }
        findings.has_collision = merge_.rule == MergeRule::lone_store && has_collision();
        return findings;
    }

    void finish() override {
        const Region contested = chunks_.where([this](std::size_t i) { return changes_to(i) > 1; });
        if (!is_written_on_host_) keep_pristine();
        // The program will most likely use the result where it had the buffer.
        const auto home = std::ranges::find_if(copies_, [](const Copy& copy) {
            return copy.on_device && copy.was_sole_holder && copy.fetched.empty();
        });
        for (Copy& copy : copies_) {
            if (home == copies_.end() || &copy != &*home) fold_into_host_copy(copy);
        }
        Region merged_at_home;
        if (home != copies_.end()) {
            merged_at_home = intersect(contested, changed_in(*home));
            if (!merged_at_home.empty() && !home->on_device->take_changes_from_host(
                                               merged_at_home, merge_.cell_bytes, execution_)) {
                fold_into_host_copy(*home);
                merged_at_home = {};
            }
        }
        record_holders();
        if (!merged_at_home.empty()) storage_.note_written(merged_at_home, home->memory);
    }

private:
    using Flags = std::vector<std::byte>;  ///< One for each chunk.

    struct Copy {
        Member& member;
        MemoryId memory;
        bool was_sole_holder;
        Excerpt on_host;
        Flags changed;
        std::unique_ptr<DevicePristine> on_device;
        Region fetched;
    };

    static bool is_set(std::byte flag) { return flag != std::byte{0}; }

    const std::byte* pristine_at(std::uint64_t offset) const {
        return is_written_on_host_ || has_kept_pristine_ ? pristine_.at(offset)
                                                         : storage_.host_copy() + offset;
    }

    /// Before the host copy takes the first changes, for the chunks that it will take.
    void keep_pristine() {
        pristine_.take_from_host_copy(
            chunks_.where([this](std::size_t i) { return ends_on_host(i); }));
        has_kept_pristine_ = true;
    }

    /// `bytes` start where the region does.
    void flag_changes(Flags& flags, const std::byte* bytes) const {
        chunks_.for_each([&, origin = merge_.region.hull().begin](std::size_t i, Range chunk) {
            const int order =
                std::memcmp(bytes + (chunk.begin - origin), pristine_at(chunk.begin), chunk.size());
            flags[i] = static_cast<std::byte>(order != 0);
        });
    }

    void fetch(Copy& copy, const Region& region) {
        copy.on_host.take_from(copy.member, subtract(region, copy.fetched), execution_);
        copy.fetched = unite(copy.fetched, region);
    }

    Region changed_in(const Copy& copy) const {
        return chunks_.where([&](std::size_t i) { return is_set(copy.changed[i]); });
    }

    std::ptrdiff_t changes_to(std::size_t chunk) const {
        return is_set(changed_on_host_[chunk]) +
               std::ranges::count_if(copies_,
                                     [=](const Copy& copy) { return is_set(copy.changed[chunk]); });
    }

    /// All do but those that one member alone changed, and that did not cross the link to tell.
    bool ends_on_host(std::size_t chunk) const {
        return changes_to(chunk) > 1 || std::ranges::any_of(copies_, [=](const Copy& copy) {
                   return is_set(copy.changed[chunk]) && !copy.on_device;
               });
    }

    bool has_collision() {
        const Region contested = chunks_.where([this](std::size_t i) { return changes_to(i) > 1; });
        for (Copy& copy : copies_) fetch(copy, intersect(contested, changed_in(copy)));
        std::atomic<bool> found = false;
        chunks_.for_each([&](std::size_t i, Range chunk) {
            if (changes_to(i) < 2) return;
            std::vector<const std::byte*> versions{storage_.host_copy() + chunk.begin};
            for (const Copy& copy : copies_) {
                if (is_set(copy.changed[i])) versions.push_back(copy.on_host.at(chunk.begin));
            }
            if (have_collided(versions, {pristine_at(chunk.begin), chunk.size()},
                              merge_.cell_bytes))
                found = true;
        });
        return found;
    }

    void fold_into_host_copy(Copy& copy) {
        const auto is_wanted = [&](std::size_t i) {
            return is_set(copy.changed[i]) && ends_on_host(i);
        };
        fetch(copy, chunks_.where(is_wanted));
        chunks_.for_each([&, ours = storage_.host_copy()](std::size_t i, Range chunk) {
            if (!is_wanted(i)) return;
            take_changes({ours + chunk.begin, chunk.size()}, copy.on_host.at(chunk.begin),
                         pristine_.at(chunk.begin), merge_.cell_bytes);
        });
    }

    /// A member's copy is current where nobody else changed anything.
    void record_holders() const {
        storage_.note_written(merge_.region, MemoryId::host);
        for (const Copy& copy : copies_) {
            const auto is_current = [&](std::size_t i) {
                return changes_to(i) == is_set(copy.changed[i]);
            };
            storage_.note_copied(chunks_.where(is_current), copy.memory);
            storage_.note_written(chunks_.where([&](std::size_t i) {
                return is_set(copy.changed[i]) && !ends_on_host(i);
            }),
                                  copy.memory);
        }
    }

    Storage& storage_;
    const Merge& merge_;
    Execution& execution_;
    Chunks chunks_;
    Excerpt pristine_;  ///< Unused while the host copy is itself pristine.
    Flags changed_on_host_;
    std::vector<Copy> copies_;
    bool is_written_on_host_ = false;
    bool has_kept_pristine_ = false;
};

}  // namespace

std::unique_ptr<Merger> make_merger(Storage& storage, const Merge& merge,
                                    std::span<Member* const> writers, Execution& execution) {
    if (is_combination(merge.rule))
        return std::make_unique<Combiner>(storage, merge, writers, execution);
    return std::make_unique<StoreMerger>(storage, merge, writers, execution);
}

}  // namespace yoke::runtime
