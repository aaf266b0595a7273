#include "compiler/builtins/lower_images.hpp"

#include <llvm/IR/MDBuilder.h>

#include "compiler/builtins/builtin.hpp"
#include "compiler/builtins/image_access.hpp"
#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using builtins::BoundImage;

constexpr std::uint64_t size_limit = std::uint64_t{1} << 31;

template <class T>
T take_next(ArrayRef<T>& list, const char* what) {
    if (list.empty()) throw Unsupported(std::string("it was not told ") + what);
    return std::exchange(list, list.drop_front()).front();
}

class ImageLowering {
public:
    ImageLowering(Function& kernel, const Specialisation& specialisation) : kernel_(kernel) {
        ArrayRef<PixelFormat> formats = specialisation.image_formats;
        ArrayRef<SamplerBits> samplers = specialisation.samplers;
        for (Argument& argument : kernel.args()) {
            if (described("kernel_arg_base_type", argument) == "sampler_t") {
                samplers_[&argument] = take_next(samplers, "a sampler's modes");
            } else if (described("kernel_arg_access_qual", argument) != "none") {
                if (described("kernel_arg_type_qual", argument).contains("pipe"))
                    throw Unsupported("it takes a pipe");
                bind(argument, take_next(formats, "an image's format"));
            }
        }
    }

    void run() {
        std::vector<CallInst*> calls, initialisers;
        for (Instruction& instruction : instructions(kernel_)) {
            auto* call = dyn_cast<CallInst>(&instruction);
            if (call == nullptr) continue;
            if (image_call_of(*call)) calls.push_back(call);
            if (const std::optional<SamplerBits> bits = sampler_constant(*call)) {
                samplers_[call] = *bits;
                initialisers.push_back(call);
            }
        }
        // Later calls go first, so that splitting a block moves few instructions.
        for (CallInst* call : reverse(calls)) lower(*call);
        for (CallInst* call : initialisers) replace(*call, PoisonValue::get(call->getType()));
    }

private:
    StringRef described(StringRef list, const Argument& argument) const {
        const MDNode* texts = kernel_.getMetadata(list);
        return cast<MDString>(texts->getOperand(argument.getArgNo()))->getString();
    }

    void bind(Argument& argument, PixelFormat format) {
        argument.addAttr(Attribute::get(kernel_.getContext(), image_attribute));
        IRBuilder<> ir(&*kernel_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        const auto field = [&](std::size_t offset) {
            return cast<CallInst>(
                builtins::call_pure(ir, image_field_name, ir.getInt64Ty(),
                                    {ir.getInt32(argument.getArgNo()),
                                     ir.getInt32(offsetof(ImageArgument, layout) + offset)}));
        };
        BoundImage& image = images_[&argument] = {format, &argument};
        for (unsigned axis = 0; axis < image.size.size(); ++axis) {
            CallInst* size = field(offsetof(ImageLayout, size) + axis * sizeof(std::uint64_t));
            size->setMetadata(
                LLVMContext::MD_range,
                MDBuilder(ir.getContext()).createRange(APInt(64, 1), APInt(64, size_limit)));
            image.size[axis] = ir.CreateTrunc(size, ir.getInt32Ty());
        }
        image.pitch_bytes = {field(offsetof(ImageLayout, row_pitch_bytes)),
                             field(offsetof(ImageLayout, slice_pitch_bytes))};
    }

    /// The language has no way to choose an image or a sampler at run time.
    void lower(CallInst& place) {
        const ImageCall call = *image_call_of(place);
        const auto image = images_.find(call.image);
        if (image == images_.end() || (call.sampler && samplers_.count(call.sampler) == 0)) {
            throw Unsupported("the image or sampler at line " + std::to_string(line_of(place)) +
                              " cannot be traced to an argument or a constant");
        }
        Value* result =
            builtins::emit_image_call(place, call, image->second, samplers_.lookup(call.sampler));
        if (result == nullptr) return;  // It is reported with the other unknown functions.
        if (!place.use_empty()) place.replaceAllUsesWith(result);
        place.eraseFromParent();
    }

    Function& kernel_;
    DenseMap<const Value*, BoundImage> images_;
    DenseMap<const Value*, SamplerBits> samplers_;
};

}  // namespace

void lower_images(Function& kernel, const Specialisation& specialisation) {
    ImageLowering(kernel, specialisation).run();
}

}  // namespace yoke::compiler
