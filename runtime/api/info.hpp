#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/support/error.hpp"

namespace yoke::runtime::api {

inline constexpr cl_version opencl_version = CL_MAKE_VERSION(3, 0, 0);
inline constexpr const char* opencl_version_text = "OpenCL 3.0 Yoke " YOKE_VERSION;

/// Programs take the preferred work-group size multiple for the width of a warp.
constexpr std::size_t as_warp_width(std::size_t preferred_multiple) {
    return std::bit_floor(std::clamp<std::size_t>(preferred_multiple, 1, 128));
}

/// Answers a clGet*Info call, minding its null pointers and its capacity.
class InfoReply {
public:
    InfoReply(std::size_t capacity, void* value, std::size_t* size_out)
        : capacity_(capacity), value_(value), size_out_(size_out) {}

    /// `Wire` is the type that the specification gives, and must be named.
    template <class Wire>
    void value(std::type_identity_t<Wire> answer) {
        bytes(&answer, sizeof answer);
    }

    template <class Wire>
    void list(const std::vector<Wire>& answer) {
        bytes(answer.data(), answer.size() * sizeof(Wire));
    }

    void text(const std::string& answer) { bytes(answer.c_str(), answer.size() + 1); }

    void joined(std::span<const std::string> words, char separator) {
        std::string line;
        for (const std::string& word : words) line += word + separator;
        if (!line.empty()) line.pop_back();
        text(line);
    }

    void versioned(std::span<const std::string> names, cl_version version) {
        std::vector<cl_name_version> entries(names.size());
        for (std::size_t i = 0; i < names.size(); ++i) {
            entries[i].version = version;
            names[i].copy(entries[i].name, sizeof entries[i].name - 1);
        }
        list(entries);
    }

    void nothing() { bytes(nullptr, 0); }

    [[noreturn]] static void unknown() { refuse(CL_INVALID_VALUE, "the query has no such name"); }

    void bytes(const void* data, std::size_t size) {
        require(!value_ || capacity_ >= size, CL_INVALID_VALUE, "the answer does not fit");
        if (value_ && size > 0) std::memcpy(value_, data, size);
        if (size_out_) *size_out_ = size;
    }

private:
    std::size_t capacity_;
    void* value_;
    std::size_t* size_out_;
};

}  // namespace yoke::runtime::api
