#pragma once

#include <memory>

#include "compiler/client/protocol.hpp"
#include "compiler/cpu/kernel_ir.hpp"

namespace llvm {
class TargetMachine;
}

namespace yoke::compiler {

/// The instruction set that code is made for, tuned for the host where that is its best.
class CodeTarget {
public:
    /// Throws Unsupported for an unknown instruction set.
    explicit CodeTarget(const NativeRequest& request);
    ~CodeTarget();

    const std::string& name() const { return name_; }
    InstructionSet instruction_set() const { return instruction_set_; }
    llvm::TargetMachine& machine() const { return *machine_; }

    /// Gives the kernel and its module this target's layout and features.
    void adopt(llvm::Function& kernel) const;

    /// Both leave the module unfit for further use.
    std::string object_file(llvm::Module& module) const;
    std::string assembly(llvm::Module& module) const;

private:
    std::string name_;
    std::string tuning_;
    InstructionSet instruction_set_ = InstructionSet::baseline;
    std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace yoke::compiler
