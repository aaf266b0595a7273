#pragma once

#include <span>

#include "runtime/members/trace/records.hpp"
#include "runtime/support/trace_file.hpp"

namespace yoke::runtime::trace {

/// Turns records into the lines of a trace file. Not thread-safe.
class EventWriter {
public:
    /// The text begins with the header.
    explicit EventWriter(Header header);

    /// Adds records that have ended, and each command whose last open part is among them.
    void add(std::span<const Record> records);

    void end(std::uint64_t now_ns);

    /// Whole lines: those added since clear().
    std::string_view text() const { return json_.text(); }
    void clear() { json_.clear(); }

private:
    /// Viewers want a thread's spans to nest, so those of a track that overlap go in other rows.
    struct Track {
        struct Row {
            std::uint64_t tid = 0;
            std::uint64_t end_ns = 0;
        };
        std::uint64_t pid = 0;
        std::string_view name;
        std::uint64_t rank = 0;  ///< Among its group's.
        std::vector<Row> rows;
    };
    struct MemberTracks {
        Track work, upload, download;
    };

    void write_header();
    void name_group(std::uint64_t pid, std::string_view name);
    JsonText& begin_metadata(std::string_view name, std::uint64_t pid, std::uint64_t tid = 0);
    std::uint64_t row_for(Track& track, TimeSpan span);
    JsonText& begin_event(Track& track, std::string_view category, std::string_view name,
                          TimeSpan span, std::string_view phase = "X");
    void end_event();
    std::uint64_t since_origin(std::uint64_t time_ns) const;

    void write(const OperationRecord& operation, const Record& record);
    void write(const HostRecord& work, const Record& record);
    void write(const WaitRecord& wait, const Record& record);
    void write(const BufferRecord& buffer, const Record& record);
    void write(const OutlineRecord& outline, const Record& record);
    void write(const CommandEnd& /*end*/, const Record& /*record*/) {}
    void write_command(const CommandRecord& command);
    void write_decision(const CommandRecord& launch);

    Header header_;
    JsonText json_;
    std::uint64_t last_tid_;
    Track launches_, commands_, blocked_, buffers_, host_;
    std::vector<MemberTracks> members_;
};

}  // namespace yoke::runtime::trace
