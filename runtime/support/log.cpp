#include "runtime/support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <atomic>
#include <cstdio>
#include <mutex>

namespace yoke::runtime {
namespace {

std::atomic<LogLevel> threshold{LogLevel::warn};

/// spdlog's own console sinks share a static mutex, which is gone before programs stop calling us.
class StandardErrorSink final : public spdlog::sinks::base_sink<std::mutex> {
    void sink_it_(const spdlog::details::log_msg& message) override {
        spdlog::memory_buf_t line;
        formatter_->format(message, line);
        std::fwrite(line.data(), 1, line.size(), stderr);
    }
    void flush_() override { std::fflush(stderr); }
};

spdlog::logger& logger() {
    static auto* const instance = [] {
        auto* made = new spdlog::logger("yoke", std::make_shared<StandardErrorSink>());
        made->set_pattern("%n: %l: %v");
        made->set_level(spdlog::level::trace);
        return made;
    }();
    return *instance;
}

}  // namespace

void set_log_level(LogLevel level) {
    threshold = level;
}

bool is_logged(LogLevel level) {
    return level >= threshold.load(std::memory_order_relaxed);
}

void write_log(LogLevel level, fmt::string_view format, fmt::format_args arguments) {
    static_assert(static_cast<int>(LogLevel::error) == spdlog::level::err);
    const std::string text = fmt::vformat(format, arguments);
    logger().log(static_cast<spdlog::level::level_enum>(level), spdlog::string_view_t(text));
}

}  // namespace yoke::runtime
