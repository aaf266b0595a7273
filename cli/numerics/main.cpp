// yoke-numerics: what `yoke tune`, `yoke spmv` and `yoke solve` run, with Yoke as its platform. It
// also runs alone, on any platform.

#include <CLI/CLI.hpp>

#include "blas/device/precision.hpp"
#include "cli/numerics/commands.hpp"
#include "cli/printable.hpp"

namespace yoke::cli {
namespace {

CLI::IsMember one_of(std::span<const std::string_view> names) {
    return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()), CLI::ignore_case);
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.footer("The options of yoke run, such as --members, apply too.");
    command.option_defaults()->always_capture_default();
    return command;
}

CLI::App& add_tune(CLI::App& app, TuneRequest& request) {
    CLI::App& command =
        add_command(app, "tune",
                    "Measure each member, and store what the BLAS and sparse libraries should use");
    command.add_option("--only", request.libraries, "The libraries to tune")
        ->delimiter(',')
        ->check(CLI::IsMember({"blas", "sparse"}));
    command.add_option("--sizes", request.sizes, "Of dense products, each N, MxNxK or MxNxKxBATCH")
        ->delimiter(',');
    command.add_option("--precisions", request.precisions)
        ->delimiter(',')
        ->transform(one_of(blas::precision_names));
    command.add_option("--seconds", request.seconds, "The time for everything together")
        ->check(CLI::Range(0.0, 1e6));
    command.add_option("--table", request.table, "Where the results go [YOKE_TUNING]")
        ->type_name("FILE");
    command.add_flag("--verbose", request.is_verbose, "Show every measurement");
    return command;
}

void add_matrix_options(CLI::App& command, MatrixRequest& request, const char* vector_flag) {
    command
        .add_option("FILE", request.file,
                    "A Matrix Market file, its .gz, or the collection's .tar.gz")
        ->required();
    command.add_option("--format", request.format)->transform(one_of(sparse::format_names));
    command.add_option("--block", request.block, "A blocked format's shape, such as 3x3")
        ->type_name("RxC");
    command.add_option("--precision", request.precision, "Complex data makes it complex")
        ->transform(one_of(std::span(blas::precision_names).subspan(1)));
    command.add_option(vector_flag, request.vector_file, "A Matrix Market array. Default: ones")
        ->type_name("FILE");
    command
        .add_option("-o,--output", request.output_file, "For the result, as a Matrix Market array")
        ->type_name("FILE");
}

CLI::App& add_spmv(CLI::App& app, SpmvRequest& request) {
    CLI::App& command =
        add_command(app, "spmv", "Multiply by a sparse matrix, and say how it was stored and why");
    add_matrix_options(command, request, "--x");
    command.add_flag("--transpose", request.transposes, "Multiply by its transpose");
    command
        .add_option("--products", request.products,
                    "How many products the format should repay its conversion in")
        ->check(CLI::NonNegativeNumber);
    command.add_flag("--all-formats", request.compares_formats, "Time every format too");
    command.add_option("--plot", request.plot_file, "Draw the pattern, coloured by format")
        ->type_name("FILE.svg");
    return command;
}

void add_solve(CLI::App& app, SolveRequest& request) {
    CLI::App& command = add_command(app, "solve", "Solve a sparse system by iteration");
    add_matrix_options(command, request, "--b");
    command
        .add_option("--method", request.method,
                    "auto takes CG for a symmetric or Hermitian file with a positive diagonal")
        ->transform(CLI::IsMember({"auto", "cg", "bicgstab"}, CLI::ignore_case));
    command.add_flag("--no-jacobi", request.has_no_preconditioner, "Use no preconditioner");
    command
        .add_option("--tolerance", request.tolerance,
                    "Of the residual, as a part of b. Default: 1e-8, or 1e-4 in single")
        ->check(CLI::NonNegativeNumber);
    command.add_option("--max-iterations", request.max_iterations)->check(CLI::NonNegativeNumber);
}

int run(int argc, char** argv) {
    CLI::App app("Yoke's numerical commands.", "yoke");
    app.require_subcommand(1);
    TuneRequest tune_request;
    SpmvRequest spmv_request;
    SolveRequest solve_request;
    const CLI::App& tuning = add_tune(app, tune_request);
    const CLI::App& product = add_spmv(app, spmv_request);
    add_solve(app, solve_request);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (tuning.parsed()) {
        tune(tune_request);
    } else if (product.parsed()) {
        spmv(spmv_request);
    } else if (!solve(solve_request)) {
        return 1;
    }
    return 0;
}

}  // namespace

blas::Owned<cl_command_queue> open_queue() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    blas::check(clGetPlatformIDs(1, &platform, nullptr), "there is no OpenCL platform");
    blas::check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr),
                "there is no device");
    cl_int code = CL_SUCCESS;
    const blas::Owned<cl_context> context(
        clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
    blas::check(code, "the device cannot be opened");
    return blas::make_queue(context.get(), device);
}

}  // namespace yoke::cli

int main(int argc, char** argv) {
    std::string cause;
    try {
        return yoke::cli::run(argc, argv);
    } catch (const yoke::blas::Error& error) {
        cause = error.routine.empty() ? error.reason : error.what();
    } catch (const std::bad_alloc&) {
        cause = "there is not enough memory";
    } catch (const std::exception& error) {
        cause = error.what();
    }
    std::fprintf(stderr, "yoke: %s\n", yoke::cli::printable_lines(cause).c_str());
    return 2;
}
