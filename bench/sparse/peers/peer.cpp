#include "bench/sparse/peers/peer.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "bench/sparse/peers/cusparse.hpp"

namespace yoke::bench::spmv {

Peer load_peer(const std::string& name) {
    if (name == "cusparse") return load_cusparse();
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        throw std::runtime_error("the peer " + name + " needs AVX2 and FMA");
#endif
    // Not by the run path, which a sanitizer's dlopen does not see.
    const auto file = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
                      "lib" / ("libyoke-spmv-" + name + ".so");
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module ? dlsym(module, "yoke_spmv_peer") : nullptr;
    if (!entry) throw std::runtime_error("the peer " + name + " did not load: " + dlerror());
    Peer peer{name};
    reinterpret_cast<decltype(&yoke_spmv_peer)>(entry)(&peer);
    return peer;
}

}  // namespace yoke::bench::spmv
