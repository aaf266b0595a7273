#include "cli/report/digest.hpp"

#include <algorithm>
#include <limits>

#include "cli/printable.hpp"

namespace yoke::cli {
namespace {

constexpr std::size_t max_labels = 1000;
constexpr std::size_t max_host_kinds = 16;
constexpr std::size_t max_name_characters = 200;

std::string shown(std::string_view name) {
    return shortened(name, max_name_characters);
}

struct MemberCoverage {
    Coverage work;
    Coverage uploads;
    Coverage downloads;
    Coverage anything;
};

class Digester {
public:
    explicit Digester(const trace::Header& header) : coverage_(header.members.size()) {
        digest_.program = shown(header.program);
        digest_.policy = shown(header.policy);
        for (const trace::Member& member : header.members) {
            digest_.members.push_back({shown(member.name)});
        }
        digest_.members[header.lead].is_lead = true;
    }

    void operator()(const trace::Operation& operation) {
        using enum trace::OperationKind;
        const double start = operation.period.start_us;
        const double end = operation.period.end_us();
        first_us_ = std::min(first_us_, start);
        last_us_ = std::max(last_us_, end);
        MemberDigest& member = digest_.members[operation.member];
        MemberCoverage& coverage = coverage_[operation.member];
        coverage.anything.add(start, end);
        std::uint32_t track = first_member_track + operation.member * tracks_per_member;
        if (operation.kind == upload || operation.kind == download) {
            const bool is_upload = operation.kind == upload;
            (is_upload ? member.uploads : member.downloads).bytes += operation.bytes;
            (is_upload ? coverage.uploads : coverage.downloads).add(start, end);
            track += is_upload ? upload_track : download_track;
        } else {
            coverage.work.add(start, end);
        }
        const bool has_own_name = operation.purpose.empty() || operation.kind == kernel;
        add_span(
            track, has_own_name ? operation.name : operation.name + " for " + operation.purpose,
            operation.period, operation.kind == kernel ? operation.box.groups : operation.bytes);
    }

    void operator()(const trace::Launch& launch) {
        if (launch.command.has_failed) return (*this)(launch.command);
        const std::uint32_t label = label_of(launch.command.name);
        kernels_.try_emplace(label, label).first->second.add(launch, digest_.members.size());
    }

    void operator()(const trace::HostWork& work) {
        std::string kind = shown(work.name);
        std::map<std::string, Tally>& kinds = digest_.host_work;
        if (kinds.size() >= max_host_kinds && !kinds.contains(kind)) kind = "other";
        kinds[kind].add(work.period.duration_us);
        add_span(host_track, work.name, work.period);
    }

    void operator()(const trace::Wait& wait) { add_span(blocked_track, wait.name, wait.period); }
    void operator()(const trace::Command& command) {
        digest_.failed_commands += command.has_failed;
    }
    void operator()(const trace::Outline& /*outline*/) {}
    void operator()(const trace::BufferChange& /*change*/) {}

    Digest finish() && {
        if (first_us_ <= last_us_) digest_.active = {first_us_, last_us_ - first_us_};
        for (std::size_t index = 0; index < coverage_.size(); ++index) {
            divide_time(digest_.members[index], coverage_[index]);
        }
        for (auto& [label, kernel] : kernels_) {
            digest_.launches.add(kernel.total());
            digest_.kernels.push_back(std::move(kernel));
        }
        std::ranges::stable_sort(digest_.kernels, std::greater(),
                                 [](const KernelDigest& kernel) { return kernel.total().real_us; });
        digest_.timeline.finish();
        return std::move(digest_);
    }

private:
    std::uint32_t label_of(std::string_view name) {
        // Past this many bytes it would not be shown.
        name = name.substr(0, 4 * (max_name_characters + 1));
        if (const auto known = labels_.find(name); known != labels_.end()) return known->second;
        if (labels_.size() == max_labels) {
            digest_.labels.resize(max_labels + 1, "(others)");
            return max_labels;
        }
        digest_.labels.push_back(shown(name));
        return labels_.emplace(name, labels_.size()).first->second;
    }

    void add_span(std::uint32_t track, std::string_view name, trace::Period period,
                  double amount = 0) {
        digest_.timeline.add(
            {track, label_of(name), period.start_us, period.end_us(), period.duration_us, amount});
    }

    void divide_time(MemberDigest& member, MemberCoverage& coverage) const {
        const double occupied_us =
            std::min(coverage.anything.total_us(), digest_.active.duration_us);
        member.working_us = std::min(coverage.work.total_us(), occupied_us);
        member.transferring_us = occupied_us - member.working_us;
        member.idle_us = digest_.active.duration_us - occupied_us;
        member.uploads.time_us = coverage.uploads.total_us();
        member.downloads.time_us = coverage.downloads.total_us();
    }

    Digest digest_;
    std::vector<MemberCoverage> coverage_;
    std::map<std::string, std::uint32_t, std::less<>> labels_;
    std::map<std::uint32_t, KernelDigest> kernels_;
    double first_us_ = std::numeric_limits<double>::infinity();
    double last_us_ = -first_us_;
};

}  // namespace

Digest digest_of(trace::Reader& reader) {
    Digester digester(reader.header());
    while (const std::optional<trace::Event> event = reader.next()) std::visit(digester, *event);
    Digest digest = std::move(digester).finish();
    digest.is_truncated = reader.is_truncated();
    return digest;
}

}  // namespace yoke::cli
