#pragma once

#include <array>
#include <string>
#include <vector>

#include "compiler/summary/image.hpp"
#include "tests/builtins/scalar_type.hpp"

namespace yoke::compiler {

using Colour = std::array<Number, 4>;
using Pixel = std::array<std::int64_t, 3>;

struct ChannelOrder {
    const char* name;
    std::uint32_t code;
    std::vector<int> components;  ///< Which of red, green, blue and alpha each channel holds.
};

struct ChannelType {
    const char* name;
    std::uint32_t code;
    ScalarType stored;
    bool is_normalised = false;

    bool holds_reals() const { return is_normalised || stored.is_real(); }
};

struct ImageKind {
    const char* name;
    unsigned filtered_axes;
    bool is_array = false;

    unsigned axes() const { return filtered_axes + (is_array ? 1 : 0); }
};

/// The first of each is RGBA and FLOAT.
extern const std::vector<ChannelOrder> channel_orders;
extern const std::vector<ChannelType> channel_types;

/// An image with gaps between its rows and slices, read and written as the specification says. It
/// starts with seeded contents, and ends just before a page that cannot be touched.
class ReferenceImage {
public:
    ReferenceImage(const ChannelOrder& order, const ChannelType& type, const Pixel& size);
    ReferenceImage(const ReferenceImage&) = delete;
    ReferenceImage& operator=(const ReferenceImage&) = delete;
    ~ReferenceImage();

    PixelFormat format() const { return {order_.code, type_.code}; }
    ImageArgument* argument() { return &argument_; }
    std::vector<std::byte> bytes() const;

    /// The border colour, outside the image.
    Colour read(const Pixel& pixel) const;
    Colour sample(const ImageKind& kind, SamplerBits bits, const std::array<float, 4>& at) const;
    /// Does nothing outside the image.
    void write(const Pixel& pixel, const Colour& colour);

private:
    /// Null outside the image.
    std::byte* address_of(const Pixel& pixel, std::size_t channel) const;

    const ChannelOrder& order_;
    const ChannelType& type_;
    ImageArgument argument_;
    std::size_t size_bytes_ = 0;
    std::byte* mapping_ = nullptr;
    std::size_t mapped_bytes_ = 0;
};

}  // namespace yoke::compiler
