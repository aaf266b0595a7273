#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace yoke::compiler {

/// Owns a file descriptor, or none if given a negative one. It keeps clear of 0, 1 and 2: an
/// application that has closed those may still print to them.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {
        if (number < 0 || number > STDERR_FILENO) return;
        number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        ::close(number);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }

    void close() {
        if (number_ >= 0) ::close(number_);
        number_ = -1;
    }

private:
    int number_;
};

}  // namespace yoke::compiler
