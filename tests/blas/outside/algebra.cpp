#include <cstdio>
#include <yoke/algebra.hpp>

int main() {
    const yoke::algebra::Vector<int> x({1, 2, 3});
    std::printf("%d\n", sum(x * x).value());
}
