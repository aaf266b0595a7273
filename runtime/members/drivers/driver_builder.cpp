#include "runtime/members/drivers/driver_builder.hpp"

#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/protocol.hpp"
#include "runtime/members/drivers/driver_signatures.hpp"
#include "runtime/members/drivers/library_identity.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

using compiler::CompiledProgram;
using compiler::content_hash;
namespace wire = compiler::wire;

/// A quicker build has probably come from a cache of the driver's own.
constexpr std::uint64_t slow_build_ns = 20'000'000;

std::string prologue_for(const VendorDevice& device, const std::string& source) {
    std::string prologue;
    if (device.quirks.has(Quirk::lacks_group_waits) &&
        source.find("wait_group_events") != source.npos) {
        prologue +=
            "#undef wait_group_events\n"
            "#define wait_group_events(...) ((void)(__VA_ARGS__), barrier(CLK_LOCAL_MEM_FENCE | "
            "CLK_GLOBAL_MEM_FENCE))\n";
    }
    if (device.language_version >= 120) return prologue;
    // OpenCL C 1.1 has no storage classes, which a program of one unit does not need.
    prologue += "#define static\n";
    if (device.profile.has_extension("cl_khr_fp64"))
        prologue += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    return prologue;
}

/// A program that needs more of 1.2 than that fails its build, and runs elsewhere.
std::string options_for(const VendorDevice& device, std::string options) {
    constexpr std::string_view usual = "-cl-std=CL1.2";
    const std::size_t place = options.find(usual);
    if (device.language_version < 120 && place != options.npos)
        options.replace(place, usual.size(), "-cl-std=CL1.1");
    return options;
}

}  // namespace

DriverBuilder::DriverBuilder(const VendorDevice& device, const compiler::Cache& cache)
    : device_(device), cache_(cache, compiler::binaries_section, "yoke-binary-1") {
    if (device.quirks.has(Quirk::needs_no_binary_cache)) return;
    const DeviceProfile& profile = device.profile;
    identity_ = wire::encode(library_identity(profile.library), profile.identity,
                             profile.driver_version, std::string(YOKE_VERSION));
}

std::string DriverBuilder::key_of(const std::string& source, const std::string& options) const {
    // Source that Yoke has not resolved may depend on files.
    if (identity_.empty() || source.find("include") != source.npos) return {};
    return content_hash(identity_ + content_hash(source) + options);
}

DriverProgram DriverBuilder::compile(cl_context context, const std::string& source,
                                     const std::string& options, const std::string& key) const {
    const std::uint64_t start_ns = host_time_ns();
    DriverProgram program(device_, context, ProgramForm::source,
                          prologue_for(device_, source) + source, options_for(device_, options));
    if (!key.empty() && host_time_ns() - start_ns >= slow_build_ns) {
        if (const std::string binary = program.binary(); !binary.empty()) cache_.store(key, binary);
    }
    return program;
}

DriverProgram DriverBuilder::build(cl_context context, const std::string& source,
                                   const std::string& options) const {
    const std::string key = key_of(source, options);
    if (const auto binary = key.empty() ? std::nullopt : cache_.find(key)) {
        try {
            return {device_, context, ProgramForm::binary, *binary, options_for(device_, options)};
        } catch (const ApiError& error) {
            log(LogLevel::info, "a kept binary is built again from source: {}", error.what());
        }
    }
    return compile(context, source, options, key);
}

CompiledProgram DriverBuilder::describe(cl_context context, const std::string& source,
                                        const std::string& options) const {
    CompiledProgram described{.outcome = compiler::BuildOutcome::built,
                              .whole_source = source,
                              .member_options = options};
    if (device_.api.clGetKernelArgInfo) described.member_options += " -cl-kernel-arg-info";
    // Binaries have no argument info, so the description is kept beside them.
    const std::string key = key_of(source, described.member_options);
    const std::string own_key = content_hash(key + std::string(compiler::protocol_argument));
    if (const auto kept = key.empty() ? std::nullopt : cache_.find(own_key)) {
        if (auto program = wire::decode<CompiledProgram>(*kept)) return std::move(*program);
    }
    const DriverProgram program = compile(context, source, described.member_options, key);
    described.log = program.log();
    described.kernels = read_signatures(device_, program, source);
    if (!key.empty()) cache_.store(own_key, wire::encode(described));
    return described;
}

}  // namespace yoke::runtime
