#include "runtime/core/auto/experience.hpp"

#include <fmt/format.h>

#include "compiler/client/file_snapshot.hpp"
#include "runtime/core/auto/lesson_format.hpp"
#include "runtime/core/auto/link_trial.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// Past this many, kernels that the program has released are forgotten.
constexpr std::size_t kept_histories = 1024;

MemberCosts costs_of(Member& member) {
    const DeviceProfile& profile = member.profile();
    const MemberOptions& options = member.options();
    const MemberKind driver = profile.is_cpu() ? MemberKind::cpu_driver : MemberKind::gpu;
    return {profile.is_engine ? MemberKind::engine : driver,
            profile.peak_rate,
            static_cast<double>(profile.compute_units),
            profile.is_cpu() && !options.private_memory,
            options.emulation.is_on(),
            options.emulation.link_bytes_per_second,
            &member.counters().link_rate};
}

std::string identity_of(const Member& member) {
    const DeviceProfile& profile = member.profile();
    const MemberOptions& options = member.options();
    return fmt::format("{}|{}|{}|{}|{}|{}|{}\n", profile.name, profile.driver_version,
                       profile.compute_units, options.private_memory, options.capacity_bytes,
                       options.emulation.slow, options.emulation.link_bytes_per_second);
}

}  // namespace

Experience::Experience(const Team& team, const compiler::Cache& cache)
    : team_(team),
      costs_{{}, team.lead_id, &host_copy_rate()},
      backlog_(team.members.size()),
      cache_(cache, compiler::history_section, "yoke-auto") {
    for (const auto& member : team.members) {
        costs_.members.push_back(costs_of(*member));
        team_identity_ += identity_of(*member);
    }
    has_rivals_ = costs_.has_rivals();
    const std::vector<RateMeter*> all = meters();
    const std::vector<double> rates =
        decode_rates(cache_.find(key_of({})).value_or(""), team.members.size());
    for (std::size_t index = 0; index < rates.size(); ++index) all[index]->set(rates[index]);
    // A network may have changed since, and no guess comes near one.
    for (const auto& member : team.members) {
        if (!member->profile().is_remote) continue;
        const LinkSpeed speed = time_link(*member);
        costs_.members[member->index()].network_seconds = speed.round_trip_seconds;
        member->counters().link_rate.set(speed.bytes_per_second);
    }
}

std::string Experience::key_of(const std::string& subject) const {
    return compiler::content_hash(team_identity_ + subject);
}

std::vector<RateMeter*> Experience::meters() const {
    std::vector<RateMeter*> all{&host_copy_rate()};
    for (const auto& member : team_.members) all.push_back(&member->counters().link_rate);
    return all;
}

std::shared_ptr<KernelHistory> Experience::history_of(const std::string& kernel) {
    const std::string key = key_of(kernel);
    const std::scoped_lock lock(mutex_);
    if (const auto found = histories_.find(key); found != histories_.end()) return found->second;
    if (histories_.size() % kept_histories == 0)
        std::erase_if(histories_, [](const auto& entry) { return entry.second.use_count() == 1; });
    const std::optional<std::string> stored = cache_.find(key);
    return histories_[key] = std::make_shared<KernelHistory>(
               costs_, stored ? decode_lessons(*stored, team_.members.size()) : KernelLessons{});
}

void Experience::save() {
    const std::scoped_lock lock(mutex_);
    if (histories_.empty()) return;
    for (const auto& [key, history] : histories_) {
        if (const std::optional<KernelLessons> lessons = history->lessons())
            cache_.store(key, encode_lessons(*lessons));
    }
    std::vector<double> rates;
    for (const RateMeter* meter : meters()) rates.push_back(meter->bytes_per_second());
    cache_.store(key_of({}), encode_rates(rates));
}

}  // namespace yoke::runtime
