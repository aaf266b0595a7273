#include "compiler/host/kernel_printf.hpp"

#include <atomic>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdarg>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/native/host_functions.hpp"

namespace yoke::compiler {
namespace {

constexpr unsigned widest_field = 1 << 16;

std::atomic<bool> has_printed{false};

struct BadFormat : std::exception {};

struct Argument {
    PrintfKind kind;
    std::vector<std::uint64_t> lanes;
};

struct Conversion {
    std::string layout;  ///< From `%` to the precision, as C spells it.
    unsigned lanes = 1;
    unsigned integer_bits = 32;
    char letter = 0;
};

/// Holds this thread in the "C" locale.
class PlainLocale {
public:
    PlainLocale() {
        static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        before_ = uselocale(plain);
    }
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;
    ~PlainLocale() { uselocale(before_); }

private:
    locale_t before_;
};

class Formatter {
public:
    Formatter(std::string_view format, std::span<const Argument> arguments)
        : format_(format), arguments_(arguments) {}

    std::string text() && {
        while (!format_.empty()) {
            if (take("%%")) {
                text_ += '%';
            } else if (take("%")) {
                append_argument(take_conversion());
            } else {
                text_ += take_letter();
            }
        }
        return std::move(text_);
    }

private:
    bool take(std::string_view prefix) {
        if (!format_.starts_with(prefix)) return false;
        format_.remove_prefix(prefix.size());
        return true;
    }

    char take_letter() {
        if (format_.empty()) throw BadFormat();
        const char letter = format_.front();
        format_.remove_prefix(1);
        return letter;
    }

    /// Zero if there are no digits.
    unsigned take_number() {
        unsigned number = 0;
        const auto [end, error] = std::from_chars(format_.begin(), format_.end(), number);
        if (error == std::errc::result_out_of_range || number > widest_field) throw BadFormat();
        format_.remove_prefix(end - format_.begin());
        return number;
    }

    unsigned take_integer_bits() {
        if (take("hh")) return 8;
        if (take("hl")) return 32;
        if (take("h")) return 16;
        return take("ll") || take("l") || take("z") ? 64 : 32;
    }

    Conversion take_conversion() {
        Conversion conversion{"%"};
        while (format_.find_first_of("-+ #0") == 0) conversion.layout += take_letter();
        if (const unsigned width = take_number()) conversion.layout += std::to_string(width);
        if (take(".")) conversion.layout += '.' + std::to_string(take_number());
        if (take("v")) conversion.lanes = take_number();
        conversion.integer_bits = take_integer_bits();
        conversion.letter = take_letter();
        return conversion;
    }

    void append_argument(const Conversion& conversion) {
        if (arguments_.empty() || arguments_[0].lanes.size() != conversion.lanes) throw BadFormat();
        for (unsigned lane = 0; lane < conversion.lanes; ++lane) {
            if (lane > 0) text_ += ',';
            append_lane(conversion, arguments_[0].kind, arguments_[0].lanes[lane]);
        }
        arguments_ = arguments_.subspan(1);
    }

    void append_lane(const Conversion& conversion, PrintfKind kind, std::uint64_t word) {
        const auto is_one_of = [&](std::string_view letters) {
            return letters.find(conversion.letter) != std::string_view::npos;
        };
        const std::string plain = conversion.layout + conversion.letter;
        const std::string wide = conversion.layout + "ll" + conversion.letter;
        const unsigned spare_bits = 64 - conversion.integer_bits;
        if (kind == PrintfKind::real) {
            if (!is_one_of("aAeEfFgG")) throw BadFormat();
            append(plain, std::bit_cast<double>(word));
        } else if (is_one_of("di")) {
            append(wide, static_cast<long long>(word << spare_bits) >> spare_bits);
        } else if (is_one_of("ouxX")) {
            append(wide, static_cast<unsigned long long>(word << spare_bits) >> spare_bits);
        } else if (is_one_of("c")) {
            append(plain, static_cast<int>(word));
        } else if (is_one_of("p") || (is_one_of("s") && kind == PrintfKind::pointer)) {
            append(plain, reinterpret_cast<const char*>(word));
        } else {
            throw BadFormat();
        }
    }

    void append(const std::string& format, auto value) {
        const int length = std::snprintf(nullptr, 0, format.c_str(), value);
        if (length < 0) throw BadFormat();
        const std::size_t start = text_.size();
        text_.resize(start + length);
        std::snprintf(&text_[start], length + 1, format.c_str(), value);
    }

    std::string_view format_;
    std::span<const Argument> arguments_;
    std::string text_;
};

int print(const char* format, std::uint64_t argument_count, std::va_list words) noexcept try {
    std::vector<Argument> arguments(argument_count);
    for (Argument& argument : arguments) {
        argument.kind = static_cast<PrintfKind>(va_arg(words, std::uint64_t));
        argument.lanes.resize(va_arg(words, std::uint64_t));
        for (std::uint64_t& lane : argument.lanes) lane = va_arg(words, std::uint64_t);
    }
    const PlainLocale locale;
    const std::string text = Formatter(format, arguments).text();
    has_printed.store(true, std::memory_order_relaxed);
    return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() ? 0 : -1;
} catch (const std::exception&) {
    return -1;
}

}  // namespace

int kernel_printf(const char* format, std::uint64_t argument_count, ...) noexcept {
    std::va_list words;
    va_start(words, argument_count);
    const int result = print(format, argument_count, words);
    va_end(words);
    return result;
}

void flush_kernel_output() {
    // Never cleared: a launch that ends now may have printed before another's flush was through.
    if (has_printed.load(std::memory_order_relaxed)) std::fflush(stdout);
}

}  // namespace yoke::compiler
