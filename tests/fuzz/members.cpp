#include <stdexcept>

#include "runtime/support/member_list.hpp"
#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    allowing<std::invalid_argument>([&] {
        for (const runtime::MemberRequest& request : runtime::parse_member_list(input)) {
            expect(!request.name.empty() && request.weight > 0 && request.emulation.slow >= 1);
            expect(request.is_remote() == (request.port > 0));
        }
    });
}
