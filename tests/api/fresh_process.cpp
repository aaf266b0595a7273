#include "tests/api/fresh_process.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

namespace yoke::api_test {
namespace {

/// GoogleTest prints nothing in a child, but shows the child's standard error when it fails.
[[noreturn]] void run_and_exit(const std::function<void()>& body) {
    try {
        body();
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
    const auto& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

std::string statistics_path(pid_t parent) {
    return testing::TempDir() + "api_tests_" + std::to_string(parent) + ".json";
}

nlohmann::json statistics_of(const std::function<void()>& body) {
    run_in_fresh_process([&] {
        setenv("YOKE_STATS", statistics_path(getppid()).c_str(), 1);
        body();
    });
    const std::string path = statistics_path(getpid());
    std::ifstream file(path);
    if (!file) throw std::runtime_error("no statistics were written to " + path);
    std::remove(path.c_str());
    return nlohmann::json::parse(file);
}

}  // namespace

void run_in_fresh_process(const std::function<void()>& body) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

std::vector<KernelStatistics> kernel_statistics_of(const std::function<void()>& body) {
    const auto statistics = statistics_of(body);
    std::vector<KernelStatistics> kernels;
    for (const auto& kernel : statistics.at("kernels")) {
        const auto& reason = kernel.at("whole_reason");
        kernels.push_back({kernel.at("name"), kernel.at("launches"), kernel.at("split_launches"),
                           reason.is_null() ? "" : reason.get<std::string>(),
                           kernel.at("replayed_launches")});
    }
    return kernels;
}

std::vector<MemberStatistics> member_statistics_of(const std::function<void()>& body) {
    const auto statistics = statistics_of(body);
    std::vector<MemberStatistics> members;
    for (const auto& member : statistics.at("members"))
        members.push_back({member.at("bytes_in"), member.at("peak_bytes")});
    return members;
}

bool must_split() {
    return std::getenv("API_TESTS_MUST_SPLIT") != nullptr;
}

}  // namespace yoke::api_test
