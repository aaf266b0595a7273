#include "cli/trace/object_stream.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace yoke::trace {
namespace {

void require(bool condition, const char* cause) {
    if (!condition) throw std::invalid_argument(cause);
}

}  // namespace

ObjectStream::ObjectStream(const std::string& path) : file_(path, std::ios::binary) {
    if (!file_) throw std::system_error(errno, std::generic_category());
    for (const unsigned char mark : {0xef, 0xbb, 0xbf}) {
        if (file_.rdbuf()->sgetc() == mark) take();
    }
    const int first = take_after_blanks();
    require(first != EOF, "it is empty");
    require(first != 0x1f, "it is compressed; unpack it first");
    require(first != 0xff && first != 0xfe, "it is not UTF-8");
    require(first != '{', "it is a JSON object, as from --stats or another tool, and not an array");
    require(first == '[', "it does not start as a JSON array");
}

int ObjectStream::take() {
    const int byte = file_.rdbuf()->sbumpc();
    line_ += byte == '\n';
    return byte;
}

int ObjectStream::take_after_blanks() {
    int byte = take();
    while (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t') byte = take();
    start_line_ = line_;
    return byte;
}

bool ObjectStream::take_rest_of_object() {
    object_ = "{";
    bool in_string = false;
    bool is_escaped = false;
    for (int depth = 1; depth > 0;) {
        const int byte = take();
        if (byte == EOF) return false;
        object_ += static_cast<char>(byte);
        if (in_string) {
            // An editor may have ended a truncated file's last line.
            if (byte == '\n' && file_.rdbuf()->sgetc() == EOF) return false;
            require(byte != '\n', "a string is not closed");
            in_string = is_escaped || byte != '"';
            is_escaped = !is_escaped && byte == '\\';
        } else {
            in_string = byte == '"';
            depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        }
        if (depth > max_depth || object_.size() > max_object_bytes) {
            throw std::invalid_argument(
                fmt::format("an event is not closed within the limits of {} MiB and {} levels",
                            max_object_bytes >> 20, max_depth));
        }
    }
    return true;
}

std::optional<std::string_view> ObjectStream::next() {
    int byte = take_after_blanks();
    if (!is_first_ && byte != ']' && byte != EOF) {
        require(byte == ',', "a comma is missing between events");
        byte = take_after_blanks();
    }
    is_first_ = false;
    if (byte == ']') {
        require(take_after_blanks() == EOF, "there is more after the array's end");
        return std::nullopt;
    }
    if (byte == EOF) return std::nullopt;
    require(byte == '{', "there is something other than an event");
    if (!take_rest_of_object()) return std::nullopt;
    return object_;
}

}  // namespace yoke::trace
