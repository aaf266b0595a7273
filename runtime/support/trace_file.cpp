#include "runtime/support/trace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "runtime/support/log.hpp"

namespace yoke::runtime {

void JsonText::begin_value(std::string_view name) {
    if (std::exchange(needs_comma_, true)) text_ += ',';
    if (name.empty()) return;
    text_ += '"';
    text_ += name;
    text_ += '"';
    text_ += ':';
}

void JsonText::add_number(auto value) {
    char digits[32];
    text_.append(digits, std::to_chars(digits, std::end(digits), value).ptr - digits);
}

JsonText& JsonText::open(char bracket, std::string_view name) {
    begin_value(name);
    text_ += bracket;
    needs_comma_ = false;
    return *this;
}

JsonText& JsonText::close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
}

JsonText& JsonText::integer(std::string_view name, std::uint64_t value) {
    begin_value(name);
    add_number(value);
    return *this;
}

JsonText& JsonText::real(std::string_view name, double finite_value) {
    begin_value(name);
    add_number(finite_value);
    return *this;
}

JsonText& JsonText::microseconds(std::string_view name, std::uint64_t nanoseconds) {
    integer(name, nanoseconds / 1000);
    text_ += '.';
    for (const unsigned unit : {100, 10, 1})
        text_ += static_cast<char>('0' + nanoseconds / unit % 10);
    return *this;
}

JsonText& JsonText::boolean(std::string_view name, bool value) {
    begin_value(name);
    text_ += value ? "true" : "false";
    return *this;
}

JsonText& JsonText::string(std::string_view name, std::string_view value) {
    begin_value(name);
    const auto is_plain = [](unsigned char byte) {
        return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    };
    if (std::ranges::all_of(value, is_plain)) {
        text_ += '"';
        text_ += value;
        text_ += '"';
    } else {
        text_ +=
            nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    }
    return *this;
}

void JsonText::raw(std::string_view text) {
    text_ += text;
    needs_comma_ = false;
}

TraceFile::TraceFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        give_up("another process is writing it; put %p in the name");
    } else if (descriptor_ < 0 || (ftruncate(descriptor_, 0) != 0 && errno != EINVAL)) {
        give_up(std::strerror(errno));  // A pipe or a device cannot be emptied, and need not be.
    }
}

TraceFile::~TraceFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

void TraceFile::write(std::string_view text) {
    while (descriptor_ >= 0 && !text.empty()) {
        const ssize_t written = ::write(descriptor_, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(written);
        } else if (errno != EINTR) {
            give_up(std::strerror(errno));
        }
    }
}

void TraceFile::give_up(std::string_view cause) {
    log(LogLevel::error, "YOKE_TRACE (--trace): cannot write {}: {}", path_.string(), cause);
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
}

}  // namespace yoke::runtime
