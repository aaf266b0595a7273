#include "runtime/core/tracing.hpp"

#include <unistd.h>

#include <cerrno>

#include "runtime/core/command_graph.hpp"
#include "runtime/core/footprint_finder.hpp"
#include "runtime/core/launch_plan.hpp"
#include "runtime/members/trace/recorder.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime::trace {
namespace {

using namespace scheduler;

constexpr std::string_view access_names[] = {"read", "write", "read_write"};

std::uint64_t thread_id() {
    thread_local const std::uint64_t id = gettid();
    return id;
}

std::string_view kind_of(const DeviceProfile& profile) {
    if (profile.is_engine) return "engine";
    if (profile.is_cpu()) return "cpu";
    return profile.is_gpu() ? "gpu" : "accelerator";
}

MemberRecord describe(Member& member) {
    bool shares_host_memory = false;
    try {
        shares_host_memory = member.shares_host_memory();
    } catch (const ApiError& error) {
        log(LogLevel::info, "{}: {}", member.name(), error.what());
    }
    const DeviceProfile& profile = member.profile();
    const MemberOptions& options = member.options();
    return {member.name(),
            kind_of(profile),
            profile.peak_rate,
            options.weight,
            shares_host_memory,
            profile.compute_units,
            capacity_of(profile, options),
            options.emulation.slow,
            options.emulation.link_bytes_per_second};
}

std::string_view name_of(cl_command_type type) {
    switch (type) {
        case CL_COMMAND_NDRANGE_KERNEL:
        case CL_COMMAND_TASK: return "launch";
        case CL_COMMAND_READ_BUFFER:
        case CL_COMMAND_READ_BUFFER_RECT:
        case CL_COMMAND_READ_IMAGE: return "read";
        case CL_COMMAND_WRITE_BUFFER:
        case CL_COMMAND_WRITE_BUFFER_RECT:
        case CL_COMMAND_WRITE_IMAGE: return "write";
        case CL_COMMAND_COPY_BUFFER:
        case CL_COMMAND_COPY_BUFFER_RECT:
        case CL_COMMAND_COPY_IMAGE:
        case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
        case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy";
        case CL_COMMAND_FILL_BUFFER:
        case CL_COMMAND_FILL_IMAGE: return "fill";
        case CL_COMMAND_MAP_BUFFER:
        case CL_COMMAND_MAP_IMAGE: return "map";
        case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
        case CL_COMMAND_MIGRATE_MEM_OBJECTS: return "migrate";
        case CL_COMMAND_BARRIER: return "barrier";
        default: return "marker";
    }
}

BufferUse use_of(const Storage& storage, Bytes used, Access access) {
    return {storage.serial(), storage.size_bytes(), used,
            access_names[static_cast<std::size_t>(access)]};
}

/// All that the launch's arguments span of one storage.
BufferUse use_by_arguments(const Launch& launch, const Storage& storage) {
    Range spanned{storage.size_bytes(), 0};
    bool is_written = false;
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer || &buffer->storage() != &storage) continue;
        spanned = {std::min(spanned.begin, buffer->range().begin),
                   std::max(spanned.end, buffer->range().end)};
        is_written |= launch.code->may_write_through(index);
    }
    return use_of(storage, {spanned, spanned.size()},
                  is_written ? Access::read_write : Access::read);
}

/// Zero unless the share ran as it was planned.
double planned_seconds(const CommandRecord& launch, const Share& share) {
    const Range slabs{share.groups.begin[launch.plan_axis], share.groups.end[launch.plan_axis]};
    const auto chunk = std::ranges::find(launch.plan, slabs, &Chunk::slabs);
    if (chunk == launch.plan.end()) return 0;
    return chunk->member == share.member || chunk->member == any_member ? chunk->seconds : 0;
}

/// By the shares' predictions. Zero unless all have one.
double busiest_members_seconds(std::span<const ShareRecord> shares) {
    std::array<double, max_members> by_member{};
    double most = 0;
    for (const ShareRecord& share : shares) {
        if (!(share.predicted_seconds > 0)) return 0;
        most = std::max(most, by_member[share.member] += share.predicted_seconds);
    }
    return most;
}

ShareRecord record_of(const Share& share, double predicted_seconds) {
    ShareRecord record{index_of(share.member), share.groups, predicted_seconds};
    for (const auto& [needed, written] : share.accesses) {
        record.needs.push_back({needed.hull(), needed.size_bytes()});
        record.writes.push_back({written.hull(), written.size_bytes()});
    }
    return record;
}

/// For the simulator, which may split what the traced run did not.
void outline_in_background(const Launch& launch, std::uint64_t command) {
    analysts().post([command, code = launch.code, finder = FootprintFinder(launch),
                     groups = launch.shape.all_groups()] {
        const compiler::KernelSummary& summary = code->summary();
        OutlineRecord outline{command, summary.whole_reason.empty()
                                           ? code->signature().rewrite_failure
                                           : summary.whole_reason};
        if (outline.whole_reason.empty()) {
            const MemberWeight halves[] = {{MemberId{}, 1}, {MemberId{}, 1}};
            const Split split = plan_split(
                groups, halves, [&](const GroupBox& box) { return finder.find(summary, box); },
                finder.names());
            outline = {command, split.whole_reason, split.sharing.interact};
            for (const Share& share : split.shares) outline.shares.push_back(record_of(share, 0));
        }
        const std::uint64_t now_ns = host_time_ns();
        post({std::move(outline), {now_ns, now_ns}});
    });
}

class TracedWork final : public Work {
public:
    TracedWork(std::unique_ptr<Work> work, std::shared_ptr<CommandRecord> command)
        : work_(std::move(work)), command_(std::move(command)) {}

    ~TracedWork() override {
        command_->has_failed = span_.end_ns == 0;
        post({CommandEnd{}, span_, std::move(command_)});
    }

    bool run(Execution& execution) override {
        const CommandScope scope(command_.get());
        command_->buffers.clear();
        command_->decision.shares.clear();
        if (!work_->run(execution)) return false;

        const bool was_on_host = !command_->has_operations && execution.host_start_ns() != 0;
        span_.end_ns = host_time_ns();
        span_.start_ns = was_on_host ? execution.host_start_ns() : span_.end_ns;
        if (span_.end_ns - span_.start_ns >= least_notable_ns) {
            ++command_->open_parts;
            post({HostRecord{command_->name}, span_, command_});
        }
        return true;
    }

    bool is_in_doubt() const override { return work_->is_in_doubt(); }

private:
    std::unique_ptr<Work> work_;
    std::shared_ptr<CommandRecord> command_;
    TimeSpan span_;  ///< Empty until it has run.
};

}  // namespace

void start_for(Machine& machine) {
    const Settings& settings = machine.settings;
    if (settings.trace_file.empty()) return;
    Header header{host_time_ns(), static_cast<std::uint64_t>(getpid()),
                  program_invocation_short_name, settings.policy_choice.text,
                  index_of(machine.team.lead_id)};
    for (const auto& member : machine.team.members) header.members.push_back(describe(*member));
    start(with_process_id(settings.trace_file), std::move(header));
}

std::uint64_t adopt_command(Queue& queue, const CommandRequest& request,
                            std::unique_ptr<Work>& work) {
    static std::atomic<std::uint64_t> last_number{0};
    const auto command = std::make_shared<CommandRecord>();
    command->number = ++last_number;
    command->name = name_of(request.type);
    command->queue = queue.serial();
    command->thread = thread_id();
    command->enqueued_ns = host_time_ns();
    command->is_out_of_order = !queue.is_in_order();
    command->is_blocking = request.blocking;
    for (const Ref<Event>& event : request.waits) command->after.push_back(event->trace_number());
    work = std::make_unique<TracedWork>(std::move(work), command);
    return command->number;
}

void when_on::note_access(const Storage& storage, const Extent& extent, const Layout& layout,
                          Access access) {
    current_command()->buffers.push_back(
        use_of(storage, {hull(extent, layout), extent.size_bytes()}, access));
}

void when_on::note_launch(const Launch& launch) {
    CommandRecord& command = *current_command();
    LaunchKey key{launch.work_items()};
    for (const Storage* storage : storages_of(launch)) {
        command.buffers.push_back(use_by_arguments(launch, *storage));
        key.buffer_bytes += storage->size_bytes();
    }
    if (command.shape) return;
    command.name = launch.code->signature().name;
    command.shape = launch.shape;
    if (launch.shape.global_size != launch.shape.local_size && launch.code->is_new_to_trace(key))
        outline_in_background(launch, command.number);
}

void when_on::note_plan(const Chunks& plan, std::size_t axis) {
    current_command()->plan = plan;
    current_command()->plan_axis = axis;
}

void when_on::note_share(const Share& share) {
    CommandRecord& command = *current_command();
    command.decision.shares.push_back(record_of(share, planned_seconds(command, share)));
}

void when_on::note_planning(std::uint64_t start_ns) {
    current_command()->decision.planning_ns = host_time_ns() - start_ns;
}

void when_on::note_decision(Execution& execution, WholeReason reason, double predicted_seconds) {
    CommandRecord& command = *current_command();
    Decision& decision = command.decision;
    decision.whole_reason = reason.text;
    decision.is_about_kernel = reason.is_about_kernel;
    decision.predicted_seconds =
        predicted_seconds > 0 ? predicted_seconds : busiest_members_seconds(decision.shares);
    if (decision.shares.empty() && !execution.submitted().empty()) {
        decision.shares.push_back(
            {execution.submitted().back().lane->member().index(), command.shape->all_groups()});
    }
}

void when_on::note_buffer(std::string_view what, const Storage& storage) {
    const std::uint64_t now_ns = host_time_ns();
    post({BufferRecord{what, storage.serial(), storage.size_bytes()}, {now_ns, now_ns}});
}

void Wait::end() noexcept {
    WaitRecord wait{cause_.name, thread_id(), cause_.queue ? cause_.queue->serial() : 0};
    if (cause_.command != 0) wait.commands.push_back(cause_.command);
    for (const Ref<Event>& event : cause_.events) wait.commands.push_back(event->trace_number());
    post({std::move(wait), {start_ns_, host_time_ns()}});
}

}  // namespace yoke::runtime::trace
