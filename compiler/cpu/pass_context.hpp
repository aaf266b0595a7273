#pragma once

#include <algorithm>
#include <string_view>

#include "compiler/native/native_kernel.hpp"

namespace yoke::compiler {

enum class InstructionSet : std::uint8_t { baseline, neon, avx2, avx512 };

/// What every pass of the CPU pipeline is told, and where it says what it did.
///
/// Between built-in lowering and coalescing a kernel is one function with everything inlined, on
/// the host's data layout. Pointers keep SPIR's address spaces (1 global, 2 constant, 3 local, 4
/// generic), and the only calls left are LLVM intrinsics and these:
///
///     i64  yoke.local_id(i32 axis)       The axis is a constant from 0 to 2. These five are
///     i64  yoke.group_id(i32 axis)       `memory(none)`, and a global id is
///     i64  yoke.group_count(i32 axis)    `group_id * local_size + global_offset + local_id`.
///     i64  yoke.global_offset(i32 axis)  Local sizes are constants.
///     i32  yoke.dimensions()
///     i64  yoke.image_field(i32, i32)    `memory(none)`; see compiler/builtins/lower_images.hpp.
///     void yoke.barrier()                Convergent. Fences local and global memory.
///     ...  yoke.math.NAME                `memory(none)`; see compiler/builtins/vector_math.hpp.
///     void yoke.hint.NAME                Once a packet; see compiler/cpu/idle_work_items.hpp.
///     ...  any other declaration         A host function, such as printf's, called once a lane.
struct PassContext {
    Specialisation specialisation;
    InstructionSet instruction_set = InstructionSet::baseline;
    std::vector<Remark> remarks;
    /// The third local axis counts neighbouring groups, as many of them as the run has left.
    bool stacks_groups = false;

    bool is_enabled(std::string_view pass) const {
        return std::ranges::count(specialisation.disabled_passes, pass) == 0;
    }

    unsigned register_bits() const {
        if (instruction_set == InstructionSet::avx512) return 512;
        return instruction_set == InstructionSet::avx2 ? 256 : 128;
    }
};

}  // namespace yoke::compiler
