#pragma once

#include <set>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace yoke::compiler {

/// Clang's numbering for `spir64`.
enum AddressSpace : unsigned {
    private_space = 0,
    global_space = 1,
    constant_space = 2,
    local_space = 3,
    generic_space = 4,
};

/// What a pointer may point into.
struct Origins {
    std::set<unsigned> buffers;                 ///< By argument index.
    std::set<const llvm::Value*> local_arrays;  ///< Arguments and variables.
    bool private_variable = false;
    bool other = false;      ///< Null, constants, program-scope variables and by-value arguments.
    bool stored = false;     ///< It was read back from private memory.
    bool foreign = false;    ///< It was made from an integer or came from outside the work-item.
    bool displaced = false;  ///< It may point elsewhere than at an object's start.

    bool untraced() const { return stored || foreign; }
    bool is_one_buffer() const {
        return buffers.size() == 1 && local_arrays.empty() && !private_variable && !other &&
               !untraced();
    }
};

/// Follows a pointer back through arithmetic, casts, selects and phis.
Origins origins_of(const llvm::Value& pointer);

/// The buffers that a kernel's untraced pointers may reach.
struct LooseBuffers {
    std::set<unsigned> all;
    std::set<unsigned> stored;  ///< Those whose addresses the kernel puts in memory.
    /// Private memory may hold addresses that the kernel did not put there from its arguments.
    bool stores_foreign = false;
};

LooseBuffers loose_buffers_of(const llvm::Function& kernel);

}  // namespace yoke::compiler
