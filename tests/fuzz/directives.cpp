#include <stdexcept>

#include "compiler/rewrite/directive_markers.hpp"
#include "runtime/support/directive_file.hpp"
#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    using namespace compiler;
    allowing<std::invalid_argument>([&] { runtime::read_directive_file(as_file(input)); });
    const KernelSignature kernel{"k", {{"p", "int*", ArgumentKind::global_pointer}, {"n", "int"}}};
    // A marker takes its directive's place, and must not move the lines below.
    const std::string_view line = input.substr(0, input.find('\n'));
    allowing<std::invalid_argument>(
        [&] { expect(marker_for(line, kernel, {}).find('\n') == line.npos); });
}
