#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <unordered_map>

#include "runtime/members/member.hpp"

namespace yoke::runtime {

class Storage;

/// The storages that have had a copy in some member's own memory. Any thread may use it.
class Residents {
public:
    void add(Storage& storage);
    /// Waits until nobody is evicting it.
    void remove(Storage& storage);

    /// Takes the least recently used copy from `member`, but none of the `spared` storages'. False
    /// if there is none. It blocks, and the caller must hold no StorageLock.
    bool evict_one(Member& member, std::span<Storage* const> spared);

private:
    Storage* choose(Member& member, std::span<Storage* const> spared);
    void end_visit(Storage& storage);

    std::mutex mutex_;
    std::condition_variable visit_ended_;
    std::unordered_map<Storage*, unsigned> visits_;  ///< How many threads are evicting each.
};

Residents& residents();

}  // namespace yoke::runtime
