#pragma once

#include <string>
#include <vector>

namespace yoke::runtime {

/// A driver library to open, or why an entry of the vendor list names none.
struct VendorLibrary {
    std::string name;  ///< As dlopen takes it; the entry itself when there is a problem.
    std::string problem;
};

/// Follows a library name, `.icd` file or folder of `.icd` files to the libraries that it names.
std::vector<VendorLibrary> expand_vendor_entry(const std::string& entry);

/// The colon-separated list that a loader would use, given its two variables, but for Yoke itself.
std::string default_vendor_list(const std::string& icd_filenames, const std::string& icd_vendors);

}  // namespace yoke::runtime
