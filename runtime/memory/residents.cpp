#include "runtime/memory/residents.hpp"

#include "runtime/memory/coherence.hpp"

namespace yoke::runtime {

void Residents::add(Storage& storage) {
    const std::scoped_lock lock(mutex_);
    visits_.emplace(&storage, 0);
}

void Residents::remove(Storage& storage) {
    std::unique_lock lock(mutex_);
    visit_ended_.wait(lock, [&] { return visits_.at(&storage) == 0; });
    visits_.erase(&storage);
}

Storage* Residents::choose(Member& member, std::span<Storage* const> spared) {
    const std::scoped_lock lock(mutex_);
    Storage* oldest = nullptr;
    for (const auto& [storage, visits] : visits_) {
        if (!storage->takes_room_on(member) || std::ranges::count(spared, storage) > 0) continue;
        if (!oldest || storage->last_use() < oldest->last_use()) oldest = storage;
    }
    if (oldest) ++visits_.at(oldest);
    return oldest;
}

void Residents::end_visit(Storage& storage) {
    const std::scoped_lock lock(mutex_);
    --visits_.at(&storage);
    visit_ended_.notify_all();
}

bool Residents::evict_one(Member& member, std::span<Storage* const> spared) {
    Storage* const victim = choose(member, spared);
    if (!victim) return false;
    try {
        Tickets none;
        Execution execution(none, {.may_block = true});
        const StorageLock lock({&victim, 1}, execution);
        evict(*victim, member, execution);
    } catch (...) {
        end_visit(*victim);
        throw;
    }
    end_visit(*victim);
    return true;
}

Residents& residents() {
    static auto* const instance = new Residents;
    return *instance;
}

}  // namespace yoke::runtime
