#include "runtime/support/settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "compiler/native/native_kernel.hpp"
#include "runtime/support/directive_file.hpp"
#include "runtime/support/quantity.hpp"
#include "runtime/support/text.hpp"
#include "runtime/support/vendor_list.hpp"

namespace yoke::runtime {
namespace {

std::string environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value ? value : "";
}

template <class Value>
using Choices = std::initializer_list<std::pair<std::string_view, Value>>;

std::string choose_name(std::string_view text, const std::vector<std::string>& names) {
    std::string name = lower_case(trimmed(text));
    if (std::ranges::count(names, name) > 0) return name;
    throw std::invalid_argument(
        fmt::format("'{}' is not one of: {}", text, fmt::join(names, ", ")));
}

template <class Value>
Value choose(std::string_view text, Choices<Value> choices) {
    std::vector<std::string> names;
    for (const auto& choice : choices) names.emplace_back(choice.first);
    return std::ranges::find(choices, choose_name(text, names),
                             [](const auto& choice) { return choice.first; })
        ->second;
}

std::uint64_t size_from(std::string_view text, std::uint64_t least_megabytes) {
    if (const auto size = read_size(trimmed(text), 0x1p20 * least_megabytes)) return *size;
    throw std::invalid_argument(fmt::format(
        "'{}' is not a size; give bytes, or a number and K, M, G or T, from {}M to 1024T", text,
        least_megabytes));
}

unsigned seconds_from(std::string_view text, unsigned least) {
    constexpr unsigned most = 86'400;
    if (const auto seconds = read_count(trimmed(text), least, most)) return *seconds;
    throw std::invalid_argument(
        fmt::format("'{}' is not a whole number of seconds from {} to {}", text, least, most));
}

/// Made absolute at once, since the program may change its folder.
std::filesystem::path absolute_path(std::string_view text) {
    std::error_code no_current_folder;
    return text.empty() ? std::filesystem::path()
                        : std::filesystem::absolute(text, no_current_folder);
}

void make_folder(std::string_view path) {
    std::error_code error;
    if (!path.empty()) std::filesystem::create_directories(path, error);
    if (!error) return;
    throw std::invalid_argument(
        fmt::format("cannot make the folder '{}': {}", path, error.message()));
}

std::string default_cache_folder() {
    if (const auto base = environment("XDG_CACHE_HOME"); !base.empty()) return base + "/yoke";
    if (const auto home = environment("HOME"); !home.empty()) return home + "/.cache/yoke";
    return fmt::format("/tmp/yoke-cache-{}", getuid());
}

std::string default_vendors() {
    return default_vendor_list(environment("OCL_ICD_FILENAMES"), environment("OCL_ICD_VENDORS"));
}

constexpr SettingDeclaration declarations[] = {
    {"YOKE_MEMBERS", "--members", "LIST",
     "Members to use, as NAME[:KEY=VALUE...],... NAME is cpu (the engine), gpu, an index from "
     "'yoke devices', "
     "remote:host=NAME:port=NUMBER for a pocld server, or part of a platform, device or library "
     "name. Keys: mem=SIZE, memory=private, "
     "threads=COUNT, "
     "weight=NUMBER, and to emulate a slower machine slow=FACTOR and link=SIZE a second. "
     "Default: the CPU engine and every device that is not a CPU",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         if (!value.empty()) settings.members = parse_member_list(value);
     }},
    {"YOKE_POLICY", "--policy", "NAME",
     "auto (the default) splits a launch when that is measured to pay; static splits by weight "
     "whenever that is safe; single never splits; profile[:file=FILE], adaptive[:smoothing=F], "
     "dynamic[:chunks=N] and guided[:factor=F][:min=N] are the classic load balancers; "
     "./NAME.so[:TEXT] is a plug-in",
     [] { return std::string("auto"); },
     [](std::string_view value, Settings& settings) {
         settings.policy_choice = parse_policy(value);
         settings.policy = settings.policy_choice.policy;
     }},
    {"YOKE_VERIFY", "--verify", nullptr,
     "Run each split launch whole as well, and report where the results differ",
     [] { return std::string("0"); },
     [](std::string_view value, Settings& settings) {
         settings.verifies = choose<bool>(value, {{"0", false}, {"1", true}});
     }},
    {"YOKE_STATS", "--stats", "FILE",
     "Write who did what to FILE, as JSON, at exit. %p stands for the process id",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         settings.stats_file = absolute_path(value);
     }},
    {"YOKE_TRACE", "--trace", "FILE",
     "Write a timeline of members, links and decisions to FILE, for Perfetto. %p stands for the "
     "process id",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         settings.trace_file = absolute_path(value);
     }},
    {"YOKE_DIRECTIVES", "--directives", "FILE",
     "Take from FILE the ranges that kernels read and write, where analysis cannot see them",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         if (!value.empty()) settings.directives = read_directive_file(absolute_path(value));
     }},
    {"YOKE_VENDORS", "--vendors", "LIST",
     "Colon-separated driver libraries, .icd files or folders. Default: those the loader would use",
     default_vendors,
     [](std::string_view value, Settings& settings) {
         settings.vendors = split_text(value, ':');
         std::erase(settings.vendors, "");
     }},
    {"YOKE_PROBE_SECONDS", "--probe-seconds", "SECONDS",
     "How long a driver may take to list its devices when it is first tried, in a process of its "
     "own. 0 uses drivers untried. Default: 20",
     [] { return std::to_string(default_probe_seconds); },
     [](std::string_view value, Settings& settings) {
         settings.probe_seconds = seconds_from(value, 0);
     }},
    {"YOKE_COMPILER", "--compiler", "NAME",
     "yoke (the default) checks and analyses programs; driver hands them to the lead member as "
     "they are, as a build without LLVM does",
     [] { return std::string(YOKE_HAS_COMPILER ? "yoke" : "driver"); },
     [](std::string_view value, Settings& settings) {
         settings.has_compiler = choose<bool>(value, {{"yoke", true}, {"driver", false}});
         if (settings.has_compiler && !YOKE_HAS_COMPILER)
             throw std::invalid_argument("this Yoke was built without LLVM, so give driver");
     }},
    {"YOKE_SUMMARIES", "--summaries", "FOLDER",
     "Write what the compiler finds out about each program to FOLDER. Without the compiler, read "
     "it from there, so that launches can be split",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         settings.summaries_folder = absolute_path(value);
         if (settings.has_compiler) make_folder(value);
         std::error_code error;
         if (!value.empty() && !std::filesystem::is_directory(value, error))
             throw std::invalid_argument(fmt::format("there is no folder '{}'", value));
     }},
    {"YOKE_CACHE_DIR", "--cache-dir", "FOLDER",
     "Where compiled programs are kept. Default: yoke under XDG_CACHE_HOME or ~/.cache",
     default_cache_folder,
     [](std::string_view value, Settings& settings) {
         settings.cache.folder = absolute_path(value);
     }},
    {"YOKE_CACHE_SIZE", "--cache-size", "SIZE",
     "The most that the cache holds, as in 200M. 0 turns it off. Default: 1G",
     [] { return std::to_string(compiler::Cache::default_capacity_bytes); },
     [](std::string_view value, Settings& settings) {
         settings.cache.capacity_bytes = size_from(value, 0);
     }},
    {"YOKE_COMPILE_SECONDS", "--compile-seconds", "SECONDS",
     "A build fails if Yoke's compiler takes longer over one step. Default: 300",
     [] { return std::to_string(compiler::CompileLimits{}.seconds); },
     [](std::string_view value, Settings& settings) {
         settings.compile_limits.seconds = seconds_from(value, 1);
     }},
    {"YOKE_COMPILE_MEMORY", "--compile-memory", "SIZE",
     "A build fails if Yoke's compiler needs more memory for one step. Default: 8G",
     [] { return std::to_string(compiler::CompileLimits{}.memory_bytes); },
     [](std::string_view value, Settings& settings) {
         settings.compile_limits.memory_bytes = size_from(value, 64);
     }},
    {"YOKE_LOG", "--log", "LEVEL",
     "What to log to standard error: trace, debug, info, warn (the default), error or off",
     [] { return std::string("warn"); },
     [](std::string_view value, Settings& settings) {
         using enum LogLevel;
         settings.log_level = choose<LogLevel>(value, {{"trace", trace},
                                                       {"debug", debug},
                                                       {"info", info},
                                                       {"warn", warn},
                                                       {"warning", warn},
                                                       {"error", error},
                                                       {"off", off}});
     }},
    {"YOKE_DEVICE_TYPE", "--device-type", "TYPE",
     "The type that the device reports: gpu (the default), cpu or accelerator",
     [] { return std::string("gpu"); },
     [](std::string_view value, Settings& settings) {
         settings.device_type =
             choose<cl_device_type>(value, {{"gpu", CL_DEVICE_TYPE_GPU},
                                            {"cpu", CL_DEVICE_TYPE_CPU},
                                            {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}});
     }},
    {"YOKE_CPU_DISABLE", "--cpu-disable", "PASSES",
     "Comma-separated passes of the CPU engine's compiler to leave out, or all. 'yoke explain' "
     "names them",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         std::vector<std::string> choices = compiler::optional_passes();
         if (lower_case(value) == "all") settings.disabled_passes = choices;
         if (value.empty() || !settings.disabled_passes.empty()) return;
         for (const std::string& name : split_text(value, ','))
             settings.disabled_passes.push_back(choose_name(name, choices));
     }},
    {"YOKE_CPU_ISA", "--cpu-isa", "NAME",
     "The instruction set for the CPU engine's code. Default: the best that the processor has",
     [] { return std::string(); },
     [](std::string_view value, Settings& settings) {
         if (!value.empty())
             settings.instruction_set = choose_name(value, compiler::instruction_sets());
     }},
    {"YOKE_CPU_DUMP", "--cpu-dump", "FOLDER",
     "Write the IR after each step of the CPU engine's compiler, and the assembly, to FOLDER",
     [] { return std::string(); },
     // The compiler's client reads the variable itself, so that it also works without a platform.
     [](std::string_view value, Settings& /*settings*/) { make_folder(value); }},
};

}  // namespace

std::span<const SettingDeclaration> setting_declarations() {
    return declarations;
}

Settings read_settings() {
    Settings settings;
    for (const SettingDeclaration& setting : declarations) {
        const std::string value = environment(setting.variable);
        try {
            setting.apply(value.empty() ? setting.default_value() : value, settings);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(
                fmt::format("{} ({}): {}", setting.variable, setting.flag, error.what()));
        }
    }
    return settings;
}

}  // namespace yoke::runtime
