#include "blas/classic/netlib/errors.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "blas/classic/netlib/own_blas.hpp"

namespace yoke::blas::netlib {
namespace {

void print_invalid(const char* routine, size_t length, int position) {
    while (length > 0 && routine[length - 1] == ' ') --length;
    std::fprintf(stderr, "yoke: %.*s: argument %d is invalid\n", static_cast<int>(length), routine,
                 position);
}

}  // namespace

// When preloaded, these two hide the handlers of libraries such as R's and NumPy's, so they pass
// on.

extern "C" [[gnu::weak]] YOKE_BLAS_API void xerbla_(const char* routine, const int* position,
                                                    size_t length) {
    if (auto* own = reinterpret_cast<decltype(&xerbla_)>(find_own("xerbla_"))) {
        return own(routine, position, length);
    }
    print_invalid(routine, length, *position);
}

extern "C" [[gnu::weak]] YOKE_BLAS_API void cblas_xerbla(int position, const char* routine,
                                                         const char* format, ...) {
    char detail[256];
    va_list values;
    va_start(values, format);
    std::vsnprintf(detail, sizeof detail, format, values);
    va_end(values);
    if (auto* own = reinterpret_cast<decltype(&cblas_xerbla)>(find_own("cblas_xerbla"))) {
        return own(position, routine, "%s", detail);
    }
    print_invalid(routine, std::strlen(routine), position);
    std::fputs(detail, stderr);
}

extern "C" YOKE_BLAS_API void xerbla_array_(const char* routine, const int* length,
                                            const int* position) {
    xerbla_(routine, position, std::max(*length, 0));
}

bool has_error_handler(Interface interface) {
    return find_override(interface == Interface::cblas ? "cblas_xerbla" : "xerbla_") != nullptr;
}

void report_invalid(const Signature& signature, int position) {
    if (signature.interface == Interface::cblas) {
        // Handlers made for the reference CBLAS renumber arguments while this flag of its is set.
        if (auto* renumbers = static_cast<int*>(dlsym(RTLD_DEFAULT, "RowMajorStrg")))
            *renumbers = 0;
        return cblas_xerbla(position, signature.symbol, "");
    }
    char name[] = "      ";
    for (size_t i = 0; signature.symbol[i] != '_'; ++i) {
        const char letter = signature.symbol[i];
        name[i] = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    xerbla_(name, &position, sizeof name - 1);
}

}  // namespace yoke::blas::netlib
