#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace yoke::runtime {

/// JSON text, made a token at a time. It puts in the commas, and takes no notice of the locale.
class JsonText {
public:
    /// A name must need no escaping. Leave it out in an array.
    JsonText& open(char bracket, std::string_view name = {});
    JsonText& close(char bracket);
    JsonText& integer(std::string_view name, std::uint64_t value);
    JsonText& real(std::string_view name, double finite_value);
    JsonText& microseconds(std::string_view name, std::uint64_t nanoseconds);
    JsonText& boolean(std::string_view name, bool value);
    /// Bytes that are not UTF-8 become U+FFFD.
    JsonText& string(std::string_view name, std::string_view value);

    JsonText& integers(std::string_view name, const auto& values) {
        open('[', name);
        for (const std::uint64_t value : values) integer({}, value);
        return close(']');
    }

    /// Adds text as it is, after which a value needs no comma.
    void raw(std::string_view text);

    std::string_view text() const { return text_; }
    void clear() { text_.clear(); }

private:
    void begin_value(std::string_view name);
    void add_number(auto value);

    std::string text_;
    bool needs_comma_ = false;
};

/// The file behind `--trace`. After a failure, which it logs, it drops what it is given.
class TraceFile {
public:
    /// Empties the file, unless another process is writing a trace to it.
    explicit TraceFile(std::filesystem::path path);
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile();

    void write(std::string_view text);

private:
    void give_up(std::string_view cause);

    std::filesystem::path path_;
    int descriptor_;
};

}  // namespace yoke::runtime
