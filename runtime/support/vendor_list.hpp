#pragma once

#include <span>
#include <string>
#include <vector>

namespace yoke::runtime {

/// A driver library to open, or why an entry of the vendor list names none.
struct VendorLibrary {
    std::string name;  ///< As dlopen takes it; the entry itself when there is a problem.
    std::string problem;
    std::string found_through;  ///< The `.icd` file or folder. Empty if it was named itself.
};

/// Follows a library name, `.icd` file or folder to the libraries that it names. A folder gives its
/// `.icd` files, and then any libraries with the names of mobile GPUs' drivers.
std::vector<VendorLibrary> expand_vendor_entry(const std::string& entry);

/// The same for a whole list, with each library once.
std::vector<VendorLibrary> expand_vendor_list(std::span<const std::string> entries);

/// Mobile GPUs' drivers in the places where Android and ARM boards keep them, which no `.icd` file
/// names. `root` is put before each place.
std::vector<std::string> mobile_drivers(const std::string& root = "");

/// The colon-separated list that a loader would use, given its two variables, but for Yoke itself.
/// The system's own list includes mobile_drivers().
std::string default_vendor_list(const std::string& icd_filenames, const std::string& icd_vendors);

}  // namespace yoke::runtime
