#include "runtime/core/share_submitter.hpp"

#include "runtime/core/launch_form.hpp"
#include "runtime/core/variants/declared_footprints.hpp"
#include "runtime/core/variants/variant_run.hpp"
#include "runtime/memory/coherence.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

using namespace scheduler;

ShareSubmitter::ShareSubmitter(const Launch& launch)
    : launch_(launch), storages_(storages_of(launch)), lock_order_(storages_) {
    std::ranges::sort(lock_order_);
}

bool ShareSubmitter::has_mapped_buffer() const {
    return std::ranges::any_of(storages_,
                               [](const Storage* storage) { return storage->open_maps > 0; });
}

bool ShareSubmitter::has_lost_bytes() const {
    return !std::ranges::all_of(storages_, &Storage::is_intact);
}

bool ShareSubmitter::is_in_place_on(Member& member) const {
    if (has_lost_bytes()) return false;
    for (std::size_t index = 0; index < launch_.arguments.list.size(); ++index) {
        const Buffer* buffer = launch_.arguments.list[index].buffer.get();
        if (!buffer) continue;
        const MemoryId memory = buffer->storage().memory_of(member);
        const std::optional<MemorySet> holders = buffer->storage().holders.uniform(buffer->range());
        if (holders == MemorySet(memory)) continue;
        if (!holders || !holders->contains(memory) || launch_.code->may_write_through(index)) {
            return false;
        }
    }
    return team().members.size() == 1 || is_sole_user(member);
}

bool ShareSubmitter::is_sole_user(const Member& member) const {
    return std::ranges::all_of(launch_.arguments.list, [&](const auto& argument) {
        const Buffer* buffer = argument.buffer.get();
        return !buffer || buffer->storage().last_user.uniform(buffer->range()) == member.id();
    });
}

bool ShareSubmitter::is_needed_on(const Storage& storage, const Member& member) const {
    if (!launch_.partitioner) return true;
    const GroupBox tiles = partition_tiles(*launch_.call, launch_.shape.all_groups(), member.id());
    for (std::size_t index = 0; index < launch_.arguments.list.size(); ++index) {
        const Buffer* buffer = launch_.arguments.list[index].buffer.get();
        if (buffer && &buffer->storage() == &storage && !leaves_alone(*launch_.call, index, tiles))
            return true;
    }
    return false;
}

bool ShareSubmitter::is_covered_on(Member& member) const {
    return std::ranges::all_of(launch_.arguments.list, [&](const auto& argument) {
        const Buffer* buffer = argument.buffer.get();
        return !buffer || covers(buffer->storage().window_on(member), buffer->range()) ||
               !is_needed_on(buffer->storage(), member);
    });
}

bool ShareSubmitter::finds_room_on(Member& member, const Execution& execution) const {
    Ledger& ledger = ledger_of(member);
    Storages lacking;
    std::uint64_t cost_bytes = 0;
    for (Storage* storage : storages_) {
        if (!storage->window_on(member).empty() || !is_needed_on(*storage, member)) continue;
        lacking.push_back(storage);
        cost_bytes += ledger.cost_bytes(storage->size_bytes());
    }
    const auto gets_copy = [&](Storage* storage) {
        return storage->make_window(member, {0, storage->size_bytes()}, execution);
    };
    return (lacking.empty() || cost_bytes <= ledger.room_bytes()) &&
           std::ranges::all_of(lacking, gets_copy) && is_covered_on(member) &&
           finds_room_for_images(member, execution);
}

bool ShareSubmitter::finds_room_for_images(Member& member, const Execution& execution) const {
    return !launch_.code->takes_images() ||
           std::ranges::all_of(launch_.arguments.list, [&](const auto& argument) {
               Buffer* buffer = argument.buffer.get();
               return !buffer || !buffer->image() || buffer->argument_on(member, execution);
           });
}

std::uint64_t ShareSubmitter::bytes_to_move(const Share& share) const {
    std::uint64_t total = 0;
    for (std::size_t index = 0; index < storages_.size(); ++index) {
        total += runtime::bytes_to_move(*storages_[index], share.accesses[index].needed,
                                        team()[share.member]);
    }
    return total;
}

void ShareSubmitter::claim_fresh_images(Member& member, const Execution& execution) const {
    if (!launch_.code->takes_images()) return;
    const compiler::ArgumentInfo* declared = launch_.code->signature().arguments.data();
    for (const auto& argument : launch_.arguments.list) {
        if (declared++->access != compiler::ImageAccess::write_only) continue;
        Storage& storage = argument.buffer->storage();
        const Range all = argument.buffer->range();
        if (storage.image() && storage.is_held_only_by(all, MemoryId::zeros)) {
            storage.allocation_on(member, execution);
            storage.note_written(Region(all), storage.memory_of(member));
        }
    }
}

bool ShareSubmitter::bring_data(const Share& share, Execution& execution) const {
    Member& member = team()[share.member];
    for (std::size_t index = 0; index < storages_.size(); ++index) {
        Storage& storage = *storages_[index];
        const auto& [needed, written] = share.accesses[index];
        const Range touched = hull(needed.hull(), written.hull());
        if (touched.empty()) continue;
        storage.allocation_on(member, execution);
        require(covers(storage.window_on(member), touched), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a member has room for only a part of a buffer");
        if (!make_current(storage, needed, member, execution)) return false;
    }
    return true;
}

void ShareSubmitter::bring_data_now(const Share& share, Execution& execution) const {
    const bool done = bring_data(share, execution);
    require(done, CL_OUT_OF_RESOURCES, "a move that may block did not");
}

void ShareSubmitter::note_accesses(std::span<const Share* const> shares) const {
    for (std::size_t index = 0; index < storages_.size(); ++index) {
        Storage& storage = *storages_[index];
        // Of several readers the first is remembered, and a writer above any reader.
        for (auto share = shares.rbegin(); share != shares.rend(); ++share) {
            storage.last_user.assign((*share)->accesses[index].needed, (*share)->member);
        }
        for (const Share* share : shares) {
            const Region& written = share->accesses[index].written;
            storage.last_user.assign(written, share->member);
            storage.note_written(written, storage.memory_of(team()[share->member]));
        }
    }
}

void ShareSubmitter::note_lost(const Share& share) const {
    for (std::size_t index = 0; index < storages_.size(); ++index)
        storages_[index]->note_lost(share.accesses[index].written);
}

/// Shares are waited for, but a whole launch's failure may come to light at any time.
void ShareSubmitter::note_whole_writes(const Ticket& ticket) const {
    const DeviceProfile& profile = ticket.lane->member().profile();
    if (profile.is_engine || !profile.is_coherent) return;
    for (std::size_t index = 0; index < launch_.arguments.list.size(); ++index) {
        const Buffer* buffer = launch_.arguments.list[index].buffer.get();
        if (buffer && launch_.code->may_write_through(index))
            buffer->storage().note_write(ticket, buffer->range());
    }
}

ShareSubmitter::BoundArguments ShareSubmitter::arguments_on(Member& member,
                                                            const Execution& execution,
                                                            bool binds_pointers) const {
    BoundArguments bound(launch_.arguments.list.size());
    BoundArgument* next = bound.data();
    for (const auto& argument : launch_.arguments.list) {
        Allocation* memory = nullptr;
        if (Buffer* buffer = argument.buffer.get(); buffer && (binds_pointers || buffer->image())) {
            memory = buffer->argument_on(member, execution);
            require(memory, CL_MEM_OBJECT_ALLOCATION_FAILURE, "a member has no room for an image");
            buffer->storage().version += launch_.code->may_write_through(next - bound.data());
        }
        *next++ = {launch_.arguments.value_of(argument), memory, argument.local_bytes};
    }
    if (!launch_.code->takes_images()) return bound;
    next = bound.data();
    for (const compiler::ArgumentInfo& declared : launch_.code->signature().arguments) {
        next->is_sampler = declared.kind == compiler::ArgumentKind::sampler;
        next++->is_written_image = is_written_image(declared);
    }
    return bound;
}

void ShareSubmitter::submit(Member& member, operation::Launch operation,
                            Execution& execution) const {
    std::optional<compiler::Specialisation> form;
    if (operation.kernel.is_specialised()) operation.form = &form.emplace(form_of(launch_));
    operation.takes_images = launch_.code->takes_images();
    operation.leaves_a_core = execution.options().leaves_a_core;
    const Ticket& ticket = execution.submit(member, operation);
    for (Storage* storage : storages_) storage->users.add(ticket);
    if (operation.takes_images) {
        for (const auto& argument : launch_.arguments.list) {
            if (argument.buffer) argument.buffer->note_use(ticket);
        }
    }
    if (launch_.code->machine().stats) {
        member.counters().groups += operation.shape.all_groups().group_count();
    }
}

void ShareSubmitter::submit_tiles(Member& member, const GroupBox& tiles,
                                  Execution& execution) const {
    BoundArguments operands(launch_.arguments.list.size());
    for (std::size_t index = 0; index < operands.size(); ++index) {
        Buffer* buffer = launch_.arguments.list[index].buffer.get();
        if (!buffer || leaves_alone(*launch_.call, index, tiles)) continue;
        operands[index].memory = buffer->argument_on(member, execution);
        require(operands[index].memory, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a member has no room for an operand");
        buffer->storage().version += launch_.code->may_write_through(index);
    }
    try {
        const Ticket& ticket = submit_variant(launch_, member, tiles, operands, execution);
        for (Storage* storage : storages_) storage->users.add(ticket);
    } catch (const UnfinishedVariant&) {
        note_lost(share_with_footprints(launch_, member.id(), tiles));
        throw;
    }
    if (launch_.code->machine().stats) member.counters().groups += tiles.group_count();
}

void ShareSubmitter::submit_whole(Member& member, Execution& execution) const {
    if (launch_.call) {
        submit_tiles(member, launch_.shape.all_groups(), execution);
    } else {
        MemberKernel& kernel = *launch_.code->kernel_on(member, Variant::whole);
        submit(member,
               {kernel, arguments_on(member, execution), launch_.shape,
                launch_.any_local_size_will_do},
               execution);
    }
    note_whole_writes(execution.submitted().back());
}

void ShareSubmitter::submit_share(const Share& share, Execution& execution) const {
    Member& member = team()[share.member];
    if (launch_.call) return submit_tiles(member, share.groups, execution);
    const Variant variant = launch_.code->share_variant(member);
    MemberKernel* kernel = launch_.code->kernel_on(member, variant);
    require(kernel, CL_OUT_OF_RESOURCES, "a member cannot build its share");

    BoundArguments arguments = arguments_on(member, execution);
    const compiler::ShareArgument whole = share_argument_of(launch_.shape, share.groups);
    if (variant == Variant::split) arguments.push_back({std::as_bytes(std::span(&whole, 1))});
    submit(member,
           {.kernel = *kernel,
            .arguments = arguments,
            .shape = launch_.shape.part(share.groups),
            .whole = &launch_.shape},
           execution);
}

}  // namespace yoke::runtime
