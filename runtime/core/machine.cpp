#include "runtime/core/machine.hpp"

#include <dlfcn.h>
#include <xxhash.h>

#include <fstream>
#include <sstream>

#include "include/yoke/variants.h"
#include "runtime/core/auto/experience.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/members/device_language.hpp"
#include "runtime/members/engine/engine_member.hpp"
#include "runtime/members/engine/engine_profile.hpp"
#include "runtime/members/survey.hpp"
#include "runtime/members/trace/recorder.hpp"
#include "runtime/members/vendor_member.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/signal_handlers.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

/// Long enough for any build, yet a kernel that never ends cannot keep the process alive.
constexpr std::chrono::seconds exit_patience{60};

const std::filesystem::path& own_library() {
    // Resolved early and once: the loader's path may be relative, or a link.
    static const auto* const path = [] {
        Dl_info info{};
        dladdr(reinterpret_cast<const void*>(&machine), &info);
        std::error_code error;
        return new auto(std::filesystem::canonical(info.dli_fname, error));
    }();
    return *path;
}

std::filesystem::path helpers_folder() {
    return own_library().parent_path() / "yoke";
}

compiler::NativeBuild compile_for_engine(const std::string& source, const std::string& options,
                                         const std::string& kernel_name,
                                         compiler::Specialisation specialisation) {
    specialisation.disabled_passes = machine().settings.disabled_passes;
    specialisation.instruction_set = machine().settings.instruction_set;
    return machine().compiler.build_native(source, options, kernel_name, specialisation);
}

Team form_team(const Settings& settings) {
    const SignalHandlers handlers;
    const Survey survey = survey_for_members(settings, helpers_folder());
    const MemberChoice choice = choose_members(survey, settings.members);
    for (const SkippedDriver& driver : survey.skipped) {
        log(driver.is_broken ? LogLevel::warn : LogLevel::info, "skipped the driver {}: {}",
            driver.library, driver.reason);
    }
    Team team{{}, choice.members[choice.lead].options.id};
    for (const auto& [device, options] : choice.members) {
        team.members.push_back(
            survey.devices[device].profile.is_engine
                ? make_engine_member(options, compile_for_engine)
                : make_vendor_member(survey.devices[device], options, settings.cache));
        log(LogLevel::info, "member {}{}", options.name,
            options.id == team.lead_id ? " leads" : "");
    }
    // A driver that runs kernels in this process may need its handlers: PoCL's is for division.
    const auto is_vendor_cpu = [](const auto& member) {
        return member->profile().is_cpu() && !member->profile().is_engine;
    };
    if (std::ranges::none_of(team.members, is_vendor_cpu)) handlers.restore();
    return team;
}

/// A driver that shuts down under running work crashes.
void settle_before_exit() {
    static const auto deadline = std::chrono::steady_clock::now() + exit_patience;
    workers().wait_until_idle(deadline);
    workers().post([] {
        for (const auto& member : machine().team.members) member->finish_lanes();
    });
    workers().wait_until_idle(deadline);
    builders().wait_until_idle(deadline);
    analysts().wait_until_idle(deadline);
    reaper().wait_until_idle(deadline);
}

/// These ask drivers for times, and their thread-local state on the exiting thread is gone by now.
void write_records() {
    trace::stop(std::chrono::steady_clock::now() + exit_patience);
    if (machine().balancer) machine().balancer->save_profile();
    if (!machine().stats && !machine().experience) return;
    workers().post([] {
        if (machine().stats) machine().stats->write(machine().team);
        if (machine().experience) machine().experience->save();
    });
    workers().wait_until_idle(std::chrono::steady_clock::now() + exit_patience);
}

/// The lead's, with alignments that suit every member. Any can be given an image over a buffer.
ImageLimits image_limits_of(const Team& team) {
    ImageLimits limits = team.lead().profile().images;
    if (!limits.has_images()) return limits;
    for (const auto& member : team.members) {
        const ImageLimits& own = member->profile().images;
        limits.pitch_alignment = std::max({limits.pitch_alignment, own.pitch_alignment, 1U});
        limits.base_alignment = std::max({limits.base_alignment, own.base_alignment, 1U});
    }
    return limits;
}

MemoryLimits memory_limits_of(const Team& team) {
    const std::uint64_t host_bytes = engine_profile().global_memory_bytes;
    std::uint64_t pooled_bytes = host_bytes;
    for (const auto& member : team.members) {
        const DeviceProfile& profile = member->profile();
        if (!profile.has_host_memory) pooled_bytes += capacity_of(profile, member->options());
    }
    // Any buffer may need a host copy.
    const std::uint64_t largest_bytes = std::min(pooled_bytes / 2, host_bytes) / 4096 * 4096;
    const DeviceProfile& lead = team.lead().profile();
    return {std::max(pooled_bytes, lead.global_memory_bytes),
            std::max(largest_bytes, lead.max_allocation_bytes)};
}

/// A member with tiny groups is left out, rather than slowing all the others.
std::uint64_t common_group_items_of(const Team& team) {
    constexpr std::uint64_t least_items = 32;
    std::uint64_t items = team.lead().profile().max_group_items;
    for (const auto& member : team.members) {
        const std::uint64_t own = member->profile().max_group_items;
        if (own >= least_items) items = std::min(items, own);
    }
    return items;
}

std::unique_ptr<Balancer> make_balancer(const Settings& settings, const Team& team) {
    try {
        return deals_chunks(settings.policy)
                   ? std::make_unique<Balancer>(settings.policy_choice, team)
                   : nullptr;
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(std::string("YOKE_POLICY (--policy): ") + error.what());
    }
}

/// With one member, the only choice is whether to hide transfers behind kernels.
bool leaves_choices(const Team& team) {
    const Member& lead = team.lead();
    return team.members.size() > 1 || !lead.profile().is_cpu() ||
           lead.options().emulation.link_bytes_per_second > 0;
}

Machine* start_machine(const Settings& settings) {
    if (const std::string refusal = cache_refusal(settings.cache); !refusal.empty())
        log(LogLevel::warn, "{}", refusal);
    Team team = form_team(settings);
    auto balancer = make_balancer(settings, team);
    DeviceLanguage language = language_led_by(team.lead().profile());
    const compiler::DeviceDialect dialect{language.all_names()};
    language.extensions.emplace_back("cl_khr_icd");
    language.extensions.emplace_back(CL_YOKE_VARIANTS_EXTENSION_NAME);
    const ImageLimits image_limits = image_limits_of(team);
    const MemoryLimits memory_limits = memory_limits_of(team);
    const std::uint64_t common_group_items = common_group_items_of(team);

    auto* started = new Machine{
        settings,
        std::move(team),
        std::move(language.extensions),
        std::move(language.features),
        image_limits,
        memory_limits,
        common_group_items,
        {settings.has_compiler ? helpers_folder() / "yoke-compile" : "", settings.cache, dialect,
         settings.directives, settings.compile_limits, settings.summaries_folder},
        std::move(balancer),
        settings.stats_file.empty() ? nullptr : std::make_unique<Stats>(settings.stats_file)};
    if (settings.policy == Policy::automatic && leaves_choices(started->team)) {
        const bool keeps_history = settings.policy_choice.parameters.keeps_history;
        started->experience =
            new Experience(started->team, keeps_history ? settings.cache : compiler::Cache{});
    }
    trace::start_for(*started);
    watch_process(settle_before_exit, write_records);
    return started;
}

}  // namespace

const Settings* process_settings() {
    static const Settings* const settings = []() -> const Settings* {
        own_library();
        try {
            const auto* read = new Settings(read_settings());
            set_log_level(read->log_level);
            return read;
        } catch (const std::invalid_argument& error) {
            log(LogLevel::error, "{}", error.what());
            return nullptr;
        }
    }();
    return settings;
}

Machine& machine() {
    static Machine* const instance = []() -> Machine* {
        try {
            return process_settings() ? start_machine(*process_settings()) : nullptr;
        } catch (const std::invalid_argument& error) {
            log(LogLevel::error, "{}", error.what());
            return nullptr;
        }
    }();
    require(instance, CL_DEVICE_NOT_AVAILABLE, "the device has no members");
    return *instance;
}

compiler::CompiledProgram Machine::build(const std::string& source,
                                         const std::string& options) const {
    compiler::CompiledProgram program = compiler.build(source, options);
    if (settings.has_compiler ||
        program.log.find(compiler::no_compiler_reason) == std::string::npos)
        return program;
    try {
        program = team.lead().describe(source, options);
    } catch (const ApiError& error) {
        return {.log = error.what()};
    }
    for (compiler::KernelSignature& kernel : program.kernels)
        kernel.rewrite_failure = compiler::no_compiler_reason;
    return program;
}

std::uint64_t Machine::alignment_bytes() const {
    std::uint64_t alignment = 0;
    for (const auto& member : team.members) {
        alignment = std::max(alignment, member->profile().alignment_bytes);
    }
    return alignment;
}

std::string Machine::build_name() const {
    static const auto* const name = [this] {
        std::ostringstream identity;
        identity << std::ifstream(own_library(), std::ios::binary).rdbuf();
        // A binary has had its conditionals resolved against these.
        for (const std::string& extension : extensions) identity << extension;
        for (const std::string& feature : language_features) identity << feature;
        const std::string bytes = std::move(identity).str();
        const auto hash = static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
        return new std::string(fmt::format("{}+{:08x}", YOKE_VERSION, hash));
    }();
    return *name;
}

}  // namespace yoke::runtime
