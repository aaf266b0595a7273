// The little of the CUDA run-time and cuSPARSE 12 that the benchmark calls, declared here so that
// it builds without the toolkit. Enumerations are ints, and handles are pointers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace yoke::bench::spmv::cuda {

constexpr int host_to_device = 1;  // cudaMemcpyKind
constexpr int device_to_host = 2;
constexpr int real_32 = 0;  // cudaDataType
constexpr int real_64 = 1;
constexpr int index_32 = 2;           // cusparseIndexType_t
constexpr int base_zero = 0;          // cusparseIndexBase_t
constexpr int non_transpose = 0;      // cusparseOperation_t
constexpr int default_algorithm = 0;  // cusparseSpMVAlg_t
constexpr int csr_algorithm_1 = 2;
constexpr int csr_algorithm_2 = 3;

enum class Library { runtime, sparse };

/// Loads the library on first use. Throws if it or the symbol is missing.
void* find_symbol(Library library, const char* name);

/// A function that returns a status, zero for success.
template <class... Arguments>
class Call {
public:
    Call(Library library, const char* name)
        : name_(name),
          address_(reinterpret_cast<int (*)(Arguments...)>(find_symbol(library, name))) {}

    int unchecked(Arguments... arguments) const { return address_(arguments...); }

    void operator()(Arguments... arguments) const {
        if (const int status = address_(arguments...))
            throw std::runtime_error(name_ + (" failed with error " + std::to_string(status)));
    }

private:
    const char* name_;
    int (*address_)(Arguments...);
};

/// Handle, operation, alpha, matrix, x, beta, y, compute type, algorithm, and one more.
template <class Last>
using ProductCall = Call<void*, int, const void*, void*, void*, const void*, void*, int, int, Last>;

struct Api {
    using enum Library;

    Call<void**, size_t> allocate{runtime, "cudaMalloc"};
    Call<void*> release{runtime, "cudaFree"};
    Call<void*, const void*, size_t, int> copy{runtime, "cudaMemcpy"};
    Call<> synchronize{runtime, "cudaDeviceSynchronize"};

    Call<void**> create{sparse, "cusparseCreate"};
    Call<void*, int*> get_version{sparse, "cusparseGetVersion"};
    Call<void**, int64_t, int64_t, int64_t, void*, void*, void*, int, int, int, int> create_csr{
        sparse, "cusparseCreateCsr"};
    Call<void*> destroy_matrix{sparse, "cusparseDestroySpMat"};
    Call<void**, int64_t, void*, int> create_vector{sparse, "cusparseCreateDnVec"};
    Call<void*> destroy_vector{sparse, "cusparseDestroyDnVec"};
    ProductCall<size_t*> buffer_size{sparse, "cusparseSpMV_bufferSize"};
    ProductCall<void*> preprocess{sparse, "cusparseSpMV_preprocess"};
    ProductCall<void*> multiply{sparse, "cusparseSpMV"};
};

const Api& api();

}  // namespace yoke::bench::spmv::cuda
