#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/members/member.hpp"
#include "runtime/members/vendor_driver.hpp"
#include "runtime/support/member_list.hpp"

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

/// Opens every driver in the vendor list. A device that is found twice is listed once.
Survey survey_drivers(std::span<const std::string> vendors);

struct ChosenMember {
    std::size_t device = 0;  ///< Index into the survey.
    MemberOptions options;
};

struct MemberChoice {
    std::vector<ChosenMember> members;
    std::size_t lead = 0;  ///< Index into `members`: the first of the fastest.
};

/// No requests means the CPU engine and every usable device that would not fight it for the cores.
/// Throws std::invalid_argument, with a message for the
/// user, when a name matches nothing or a key does not suit it.
MemberChoice choose_members(const Survey& survey, std::span<const MemberRequest> requests);

}  // namespace yoke::runtime
