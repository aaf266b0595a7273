#include "runtime/members/trace/event_writer.hpp"

#include <algorithm>

namespace yoke::runtime::trace {
namespace {

using scheduler::GroupBox;
using scheduler::LaunchShape;

constexpr std::uint64_t format_version = 1;

constexpr std::uint64_t application_pid = 1;
constexpr std::uint64_t host_pid = 2;
constexpr std::uint64_t first_member_pid = 10;
/// Perfetto takes a thread whose id is that of a process for that process's own.
constexpr std::uint64_t first_tid = 100;
/// Past this many, spans share the last row.
constexpr std::size_t max_rows = 64;

constexpr std::string_view operation_names[] = {"kernel", "upload", "download", "copy", "fill"};

void add_prediction(JsonText& json, double seconds) {
    if (seconds > 0 && seconds < 1e9)
        json.microseconds("predicted_us", static_cast<std::uint64_t>(seconds * 1e9));
}

void add_footprints(JsonText& json, std::string_view name, const std::vector<Bytes>& by_buffer) {
    if (by_buffer.empty()) return;
    json.open('[', name);
    for (const auto& [hull, total] : by_buffer)
        json.integers({}, std::array{hull.begin, hull.end, total});
    json.close(']');
}

void add_buffers(JsonText& json, std::span<const BufferUse> buffers) {
    json.open('[', "buffers");
    for (const auto& [serial, size_bytes, used, access] : buffers) {
        json.open('{').integer("buffer", serial).integer("size", size_bytes);
        json.integers("range", std::array{used.hull.begin, used.hull.end});
        json.integer("bytes", used.total).string("access", access).close('}');
    }
    json.close(']');
}

void add_shares(JsonText& json, std::span<const ShareRecord> shares) {
    json.open('[', "shares");
    for (const ShareRecord& share : shares) {
        json.open('{').integer("member", share.member);
        json.integer("groups", share.groups.group_count());
        json.integers("begin", share.groups.begin).integers("end", share.groups.end);
        add_prediction(json, share.predicted_seconds);
        add_footprints(json, "needs", share.needs);
        add_footprints(json, "writes", share.writes);
        json.close('}');
    }
    json.close(']');
}

/// Returns whether the command is now complete.
bool count_part(const Record& part) {
    TimeSpan& span = part.command->parts_span;
    if (std::holds_alternative<CommandEnd>(part.what)) {
        if (span.end_ns == 0 && !part.command->has_operations) span = part.span;
    } else if (part.is_in_commands_time && part.span.end_ns != 0) {
        span = span.end_ns == 0 ? part.span
                                : TimeSpan{std::min(span.start_ns, part.span.start_ns),
                                           std::max(span.end_ns, part.span.end_ns)};
    }
    if (--part.command->open_parts > 0) return false;
    if (span.end_ns == 0) {
        part.command->has_failed = true;
        span = {part.command->enqueued_ns, part.command->enqueued_ns};
    }
    return true;
}

}  // namespace

EventWriter::EventWriter(Header header)
    : header_(std::move(header)),
      last_tid_(first_tid),
      launches_{application_pid, "launches", 0},
      commands_{application_pid, "commands", 1},
      blocked_{application_pid, "blocked", 2},
      buffers_{application_pid, "buffers", 3},
      host_{host_pid, "work"} {
    write_header();
    name_group(application_pid, "Application");
    name_group(host_pid, "Host");
    for (const MemberRecord& member : header_.members) {
        const std::uint64_t pid = first_member_pid + members_.size();
        members_.push_back({{pid, "work", 0}, {pid, "upload", 1}, {pid, "download", 2}});
        name_group(pid, member.name);
    }
}

void EventWriter::write_header() {
    json_.raw("[\n");
    begin_metadata("yoke_trace", application_pid).string("format", "yoke-trace");
    json_.integer("version", format_version).string("yoke", YOKE_VERSION);
    json_.integer("process", header_.process).string("program", header_.program);
    json_.string("policy", header_.policy).integer("lead", header_.lead).open('[', "members");
    for (const MemberRecord& member : header_.members) {
        json_.open('{').string("name", member.name).string("kind", member.kind);
        json_.real("peak_rate", member.peak_rate).real("weight", member.weight);
        json_.boolean("shares_host_memory", member.shares_host_memory);
        json_.integer("compute_units", member.compute_units);
        json_.integer("capacity_bytes", member.capacity_bytes).real("slow", member.slow);
        if (member.link_bytes_per_second > 0)
            json_.real("link_bytes_per_second", member.link_bytes_per_second);
        json_.close('}');
    }
    json_.close(']');
    end_event();
}

void EventWriter::name_group(std::uint64_t pid, std::string_view name) {
    begin_metadata("process_name", pid).string("name", name);
    end_event();
    begin_metadata("process_sort_index", pid).integer("sort_index", pid);
    end_event();
}

JsonText& EventWriter::begin_metadata(std::string_view name, std::uint64_t pid, std::uint64_t tid) {
    json_.open('{').string("ph", "M").string("name", name).integer("pid", pid);
    if (tid != 0) json_.integer("tid", tid);
    return json_.open('{', "args");
}

std::uint64_t EventWriter::row_for(Track& track, TimeSpan span) {
    auto row = std::ranges::find_if(
        track.rows, [&](const Track::Row& other) { return other.end_ns <= span.start_ns; });
    if (row == track.rows.end()) {
        if (track.rows.size() < max_rows) {
            begin_metadata("thread_name", track.pid, ++last_tid_).string("name", track.name);
            end_event();
            begin_metadata("thread_sort_index", track.pid, last_tid_)
                .integer("sort_index", track.rank * max_rows + track.rows.size());
            end_event();
            track.rows.push_back({last_tid_});
        }
        row = std::prev(track.rows.end());
    }
    row->end_ns = std::max(row->end_ns, span.end_ns);
    return row->tid;
}

std::uint64_t EventWriter::since_origin(std::uint64_t time_ns) const {
    return time_ns - std::min(time_ns, header_.origin_ns);
}

JsonText& EventWriter::begin_event(Track& track, std::string_view category, std::string_view name,
                                   TimeSpan span, std::string_view phase) {
    const bool is_span = phase == "X";
    const std::uint64_t tid = row_for(track, is_span ? span : TimeSpan{});
    json_.open('{').string("ph", phase).string("cat", category).string("name", name);
    json_.integer("pid", track.pid).integer("tid", tid);
    json_.microseconds("ts", since_origin(span.start_ns));
    if (is_span) json_.microseconds("dur", span.end_ns - span.start_ns);
    return json_.open('{', "args");
}

void EventWriter::end_event() {
    json_.raw("}},\n");
}

void EventWriter::add(std::span<const Record> records) {
    // In order of time, spans need the fewest rows.
    std::vector<const Record*> ordered;
    ordered.reserve(records.size());
    for (const Record& record : records) ordered.push_back(&record);
    std::ranges::stable_sort(ordered, {}, [](const Record* one) { return one->span.start_ns; });

    std::vector<const CommandRecord*> complete;
    for (const Record* record : ordered) {
        if (record->span.end_ns != 0)
            std::visit([&](const auto& what) { write(what, *record); }, record->what);
        if (record->command && count_part(*record)) complete.push_back(record->command.get());
    }
    std::ranges::stable_sort(complete, {},
                             [](const CommandRecord* one) { return one->parts_span.start_ns; });
    for (const CommandRecord* command : complete) write_command(*command);
}

void EventWriter::end(std::uint64_t now_ns) {
    begin_metadata("yoke_end", application_pid).microseconds("end_us", since_origin(now_ns));
    json_.raw("}}\n]\n");
}

void EventWriter::write(const OperationRecord& operation, const Record& record) {
    using enum OperationKind;
    const CommandRecord* command = record.command.get();
    const bool is_kernel = operation.kind == kernel;
    const bool is_share = is_kernel && operation.purpose.empty() && command && command->shape;
    const std::string_view category = operation_names[static_cast<std::size_t>(operation.kind)];
    std::string_view name = is_kernel && !operation.purpose.empty() ? operation.purpose : category;
    if (is_share) name = command->name;

    MemberTracks& tracks = members_[operation.member];
    Track& link = operation.kind == upload ? tracks.upload : tracks.download;
    const bool is_transfer = operation.kind == upload || operation.kind == download;
    begin_event(is_transfer ? link : tracks.work, category, name, record.span);
    json_.integer("member", operation.member);
    if (command) json_.integer("command", command->number);
    json_.integer(is_kernel ? "groups" : "bytes", operation.amount);
    if (is_share) {
        const GroupBox box = command->shape->groups_of(
            {.global_offset = operation.global_offset, .global_size = operation.global_size});
        json_.integers("begin", box.begin).integers("end", box.end);
    }
    if (!operation.purpose.empty()) json_.string("purpose", operation.purpose);
    end_event();
}

void EventWriter::write(const HostRecord& work, const Record& record) {
    begin_event(host_, "host", work.name, record.span);
    if (record.command) json_.integer("command", record.command->number);
    if (!work.kernel.empty()) json_.string("kernel", work.kernel);
    end_event();
}

void EventWriter::write(const WaitRecord& wait, const Record& record) {
    begin_event(blocked_, "wait", wait.name, record.span).integer("thread", wait.thread);
    if (wait.queue != 0) json_.integer("queue", wait.queue);
    if (!wait.commands.empty()) json_.integers("commands", wait.commands);
    end_event();
}

void EventWriter::write(const BufferRecord& buffer, const Record& record) {
    begin_event(buffers_, "buffer", buffer.name, record.span, "i");
    json_.integer("buffer", buffer.serial).integer("size", buffer.size_bytes);
    end_event();
}

void EventWriter::write(const OutlineRecord& outline, const Record& /*record*/) {
    begin_metadata("yoke_outline", application_pid).integer("command", outline.command);
    if (!outline.whole_reason.empty()) json_.string("reason", outline.whole_reason);
    if (outline.needs_merge) json_.boolean("merges", true);
    add_shares(json_, outline.shares);
    end_event();
}

void EventWriter::write_command(const CommandRecord& command) {
    begin_event(command.shape ? launches_ : commands_, command.shape ? "launch" : "command",
                command.name, command.parts_span);
    json_.integer("command", command.number).integer("queue", command.queue);
    json_.integer("thread", command.thread);
    json_.microseconds("enqueued_us", since_origin(command.enqueued_ns));
    if (command.is_out_of_order) json_.boolean("out_of_order", true);
    if (command.is_blocking) json_.boolean("blocking", true);
    if (command.has_failed) json_.boolean("failed", true);
    if (!command.after.empty()) json_.integers("after", command.after);
    add_buffers(json_, command.buffers);
    if (command.shape) write_decision(command);
    end_event();
}

void EventWriter::write_decision(const CommandRecord& launch) {
    const LaunchShape& shape = *launch.shape;
    const auto& [whole_reason, is_about_kernel, predicted_seconds, planning_ns, shares] =
        launch.decision;
    json_.string("policy", header_.policy).integer("dimensions", shape.dimensions);
    json_.integers("offset", shape.global_offset).integers("global", shape.global_size);
    json_.integers("local", shape.local_size);
    json_.boolean("split", whole_reason.empty() && !shares.empty());
    if (!whole_reason.empty()) json_.string("reason", whole_reason);
    if (is_about_kernel) json_.boolean("unsplittable", true);
    if (planning_ns > 0) json_.microseconds("planning_us", planning_ns);
    add_prediction(json_, predicted_seconds);
    json_.microseconds("real_us", launch.parts_span.end_ns - launch.parts_span.start_ns);

    add_shares(json_, shares);
}

}  // namespace yoke::runtime::trace
