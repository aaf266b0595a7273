#include "compiler/cpu/pipeline.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <filesystem>
#include <fstream>

#include "compiler/builtins/vector_math.hpp"
#include "compiler/cpu/coalesce_work_items.hpp"
#include "compiler/cpu/combine_atomics.hpp"
#include "compiler/cpu/generate_code.hpp"
#include "compiler/cpu/idle_work_items.hpp"
#include "compiler/cpu/link_image.hpp"
#include "compiler/cpu/local_memory.hpp"
#include "compiler/cpu/prepare_kernel.hpp"
#include "compiler/cpu/staging.hpp"
#include "compiler/cpu/vector_stores.hpp"
#include "compiler/vector/column_walks.hpp"
#include "compiler/vector/order_loops.hpp"
#include "compiler/vector/widen_masks.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr std::uint64_t max_group_size = 1 << 16;

// LLVM's passes, picked by hand: its full pipeline takes several times as long, and its own
// vectorisers and jump threading would spoil the shapes that ours look for.
constexpr const char* fold_passes = "sroa,early-cse,simplifycfg,instsimplify,simplifycfg";
constexpr const char* simplify_passes =
    "instcombine,simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg,instcombine";

constexpr const char* tidy_passes = "early-cse<memssa>,instcombine,simplifycfg,adce";
constexpr const char* clean_up_passes =
    "sroa,early-cse,simplifycfg,instcombine,loop-mssa(licm),early-cse<memssa>,"
    "loop(indvars,loop-deletion),instcombine,simplifycfg,adce";

class Pipeline {
public:
    Pipeline(Module& module, const std::string& kernel_name, const NativeRequest& request)
        : module_(module),
          kernel_name_(kernel_name),
          dump_folder_(request.dump_folder),
          target_(request),
          context_{request.specialisation, target_.instruction_set()} {}

    NativeImage run() {
        Function& kernel = isolate_kernel(module_, kernel_name_);
        const bool needs_lockstep = leans_on_lockstep(kernel, context_);
        const bool is_blind = is_blind_to_groups(kernel);
        const bool flushes_subnormals =
            kernel.getDenormalMode(APFloat::IEEEsingle()) != DenormalMode::getIEEE();
        target_.adopt(kernel);
        inline_builtins(kernel, context_);
        dump("inlined");

        simplify(kernel, needs_lockstep);
        dump("simplified");

        if (!needs_lockstep) order_loops(kernel, context_);
        order_column_walks(kernel, context_);
        const Packet packet = vectorise_kernel(kernel, needs_lockstep, context_);
        check("vectorised");

        lower_local_atomics(kernel, context_);
        prefetch_tiles(kernel, packet, context_);
        const GroupFunction groups = make_group_function(kernel);
        coalesce_work_items(groups, packet, needs_lockstep && packet.lanes == 1, context_);
        check("coalesced");

        mark_distinct_arguments(groups.function, context_);
        run_llvm(groups.function, clean_up_passes);
        unmask_accesses(groups.function, context_);
        dump("cleaned");
        widen_masks(groups.function, context_);
        run_llvm(groups.function, "adce");
        stream_stores(groups, packet, context_);
        split_masked_stores(groups.function, context_);
        combine_atomics(groups.function, context_);

        lower_vector_math(module_, context_);
        const std::uint64_t scratch_bytes = place_in_scratch(groups);
        check("final");

        if (!dump_folder_.empty()) write("code.s", target_.assembly(*CloneModule(module_)));
        NativeImage image = link_image(target_.object_file(module_), entry_name);
        image.instruction_set = target_.name();
        image.scratch_bytes = scratch_bytes;
        image.flushes_subnormals = flushes_subnormals;
        image.grouping = {is_blind,
                          context_.stacks_groups ? context_.specialisation.local_size[2] : 1};
        image.remarks = std::move(context_.remarks);
        return image;
    }

private:
    void simplify(Function& kernel, bool needs_lockstep) {
        if (needs_lockstep) make_local_accesses_volatile(kernel);
        run_llvm(kernel, fold_passes, InferAddressSpacesPass(generic_space));
        bound_queries(kernel, context_);
        mark_distinct_arguments(kernel, context_);
        run_llvm(kernel, simplify_passes);
        if (context_.is_enabled("unroll")) {
            constexpr int boldness = 3;  // As at -O3, which takes in the steps of most trees.
            run_llvm(kernel, "sroa", createFunctionToLoopPassAdaptor(LoopFullUnrollPass(boldness)));
        }
        run_llvm(kernel, tidy_passes);
        expand_global_ids(kernel, context_);
        bound_queries(kernel, context_);
        forward_local_copies(kernel, context_);
        remove_idle_barriers(kernel, context_);
        if (!needs_lockstep) hint_idle_work_items(kernel, context_);
    }

    /// `first` are passes that take arguments, which their names cannot give.
    void run_llvm(Function& function, StringRef names, auto... first) {
        LoopAnalysisManager loops;
        FunctionAnalysisManager functions;
        CGSCCAnalysisManager call_graph;
        ModuleAnalysisManager modules;
        PassBuilder builder(&target_.machine());
        builder.registerModuleAnalyses(modules);
        builder.registerFunctionAnalyses(functions);
        builder.registerLoopAnalyses(loops);
        builder.crossRegisterProxies(loops, functions, call_graph, modules);
        FunctionPassManager passes;
        (passes.addPass(std::move(first)), ...);
        cantFail(builder.parsePassPipeline(passes, names));
        passes.run(function, functions);
    }

    /// LLVM's passes and code generator turn malformed IR into crashes or wrong code.
    void check(const std::string& step) {
        dump(step);
        std::string faults;
        raw_string_ostream stream(faults);
        bool has_bad_lines = false;
        if (verifyModule(module_, &stream, &has_bad_lines)) {
            throw Unsupported("its " + step + " IR is malformed: " + faults.substr(0, 1000));
        }
    }

    void dump(const std::string& step) {
        if (dump_folder_.empty()) return;
        std::string text;
        raw_string_ostream(text) << module_;
        write(step + ".ll", text);
    }

    void write(const std::string& name, const std::string& text) {
        std::error_code ignored;
        std::filesystem::create_directories(dump_folder_, ignored);
        std::ofstream(dump_folder_ / (kernel_name_ + '.' + std::to_string(++dumps_) + '-' + name))
            << text;
    }

    Module& module_;
    const std::string& kernel_name_;
    std::filesystem::path dump_folder_;
    unsigned dumps_ = 0;
    CodeTarget target_;
    PassContext context_;
};

void check_local_size(const Specialisation& specialisation) {
    std::uint64_t items = 1;
    for (const std::uint64_t size : specialisation.local_size)
        items *= std::min(size, max_group_size + 1);
    if (items == 0 || items > max_group_size)
        throw Unsupported("a group must have from 1 to 65536 work-items");
}

}  // namespace

NativeImage compile_for_cpu(Module& module, const std::string& kernel_name,
                            const NativeRequest& request) {
    try {
        check_local_size(request.specialisation);
        return Pipeline(module, kernel_name, request).run();
    } catch (const Unsupported& reason) {
        return {.log = "error: the CPU engine cannot run " + kernel_name + ": " + reason.what() +
                       '\n'};
    }
}

}  // namespace yoke::compiler
