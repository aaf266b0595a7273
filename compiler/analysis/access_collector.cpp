#include "compiler/analysis/access_collector.hpp"

#include <llvm/IR/InstIterator.h>

#include <map>
#include <tuple>

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {
namespace {

constexpr std::uint64_t global_fence_flag = 2;  // CLK_GLOBAL_MEM_FENCE

const llvm::GlobalVariable* changeable_variable_in(const llvm::Value& value) {
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
        const bool is_shared = variable->getAddressSpace() == global_space;
        if (is_shared && !variable->isConstant()) return variable;
    }
    // A constant may hold the address of a variable.
    const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    if (!constant || llvm::isa<llvm::GlobalValue>(constant)) return nullptr;
    for (const llvm::Value* part : constant->operands()) {
        if (const llvm::GlobalVariable* variable = changeable_variable_in(*part)) return variable;
    }
    return nullptr;
}

/// What makes a call that is otherwise understood unfit for a split.
std::string objection_to(const llvm::CallBase& call) {
    const std::optional<Builtin> builtin = builtin_of(call);
    if (!builtin) return {};
    if (!builtin->name.ends_with("_fence") || builtin->name == "get_fence" || call.arg_empty()) {
        return {};
    }
    const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    if (flags && (flags->getZExtValue() & global_fence_flag) == 0) return {};
    return "orders global memory with " + std::string(builtin->name);
}

std::string describe_unknown(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call && call->isInlineAsm()) return "uses inline assembly";
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee) return "uses an operation whose effect on memory is not known";
    const std::optional<Builtin> builtin = builtin_of(*call);
    const std::string name(builtin ? builtin->name : std::string_view(callee->getName()));
    if (callee->isDeclaration()) return "calls " + name + ", whose effect on memory is not known";
    return "calls " + name + ", which is recursive or makes the kernel too large to analyse";
}

class Collector {
public:
    Collector(const llvm::Function& kernel, Translator& translator)
        : translator_(translator), graph_(translator.graph()), loose_(loose_buffers_of(kernel)) {}

    void visit(const llvm::Instruction& instruction) {
        instruction_ = &instruction;
        for (const llvm::Value* operand : instruction.operands()) {
            if (const llvm::GlobalVariable* variable = changeable_variable_in(*operand)) {
                object("uses the program-scope variable " + variable->getName().str());
            }
        }
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            object(objection_to(*call));
            if (const std::optional<ImageCall> image = image_call_of(*call)) add(*image);
        }
        if (llvm::isa<llvm::FenceInst>(instruction)) object("orders global memory with a fence");
        if (const auto effects = memory_effects_of(instruction)) {
            for (const MemoryEffect& effect : *effects) add(effect);
        } else {
            object(describe_unknown(instruction));
            add_anywhere(loose_.all, AccessKind::read);
            add_anywhere(loose_.all, AccessKind::possible_write);
        }
    }

    CollectedAccesses finish() {
        CollectedAccesses result{.whole_reason = whole_reason_};
        for (const auto& [place, guards] : guards_) {
            const auto& [kind, argument, loop, offset, size, happens] = place;
            for (const NodeId reached : graph_.join_complements(guards)) {
                const NodeId guard = graph_.both(reached, happens);
                result.accesses.push_back({argument, kind, loop, guard, offset, size});
            }
        }
        // Writes decide whether a launch can be split, so they have first call on the time allowed.
        std::ranges::stable_partition(
            result.accesses, [](const Access& access) { return access.kind != AccessKind::read; });
        return result;
    }

private:
    void object(const std::string& reason) {
        if (reason.empty() || !whole_reason_.empty()) return;
        whole_reason_ = reason;
        const llvm::DebugLoc& location = instruction_->getDebugLoc();
        if (location && location.getLine() != 0) {
            whole_reason_ += " (line " + std::to_string(location.getLine()) + ")";
        }
    }

    void add(const MemoryEffect& effect) {
        const unsigned space = effect.pointer->getType()->getPointerAddressSpace();
        if (space == private_space || space == local_space || effect.size_bytes == 0) return;
        const Origins origins = origins_of(*effect.pointer);
        if (origins.buffers.empty() && !origins.untraced()) return;
        if (effect.is_atomic) object("uses an atomic operation on global memory");
        if (effect.is_volatile) object("accesses global memory as volatile");

        if (origins.foreign || (origins.stored && loose_.stores_foreign)) {
            object("uses a pointer that cannot be traced to an argument");
            add_anywhere(loose_.all, effect.kind);
        } else if (origins.stored) {
            add_anywhere(loose_.stored, effect.kind);
        }
        for (const unsigned argument : origins.buffers) {
            Access access = translator_.access_of(effect, block());
            access.argument = argument;
            if (!origins.is_one_buffer()) {
                access.guard = graph_.both(
                    access.guard, translator_.points_into(*effect.pointer, argument, block()));
            }
            record(access);
        }
    }

    void add(const ImageCall& call) {
        if (!call.coordinate) return;
        const AccessKind kind = call.colour ? AccessKind::write : AccessKind::read;
        const auto* image = llvm::dyn_cast<llvm::Argument>(call.image);
        if (!image) {
            object("uses an image that cannot be traced to an argument");
            return add_anywhere(loose_.all, kind);
        }
        const LoopId loop = translator_.loop_of(block());
        const NodeId guard = translator_.guard_of(block());
        const PixelAccess pixel = translator_.pixel_of(call, image->getArgNo(), block());
        record({image->getArgNo(), kind, loop, guard, pixel.offset}, pixel.happens);
    }

    void add_anywhere(const std::set<unsigned>& arguments, AccessKind kind) {
        if (!anywhere_) anywhere_ = graph_.unknown(64, kernel_body);
        for (const unsigned argument : arguments) {
            record({argument, kind, kernel_body, graph_.boolean(true), *anywhere_});
        }
    }

    void record(const Access& access) { record(access, graph_.boolean(true)); }

    /// `happens` is a further condition, kept apart so that it does not hide complementary guards.
    void record(const Access& access, NodeId happens) {
        if (graph_.constant_of(access.guard) == 0) return;
        guards_[{access.kind, access.argument, access.loop, access.offset, access.size_bytes,
                 happens}]
            .push_back(access.guard);
    }

    const llvm::BasicBlock& block() const { return *instruction_->getParent(); }

    Translator& translator_;
    ExpressionGraph& graph_;
    LooseBuffers loose_;
    const llvm::Instruction* instruction_ = nullptr;
    std::optional<NodeId> anywhere_;
    /// Accesses that differ only in their guards, such as stores in both arms of an `if`.
    std::map<std::tuple<AccessKind, std::uint32_t, LoopId, NodeId, std::uint32_t, NodeId>,
             std::vector<NodeId>>
        guards_;
    std::string whole_reason_;
};

}  // namespace

CollectedAccesses collect_accesses(const llvm::Function& kernel, Translator& translator) {
    Collector collector(kernel, translator);
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        collector.visit(instruction);
    }
    return collector.finish();
}

}  // namespace yoke::compiler
