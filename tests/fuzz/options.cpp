#include "compiler/frontend/build_options.hpp"
#include "runtime/support/policy_choice.hpp"
#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    using namespace compiler;
    allowing<InvalidOptions>([&] { parse_link_options(input); });
    allowing<std::invalid_argument>([&] { runtime::parse_policy(input); });
    std::string for_members;
    allowing<InvalidOptions>([&] { for_members = member_options(parse_build_options(input)); });
    // A program's binary holds these, and is built with them.
    expect(for_members.empty() || member_options(parse_build_options(for_members)) == for_members);
}
