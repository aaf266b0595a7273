#pragma once

namespace yoke::bench {

/// How large the problems are: for CI, for a few CPU cores, or for a data-centre GPU.
enum class Size { test, cpu, gpu };

}  // namespace yoke::bench
