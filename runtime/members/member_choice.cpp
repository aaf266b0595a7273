#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "runtime/members/engine/engine_profile.hpp"
#include "runtime/members/survey.hpp"
#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

bool has_engine(const Survey& survey) {
    return std::ranges::any_of(survey.devices, [](const VendorDevice& device) {
        return device.profile.is_engine && device.problem.empty();
    });
}

bool matches(const MemberRequest& request, const Survey& survey, std::size_t index) {
    const DeviceProfile& profile = survey.devices[index].profile;
    const std::string& name = request.name;
    if (request.is_remote()) return survey.devices[index].server() == request.server();
    if (name.empty()) return profile.is_engine || !profile.is_cpu() || !has_engine(survey);
    if (name == "cpu") return profile.is_engine;
    if (name == "gpu") return profile.is_gpu();
    // A short number is an index, and a longer one part of a name, such as 4090.
    if (name.find_first_not_of("0123456789") == name.npos && name.size() <= 2) {
        return std::stoul(name) == index;
    }
    const std::string library = std::filesystem::path(profile.library).filename();
    return std::ranges::any_of(
        std::array{profile.name, profile.platform_name, library},
        [&](const auto& text) { return lower_case(text).find(name) != text.npos; });
}

std::string describe_choices(const Survey& survey) {
    std::string text = "The devices are:";
    for (std::size_t index = 0; index < survey.devices.size(); ++index) {
        const VendorDevice& device = survey.devices[index];
        text += fmt::format("\n  {}: {} ({}, {})", index, device.profile.name,
                            device.profile.platform_name, device.profile.library);
        if (!device.problem.empty()) text += ", unusable: " + device.problem;
    }
    for (const SkippedDriver& driver : survey.skipped) {
        text += fmt::format("\n  skipped {}: {}", driver.library, driver.reason);
    }
    return text;
}

void add_member(MemberChoice& choice, const Survey& survey, std::size_t device,
                const MemberRequest& request) {
    if (choice.members.size() == scheduler::max_members) {
        throw std::invalid_argument(fmt::format(
            "YOKE_MEMBERS (--members): there may be at most {} members", scheduler::max_members));
    }
    const DeviceProfile& profile = survey.devices[device].profile;
    if (request.threads > 0 && !profile.is_engine) {
        throw std::invalid_argument(fmt::format(
            "YOKE_MEMBERS (--members): threads= is for the member cpu, not for {}", profile.name));
    }
    const auto namesakes = std::ranges::count_if(choice.members, [&](const ChosenMember& member) {
        return survey.devices[member.device].profile.name == profile.name;
    });
    const std::string name =
        namesakes == 0 ? profile.name : fmt::format("{} #{}", profile.name, namesakes + 1);
    const std::size_t index = choice.members.size();
    choice.members.push_back(
        {device,
         {static_cast<scheduler::MemberId>(index), name, request.private_memory, request.weight,
          request.threads, request.capacity_bytes, request.emulation}});
    const auto rank = [&](const ChosenMember& member) {
        const VendorDevice& own = survey.devices[member.device];
        const unsigned threads = member.options.threads;
        const double peak_rate = (threads > 0 ? engine_profile(threads) : own.profile).peak_rate;
        return std::pair(own.is_fit_to_lead(), peak_rate / member.options.emulation.slow);
    };
    if (rank(choice.members.back()) > rank(choice.members[choice.lead])) choice.lead = index;
}

/// The system would often run two engines on one core in turn, while another core idles.
void keep_engines_apart(MemberChoice& choice, const Survey& survey) {
    const unsigned cores = engine_profile().compute_units;
    std::vector<MemberOptions*> engines;
    unsigned threads = 0;
    for (auto& [device, options] : choice.members) {
        if (!survey.devices[device].profile.is_engine) continue;
        engines.push_back(&options);
        threads += options.threads > 0 ? std::min(options.threads, cores) : cores;
    }
    if (engines.size() < 2 || threads > cores) return;
    double before = 0;
    for (MemberOptions* engine : engines) {
        engine->cores_from = before / threads;
        before += engine->threads;
        engine->cores_to = before / threads;
    }
}

/// An empty name matches the default members. Returns whether any device matched.
bool add_matches(MemberChoice& choice, const Survey& survey, const MemberRequest& request) {
    const std::size_t before = choice.members.size();
    for (std::size_t index = 0; index < survey.devices.size(); ++index) {
        if (is_asked_for(survey, index, request)) add_member(choice, survey, index, request);
    }
    return choice.members.size() > before;
}

}  // namespace

bool is_asked_for(const Survey& survey, std::size_t device, const MemberRequest& request) {
    return survey.devices[device].problem.empty() && matches(request, survey, device);
}

MemberChoice choose_members(const Survey& survey, std::span<const MemberRequest> requests) {
    MemberChoice choice;
    if (requests.empty()) add_matches(choice, survey, {});
    for (const MemberRequest& request : requests) {
        if (add_matches(choice, survey, request) || request.is_remote()) continue;
        throw std::invalid_argument(
            fmt::format("YOKE_MEMBERS (--members): no device matches '{}'. Give cpu, gpu, an index "
                        "or part of a name. {}",
                        request.name, describe_choices(survey)));
    }
    if (choice.members.empty())
        throw std::invalid_argument("there is no usable member. " + describe_choices(survey));
    keep_engines_apart(choice, survey);
    return choice;
}

}  // namespace yoke::runtime
