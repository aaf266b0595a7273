#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "compiler/native/host_functions.hpp"
#include "compiler/native/native_image.hpp"

#if defined(__x86_64__)
#include <pmmintrin.h>
#else
#include <fpu_control.h>
#endif

namespace yoke::compiler {
namespace {

struct Unmap {
    std::size_t size_bytes = 0;
    void operator()(char* start) const { munmap(start, size_bytes); }
};

using Mapping = std::unique_ptr<char, Unmap>;

void check_shape(const NativeImage& image) {
    if (image.version != NativeImage::current_version) {
        throw std::runtime_error("it belongs to another version of Yoke");
    }
    const std::uint64_t size = image.bytes.size();
    const auto is_outside = [&](const Fixup& fixup) {
        return fixup.offset > size || size - fixup.offset < sizeof(std::uintptr_t);
    };
    if (image.entry_offset >= size || std::ranges::any_of(image.fixups, is_outside)) {
        throw std::runtime_error("it is damaged");
    }
    if (std::ranges::count(instruction_sets(), image.instruction_set) == 0) {
        throw std::runtime_error("this processor does not run " + image.instruction_set);
    }
}

void apply(const Fixup& fixup, char* start) {
    const void* target = fixup.import.empty() ? start : find_host_function(fixup.import);
    if (target == nullptr)
        throw std::runtime_error("it calls " + fixup.import + ", which is unknown");
    std::uintptr_t word = 0;
    std::memcpy(&word, start + fixup.offset, sizeof word);
    word += reinterpret_cast<std::uintptr_t>(target);
    std::memcpy(start + fixup.offset, &word, sizeof word);
}

Mapping map_code(const NativeImage& image) {
    const std::size_t size = image.bytes.size();
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    Mapping code(static_cast<char*>(start), {size});
    image.bytes.copy(code.get(), size);
    for (const Fixup& fixup : image.fixups) apply(fixup, code.get());
    if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "mprotect");
    }
    __builtin___clear_cache(code.get(), code.get() + size);
    return code;
}

/// While it lasts, this thread's arithmetic takes subnormal numbers for zero.
class FlushedSubnormals {
public:
#if defined(__x86_64__)
    FlushedSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
    ~FlushedSubnormals() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#else
    FlushedSubnormals() {
        constexpr fpu_control_t flush_to_zero = 1 << 24;
        _FPU_GETCW(saved_);
        _FPU_SETCW(saved_ | flush_to_zero);
    }
    ~FlushedSubnormals() { _FPU_SETCW(saved_); }

private:
    fpu_control_t saved_ = 0;
#endif
};

class LoadedKernel : public NativeKernel {
public:
    explicit LoadedKernel(NativeImage image)
        : code_(map_code(image)),
          entry_(reinterpret_cast<NativeEntry*>(code_.get() + image.entry_offset)),
          scratch_bytes_(image.scratch_bytes),
          flushes_subnormals_(image.flushes_subnormals),
          grouping_(image.grouping),
          remarks_(std::move(image.remarks)) {}

    std::uint64_t scratch_bytes() const override { return scratch_bytes_; }
    Grouping grouping() const override { return grouping_; }
    const std::vector<Remark>& remarks() const override { return remarks_; }

    void run(const NativeLaunch& launch, std::uint64_t first_x, std::uint64_t end_x,
             std::uint64_t y, std::uint64_t z) const override {
        std::optional<FlushedSubnormals> flushed;
        if (flushes_subnormals_) flushed.emplace();
        if (first_x < end_x) entry_(&launch, first_x, end_x, y, z);
    }

private:
    Mapping code_;
    NativeEntry* entry_;
    std::uint64_t scratch_bytes_;
    bool flushes_subnormals_;
    Grouping grouping_;
    std::vector<Remark> remarks_;
};

}  // namespace

NativeBuild load_image(NativeImage image) {
    if (!image.log.empty()) return {.log = std::move(image.log)};
    try {
        check_shape(image);
        return {std::make_shared<const LoadedKernel>(std::move(image))};
    } catch (const std::runtime_error& error) {
        return {.log = std::string("error: the kernel's code cannot be loaded: ") + error.what() +
                       '\n'};
    }
}

}  // namespace yoke::compiler
