#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/members/member.hpp"
#include "runtime/members/vendor_driver.hpp"
#include "runtime/support/settings.hpp"

namespace yoke::runtime {

struct SkippedDriver {
    std::string library;
    std::string reason;
    bool is_broken = false;
};

/// What the machine has. A device's place in the list is its index for `--members`.
struct Survey {
    std::vector<VendorDevice> devices;  ///< The last is the CPU engine, which has only a profile.
    std::vector<SkippedDriver> skipped;
};

/// Opens every driver in the vendor list that survives its probe, and has the devices that would be
/// members run a self-test. A device that is found twice is listed once. `helpers` is the folder of
/// `yoke-probe`.
Survey survey_drivers(const Settings& settings, const std::filesystem::path& helpers);

/// The same, but it opens no driver if the only members named are CPU engines.
Survey survey_for_members(const Settings& settings, const std::filesystem::path& helpers);

struct ChosenMember {
    std::size_t device = 0;  ///< Index into the survey.
    MemberOptions options;
};

struct MemberChoice {
    std::vector<ChosenMember> members;
    std::size_t lead = 0;  ///< Index into `members`: the first of the fastest that are fit to.
};

/// Whether the device is usable, and the request names it. An empty name is for the defaults.
bool is_asked_for(const Survey& survey, std::size_t device, const MemberRequest& request);

/// No requests means the CPU engine and every usable device that would not fight it for the cores.
/// Throws std::invalid_argument, with a message for the user, when a name matches nothing or a key
/// does not suit it. A server without devices is left out, unless no member is left.
MemberChoice choose_members(const Survey& survey, std::span<const MemberRequest> requests);

}  // namespace yoke::runtime
