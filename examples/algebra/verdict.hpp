#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

namespace examples {

/// Prints whether each number is within `tolerance` of the serial version's, as a part of that.
template <class Found, class Wanted>
bool matches(const char* name, const std::vector<Found>& found, const std::vector<Wanted>& serial,
             double tolerance = 0) {
    bool is_same = found.size() == serial.size();
    for (std::size_t i = 0; is_same && i < found.size(); ++i) {
        const double wanted = serial[i];
        is_same = std::isinf(wanted)
                      ? found[i] == wanted
                      : std::fabs(found[i] - wanted) <= tolerance * std::fabs(wanted);
        if (!is_same)
            std::printf("%s: number %zu is %g, not %g\n", name, i, 1.0 * found[i], wanted);
    }
    std::printf("%s: %zu numbers %s the serial version\n", name, found.size(),
                is_same ? "match" : "DO NOT match");
    return is_same;
}

}  // namespace examples
