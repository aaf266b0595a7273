#pragma once

#include <map>
#include <mutex>

#include "runtime/core/executable.hpp"

namespace yoke::runtime {

/// One kernel's rewritings for windows, and the members' builds of them. Each is made on first use,
/// which may take seconds, and lives as long as this object. Any thread may use it.
class WindowedCode {
public:
    /// Both must outlive this object.
    WindowedCode(const Executable& executable, const compiler::KernelSignature& signature)
        : executable_(executable), signature_(signature) {}

    const compiler::WindowedKernel& source(const compiler::WindowForm& form);

    struct Built {
        std::unique_ptr<MemberProgram> program;
        std::unique_ptr<MemberKernel> kernel;  ///< Null if the rewriter or the member refused.
        std::string failure;
    };
    const Built& build_on(Member& member, const compiler::WindowForm& form);

private:
    struct Rewriting {
        explicit Rewriting(std::size_t member_count) : builds(member_count) {}

        Lazy<compiler::WindowedKernel> source;
        std::vector<Lazy<Built>> builds;  ///< By member index.
    };

    Rewriting& rewriting(const compiler::WindowForm& form);

    const Executable& executable_;
    const compiler::KernelSignature& signature_;
    std::mutex mutex_;
    std::map<compiler::WindowForm, Rewriting> rewritings_;
};

}  // namespace yoke::runtime
