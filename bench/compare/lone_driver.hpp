#pragma once

#include "toolkit/process.hpp"

namespace yoke::bench {

/// A temporary folder that shows an ICD loader one driver and no other.
class LoneDriver {
public:
    /// `library` is a path, or a name for the dynamic linker to find.
    explicit LoneDriver(const std::string& library);

    /// Works with ocl-icd, the Khronos loader and CUDA's.
    std::vector<std::string> environment() const;

private:
    ScratchFolder folder_;
    std::filesystem::path library_folder_;  ///< Empty for a driver given by name.
};

}  // namespace yoke::bench
