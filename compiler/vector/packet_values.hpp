#pragma once

#include "compiler/vector/shapes.hpp"

namespace yoke::compiler::packets {

/// The lanes that are active. There is always at least one.
struct Mask {
    llvm::Value* lanes = nullptr;  ///< A vector of i1, or null for all.
    bool is_usually_full = false;  ///< Worth testing for all before doing something masked.

    bool is_full() const { return lanes == nullptr; }
};

/// What stands for the kernel's values in the function that runs a packet.
///
/// A value lives in stack slots, which become registers afterwards, so a block may be written in
/// several versions. Its wide form holds lane after lane; a vector's components stay together.
class PacketValues {
public:
    PacketValues(const Shapes& shapes, const PassContext& context, llvm::Function& output);

    /// The progression's base, which for a uniform value is the value.
    llvm::Value* base(llvm::Value* value);
    std::optional<Progression> progression(llvm::Value* value);
    llvm::Value* wide(llvm::Value* value);

    void define(llvm::Instruction& instruction, const Progression& progression);
    void define_wide(llvm::Instruction& instruction, llvm::Value* wide);

    /// Hands values along an edge, to the phis of `to`. `lanes` may be empty, and is null when no
    /// other lanes have been handed over.
    void pass_phis(llvm::BasicBlock* from, llvm::BasicBlock* to, llvm::Value* lanes);
    void receive_phis(llvm::BasicBlock* block);

    /// These say, at `at`, that older contents are dead, so that no loop carries them round.
    void forget_passed(llvm::BasicBlock* block, llvm::IRBuilder<>& at);
    void forget_defined(llvm::BasicBlock* block, llvm::IRBuilder<>& at);

    llvm::Type* wide_type(llvm::Type* type) const;
    llvm::Value* splat(llvm::Value* value);
    /// Repeats each of a mask's lanes for every component of `type`.
    llvm::Value* for_components(llvm::Value* lanes, llvm::Type* type);
    llvm::Value* lanes_of(Mask mask);
    llvm::Value* bits_of(llvm::Value* lanes);
    llvm::Value* any(llvm::Value* lanes);
    llvm::Value* all(llvm::Value* lanes);

    llvm::AllocaInst* new_slot(llvm::Type* type);
    llvm::BasicBlock* new_block(const char* name);

    using Arm = llvm::function_ref<llvm::Value*()>;
    /// Branches, and merges what the arms give, which may be null.
    llvm::Value* either(llvm::Value* condition, Arm usual, Arm rare);
    llvm::MDNode* usually_true();

    const Shapes& shapes;
    const PassContext& context;
    const unsigned lane_count;
    llvm::IRBuilder<> builder;

private:
    struct Slots {
        llvm::AllocaInst* base = nullptr;
        llvm::AllocaInst* holds = nullptr;
        llvm::AllocaInst* wide = nullptr;

        std::array<llvm::AllocaInst*, 3> each() const { return {base, holds, wide}; }
    };
    using SlotTable = llvm::DenseMap<llvm::Value*, Slots>;

    Slots slots(SlotTable& table, llvm::Value* value);
    llvm::Value* read(llvm::AllocaInst* slot);
    void pass(llvm::PHINode& phi, llvm::Value* value, llvm::Value* lanes);
    static void forget(const Slots& slots, llvm::IRBuilder<>& at);

    llvm::Function& output_;
    SlotTable defined_;
    SlotTable passed_;
};

/// Writes the packet's version of an instruction that is neither a phi nor a terminator.
void write_instruction(PacketValues& values, llvm::Instruction& instruction, Mask mask);

/// Fills `output`, an empty function of the kernel's type. Returns why it could not, or nothing.
std::string write_packet(const Shapes& shapes, const PassContext& context, llvm::Function& output);

}  // namespace yoke::compiler::packets
