#pragma once

#include <CL/cl.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/cache_folder.hpp"
#include "compiler/client/directive.hpp"
#include "compiler/client/limits.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/member_list.hpp"
#include "runtime/support/policy_choice.hpp"

namespace yoke::runtime {

inline constexpr unsigned default_probe_seconds = 20;

struct Settings {
    std::vector<MemberRequest> members;  ///< Empty for every device found.
    Policy policy = Policy::automatic;
    PolicyChoice policy_choice;  ///< The same in full.
    bool verifies = false;
    std::filesystem::path stats_file;  ///< Empty for none.
    std::filesystem::path trace_file;  ///< Empty for none.
    std::vector<std::string> vendors;  ///< Libraries, `.icd` files and folders.
    compiler::Cache cache;
    compiler::CompileLimits compile_limits;
    unsigned probe_seconds = 0;  ///< Zero if drivers are not probed.
    bool has_compiler = true;
    std::filesystem::path summaries_folder;  ///< Empty for none.
    std::vector<compiler::Directive> directives;
    LogLevel log_level = LogLevel::warn;
    cl_device_type device_type = CL_DEVICE_TYPE_GPU;
    std::vector<std::string> disabled_passes;
    std::string instruction_set;  ///< Empty for the host's best.
};

struct SettingDeclaration {
    const char* variable;
    const char* flag;
    const char* value_name;  ///< Null for a flag that stands alone, and means 1.
    const char* help;
    std::string (*default_value)();
    /// Throws std::invalid_argument with the cause.
    void (*apply)(std::string_view value, Settings& settings);
};

std::span<const SettingDeclaration> setting_declarations();

/// Reads the environment, where an empty value means the default. Throws std::invalid_argument with
/// a message that names the bad setting and the valid choices.
Settings read_settings();

}  // namespace yoke::runtime
