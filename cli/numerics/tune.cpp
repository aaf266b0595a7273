#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <sstream>

#include "blas/tuning/search.hpp"
#include "cli/numerics/commands.hpp"
#include "sparse/calibration.hpp"

namespace yoke::cli {
namespace {

using namespace blas;
using Clock = std::chrono::steady_clock;

struct Job {
    const Member* member;
    Precision precision;
    std::optional<GemmShape> shape;  ///< None for the sparse formats.
    std::string title;
};

GemmShape parse_shape(const std::string& text) {
    constexpr double max_elements = 0x1p30;
    std::vector<Index> sizes;
    bool is_valid = !text.ends_with('x');
    std::istringstream words(text);
    for (std::string word; std::getline(words, word, 'x');) {
        Index size = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
        is_valid &= error == std::errc{} && end == word.data() + word.size() && size > 0;
        sizes.push_back(size);
    }
    if (sizes.size() == 1) sizes.assign(3, Index{sizes[0]});
    if (sizes.size() == 3) sizes.push_back(1);
    if (!is_valid || sizes.size() != 4)
        throw std::runtime_error("--sizes: '" + text + "' is not N, MxNxK or MxNxKxBATCH");
    const auto [rows, columns, depth, batch] = GemmShape{sizes[0], sizes[1], sizes[2], sizes[3]};
    if (std::max({1.0 * rows * columns, 1.0 * rows * depth, 1.0 * depth * columns}) * batch >
        max_elements)
        throw std::runtime_error("--sizes: '" + text + "' has a matrix of over 2^30 elements");
    return {rows, columns, depth, batch};
}

std::vector<Job> jobs_of(const TuneRequest& request, const Device& device) {
    const auto wants = [&](const char* library) {
        return std::ranges::count(request.libraries, library) > 0;
    };
    std::vector<Job> jobs;
    for (const std::string& name : request.precisions) {
        const auto precision = static_cast<Precision>(std::ranges::find(precision_names, name) -
                                                      precision_names.begin());
        if (device.members(precision).empty()) throw std::runtime_error("no member has " + name);
        for (const Member& member : device.members(precision)) {
            const std::string title = member.identity + ", " + name + ", ";
            for (const std::string& size : request.sizes) {
                if (wants("blas"))
                    jobs.push_back({&member, precision, parse_shape(size), title + size});
            }
            if (wants("sparse") && precision != Precision::f16)
                jobs.push_back({&member, precision, {}, title + "sparse formats"});
        }
    }
    return jobs;
}

double gigaflops(const Job& job, const Timed& timed) {
    const auto [rows, columns, depth, batch] = *job.shape;
    return (is_complex(job.precision) ? 8e-9 : 2e-9) * rows * columns * depth * batch /
           timed.seconds;
}

void search_gemm(cl_command_queue queue, const TuneRequest& request, const Job& job,
                 Clock::time_point deadline) {
    const bool is_terminal = isatty(STDERR_FILENO) == 1;
    const char* const clear_line = is_terminal ? "\r\033[K" : "";
    int count = 0;
    const auto show = [&](const Timed& timed, const std::string& fault) {
        const std::string name = timed.parameters.describe();
        ++count;
        if (!fault.empty()) {
            std::fprintf(stderr, "%s  dropped %s: %s\n", clear_line, name.c_str(), fault.c_str());
        } else if (request.is_verbose) {
            std::fprintf(stderr, "  %10.1f GFLOP/s  %s\n", gigaflops(job, timed), name.c_str());
        } else if (is_terminal) {
            std::fprintf(stderr, "%s  %d tried", clear_line, count);
        }
    };
    const auto [by_default, best, tried] =
        search(queue, *job.member, job.precision, *job.shape, deadline, show);
    std::fputs(clear_line, stderr);
    TuningTable::store(request.table,
                       {job.member->identity, job.precision, *job.shape, best.parameters});
    std::printf("%s: %.1f GFLOP/s, against %.1f by default, with %s (%d tried)\n",
                job.title.c_str(), gigaflops(job, best), gigaflops(job, by_default),
                best.parameters.describe().c_str(), tried);
    std::fflush(stdout);
}

/// Formats are compared with each other, so it stops only when all have had their turn.
void calibrate_formats(cl_command_queue queue, const TuneRequest& request, const Job& job,
                       Clock::time_point deadline) {
    const std::vector<sparse::CalibrationPoint> points = sparse::calibration_points(*job.member);
    std::size_t done = 0;
    for (; done < points.size() &&
           (done == 0 || done % sparse::calibrated_formats != 0 || Clock::now() < deadline);
         ++done) {
        const sparse::Measurement measured =
            sparse::measure(queue, *job.member, job.precision, points[done]);
        sparse::store_measurement(request.table, measured);
        if (request.is_verbose) {
            std::fprintf(stderr, "  %10.1f GB/s  %s, %ld entries, %ld a row\n",
                         1e-9 * measured.workload.bytes / measured.seconds,
                         sparse::format_names[static_cast<std::size_t>(measured.format)].data(),
                         measured.entries, measured.row_length);
        } else if (isatty(STDERR_FILENO) == 1) {
            std::fprintf(stderr, "  %zu of %zu\r", done + 1, points.size());
        }
    }
    std::printf("%s: %zu of %zu products were timed\n", job.title.c_str(), done, points.size());
    std::fflush(stdout);
}

}  // namespace

void tune(const TuneRequest& request) {
    const auto end = Clock::now() + std::chrono::milliseconds(std::llround(request.seconds * 1e3));
    for (const std::string& size : request.sizes) parse_shape(size);
    if (request.table.empty()) throw std::runtime_error("there is no home folder, so give --table");
    // A file that is not a table is refused now, and never replaced.
    TuningTable::read(request.table);
    sparse::read_measurements(request.table);
    const Owned<cl_command_queue> queue = open_queue();
    const std::shared_ptr<Device> device = Device::of(queue.get());
    const std::vector<Job> jobs = jobs_of(request, *device);
    for (std::size_t done = 0; done < jobs.size(); ++done) {
        const Clock::time_point now = Clock::now();
        if (done > 0 && now >= end) {
            std::printf("The time ran out before %zu of the steps.\n", jobs.size() - done);
            break;
        }
        const Job& job = jobs[done];
        std::fprintf(stderr, "[%zu/%zu] %s\n", done + 1, jobs.size(), job.title.c_str());
        (job.shape ? search_gemm : calibrate_formats)(
            queue.get(), request, job, now + (end - now) / static_cast<Index>(jobs.size() - done));
    }
    std::printf("The results are in %s.\n", request.table.c_str());
}

}  // namespace yoke::cli
