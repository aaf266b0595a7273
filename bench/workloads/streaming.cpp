// Element-wise workloads: each input is read once.

#include <algorithm>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "streaming.cl.inc"
    ;

Steps copy(Job& job) {
    const int n = job.pick(120'000, 8'000'000, 32 << 20);
    const auto in = job.input<float>(n, uniform(-1, 1));
    const auto out = job.output<float>(n);
    return {.run = [=, &job] { job.launch("copy", {n}, {}, in, out); },
            .check = [=] { check_all(out, [&](size_t i) { return in[i]; }); },
            .passes = job.pick(2, 8, 16)};
}

Steps saxpy(Job& job) {
    const int n = job.pick(10'007, 8'000'003, 16 << 20);
    const float a = 0.75F;
    const auto x = job.input<float>(n, uniform(0.5F, 1));
    const auto y = job.in_out<float>(n, uniform(-1, 1));
    const auto check = [=, &job] {
        const double runs = job.runs();
        check_all(y, [&](size_t i) { return near(y[i] + runs * a * x[i], runs * 3e-7); });
    };
    return {.run = [=, &job] { job.launch("saxpy", {n}, {256}, n, a, x, y); },
            .check = check,
            .passes = job.pick(2, 8, 24)};
}

Steps triad(Job& job) {
    const int n = job.pick(9'001, 8'000'003, 32'000'000);
    const float scale = 3;
    const auto b = job.input<float>(n, uniform(-1, 1));
    const auto c = job.input<float>(n, uniform(-1, 1));
    const auto a = job.output<float>(n);
    const auto reference = [=](size_t i) { return near(b[i] + double{scale} * c[i], 1e-6); };
    return {.run = [=, &job] { job.launch("triad", {n}, {256}, a, b, c, scale, n); },
            .check = [=] { check_all(a, reference); },
            .passes = job.pick(2, 6, 12)};
}

Steps blend(Job& job) {
    const int pixels = job.pick(240 * 135, 1920 * 1080, 2560 * 1600);
    const auto top = job.input<float>(4 * pixels, uniform(0, 1));
    const auto bottom = job.input<float>(4 * pixels, uniform(0, 1));
    const auto out = job.output<float>(4 * pixels);
    const auto reference = [=](size_t i) {
        const double alpha = top[i / 4 * 4 + 3];
        return near(std::clamp(alpha * top[i] + (1 - alpha) * bottom[i], 0.1, 0.9), 1e-6);
    };
    return {.run = [=, &job] { job.launch("blend", {pixels}, {}, top, bottom, out); },
            .check = [=] { check_all(out, reference); },
            .passes = job.pick(2, 6, 24)};
}

Steps rgba_to_grey(Job& job) {
    const int width = job.pick(131, 3840, 6000);
    const int height = job.pick(97, 2160, 4000);
    const auto rgba = job.input<uint8_t>(4 * width * height, below(256));
    const auto grey = job.output<uint8_t>(width * height);
    const auto run = [=, &job] {
        job.launch("rgba_to_grey", {width, height}, {32, 8}, rgba, grey, width, height);
    };
    const auto reference = [=](size_t i) {
        return std::round((77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) /
                          256.0);
    };
    return {run, [=] { check_all(grey, reference); }, job.pick(2, 3, 24)};
}

constexpr float rate = 0.02F;
constexpr float volatility = 0.3F;

/// `side` is 1 for a call and -1 for a put.
Expected option_price(double side, double spot, double strike, double years) {
    const auto normal_cdf = [](double d) { return std::erfc(-d / std::sqrt(2.0)) / 2; };
    const double deviation = volatility * std::sqrt(years);
    const double discounted = strike * std::exp(-rate * years);
    const double d1 = std::log(spot / discounted) / deviation + deviation / 2;
    const double d2 = d1 - deviation;
    return {side * (spot * normal_cdf(side * d1) - discounted * normal_cdf(side * d2)), 2e-4};
}

Steps black_scholes(Job& job) {
    const int n = job.pick(5'003, 600'000, 8'000'000);
    const auto spot = job.input<float>(n, uniform(5, 30));
    const auto strike = job.input<float>(n, uniform(1, 100));
    const auto years = job.input<float>(n, uniform(0.25F, 10));
    const auto call = job.output<float>(n);
    const auto put = job.output<float>(n);
    const auto run = [=, &job] {
        job.launch("black_scholes", {n}, {128}, spot, strike, years, call, put, rate, volatility,
                   n);
    };
    const auto check = [=] {
        check_all(call, [&](size_t i) { return option_price(1, spot[i], strike[i], years[i]); });
        check_all(put, [&](size_t i) { return option_price(-1, spot[i], strike[i], years[i]); });
    };
    return {run, check, job.pick(2, 1, 24)};
}

}  // namespace

std::vector<Workload> streaming_workloads() {
    return {{"copy", source, copy, {"copy"}},
            {"saxpy", source, saxpy, {"saxpy"}},
            {"triad", source, triad, {"triad"}},
            {"blend", source, blend, {"blend"}},
            {"rgba_to_grey", source, rgba_to_grey, {"rgba_to_grey"}},
            {"black_scholes", source, black_scholes, {"black_scholes"}}};
}

}  // namespace yoke::bench
