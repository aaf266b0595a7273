#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Operator.h>

#include <map>
#include <optional>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/expression_graph.hpp"
#include "compiler/analysis/image_calls.hpp"
#include "compiler/analysis/index_loads.hpp"

namespace yoke::compiler {

struct PixelAccess {
    NodeId offset = 0;   ///< In bytes. It may stand for any of the pixels that a filter blends.
    NodeId happens = 0;  ///< A write outside the image does not.
};

/// Turns a flattened kernel's values and control flow into expressions, on demand. Whatever it does
/// not understand becomes an `unknown` node. Flags such as `nsw` and `inbounds` are ignored.
class Translator {
public:
    Translator(llvm::Function& kernel, ExpressionGraph& graph);

    ExpressionGraph& graph() { return graph_; }

    /// An integer as it is seen in `place`. A pointer gives its offset into its object.
    NodeId integer(const llvm::Value& source, const llvm::BasicBlock& place);
    /// Whether the node is an `unknown` that stands for one of the kernel's values.
    bool is_untranslated(NodeId id) const { return untranslated_.contains(id); }
    /// Where such a node's value comes from, if it is an integer loaded from one buffer.
    std::optional<BufferLoad> load_behind(NodeId id);

    /// The effect as an access to whichever object its pointer points into.
    Access access_of(const MemoryEffect& effect, const llvm::BasicBlock& place);
    /// What a read or a write touches in its image, which is the given argument.
    PixelAccess pixel_of(const ImageCall& call, unsigned argument, const llvm::BasicBlock& place);
    /// Whether a pointer points into the buffer of the given argument.
    NodeId points_into(const llvm::Value& pointer, unsigned argument,
                       const llvm::BasicBlock& place);

    /// False when a `goto` enters a loop midway. No loop, branch or phi is then understood.
    bool is_structured() const { return structured_; }
    /// The innermost loop around the block.
    LoopId loop_of(const llvm::BasicBlock& block);
    /// Whether an iteration of that loop runs the block.
    NodeId guard_of(const llvm::BasicBlock& block);
    /// The same loop as LLVM knows it. Null for the kernel's body.
    const llvm::Loop* loop_around(const llvm::BasicBlock& block) const;

private:
    using Block = llvm::BasicBlock;
    /// An element of a vector. Scalars have only lane 0, but a pointer also has `object_lane`: the
    /// index of the argument that it points into, or all ones for any other object.
    using Lane = unsigned;
    static constexpr Lane object_lane = ~0U >> 1;

    // translator.cpp
    NodeId value(const llvm::Value& source, Lane lane, const Block& place);
    std::optional<NodeId> translate(const llvm::Value& source, Lane lane, const Block& place);
    std::optional<NodeId> argument(const llvm::Argument& source, Lane lane);
    std::optional<NodeId> operation(const llvm::Operator& source, Lane lane, const Block& place);
    std::optional<NodeId> lane_move(const llvm::Instruction& source, Lane lane);
    std::optional<NodeId> reinterpret(const llvm::Operator& cast, Lane lane, const Block& place);
    std::optional<NodeId> comparison(const llvm::ICmpInst& source, Lane lane);
    std::optional<NodeId> null_test(const llvm::Value& pointer, const Block& place);
    std::optional<NodeId> load(const llvm::LoadInst& source, Lane lane);
    NodeId element_offset(const llvm::GEPOperator& element, const Block& place);

    // translator_builtins.cpp
    std::optional<NodeId> call(const llvm::CallBase& source, Lane lane);
    std::optional<NodeId> work_item_query(const llvm::CallBase& source, std::string_view name);
    std::optional<NodeId> axis_query(std::string_view name, unsigned axis);
    std::optional<NodeId> integer_function(const llvm::CallBase& source, const Builtin& builtin,
                                           Lane lane);
    NodeId lane_vote(const llvm::CallBase& source, bool needs_all);
    NodeId product_of_24_bits(NodeId left, NodeId right, bool is_signed, const Block& place);

    // translator_images.cpp
    std::optional<NodeId> image_size(const ImageCall& call, Lane lane, unsigned width);
    NodeId sampler_has(const llvm::Value& source, std::uint32_t mask, std::uint32_t bits,
                       const Block& place);
    NodeId pixel_index(const ImageCall& call, unsigned axis, const Block& place);
    NodeId sum_of(const GridCoordinate& coordinate, const Block& place);

    // translator_control.cpp
    LoopId id_of(const llvm::Loop* loop);
    LoopId described(const llvm::Loop* loop);
    NodeId unknown(unsigned width, const Block& place);
    const Block& outer_dominator(const Block& block) const;
    bool always_follows(const Block& earlier, const Block& block) const;
    NodeId local_condition(const Block& block);
    NodeId path(const Block& top, const Block& block);
    NodeId branch_condition(const Block& from, const Block& to);
    NodeId edge_condition(const Block& from, const Block& to);
    std::optional<NodeId> phi(const llvm::PHINode& source, Lane lane);
    NodeId loop_phi(const llvm::PHINode& source, Lane lane);

    const llvm::Function& kernel_;
    ExpressionGraph& graph_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    bool structured_ = false;
    llvm::DenseMap<std::pair<const llvm::Value*, Lane>, NodeId> values_;
    std::map<NodeId, std::pair<const llvm::Value*, Lane>> untranslated_;
    llvm::DenseMap<const Block*, NodeId> local_conditions_;
    llvm::DenseMap<const llvm::Loop*, LoopId> loop_ids_;
    unsigned depth_ = 0;
};

}  // namespace yoke::compiler
