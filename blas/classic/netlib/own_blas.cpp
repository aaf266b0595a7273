#include "blas/classic/netlib/own_blas.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <cstring>

namespace yoke::blas::netlib {
namespace {

const void* object_of(const void* address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : nullptr;
}

void* unless_ours(void* address) {
    static const char ours = 0;
    return address && object_of(address) != object_of(&ours) ? address : nullptr;
}

/// The library is left open if it has the symbol, so that the program's dlclose cannot unload it.
void* find_in(const char* library, int flags, const char* symbol) {
    void* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | flags);
    if (!handle) return nullptr;
    void* address = unless_ours(dlsym(handle, symbol));
    if (!address) dlclose(handle);
    return address;
}

/// A copy of the name of the loaded object with that index, to be freed, or null. The loader must
/// not be called while it lists objects, so they are taken one at a time.
char* loaded_object(int index) {
    struct Search {
        int to_skip;
        char* name;
    } search{index, nullptr};
    const auto visit = [](dl_phdr_info* object, size_t, void* data) {
        auto& search = *static_cast<Search*>(data);
        if (search.to_skip-- > 0) return 0;
        search.name = strdup(object->dlpi_name);
        return 1;
    };
    dl_iterate_phdr(visit, &search);
    return search.name;
}

/// Python's modules, among others, load their BLAS with RTLD_LOCAL, which RTLD_NEXT does not see.
void* find_among_loaded(const char* symbol) {
    void* address = nullptr;
    // The first is the program, whose definitions come before ours and may well call ours.
    for (int index = 1; !address; ++index) {
        char* name = loaded_object(index);
        if (!name) break;
        address = find_in(name, RTLD_NOLOAD, symbol);
        if (address == dlsym(RTLD_DEFAULT, symbol)) address = nullptr;
        std::free(name);
    }
    return address;
}

}  // namespace

void* find_own(const char* symbol) {
    void* address = unless_ours(dlsym(RTLD_NEXT, symbol));
    if (Dl_info info; address && dladdr(address, &info))
        find_in(info.dli_fname, RTLD_NOLOAD, symbol);
    if (!address) address = find_among_loaded(symbol);
    if (!address) address = find_in("libblas.so.3", 0, symbol);
    dlerror();  // The program must not take a failed search for its own error.
    return address;
}

void* find_override(const char* symbol) {
    return unless_ours(dlsym(RTLD_DEFAULT, symbol));
}

}  // namespace yoke::blas::netlib
