#include "cli/report/report.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/output_file.hpp"
#include "cli/printable.hpp"
#include "cli/report/page.hpp"
#include "cli/report/summary.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

std::string page_path(const ReportRequest& request) {
    std::error_code ignored;
    std::string path = request.html_file;
    if (path.empty()) {
        if (!fs::is_regular_file(request.trace_file, ignored)) {
            throw std::invalid_argument("a trace from a pipe needs --html FILE");
        }
        path = fs::path(request.trace_file).replace_extension(".html");
    }
    if (fs::equivalent(path, request.trace_file, ignored)) {
        throw std::invalid_argument("the page would replace the trace; give another --html FILE");
    }
    return path;
}

}  // namespace

void report(const ReportRequest& request) {
    trace::Reader reader(request.trace_file);
    const std::string path = page_path(request);
    const OutputFile page(path, "--html");
    const Digest digest = digest_of(reader);
    page.write(page_of(digest));
    if (digest.is_truncated) {
        fmt::print(stderr,
                   "yoke: {} is truncated: its process crashed, was killed or is still running\n",
                   printable(request.trace_file));
    }
    fmt::print("{}\nWrote {}\n", summary_of(digest), printable(path));
}

}  // namespace yoke::cli
