#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include "compiler/native/native_image.hpp"

namespace yoke::compiler {

#if defined(__x86_64__)

std::vector<std::string> instruction_sets() {
    std::vector<std::string> names{"baseline"};
    // Clang 16 has no names for the levels. Every processor with these has the rest of its level.
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
        return names;
    }
    names.emplace_back("avx2");
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        names.emplace_back("avx512");
    }
    return names;
}

std::string processor_identity() {
    // A hypervisor traps CPUID, so it is asked once.
    static const std::string identity = [] {
        const std::pair<unsigned, unsigned> leaves[] = {{1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
        std::string text = instruction_sets().back();
        for (const auto& [leaf, subleaf] : leaves) {
            unsigned a = 0, b = 0, c = 0, d = 0;
            __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
            if (leaf == 1) b = 0;  // It names the core that asked.
            for (const unsigned word : {a, b, c, d}) text += ' ' + std::to_string(word);
        }
        return text;
    }();
    return identity;
}

#else

std::vector<std::string> instruction_sets() {
    return {"neon"};
}

std::string processor_identity() {
    return std::to_string(getauxval(AT_HWCAP)) + ' ' + std::to_string(getauxval(AT_HWCAP2));
}

#endif

}  // namespace yoke::compiler
