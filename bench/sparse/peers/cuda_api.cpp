#include "bench/sparse/peers/cuda_api.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace yoke::bench::spmv::cuda {
namespace {

void* open_library(std::initializer_list<const char*> names) {
    const char* home = std::getenv("CUDA_HOME");
    const std::string toolkit = std::string(home ? home : "/usr/local/cuda") + "/lib64/";
    std::string reasons;
    for (const char* name : names) {
        for (const std::string& file : {std::string(name), toolkit + name}) {
            if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
            reasons.append("\n  ").append(dlerror());
        }
    }
    throw std::runtime_error("the peer cusparse did not load; set LD_LIBRARY_PATH:" + reasons);
}

}  // namespace

void* find_symbol(Library library, const char* name) {
    static void* const runtime = open_library({"libcudart.so.13", "libcudart.so.12"});
    static void* const sparse = open_library({"libcusparse.so.12"});
    if (void* symbol = dlsym(library == Library::runtime ? runtime : sparse, name)) return symbol;
    throw std::runtime_error(std::string("this version of CUDA lacks ") + name);
}

const Api& api() {
    static const Api loaded;
    return loaded;
}

}  // namespace yoke::bench::spmv::cuda
