#pragma once

#include "compiler/vector/kernel_graph.hpp"
#include "compiler/vector/progression.hpp"

namespace yoke::compiler::packets {

/// How a value changes from lane to lane: what is known of its Progression before run time.
struct Shape {
    bool is_varying = false;  ///< It has no progression.
    bool is_guess = false;
    bool is_doubtful = false;
    std::int64_t stride = 0;
    Exactness exactness = Exactness::wraps;

    bool is_certain() const { return !is_varying && !is_guess; }
    bool is_uniform() const { return is_certain() && stride == 0; }
    bool operator==(const Shape&) const = default;
};

/// How the lanes of a load or store lie in memory, provided that the address's shape holds.
enum class Layout : std::uint8_t {
    shared,       ///< At one address.
    contiguous,   ///< Side by side, rising or falling.
    interleaved,  ///< With small gaps.
    scattered,
};

/// Uniformity, stride and divergence analysis. Expects a regular graph in LCSSA form.
class Shapes {
public:
    Shapes(const KernelGraph& graph, Packet packet, const Specialisation& specialisation);

    Shape of(const llvm::Value* value) const { return shapes_.lookup(value); }
    Layout layout(const llvm::Instruction& access) const;

    /// The instruction can run once, as it stands, for the whole packet.
    bool runs_once(const llvm::Instruction& instruction) const;

    /// Lanes may leave the loop in different iterations.
    bool is_divergent(const llvm::Loop* loop) const { return divergent_loops_.contains(loop); }

    const KernelGraph& graph;
    const Packet packet;
    const Specialisation& specialisation;

private:
    bool update(llvm::Instruction& instruction);
    Shape derive(llvm::Instruction& instruction) const;
    Shape merge(const llvm::PHINode& phi) const;
    void spread_divergence(llvm::BasicBlock* fork);

    llvm::DenseMap<const llvm::Value*, Shape> shapes_;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 16> forks_;
    /// Lanes may reach these by different edges, or from different iterations.
    llvm::SmallPtrSet<const llvm::BasicBlock*, 16> joins_;
    llvm::SmallPtrSet<const llvm::Loop*, 4> divergent_loops_;
};

/// Running it twice is not the same as running it once.
bool acts_for_each_lane(const llvm::Instruction& instruction);

}  // namespace yoke::compiler::packets
