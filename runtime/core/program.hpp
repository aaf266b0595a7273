#pragma once

#include "runtime/core/context.hpp"
#include "runtime/core/executable.hpp"
#include "runtime/core/program_binary.hpp"

namespace yoke::runtime {

class Program final : public Object {
public:
    using ApiHandle = cl_program;
    static constexpr ObjectKind kind = ObjectKind::program;
    static constexpr cl_int invalid_code = CL_INVALID_PROGRAM;

    struct BuildState {
        cl_build_status status = CL_BUILD_NONE;
        std::string options;
        std::string log;
        Ref<Executable> executable;  ///< Null unless the last build or link made one.
        /// The object or library that was made last, or else the binary that it was created from.
        Ref<const ProgramBinary> binary;
        /// What a compiled object gives if it is linked alone, with no options. It may be null.
        Ref<const compiler::CompiledProgram> linked_alone;

        cl_program_binary_type binary_type() const;
    };

    Program(Context& context, std::string source)
        : context_(ref_to(context)), source_(std::move(source)) {}
    Program(Context& context, ProgramBinary binary);
    /// An empty one, for link().
    explicit Program(Context& context) : context_(ref_to(context)) {}

    Context& context() const { return *context_; }
    const std::optional<std::string>& source() const { return source_; }

    /// Each returns CL_SUCCESS or how it failed, and throws ApiError if it may not start.
    cl_int build(const std::string& options);
    cl_int compile(const std::string& options,
                   const std::vector<compiler::EmbeddedHeader>& headers);
    cl_int link(const std::string& options, const std::vector<BuildState>& inputs);

    BuildState state() const;

    /// Throws ApiError unless the last build succeeded.
    Ref<Executable> executable() const;

    /// Empty when there is none yet.
    std::string encoded_binary() const;

    /// Kernel objects, which forbid a new build.
    std::atomic<unsigned> attached_kernels{0};

private:
    /// What tells building, compiling and linking apart.
    struct Step {
        cl_int invalid_options;
        cl_int failure;
        cl_program_binary_type type_of_units;
        std::function<compiler::Translation(const compiler::CompilerClient&)> translate;
    };

    cl_int run(const Step& step, const std::string& options);
    cl_int carry_out(const Step& step, BuildState& state) const;

    Ref<Context> context_;
    std::optional<std::string> source_;
    Ref<const ProgramBinary> loaded_;
    mutable std::mutex mutex_;
    BuildState state_;
};

}  // namespace yoke::runtime
