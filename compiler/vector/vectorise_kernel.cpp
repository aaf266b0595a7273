#include "compiler/vector/vectorise_kernel.hpp"

namespace yoke::compiler {

Packet vectorise_kernel(llvm::Function&, bool, PassContext& context) {
    context.remarks.push_back({"vectorise", false, "work-items run one at a time"});
    return {};
}

}  // namespace yoke::compiler
