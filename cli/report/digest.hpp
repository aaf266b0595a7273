#pragma once

#include "cli/report/kernel_digest.hpp"
#include "cli/report/timeline.hpp"
#include "cli/trace/reader.hpp"

namespace yoke::cli {

/// The timeline's tracks: these, and then three for each member.
enum Track : std::uint32_t { blocked_track, host_track, first_member_track };
enum MemberTrack : std::uint32_t { work_track, upload_track, download_track, tracks_per_member };

struct Traffic {
    double bytes = 0;
    double time_us = 0;
};

struct MemberDigest {
    std::string name;
    bool is_lead = false;
    /// The three add up to the active period.
    double working_us = 0;
    double transferring_us = 0;  ///< While not working.
    double idle_us = 0;
    Traffic uploads;
    Traffic downloads;
};

/// All that a report says of a trace. Its size is bounded, and its text is printable.
struct Digest {
    std::string program;
    std::string policy;
    bool is_truncated = false;
    std::uint64_t failed_commands = 0;
    trace::Period active;  ///< From the start of the members' first operation to their last's end.
    std::vector<MemberDigest> members;
    std::vector<std::string> labels;    ///< Names of kernels and other operations.
    std::vector<KernelDigest> kernels;  ///< Those that took longest come first.
    LaunchSums launches;
    std::map<std::string, Tally> host_work;
    Timeline timeline;
};

/// Reads the rest of the trace.
Digest digest_of(trace::Reader& reader);

}  // namespace yoke::cli
