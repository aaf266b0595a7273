#include "compiler/cpu/generate_code.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Host.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace yoke::compiler {
namespace {

using namespace llvm;

/// NativeKernel::run promises 256 KiB, and host functions need some.
constexpr const char* max_frame_bytes = "196608";

struct KnownTarget {
    const char* name;
    InstructionSet instruction_set;
    const char* triple;
    const char* processor;
};

constexpr KnownTarget known_targets[] = {
    {"baseline", InstructionSet::baseline, "x86_64-unknown-linux-gnu", "x86-64"},
    {"avx2", InstructionSet::avx2, "x86_64-unknown-linux-gnu", "x86-64-v3"},
    {"avx512", InstructionSet::avx512, "x86_64-unknown-linux-gnu", "x86-64-v4"},
    {"neon", InstructionSet::neon, "aarch64-unknown-linux-gnu", "generic"},
};

void initialise(InstructionSet instruction_set) {
    if (instruction_set == InstructionSet::neon) {
        LLVMInitializeAArch64TargetInfo();
        LLVMInitializeAArch64Target();
        LLVMInitializeAArch64TargetMC();
        LLVMInitializeAArch64AsmPrinter();
    } else {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
    }
}

/// Buffers made from the application's own memory, and pointer casts, break the alignment of types.
void distrust_alignment(Instruction& instruction) {
    if (instruction.isAtomic() || instruction.hasMetadata(LLVMContext::MD_nontemporal)) return;
    const Align kept(instruction.isVolatile() ? 8 : 1);
    if (auto* load = dyn_cast<LoadInst>(&instruction))
        load->setAlignment(std::min(load->getAlign(), kept));
    if (auto* store = dyn_cast<StoreInst>(&instruction))
        store->setAlignment(std::min(store->getAlign(), kept));
    if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) fill->setDestAlignment(kept);
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copy->setSourceAlignment(kept);
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (id == Intrinsic::masked_load || id == Intrinsic::masked_store) {
        Use& alignment =
            call->getArgOperandUse(call->arg_size() - (id == Intrinsic::masked_load ? 3 : 2));
        alignment.set(ConstantInt::get(alignment->getType(), 1));
    }
}

void note_failure(const DiagnosticInfo& diagnostic, void* log) {
    if (diagnostic.getSeverity() != DS_Error && diagnostic.getKind() != DK_StackSize) return;
    raw_string_ostream stream(*static_cast<std::string*>(log));
    DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
}

std::string emit(TargetMachine& machine, Module& module, CodeGenFileType kind) {
    StripDebugInfo(module);
    for (Function& function : module) for_each(instructions(function), distrust_alignment);
    std::string log;
    module.getContext().setDiagnosticHandlerCallBack(note_failure, &log);
    SmallString<0> bytes;
    raw_svector_ostream stream(bytes);
    legacy::PassManager passes;
    TargetLibraryInfoImpl library(machine.getTargetTriple());
    library.disableAllFunctions();
    passes.add(new TargetLibraryInfoWrapperPass(library));
    machine.addPassesToEmitFile(passes, stream, nullptr, kind);
    passes.run(module);
    module.getContext().setDiagnosticHandlerCallBack(nullptr);
    if (!log.empty()) throw Unsupported(log);
    return bytes.str().str();
}

}  // namespace

CodeTarget::CodeTarget(const NativeRequest& request)
    : name_(request.specialisation.instruction_set) {
    if (name_.empty()) name_ = request.host_instruction_set;
    const KnownTarget* known = std::ranges::find(known_targets, name_, &KnownTarget::name);
    if (known == std::end(known_targets)) throw Unsupported("there is no instruction set " + name_);
    instruction_set_ = known->instruction_set;
    initialise(instruction_set_);
    std::string error;
    const Target* target = TargetRegistry::lookupTarget(known->triple, error);
    if (target == nullptr) throw Unsupported(error);
    TargetOptions options;
    // A short loop that straddles two fetch blocks takes a cycle more each time round.
    options.LoopAlignment = 32;
    machine_.reset(target->createTargetMachine(known->triple, known->processor, "", options,
                                               Reloc::PIC_, CodeModel::Small));
    // Only the tuning follows the host's model: a hypervisor may hide features that the model has.
    const StringRef host = sys::getHostCPUName();
    if (name_ == request.host_instruction_set && host != "generic") tuning_ = host;
}

CodeTarget::~CodeTarget() = default;

void CodeTarget::adopt(Function& kernel) const {
    Module& module = *kernel.getParent();
    module.setTargetTriple(machine_->getTargetTriple().str());
    module.setDataLayout(machine_->createDataLayout());
    kernel.addFnAttr("target-cpu", machine_->getTargetCPU());
    if (!tuning_.empty()) kernel.addFnAttr("tune-cpu", tuning_);
    kernel.addFnAttr("prefer-vector-width", "512");
    kernel.addFnAttr("min-legal-vector-width", "512");
    kernel.addFnAttr("frame-pointer", "none");
    kernel.addFnAttr("no-builtins");
    kernel.addFnAttr("warn-stack-size", max_frame_bytes);
}

std::string CodeTarget::object_file(Module& module) const {
    return emit(*machine_, module, CGFT_ObjectFile);
}

std::string CodeTarget::assembly(Module& module) const {
    return emit(*machine_, module, CGFT_AssemblyFile);
}

}  // namespace yoke::compiler
