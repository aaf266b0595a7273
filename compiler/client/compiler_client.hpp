#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/client/cache_folder.hpp"
#include "compiler/client/directive.hpp"
#include "compiler/client/limits.hpp"
#include "compiler/client/units.hpp"
#include "compiler/client/windows.hpp"
#include "compiler/native/native_kernel.hpp"
#include "compiler/summary/kernel_summary.hpp"
#include "compiler/summary/program.hpp"

namespace yoke::compiler {

struct Request;

/// Why a request fails where there is no compiler.
inline constexpr const char* no_compiler_reason =
    "Yoke's compiler is absent, and YOKE_SUMMARIES (--summaries) has nothing for this program";

/// The virtual device, as a program's preprocessor sees it.
struct DeviceDialect {
    /// Extension and feature macros to define, such as `cl_khr_fp64` and `__opencl_c_int64`.
    std::vector<std::string> features;
};

/// Runs `yoke-compile` as a child process and keeps its answers on disk. Any thread may call it. A
/// compiler that is missing or crashes gives a failed result that says so, and a cache folder that
/// cannot be used only costs time.
class CompilerClient {
public:
    /// The `directives` apply to every kernel of their name, beside its own pragmas. Answers are
    /// copied to `summaries_folder`, if there is one. With an empty `executable` they come from it.
    CompilerClient(std::filesystem::path executable, Cache cache, DeviceDialect dialect,
                   std::vector<Directive> directives = {}, CompileLimits limits = {},
                   std::filesystem::path summaries_folder = {});

    /// Checks and resolves a program. `options` is the application's own string.
    CompiledProgram build(const std::string& source, const std::string& options) const;

    /// Checks and resolves one unit, which may use what it does not define. `#include` finds the
    /// `headers` before any file, and the first of them that has the name.
    Translation compile(const std::string& source, const std::string& options,
                        const std::vector<EmbeddedHeader>& headers) const;

    /// Builds the units as one program, or with `-create-library` makes a library of them.
    Translation link(const std::vector<Unit>& units, const std::string& options) const;

    /// Analyses one kernel of a built program. On failure the summary knows nothing, and gives the
    /// cause as its `whole_reason`.
    KernelSummary analyse(const CompiledProgram& program, const std::string& kernel_name) const;

    /// Whether the cache has that answer.
    bool has_analysed(const CompiledProgram& program, const std::string& kernel_name) const;

    /// Rewrites one kernel of a built program to run on windows of its buffers.
    WindowedKernel window_source(const CompiledProgram& program, const std::string& kernel_name,
                                 const WindowForm& form) const;

    /// Compiles one kernel for the CPU engine and loads it. `source` and `options` are a built
    /// program's whole, split or windowed source, and its `member_options`.
    NativeBuild build_native(const std::string& source, const std::string& options,
                             const std::string& kernel_name,
                             const Specialisation& specialisation) const;

private:
    /// The answer to `request`, from the cache if possible, as read by `parse`. Throws
    /// CompilerFailure.
    auto ask(const Request& request, const auto& parse) const;
    /// `Answer` is CompiledProgram or Translation. Any failure is in its log.
    template <class Answer>
    Answer translate(const Request& request) const;
    /// Asks now for all that a machine without a compiler may need for the program.
    void export_summaries(const CompiledProgram& program) const;
    Request build_request(const std::string& source, const std::string& options) const;
    Request analysis_request(const CompiledProgram& program, const std::string& kernel_name) const;

    std::filesystem::path executable_;
    Cache cache_;
    DeviceDialect dialect_;
    std::vector<Directive> directives_;
    CompileLimits limits_;
    std::filesystem::path summaries_folder_;
};

}  // namespace yoke::compiler
