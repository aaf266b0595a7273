#include "compiler/native/native_kernel.hpp"

namespace yoke::compiler {

std::vector<std::string> optional_passes() {
    return {"specialise",       "unroll",         "remove-barriers", "loop-order",
            "vectorise",        "wide-packets",   "group-guards",    "wide-masks",
            "scalar-if-faster", "local-atomics",  "uniform-control", "rematerialise",
            "row-order",        "skip-idle",      "forward-copies",  "prefetch",
            "unmask",           "whole-vectors",  "split-vectors",   "stream-stores",
            "cache-if-small",   "combine-atomics"};
}

}  // namespace yoke::compiler
