#include "bench/algebra/lines.hpp"

#include <sstream>
#include <stdexcept>

namespace yoke::bench {
namespace {

const char* const hosts =
#include "compute.cpp.inc"
#include "irregular.cpp.inc"
    ;

const char* const examples =
#include "bfs.hpp.inc"
#include "kmeans.hpp.inc"
#include "nbody.hpp.inc"
    ;

/// Counts the function whose first line has `heading`, less the part that checks its results.
int function_lines(const char* source, const std::string& heading) {
    std::istringstream lines(source);
    int count = 0;
    bool is_checking = false;
    bool follows_template = false;
    for (std::string line; std::getline(lines, line);) {
        const auto has = [&](std::string_view part) {
            return line.find(part) != std::string::npos;
        };
        const std::size_t indent = line.find_first_not_of(' ');
        if (indent == std::string::npos || line.compare(indent, 2, "//") == 0) continue;
        if (count == 0) {
            if (has(heading)) count = follows_template ? 2 : 1;
            follows_template = line.starts_with("template");
            continue;
        }
        is_checking |= has("const auto check = ");
        if (!is_checking && !has("reference")) ++count;
        if (line == "    };") is_checking = false;
        if (line == "}") return count;
    }
    throw std::logic_error("there is no function " + heading);
}

}  // namespace

Lines count_lines(const Workload& workload) {
    Lines lines{.host = function_lines(hosts, "Steps " + workload.name + "("),
                .expressions = function_lines(examples, "> " + workload.name + "(")};
    for (const auto* names : {&workload.regular_kernels, &workload.other_kernels}) {
        for (const std::string name : *names) {
            lines.kernels += function_lines(workload.source, "kernel void " + name + "(");
        }
    }
    return lines;
}

}  // namespace yoke::bench
