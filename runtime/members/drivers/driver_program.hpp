#pragma once

#include "runtime/members/vendor_driver.hpp"

namespace yoke::runtime {

enum class ProgramForm : std::uint8_t { source, binary };

/// A program that one device has built.
class DriverProgram {
public:
    /// Throws ApiError, with the driver's log.
    DriverProgram(const VendorDevice& device, cl_context context, ProgramForm form,
                  const std::string& text, const std::string& options);

    cl_program get() const { return program_.get(); }
    std::string log() const;

    /// Empty if the driver gives none.
    std::string binary() const;

private:
    const VendorDevice& device_;
    VendorHandle<cl_program> program_;
};

}  // namespace yoke::runtime
