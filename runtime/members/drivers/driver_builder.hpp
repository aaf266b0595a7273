#pragma once

#include "compiler/client/cache_folder.hpp"
#include "compiler/summary/program.hpp"
#include "runtime/members/drivers/driver_program.hpp"

namespace yoke::runtime {

/// Builds source on one device, in the dialect that it needs, and keeps the binaries of slow
/// builds. Any thread may use it, and failures throw ApiError.
class DriverBuilder {
public:
    DriverBuilder(const VendorDevice& device, const compiler::Cache& cache);

    DriverProgram build(cl_context context, const std::string& source,
                        const std::string& options) const;

    /// See Member::describe.
    compiler::CompiledProgram describe(cl_context context, const std::string& source,
                                       const std::string& options) const;

private:
    /// Empty if the build must not be kept.
    std::string key_of(const std::string& source, const std::string& options) const;
    DriverProgram compile(cl_context context, const std::string& source, const std::string& options,
                          const std::string& key) const;

    const VendorDevice& device_;
    compiler::CacheFolder cache_;
    std::string identity_;  ///< Empty if no builds are kept.
};

}  // namespace yoke::runtime
