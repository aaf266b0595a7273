#include "runtime/core/stream_run.hpp"

#include <future>

#include "runtime/memory/coherence.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// Stands for several operations, all of which have succeeded.
class EndedSignal final : public Signal {
public:
    explicit EndedSignal(TimeSpan times) : times_(times) {}

    cl_int status() override { return CL_COMPLETE; }
    void wait() override {}
    TimeSpan times() override { return times_; }
    void when_ended(std::function<void()> action) override { action(); }

private:
    TimeSpan times_;
};

/// Footprints are overestimates, and the application may be writing what the kernel leaves alone.
std::vector<Block> downloads_around_maps(const SlotLoad& load, const Storage& storage) {
    Region region;
    for (const Block& block : load.downloads)
        region = unite(region, region_of(block.extent, block.other));
    for (const Region& mapped : storage.mapped_for_writing) region = subtract(region, mapped);
    return blocks_through(load.window, region);
}

}  // namespace

StreamRun::StreamRun(const Launch& launch, const ShareSubmitter& submitter, const Stream& stream,
                     Execution& execution)
    : launch_(launch),
      submitter_(submitter),
      stream_(stream),
      execution_(execution),
      member_(launch.code->machine().team[stream.resident.member]),
      storages_(storages_of(launch)) {
    const std::span<const Operand> operands = stream.key.operands;
    // An upload should not wait behind a slot that is only being emptied.
    for (const bool has_uploads : {true, false}) {
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Passage& passage = stream.plan.passages[i];
            if (passage.slot_count == 0 || passage.loads.front().uploads.empty() == has_uploads)
                continue;
            Channel& channel =
                channels_.emplace_back(Channel{passage, *storages_[operands[i].buffer]});
            for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
                if (operand_of(launch, index, operands) == i) channel.arguments.push_back(index);
            }
        }
    }
}

std::uint64_t StreamRun::slot_cost_bytes(const Stream& stream) {
    std::uint64_t total = 0;
    for (const Passage& passage : stream.plan.passages)
        total += passage.slot_count * stream.key.budget.cost_of(passage.slot_bytes);
    return total;
}

bool StreamRun::take_slots() {
    for (Channel& channel : channels_) {
        channel.slots.resize(channel.passage.slot_count);
        for (Slot& slot : channel.slots) {
            slot.lease = ledger_of(member_).allocate(channel.passage.slot_bytes, execution_,
                                                     Ledger::Purpose::slot);
            if (!slot.lease) return false;
        }
    }
    return true;
}

void StreamRun::gather() {
    for (std::size_t index = 0; index < storages_.size(); ++index) {
        const auto& [needed, written] = stream_.passing[index];
        if (needed.empty() && written.empty()) continue;
        retire_to_host(*storages_[index], needed, execution_);
        storages_[index]->host_copy();
        storages_[index]->was_crowded_out = true;
    }
}

void StreamRun::start() {
    times_.start_ns = host_time_ns();
    lane_ = &execution_.lane_on(member_);
    call_.emplace(launch_, submitter_, member_, *stream_.kernel,
                  launch_.code->signature().needs_share_argument, execution_);
    load_slots(0);
    ticket_index_ = execution_.submitted().size();
    submitter_.submit(member_, call_->operation_for(stream_.plan.slices.front()), execution_);
    last_ticket_ = execution_.submitted().back();
}

/// False if the other thread has failed.
bool StreamRun::wait_for_slot(Channel& channel) {
    const std::size_t load = channel.loads_begun;
    if (load < channel.slots.size()) return true;
    const SlotLoad& earlier = channel.passage.loads[load - channel.slots.size()];
    if (earlier.downloads.empty()) {
        channel.slot_of(load).last_use->wait();
        return true;
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_aborted_ || drained_slices_ >= earlier.end_slice; });
    return !is_aborted_;
}

/// What lies past a buffer's end reads as zeros, as it does in a whole copy.
void StreamRun::clear_padding(Channel& channel, const SlotLoad& load, Allocation& slot) {
    const std::uint64_t end = load.window.width_bytes;
    if (channel.passage.is_pitched || load.window.origin + end != channel.storage.size_bytes())
        return;
    const Range padding{end, ledger_of(member_).cost_bytes(end)};
    if (!padding.empty())
        clear_range(slot, padding, [this](const Operation& fill) { lane_->submit(fill); });
}

bool StreamRun::load_slots(std::size_t slice) {
    for (Channel& channel : channels_) {
        const std::vector<SlotLoad>& loads = channel.passage.loads;
        if (channel.loads_begun == loads.size() || loads[channel.loads_begun].first_slice != slice)
            continue;
        if (!wait_for_slot(channel)) return false;
        const SlotLoad& load = loads[channel.loads_begun];
        Allocation& slot = *channel.slot_of(channel.loads_begun++).lease;
        if (!load.uploads.empty())
            link_to(member_).upload(slot, load.uploads, channel.storage.host_copy());
        clear_padding(channel, load, slot);
        for (const std::size_t argument : channel.arguments)
            call_->bind_to_slot(argument, slot, load.window, channel.passage.is_pitched);
    }
    return true;
}

void StreamRun::pass_on(const Ticket& slice) {
    last_ticket_ = slice;
    for (Channel& channel : channels_) {
        Slot& slot = channel.slot_of(channel.loads_begun - 1);
        slot.last_use = slice;
        slot.lease.note_use(slice);
    }
    lane_->flush();
    const std::scoped_lock lock(mutex_);
    submitted_.push_back(slice);
    changed_.notify_all();
}

void StreamRun::feed() {
    const trace::CommandScope scope(traced_command_);
    Ticket first = last_ticket_;
    first.ensure_signal();
    pass_on(first);
    const std::vector<GroupBox>& slices = stream_.plan.slices;
    for (std::size_t slice = 1; slice < slices.size() && load_slots(slice); ++slice) {
        pass_on(lane_->submit(call_->operation_for(slices[slice]), {}, true));
        if (launch_.code->machine().stats) member_.counters().groups += slices[slice].group_count();
    }
}

void StreamRun::download(Channel& channel, std::size_t slice) {
    const SlotLoad& load = channel.passage.loads[channel.loads_drained];
    if (load.end_slice != slice + 1) return;
    Allocation& slot = *channel.slot_of(channel.loads_drained++).lease;
    Storage& storage = channel.storage;
    const std::vector<Block> blocks =
        storage.mapped_for_writing.empty() ? load.downloads : downloads_around_maps(load, storage);
    if (!blocks.empty()) link_to(member_).download(slot, blocks, storage.host_copy());
}

void StreamRun::drain() {
    const trace::CommandScope scope(traced_command_);
    std::unique_lock lock(mutex_);
    while (drained_slices_ < stream_.plan.slices.size()) {
        changed_.wait(lock, [this] { return is_aborted_ || !submitted_.empty(); });
        if (is_aborted_) return;
        const Ticket ticket = std::move(submitted_.front());
        submitted_.pop_front();
        const std::size_t slice = drained_slices_;
        lock.unlock();
        ticket.wait();
        for (Channel& channel : channels_) download(channel, slice);
        lock.lock();
        ++drained_slices_;
        changed_.notify_all();
    }
}

void StreamRun::abort_on_failure(auto&& stage) {
    try {
        stage();
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        is_aborted_ = true;
        changed_.notify_all();
        throw;
    }
}

void StreamRun::run() {
    std::future<void> drained =
        std::async(std::launch::async, [this] { abort_on_failure([this] { drain(); }); });
    abort_on_failure([this] { feed(); });
    drained.get();
    times_.end_ns = host_time_ns();
}

void StreamRun::conclude() {
    for (std::size_t index = 0; index < storages_.size(); ++index) {
        storages_[index]->users.add(last_ticket_);
        storages_[index]->note_written(stream_.passing[index].written, MemoryId::host);
    }
    Ticket& ticket = execution_.submitted()[ticket_index_];
    ticket = last_ticket_;
    if (times_.end_ns != 0) ticket.signal = std::make_shared<EndedSignal>(times_);
}

}  // namespace yoke::runtime
