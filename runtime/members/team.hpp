#pragma once

#include <memory>
#include <vector>

#include "runtime/members/member.hpp"

namespace yoke::runtime {

/// The members in use. It is made once and lives as long as the process.
struct Team {
    std::vector<std::unique_ptr<Member>> members;  ///< By id.
    scheduler::MemberId lead_id{};

    Member& operator[](scheduler::MemberId id) const { return *members[scheduler::index_of(id)]; }
    Member& lead() const { return (*this)[lead_id]; }

    /// Those that are not lost: the lead, and then the fastest first.
    std::vector<Member*> survivors() const {
        std::vector<Member*> found;
        for (const auto& member : members) {
            if (!member->is_lost()) found.push_back(member.get());
        }
        std::ranges::stable_sort(found, std::greater{}, [this](const Member* member) {
            return std::pair(member->id() == lead_id, member->profile().peak_rate);
        });
        return found;
    }

    /// The lead if it can run the image, else the first that can, else null.
    Member* first_to_run(const ImageShape& image, compiler::ImageAccess access) const {
        if (lead().runs_image(image, access)) return &lead();
        for (const auto& member : members) {
            if (member->runs_image(image, access)) return member.get();
        }
        return nullptr;
    }
};

}  // namespace yoke::runtime
