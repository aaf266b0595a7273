#include "compiler/analysis/access_collector.hpp"

#include <llvm/IR/InstIterator.h>

#include <map>
#include <tuple>

#include "compiler/analysis/atomics.hpp"
#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/analysis/stored_type.hpp"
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

/// The name of the fence or barrier, if the instruction is one that may order global memory.
std::optional<std::string> global_fence_in(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::FenceInst>(instruction)) return "a fence";
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const std::optional<Builtin> builtin = call ? builtin_of(*call) : std::nullopt;
    if (!builtin || builtin->name == "get_fence" || call->arg_empty() ||
        !(builtin->name.ends_with("_fence") || builtin->name.ends_with("barrier"))) {
        return std::nullopt;
    }
    const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    if (flags && (flags->getZExtValue() & global_fence_flag) == 0) return std::nullopt;
    return std::string(builtin->name);
}

bool is_printf(const llvm::CallBase& call) {
    return call.getCalledFunction() && call.getCalledFunction()->getName() == "printf";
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
            result_.prints |= is_printf(*call);
            if (const std::optional<ImageCall> image = image_call_of(*call)) add(*image);
        }
        if (std::optional<std::string> name = global_fence_in(instruction)) {
            auto& list = name->ends_with("barrier") ? barriers_ : fences_;
            list.push_back({&instruction, std::move(*name)});
        }
        if (const auto effects = memory_effects_of(instruction)) {
            for (const MemoryEffect& effect : *effects) add(effect);
        } else {
            object(describe_unknown(instruction));
            add_anything();
        }
    }

    CollectedAccesses finish() && {
        for (const auto& [place, alike] : accesses_) {
            for (const NodeId reached : graph_.join_complements(alike.guards)) {
                result_.accesses.push_back(alike.access);
                result_.accesses.back().guard = graph_.both(reached, alike.happens);
            }
        }
        // Writes decide whether a launch can be split, so they have first call on the time allowed.
        std::ranges::stable_partition(
            result_.accesses, [](const Access& access) { return access.kind != AccessKind::read; });
        judge_fences();
        judge_barriers();
        for (const auto& [instruction, argument] : loads_) {
            if (!atomic_arguments_.contains(argument)) continue;
            result_.polls.push_back({instruction, "a load of what atomics change"});
        }
        return std::move(result_);
    }

private:
    /// Accesses that differ only in their guards, such as stores in both arms of an `if`.
    struct AlikeAccesses {
        Access access;
        /// A further condition, kept apart so that it does not hide complementary guards.
        NodeId happens = 0;
        std::vector<NodeId> guards;
    };

    void object(const std::string& reason) { object(reason, *instruction_); }

    void object(const std::string& reason, const llvm::Instruction& culprit) {
        if (result_.whole_reason.empty()) result_.whole_reason = reason + line_of(culprit);
    }

    /// A fence orders accesses for another group only if an atomic or a loop then looks for them.
    void judge_fences() {
        for (const Poll& fence : fences_) {
            if (!atomic_arguments_.empty()) {
                object("orders global memory with " + fence.name, *fence.instruction);
            }
            result_.polls.push_back(fence);
        }
    }

    /// A barrier makes a loop load afresh. If the address is known, the footprints show any wait.
    void judge_barriers() {
        const auto could_be_a_flag = [&](const Access& access) {
            return access.kind == AccessKind::read && access.loop != kernel_body &&
                   result_.written_arguments.contains(access.argument) &&
                   graph_.depends_on_data(access.offset);
        };
        if (barriers_.empty() || std::ranges::none_of(result_.accesses, could_be_a_flag)) return;
        result_.polls.insert(result_.polls.end(), barriers_.begin(), barriers_.end());
    }

    void add(const MemoryEffect& effect) {
        const unsigned space = effect.pointer->getType()->getPointerAddressSpace();
        if (space == private_space || space == local_space || effect.size_bytes == 0) return;
        const Origins origins = origins_of(*effect.pointer);
        if (origins.buffers.empty() && !origins.untraced()) return;
        // A volatile store reaches another group no sooner, unless that one looks for it.
        if (effect.is_volatile && effect.kind == AccessKind::read)
            object("reads global memory as volatile");

        Access access = translator_.access_of(effect, block());
        if (effect.kind == AccessKind::atomic) {
            access.operation = operation_of_atomic(*instruction_);
            if (access.operation == AtomicOperation::ordered) {
                const bool is_insistent = access.loop != kernel_body &&
                                          !graph_.varies(access.offset, access.loop) &&
                                          !graph_.depends_on_data(access.guard);
                result_.polls.push_back(
                    {instruction_, "an atomic operation on global memory", is_insistent});
            }
        }
        const StoredType type = effect.kind == AccessKind::read
                                    ? StoredType::other
                                    : type_stored_by(*instruction_, effect);
        if (origins.foreign || (origins.stored && loose_.stores_foreign)) {
            object("uses a pointer that cannot be traced to an argument");
            add_anywhere(loose_.all, access, type);
        } else if (origins.stored) {
            add_anywhere(loose_.stored, access, type);
        }
        const NodeId guard = access.guard;
        for (const unsigned argument : origins.buffers) {
            access.argument = argument;
            if (!origins.is_one_buffer()) {
                access.guard =
                    graph_.both(guard, translator_.points_into(*effect.pointer, argument, block()));
            }
            record(access, type, graph_.boolean(true));
        }
    }

    void add(const ImageCall& call) {
        if (!call.coordinate) return;
        const AccessKind kind = call.colour ? AccessKind::write : AccessKind::read;
        const auto* image = llvm::dyn_cast<llvm::Argument>(call.image);
        if (!image) {
            object("uses an image that cannot be traced to an argument");
            return add_anywhere(loose_.all, {.kind = kind});
        }
        const LoopId loop = translator_.loop_of(block());
        const NodeId guard = translator_.guard_of(block());
        const PixelAccess pixel = translator_.pixel_of(call, image->getArgNo(), block());
        record({image->getArgNo(), kind, loop, guard, pixel.offset}, StoredType::other,
               pixel.happens);
    }

    void add_anything() {
        result_.prints = true;
        add_anywhere(loose_.all, {.kind = AccessKind::read});
        add_anywhere(loose_.all, {.kind = AccessKind::atomic, .size_bytes = 4});
        for (const std::uint32_t size : {1U, widest_vector_bytes}) {
            add_anywhere(
                loose_.all,
                {.kind = AccessKind::possible_write, .size_bytes = size, .alignment_bytes = size});
        }
    }

    void add_anywhere(const std::set<unsigned>& arguments, Access access,
                      StoredType type = StoredType::other) {
        if (!anywhere_) anywhere_ = graph_.unknown(64, kernel_body);
        access.loop = kernel_body;
        access.guard = graph_.boolean(true);
        access.offset = *anywhere_;
        for (const unsigned argument : arguments) {
            access.argument = argument;
            record(access, type, graph_.boolean(true));
        }
    }

    void record(const Access& access, StoredType type, NodeId happens) {
        if (graph_.constant_of(access.guard) == 0) return;
        if (access.kind == AccessKind::read) {
            loads_.emplace_back(instruction_, access.argument);
        } else {
            note_written(access.argument, type);
        }
        if (access.kind == AccessKind::atomic) atomic_arguments_.insert(access.argument);
        const std::tuple place{
            access.kind,       access.argument,        access.loop,      access.offset,
            access.size_bytes, access.alignment_bytes, access.operation, happens};
        accesses_.try_emplace(place, AlikeAccesses{access, happens})
            .first->second.guards.push_back(access.guard);
    }

    void note_written(std::uint32_t argument, StoredType type) {
        std::vector<StoredType>& types = result_.stored_types;
        if (types.size() <= argument) types.resize(argument + 1, StoredType::other);
        const bool is_first = result_.written_arguments.insert(argument).second;
        types[argument] = is_first || types[argument] == type ? type : StoredType::other;
    }

    const llvm::BasicBlock& block() const { return *instruction_->getParent(); }

    Translator& translator_;
    ExpressionGraph& graph_;
    LooseBuffers loose_;
    const llvm::Instruction* instruction_ = nullptr;
    std::optional<NodeId> anywhere_;
    std::map<std::tuple<AccessKind, std::uint32_t, LoopId, NodeId, std::uint32_t, std::uint32_t,
                        AtomicOperation, NodeId>,
             AlikeAccesses>
        accesses_;
    std::set<std::uint32_t> atomic_arguments_;
    std::vector<std::pair<const llvm::Instruction*, std::uint32_t>>
        loads_;  ///< With their argument.
    std::vector<Poll> fences_;
    std::vector<Poll> barriers_;
    CollectedAccesses result_;
};

}  // namespace

std::string line_of(const llvm::Instruction& instruction) {
    const llvm::DebugLoc& location = instruction.getDebugLoc();
    if (!location || location.getLine() == 0) return {};
    return " (line " + std::to_string(location.getLine()) + ")";
}

CollectedAccesses collect_accesses(const llvm::Function& kernel, Translator& translator) {
    Collector collector(kernel, translator);
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        collector.visit(instruction);
    }
    return std::move(collector).finish();
}

}  // namespace yoke::compiler
