#include "bench/harness/peak_memory.hpp"

#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace yoke::bench {

void PeakMemory::resume() {
    // Otherwise memory freed by a host reference stays resident.
    malloc_trim(0);
    std::ofstream control("/proc/self/clear_refs");
    control << "5" << std::flush;
    has_high_water_mark_ = control.good();
}

void PeakMemory::sample() {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmRSS:") || (has_high_water_mark_ && line.starts_with("VmHWM:"))) {
            const size_t kibibytes = std::stoull(line.substr(line.find(':') + 1));
            peak_bytes_ = std::max(peak_bytes_, kibibytes * 1024);
        }
    }
}

}  // namespace yoke::bench
