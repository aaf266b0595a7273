#include "runtime/memory/excerpt.hpp"

#include "runtime/memory/coherence.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {

using namespace scheduler;

std::vector<Block> Excerpt::blocks_for(const Region& region) const {
    std::vector<Block> blocks = blocks_of(region);
    for (Block& block : blocks) block.other.offset -= origin_;
    return blocks;
}

void Excerpt::take_from_host_copy(const Region& region) {
    for (const auto& [extent, in_buffer, here] : blocks_for(region)) {
        copy_on_host({extent, storage_.host_copy(), in_buffer, memory_->data(), here});
    }
}

void Excerpt::take_from(Member& member, const Region& region, const Execution& execution) {
    if (region.empty()) return;
    link_to(member).download(storage_.allocation_on(member, execution), blocks_for(region),
                             memory_->data());
}

void Excerpt::put_back(const Region& region) const {
    for (const auto& [extent, in_buffer, here] : blocks_for(region)) {
        copy_on_host({extent, memory_->data(), here, storage_.host_copy(), in_buffer});
    }
    storage_.note_written(region, MemoryId::host);
}

void settle_on_host(Storage& storage, const Region& region, Execution& execution) {
    const bool done = make_current_on_host(storage, region, execution);
    require(done, CL_OUT_OF_RESOURCES, "a move that may block did not");
    storage.users.wait();
    while (const unsigned count = storage.transfers_under_way) {
        storage.transfers_under_way.wait(count);
    }
}

}  // namespace yoke::runtime
