// yoke-tune: what `yoke tune` runs, with Yoke as its platform. It also runs alone, on the first
// device of any platform.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>

#include "blas/tuner/search.hpp"

namespace yoke::blas {
namespace {

using Clock = std::chrono::steady_clock;

struct Request {
    std::vector<std::string> sizes{"2048"};
    std::vector<std::string> precisions{"single", "double"};
    double seconds = 60;
    std::string table = TuningTable::usual_path();
    bool is_verbose = false;
};

struct Job {
    const Member* member;
    Precision precision;
    GemmShape shape;
    std::string title;
};

GemmShape parse_shape(const std::string& text) {
    constexpr double max_elements = 0x1p30;
    std::vector<Index> sizes;
    bool is_valid = !text.ends_with('x');
    for (const std::string& word : CLI::detail::split(text, 'x')) {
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

Owned<cl_command_queue> open_queue() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "there is no OpenCL platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "there is no device");
    cl_int code = CL_SUCCESS;
    const Owned<cl_context> context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
    check(code, "the device cannot be opened");
    Owned<cl_command_queue> queue(clCreateCommandQueue(context.get(), device, 0, &code));
    check(code, "the device cannot be opened");
    return queue;
}

std::vector<Job> jobs_of(const Request& request, const Device& device) {
    std::vector<Job> jobs;
    for (const std::string& name : request.precisions) {
        const auto precision = static_cast<Precision>(std::ranges::find(precision_names, name) -
                                                      precision_names.begin());
        if (device.members(precision).empty()) throw std::runtime_error("no member has " + name);
        for (const Member& member : device.members(precision)) {
            for (const std::string& size : request.sizes) {
                std::string title = member.identity;
                title.append(", ").append(name).append(", ").append(size);
                jobs.push_back({&member, precision, parse_shape(size), title});
            }
        }
    }
    return jobs;
}

double gigaflops(const Job& job, const Timed& timed) {
    const auto [rows, columns, depth, batch] = job.shape;
    return (is_complex(job.precision) ? 8e-9 : 2e-9) * rows * columns * depth * batch /
           timed.seconds;
}

void run_job(cl_command_queue queue, const Request& request, const Job& job,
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
        search(queue, *job.member, job.precision, job.shape, deadline, show);
    std::fputs(clear_line, stderr);
    TuningTable::store(request.table,
                       {job.member->identity, job.precision, job.shape, best.parameters});
    std::printf("%s: %.1f GFLOP/s, against %.1f by default, with %s (%d tried)\n",
                job.title.c_str(), gigaflops(job, best), gigaflops(job, by_default),
                best.parameters.describe().c_str(), tried);
    std::fflush(stdout);
}

void tune(const Request& request) {
    const auto end = Clock::now() + std::chrono::milliseconds(std::llround(request.seconds * 1e3));
    for (const std::string& size : request.sizes) parse_shape(size);
    if (request.table.empty()) throw std::runtime_error("there is no home folder, so give --table");
    // A file that is not a table is refused now, and never replaced.
    TuningTable::read(request.table);
    const Owned<cl_command_queue> queue = open_queue();
    const std::shared_ptr<Device> device = Device::of(queue.get());
    const std::vector<Job> jobs = jobs_of(request, *device);
    for (std::size_t done = 0; done < jobs.size(); ++done) {
        const Clock::time_point now = Clock::now();
        if (done > 0 && now >= end) {
            std::printf("The time ran out before %zu of the searches.\n", jobs.size() - done);
            break;
        }
        std::fprintf(stderr, "[%zu/%zu] %s\n", done + 1, jobs.size(), jobs[done].title.c_str());
        run_job(queue.get(), request, jobs[done],
                now + (end - now) / static_cast<Index>(jobs.size() - done));
    }
    std::printf("The winners are in %s.\n", request.table.c_str());
}

int run(int argc, char** argv) {
    Request request;
    CLI::App app(
        "Search for each member's fastest matrix products, and store them for the BLAS. The "
        "options of yoke run, such as --members, apply too.",
        "yoke tune");
    app.add_option("--sizes", request.sizes, "Each N, MxNxK or MxNxKxBATCH")
        ->delimiter(',')
        ->capture_default_str();
    app.add_option("--precisions", request.precisions)
        ->delimiter(',')
        ->check(
            CLI::IsMember(std::vector<std::string>(precision_names.begin(), precision_names.end())))
        ->capture_default_str();
    app.add_option("--seconds", request.seconds, "The time for all searches together")
        ->check(CLI::Range(0.0, 1e6))
        ->capture_default_str();
    app.add_option("--table", request.table, "Where the winners go [YOKE_TUNING]")
        ->type_name("FILE")
        ->capture_default_str();
    app.add_flag("--verbose", request.is_verbose, "Show every candidate's speed");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    tune(request);
    return 0;
}

}  // namespace
}  // namespace yoke::blas

int main(int argc, char** argv) {
    try {
        return yoke::blas::run(argc, argv);
    } catch (const yoke::blas::Error& error) {
        std::fprintf(stderr, "yoke: %s\n", error.reason.c_str());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "yoke: %s\n", error.what());
    }
    return 2;
}
