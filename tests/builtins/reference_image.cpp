#include "tests/builtins/reference_image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace yoke::compiler {
namespace {

constexpr std::uint32_t intensity = 0x10b8, luminance = 0x10b9;

struct WeightedIndex {
    std::int64_t index;
    Number weight;
};

std::vector<WeightedIndex> taps_along(float position, std::int64_t size, SamplerBits bits) {
    const SamplerBits mode = bits & sampler::address_mask;
    if (mode == sampler::address_repeat) position -= std::floor(position);
    if (mode == sampler::address_mirrored_repeat)
        position = std::abs(position - 2 * std::rint(position / 2));
    if ((bits & sampler::normalised) != 0) position *= static_cast<float>(size);
    const auto addressed = [&](Number whole) {
        const auto index = static_cast<std::int64_t>(std::clamp<Number>(whole, -1, size));
        if (mode == sampler::address_repeat) return (index + size) % size;
        return mode == sampler::address_clamp ? index
                                              : std::clamp<std::int64_t>(index, 0, size - 1);
    };
    if ((bits & sampler::filter_linear) == 0) return {{addressed(floorl(position)), 1}};
    const Number first = floorl(position - 0.5L), weight = position - 0.5L - first;
    return {{addressed(first), 1 - weight}, {addressed(first + 1), weight}};
}

}  // namespace

const std::vector<ChannelOrder> channel_orders{
    {"RGBA", 0x10b5, {0, 1, 2, 3}},
    {"R", 0x10b0, {0}},
    {"A", 0x10b1, {3}},
    {"RG", 0x10b2, {0, 1}},
    {"RA", 0x10b3, {0, 3}},
    {"BGRA", 0x10b6, {2, 1, 0, 3}},
    {"ARGB", 0x10b7, {3, 0, 1, 2}},
    {"ABGR", 0x10c3, {3, 2, 1, 0}},
    {"INTENSITY", intensity, {0}},
    {"LUMINANCE", luminance, {0}},
};

const std::vector<ChannelType> channel_types{
    {"FLOAT", 0x10de, float_type},
    {"HALF_FLOAT", 0x10dd, half_type},
    {"SNORM_INT8", 0x10d0, integer_types[0], true},
    {"UNORM_INT8", 0x10d2, integer_types[1], true},
    {"SNORM_INT16", 0x10d1, integer_types[2], true},
    {"UNORM_INT16", 0x10d3, integer_types[3], true},
    {"SIGNED_INT8", 0x10d7, integer_types[0]},
    {"UNSIGNED_INT8", 0x10da, integer_types[1]},
    {"SIGNED_INT16", 0x10d8, integer_types[2]},
    {"UNSIGNED_INT16", 0x10db, integer_types[3]},
    {"SIGNED_INT32", 0x10d9, integer_types[4]},
    {"UNSIGNED_INT32", 0x10dc, integer_types[5]},
};

ReferenceImage::ReferenceImage(const ChannelOrder& order, const ChannelType& type,
                               const Pixel& size)
    : order_(order), type_(type) {
    auto& [sizes, pixel, row, slice] = argument_.layout;
    std::ranges::copy(size, sizes.begin());
    pixel = order.components.size() * type.stored.bits / 8;
    row = (sizes[0] + 3) * pixel;
    slice = (sizes[1] + 1) * row;
    size_bytes_ = (sizes[2] - 1) * slice + (sizes[1] - 1) * row + sizes[0] * pixel;

    const std::size_t page = sysconf(_SC_PAGESIZE), usable = (size_bytes_ / page + 1) * page;
    mapped_bytes_ = usable + 2 * page;
    mapping_ = static_cast<std::byte*>(
        mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE);
    argument_.pixels = mapping_ + page + usable - size_bytes_;

    std::mt19937_64 random(1);
    const std::size_t channel_bytes = type.stored.bits / 8;
    for (std::size_t at = 0; at < size_bytes_; at += channel_bytes) {
        const std::uint64_t word =
            type.stored.is_real() ? type.stored.encode(random() % 2048 / 256.0L - 4) : random();
        std::memcpy(argument_.pixels + at, &word, channel_bytes);
    }
}

ReferenceImage::~ReferenceImage() {
    munmap(mapping_, mapped_bytes_);
}

std::vector<std::byte> ReferenceImage::bytes() const {
    return {argument_.pixels, argument_.pixels + size_bytes_};
}

std::byte* ReferenceImage::address_of(const Pixel& pixel, std::size_t channel) const {
    const auto& [size, pixel_bytes, row, slice] = argument_.layout;
    if (!std::ranges::equal(pixel, size, std::less<std::uint64_t>{})) return nullptr;
    return argument_.pixels + pixel[2] * slice + pixel[1] * row + pixel[0] * pixel_bytes +
           channel * type_.stored.bits / 8;
}

Colour ReferenceImage::read(const Pixel& pixel) const {
    Colour colour{0, 0, 0, 1};
    for (std::size_t channel = 0; channel < order_.components.size(); ++channel) {
        std::uint64_t word = 0;
        if (const std::byte* address = address_of(pixel, channel))
            std::memcpy(&word, address, type_.stored.bits / 8);
        const Number stored = type_.stored.decode(word);
        colour[order_.components[channel]] =
            type_.is_normalised ? std::max(-1.0L, stored / type_.stored.greatest()) : stored;
    }
    if (order_.code == intensity) colour.fill(colour[0]);
    if (order_.code == luminance) colour[1] = colour[2] = colour[0];
    return colour;
}

Colour ReferenceImage::sample(const ImageKind& kind, SamplerBits bits,
                              const std::array<float, 4>& at) const {
    std::array<std::vector<WeightedIndex>, 3> taps;
    for (unsigned axis = 0; axis < 3; ++axis) {
        const auto size = static_cast<std::int64_t>(argument_.layout.size[axis]);
        const auto layer =
            static_cast<std::int64_t>(std::clamp<Number>(rintl(at[axis]), 0, size - 1));
        taps[axis] = axis < kind.filtered_axes ? taps_along(at[axis], size, bits)
                                               : std::vector<WeightedIndex>{{layer, 1}};
    }
    Colour sum{};
    for (const WeightedIndex& x : taps[0]) {
        for (const WeightedIndex& y : taps[1]) {
            for (const WeightedIndex& z : taps[2]) {
                const Colour colour = read({x.index, y.index, z.index});
                for (unsigned i = 0; i < 4; ++i)
                    sum[i] += x.weight * y.weight * z.weight * colour[i];
            }
        }
    }
    return sum;
}

void ReferenceImage::write(const Pixel& pixel, const Colour& colour) {
    const ScalarType& stored = type_.stored;
    for (std::size_t channel = 0; channel < order_.components.size(); ++channel) {
        Number value = colour[order_.components[channel]];
        if (type_.is_normalised) {
            value = std::isnan(value) ? 0 : rintl(static_cast<float>(value * stored.greatest()));
        }
        const std::uint64_t word =
            stored.encode(stored.is_real() ? stored.rounded(value, rintl)
                                           : std::clamp(value, stored.least(), stored.greatest()));
        if (std::byte* address = address_of(pixel, channel))
            std::memcpy(address, &word, stored.bits / 8);
    }
}

}  // namespace yoke::compiler
