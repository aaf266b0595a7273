#pragma once

#include <functional>
#include <string>
#include <vector>

namespace yoke::api_test {

/// Runs `body` in a new process that then exits normally, and fails the test if anything in it
/// does. The new process starts the current test again, so call this before any OpenCL function.
void run_in_fresh_process(const std::function<void()>& body);

/// A kernel's entry in the statistics file.
struct KernelStatistics {
    std::string name;
    size_t launches = 0;
    size_t split_launches = 0;
    std::string whole_reason;
    size_t replayed_launches = 0;
};

/// As run_in_fresh_process, and returns the statistics that Yoke wrote when that process ended.
std::vector<KernelStatistics> kernel_statistics_of(const std::function<void()>& body);

struct MemberStatistics {
    size_t bytes_in = 0;
    size_t peak_bytes = 0;
};

std::vector<MemberStatistics> member_statistics_of(const std::function<void()>& body);

/// Whether the members and policy under test split every launch that is safe to split. CTest says
/// so through API_TESTS_MUST_SPLIT.
bool must_split();

}  // namespace yoke::api_test
