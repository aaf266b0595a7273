#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// A binary encoding for messages that never leave the machine or outlive the build that wrote
/// them. A struct takes part through a function `fields(archive, value)` in its own namespace,
/// which passes all its members to `archive`.
namespace yoke::compiler::wire {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Writer {
public:
    void operator()(const auto&... values) { (write(values), ...); }
    std::string take() { return std::move(bytes_); }

private:
    template <class T>
    void write(const T& value) {
        if constexpr (Scalar<T>) {
            const auto word = static_cast<std::uint64_t>(value);
            bytes_.append(reinterpret_cast<const char*>(&word), sizeof word);
        } else {
            fields(*this, const_cast<T&>(value));  // One `fields` serves both directions.
        }
    }
    void write(const std::string& text) {
        write(text.size());
        bytes_ += text;
    }
    template <class T>
    void write(const std::vector<T>& items) {
        write(items.size());
        for (const T& item : items) write(item);
    }
    template <class T, std::size_t count>
    void write(const std::array<T, count>& items) {
        for (const T& item : items) write(item);
    }

    std::string bytes_;
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}
    void operator()(auto&... values) { (read(values), ...); }
    bool read_exactly_all() const { return !ran_short_ && rest_.empty(); }

private:
    std::string_view take(std::uint64_t size) {
        ran_short_ = ran_short_ || size > rest_.size();
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    std::uint64_t read_word() {
        std::uint64_t word = 0;
        take(sizeof word).copy(reinterpret_cast<char*>(&word), sizeof word);
        return word;
    }
    template <class T>
    void read(T& value) {
        if constexpr (Scalar<T>) {
            value = static_cast<T>(read_word());
        } else {
            fields(*this, value);
        }
    }
    void read(std::string& text) { text = take(read_word()); }
    template <class T>
    void read(std::vector<T>& items) {
        for (auto left = read_word(); left > 0 && !ran_short_; --left) read(items.emplace_back());
    }
    template <class T, std::size_t count>
    void read(std::array<T, count>& items) {
        for (T& item : items) read(item);
    }

    std::string_view rest_;
    bool ran_short_ = false;
};

std::string encode(const auto&... values) {
    Writer writer;
    writer(values...);
    return writer.take();
}

/// Nothing when the bytes are too few or too many.
template <class T>
std::optional<T> decode(std::string_view bytes) {
    Reader reader(bytes);
    T value{};
    reader(value);
    if (!reader.read_exactly_all()) return std::nullopt;
    return value;
}

}  // namespace yoke::compiler::wire
