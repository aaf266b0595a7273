#include "runtime/support/signal_handlers.hpp"

#include <link.h>

namespace yoke::runtime {
namespace {

std::set<std::string> loaded_libraries() {
    std::set<std::string> names;
    const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<std::set<std::string>*>(found)->emplace(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &names);
    return names;
}

}  // namespace

SignalHandlers::SignalHandlers() : libraries_(loaded_libraries()) {
    for (int number = 1; number < std::ssize(actions_); ++number) {
        sigaction(number, nullptr, &actions_[number]);
    }
}

void SignalHandlers::restore() const {
    const SignalHandlers now;
    for (int number = 1; number < std::ssize(actions_); ++number) {
        Dl_info owner{};
        const bool is_taken =
            dladdr(reinterpret_cast<void*>(now.actions_[number].sa_handler), &owner) != 0 &&
            now.libraries_.contains(owner.dli_fname) && !libraries_.contains(owner.dli_fname);
        if (is_taken) sigaction(number, &actions_[number], nullptr);
    }
}

}  // namespace yoke::runtime
