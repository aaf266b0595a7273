#include "compiler/cpu/group_function.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include <cstddef>

#include "compiler/builtins/lower_images.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

/// What follows the kernel's own arguments.
enum Extra : unsigned { launch, scratch, first_x, end_x, group_y, group_z, extra_count };

constexpr std::uint64_t scratch_alignment = 128;
constexpr std::uint64_t line_bytes = 64;

constexpr std::uint64_t max_stack_variable_bytes = 512;
constexpr std::uint64_t max_stack_bytes = 32 << 10;
constexpr std::uint64_t max_scratch_bytes = std::uint64_t{4} << 30;

Value* offset_by(IRBuilder<>& builder, Value* base, std::uint64_t bytes) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, bytes);
}

Value* load_at(IRBuilder<>& builder, Type* type, Value* base, std::uint64_t offset) {
    return builder.CreateLoad(type, offset_by(builder, base, offset));
}

Value* read_image(IRBuilder<>& builder, Type* type, Value* table, std::uint64_t argument,
                  std::uint64_t offset) {
    Value* image = load_at(builder, builder.getPtrTy(), table, argument * sizeof(void*));
    return load_at(builder, type, image, offset);
}

Value* read_argument(IRBuilder<>& builder, Value* table, const Argument& argument) {
    Type* type = argument.getType();
    if (argument.getParent()->getAttributes().hasParamAttr(argument.getArgNo(), image_attribute)) {
        return read_image(builder, type, table, argument.getArgNo(),
                          offsetof(ImageArgument, pixels));
    }
    const bool is_pointer = type->isPointerTy() && !argument.hasByValAttr();
    Value* slot = load_at(builder, is_pointer ? type : builder.getPtrTy(), table,
                          argument.getArgNo() * sizeof(void*));
    // The kernel never writes to a structure argument, and every access is made unaligned.
    return type->isPointerTy() ? slot : builder.CreateAlignedLoad(type, slot, Align(1));
}

void add_entry(const Function& kernel, Function& groups) {
    IRBuilder<> builder(kernel.getContext());
    Type* pointer = builder.getPtrTy();
    Type* word = builder.getInt64Ty();
    auto* type = FunctionType::get(builder.getVoidTy(), {pointer, word, word, word, word}, false);
    Function* entry =
        Function::Create(type, Function::ExternalLinkage, entry_name, groups.getParent());
    entry->addFnAttrs(AttrBuilder(kernel.getContext(), groups.getAttributes().getFnAttrs()));
    builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
    Value* launch = entry->getArg(0);
    Value* table = load_at(builder, pointer, launch, offsetof(NativeLaunch, arguments));
    std::vector<Value*> values;
    for (const Argument& argument : kernel.args())
        values.push_back(read_argument(builder, table, argument));
    values.push_back(launch);
    values.push_back(load_at(builder, pointer, launch, offsetof(NativeLaunch, scratch)));
    for (Argument& argument : drop_begin(entry->args())) values.push_back(&argument);
    builder.CreateCall(&groups, values);
    builder.CreateRetVoid();
}

Argument* extra(const Function& groups, unsigned which) {
    return groups.getArg(groups.arg_size() - extra_count + which);
}

void answer_queries(Function& groups) {
    IRBuilder<> builder(groups.getEntryBlock().getTerminator());
    const std::pair<const char*, std::size_t> fields[] = {
        {global_offset_name, offsetof(NativeLaunch, global_offset)},
        {group_count_name, offsetof(NativeLaunch, group_count)},
        {dimensions_name, offsetof(NativeLaunch, dimensions)}};
    for (const auto& [name, offset] : fields) {
        for (CallInst* call : calls_of(groups, name)) {
            const unsigned axis = call->arg_empty() ? 0 : axis_of(*call);
            auto* value = cast<LoadInst>(load_at(builder, call->getType(), extra(groups, launch),
                                                 offset + axis * sizeof(std::uint64_t)));
            value->copyMetadata(*call, LLVMContext::MD_range);
            replace(*call, value);
        }
    }
    for (CallInst* call : calls_of(groups, group_id_name)) {
        if (axis_of(*call) > 0) replace(*call, extra(groups, group_y + axis_of(*call) - 1));
    }
}

void answer_image_queries(Function& groups) {
    IRBuilder<> builder(groups.getEntryBlock().getTerminator());
    for (CallInst* call : calls_of(groups, image_field_name)) {
        const auto operand = [&](unsigned index) {
            return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
        };
        Value* table = load_at(builder, builder.getPtrTy(), extra(groups, launch),
                               offsetof(NativeLaunch, arguments));
        Value* field = read_image(builder, call->getType(), table, operand(0), operand(1));
        cast<LoadInst>(field)->copyMetadata(*call, LLVMContext::MD_range);
        replace(*call, field);
    }
}

void add_prologue(Function& groups) {
    BasicBlock* body = &groups.getEntryBlock();
    auto* jump = BranchInst::Create(
        body, BasicBlock::Create(groups.getContext(), "prologue", &groups, body));
    for (Instruction& instruction : make_early_inc_range(instructions(groups))) {
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        if (variable == nullptr) continue;
        if (!isa<ConstantInt>(variable->getArraySize()))
            throw Unsupported("it has a private array of varying size");
        variable->moveBefore(jump);
    }
}

class ScratchLayout {
public:
    explicit ScratchLayout(const GroupFunction& groups)
        : scratch_(groups.scratch), builder_(&groups.function.getEntryBlock().front()) {
        builder_.SetCurrentDebugLocation({});
    }

    std::uint64_t size_bytes() const { return size_bytes_; }

    Value* place(std::uint64_t bytes, Align alignment, Type* type) {
        const std::uint64_t offset =
            alignTo(size_bytes_, std::clamp(alignment.value(), line_bytes, scratch_alignment));
        const std::uint64_t slack = alignment > scratch_alignment ? alignment.value() : 0;
        if (bytes > max_scratch_bytes || offset + slack + bytes > max_scratch_bytes) {
            throw Unsupported("a group needs more than 4 GiB of private and local memory");
        }
        // The spare line keeps equal arrays from falling into the same cache sets.
        size_bytes_ = offset + slack + bytes + line_bytes;
        Value* address = offset_by(builder_, scratch_, offset);
        if (slack > 0) {
            Value* gap =
                builder_.CreateNeg(builder_.CreatePtrToInt(address, builder_.getInt64Ty()));
            address = builder_.CreateGEP(builder_.getInt8Ty(), address,
                                         builder_.CreateAnd(gap, slack - 1));
        }
        return builder_.CreateAddrSpaceCast(address, type);
    }

    void place_local(GlobalVariable& variable) {
        const DataLayout& layout = variable.getParent()->getDataLayout();
        size_bytes_ += local_padding_bytes;
        placed_[&variable] =
            place(layout.getTypeAllocSize(variable.getValueType()) + local_padding_bytes,
                  layout.getPreferredAlign(&variable), variable.getType());
    }

    /// The value, computed by instructions if it is a constant that mentions a local variable.
    Value* rebuilt(Value* value) {
        if (Value* known = placed_.lookup(value)) return known;
        if (!isa<ConstantExpr, ConstantAggregate>(value)) return value;
        const auto* constant = cast<Constant>(value);
        SmallVector<Value*> parts;
        for (Value* part : constant->operands()) parts.push_back(rebuilt(part));
        Value* result = equal(parts, constant->operands()) ? value : assemble(*constant, parts);
        return placed_[value] = result;
    }

private:
    Value* assemble(const Constant& shape, ArrayRef<Value*> parts) {
        if (const auto* expression = dyn_cast<ConstantExpr>(&shape)) {
            Instruction* instruction = expression->getAsInstruction();
            for (unsigned index = 0; index < parts.size(); ++index)
                instruction->setOperand(index, parts[index]);
            return builder_.Insert(instruction);
        }
        Value* whole = PoisonValue::get(shape.getType());
        for (unsigned index = 0; index < parts.size(); ++index) {
            whole = shape.getType()->isVectorTy()
                        ? builder_.CreateInsertElement(whole, parts[index], index)
                        : builder_.CreateInsertValue(whole, parts[index], index);
        }
        return whole;
    }

    Value* scratch_;
    IRBuilder<> builder_;
    std::uint64_t size_bytes_ = 0;
    DenseMap<const Value*, Value*> placed_;
};

}  // namespace

GroupFunction make_group_function(Function& kernel) {
    LLVMContext& llvm = kernel.getContext();
    std::vector<Type*> types = kernel.getFunctionType()->params();
    types.insert(types.end(), first_x, PointerType::get(llvm, 0));
    types.insert(types.end(), extra_count - first_x, Type::getInt64Ty(llvm));
    Function& groups =
        *Function::Create(FunctionType::get(Type::getVoidTy(llvm), types, false),
                          Function::InternalLinkage, "yoke.groups", kernel.getParent());
    for (const Attribute& attribute : kernel.getAttributes().getFnAttrs()) {
        if (attribute.isStringAttribute()) groups.addFnAttr(attribute);
    }
    groups.setDoesNotThrow();
    groups.setSubprogram(kernel.getSubprogram());
    groups.splice(groups.end(), &kernel);
    for (Argument& argument : kernel.args())
        argument.replaceAllUsesWith(groups.getArg(argument.getArgNo()));
    add_entry(kernel, groups);
    kernel.eraseFromParent();
    add_prologue(groups);
    answer_queries(groups);
    answer_image_queries(groups);
    return {groups, extra(groups, launch), extra(groups, scratch), extra(groups, first_x),
            extra(groups, end_x)};
}

std::uint64_t place_in_scratch(const GroupFunction& groups) {
    Module& module = *groups.function.getParent();
    ScratchLayout layout(groups);
    std::vector<GlobalVariable*> locals;
    for (GlobalVariable& variable : module.globals()) {
        if (variable.getAddressSpace() == local_space) locals.push_back(&variable);
    }
    for (GlobalVariable* variable : locals) layout.place_local(*variable);
    std::vector<std::pair<AllocaInst*, Value*>> moved;
    std::uint64_t stack_bytes = 0;
    for (Instruction& instruction : instructions(groups.function)) {
        for (Use& operand : instruction.operands()) operand.set(layout.rebuilt(operand));
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        if (variable == nullptr) continue;
        const std::uint64_t bytes =
            alignTo(*variable->getAllocationSize(module.getDataLayout()), variable->getAlign());
        if (bytes <= max_stack_variable_bytes && stack_bytes + bytes <= max_stack_bytes) {
            stack_bytes += bytes;
        } else {
            moved.emplace_back(variable,
                               layout.place(bytes, variable->getAlign(), variable->getType()));
        }
    }
    for (const auto& [variable, address] : moved) replace(*variable, address);
    for (GlobalVariable* variable : locals) {
        variable->removeDeadConstantUsers();
        if (!variable->use_empty())
            throw Unsupported("a constant holds the address of local memory");
        variable->eraseFromParent();
    }
    return layout.size_bytes();
}

}  // namespace yoke::compiler
