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
        Ref<Executable> executable;  ///< Null unless the last build succeeded.
    };

    Program(Context& context, std::string source)
        : context_(ref_to(context)), source_(std::move(source)) {}
    Program(Context& context, ProgramBinary binary)
        : context_(ref_to(context)), binary_(std::move(binary)) {}

    Context& context() const { return *context_; }
    const std::string& source() const { return source_; }
    bool is_from_binary() const { return binary_.has_value(); }

    /// Returns CL_SUCCESS or how the build failed. Throws ApiError if it may not start.
    cl_int build(const std::string& options);

    BuildState state() const;

    /// Throws ApiError unless the last build succeeded.
    Ref<Executable> executable() const;

    /// Empty when there is none yet.
    std::string encoded_binary() const;

    /// Kernel objects, which forbid a new build.
    std::atomic<unsigned> attached_kernels{0};

private:
    cl_int compile(BuildState& state) const;

    Ref<Context> context_;
    std::string source_;
    std::optional<ProgramBinary> binary_;
    mutable std::mutex mutex_;
    BuildState state_;
};

}  // namespace yoke::runtime
