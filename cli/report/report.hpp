#pragma once

#include <string>

namespace yoke::cli {

struct ReportRequest {
    std::string trace_file;
    std::string html_file;  ///< Empty for the trace's name with the ending .html.
};

/// Prints a summary of a trace and writes its page. Throws for a bad trace, and writes nothing.
void report(const ReportRequest& request);

}  // namespace yoke::cli
