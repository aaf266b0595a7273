#include "runtime/core/mapping.hpp"

#include "runtime/core/tracing.hpp"
#include "runtime/memory/coherence.hpp"
#include "runtime/memory/transfers.hpp"

namespace yoke::runtime {
namespace {

using scheduler::Region;

bool migrate(Buffer& buffer, bool to_host, Execution& execution) {
    Storage& storage = buffer.storage();
    trace::note_access(storage, {buffer.size_bytes()}, {buffer.range().begin}, trace::Access::read);
    const std::array storages{&storage};
    const StorageLock lock(storages, execution);
    if (!lock) return false;
    if (to_host) return make_current_on_host(storage, Region(buffer.range()), execution);

    std::map<scheduler::MemberId, Region> parts;
    storage.last_user.for_each(buffer.range(),
                               [&](auto run, auto user) { parts[user].append(run); });
    return std::ranges::all_of(parts, [&](const auto& part) {
        Member& member = storage.team()[part.first];
        if (!storage.finds_room(member, part.second.hull(), execution)) return true;
        return execution.is_clear_for(member) &&
               make_current(storage, part.second, member, execution);
    });
}

}  // namespace

std::unique_ptr<Work> map_work(Buffer& buffer, const Buffer::Mapping& mapping,
                               bool keeps_contents) {
    return make_work([buffer = ref_to(buffer), mapping, keeps_contents](Execution& execution) {
        const Region region = covering_region(mapping.extent, mapping.layout);
        const std::uint64_t size_bytes = mapping.extent.size_bytes();
        Storage& storage = buffer->storage();
        const auto for_writing = keeps_contents ? trace::Access::read_write : trace::Access::write;
        trace::note_access(storage, mapping.extent, mapping.layout,
                           mapping.for_writing ? for_writing : trace::Access::read);
        const std::array storages{&storage};
        const StorageLock lock(storages, execution);
        if (!lock) return false;

        // Programs ask for CL_MEM_ALLOC_HOST_PTR to get pinned memory, and then copy through it to
        // other buffers. Pinning also repays maps of most of a buffer, if they are large or
        // repeated.
        const bool repays =
            size_bytes >= storage.size_bytes() / 2 &&
            (size_bytes >= Link::staging_threshold_bytes || storage.was_ever_mapped);
        if (repays || (buffer->flags() & CL_MEM_ALLOC_HOST_PTR)) {
            storage.pin_host_copy(storage.team().lead());
        }
        execution.count_preparation_as_work();
        // A region that stands for more than was mapped will be taken for written all the same.
        const bool fetches = keeps_contents || region.size_bytes() > size_bytes;
        if (fetches && !make_current_on_host(storage, region, execution)) return false;
        if (!execution.follow_prerequisites()) return false;
        if (mapping.for_writing) storage.mapped_for_writing.push_back(region);
        storage.affinity.note_map(size_bytes * (int{keeps_contents} + int{mapping.for_writing}));
        ++storage.open_maps;
        storage.was_ever_mapped = *mapping.is_open = true;
        return true;
    });
}

std::unique_ptr<Work> unmap_work(Buffer& buffer, const Buffer::Mapping& mapping) {
    return make_work([buffer = ref_to(buffer), mapping](Execution& execution) {
        Storage& storage = buffer->storage();
        trace::note_access(storage, mapping.extent, mapping.layout,
                           mapping.for_writing ? trace::Access::write : trace::Access::read);
        const std::array storages{&storage};
        const StorageLock lock(storages, execution);
        if (!lock || !execution.follow_prerequisites()) return false;
        // Transfers that come before the unmap may still be using the mapped pointer.
        storage.users.add(execution.submitted());
        if (!*mapping.is_open) return true;
        --storage.open_maps;
        if (mapping.for_writing) {
            const Region region = covering_region(mapping.extent, mapping.layout);
            storage.mapped_for_writing.erase(std::ranges::find(storage.mapped_for_writing, region));
            storage.note_written(region, scheduler::MemoryId::host);
        }
        return true;
    });
}

std::unique_ptr<Work> migration_work(std::vector<Ref<Buffer>> buffers, bool to_host) {
    return make_work([buffers = std::move(buffers), to_host](Execution& execution) {
        execution.count_preparation_as_work();
        const auto has_moved = [&](const auto& buffer) {
            return migrate(*buffer, to_host, execution);
        };
        return std::ranges::all_of(buffers, has_moved) && execution.follow_prerequisites();
    });
}

}  // namespace yoke::runtime
