#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/cache.hpp"
#include "cli/compare/compare.hpp"
#include "cli/devices.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/environment.hpp"
#include "cli/explain.hpp"
#include "cli/printable.hpp"
#include "cli/report/report.hpp"
#include "cli/run.hpp"
#include "cli/simulate/simulate.hpp"

namespace yoke::cli {
namespace {

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Variables& from_flags) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.set_version_flag("--version", app.version());
    for (const runtime::SettingDeclaration& setting : runtime::setting_declarations()) {
        const auto keep = [&](const std::string& value) { from_flags[setting.variable] = value; };
        const std::string help = fmt::format("{} [{}]", setting.help, setting.variable);
        if (setting.value_name) {
            command.add_option_function<std::string>(setting.flag, keep, help)
                ->type_name(setting.value_name);
        } else {
            command.add_flag_callback(
                setting.flag, [keep] { keep("1"); }, help);
        }
    }
    return command;
}

void add_explain_options(CLI::App& command, ExplainRequest& request) {
    command.add_option("FILE", request.file, "OpenCL C source")->required();
    command.add_option("--options", request.build_options, "Build options, as for clBuildProgram");
    command.add_option("--global", request.global_size, "The global size, as X[,Y[,Z]]")
        ->delimiter(',')
        ->expected(1, 3)
        ->allow_extra_args(false);
    command.add_option("--local", request.local_size, "The local size, as X[,Y[,Z]]")
        ->delimiter(',')
        ->expected(1, 3)
        ->allow_extra_args(false);
    command
        .add_option("--arg", request.values,
                    "NAME=INTEGER for a scalar argument. Default: the global size's X")
        ->allow_extra_args(false);
}

void add_compare_options(CLI::App& command, CompareRequest& request) {
    for (const char* own : {"--policy", "--stats", "--trace"}) {
        command.remove_option(command.get_option(own));
    }
    command
        .add_option("--policies", request.policies, "The policies, each as for yoke run --policy")
        ->type_name("A,B,...")
        ->required();
    command.add_option("--runs", request.runs, "Timed runs under each policy")
        ->check(CLI::Range(1, 10'000))
        ->capture_default_str();
    command.add_option("--csv", request.csv_file, "Write the results to FILE too")
        ->type_name("FILE");
    command.footer("The program comes last: yoke compare [OPTIONS] -- COMMAND [ARGUMENTS...]");
}

CLI::App& add_report_command(CLI::App& app, ReportRequest& request) {
    CLI::App& command =
        *app.add_subcommand("report", "Sum up a trace, and draw it as an HTML page");
    command.set_version_flag("--version", app.version());
    command.add_option("TRACE", request.trace_file, "A file from yoke run --trace")->required();
    command
        .add_option("--html", request.html_file, "The page. Default: TRACE with the ending .html")
        ->type_name("FILE");
    return command;
}

CLI::App& add_simulate_command(CLI::App& app, SimulateRequest& request) {
    CLI::App& command = *app.add_subcommand(
        "simulate", "Replay a trace under another policy, or on another machine");
    command.set_version_flag("--version", app.version());
    command.add_option("TRACE", request.trace_file, "A file from yoke run --trace")->required();
    command.add_option("--policy", request.policy, "As for yoke run. Default: the recorded one")
        ->type_name("NAME");
    command
        .add_option("--members", request.members,
                    "As for yoke run, but naming the trace's members, and with the keys count=N "
                    "and fast=FACTOR too. Default: the recorded ones")
        ->type_name("LIST");
    command.add_flag("--warm", request.is_warm, "Let auto learn from one replay first");
    command.add_flag("--json", request.as_json, "Print JSON");
    return command;
}

/// These are clients of the platform, and read their own options.
void add_numerical_commands(CLI::App& app, Variables& from_flags) {
    for (const auto& [name, help] :
         {std::pair{"spmv", "Multiply by a sparse matrix, and say how it was stored and why"},
          {"solve", "Solve a sparse system by iteration"},
          {"tune", "Measure each member for the BLAS and sparse libraries"}}) {
        add_command(app, name, help, from_flags).allow_extras()->set_help_flag();
    }
}

int run_numerical_command(const CLI::App& chosen, const Variables& from_flags) {
    std::vector<std::string> words = chosen.remaining();
    words.insert(words.begin(), {helpers_folder() / "yoke-numerics", chosen.get_name()});
    std::vector<char*> command(words.size() + 1);
    std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
    return run_command({command.data(), words.size()}, from_flags);
}

int run_yoke(std::span<char*> arguments) {
    CLI::App app("Yoke shows a machine's CPUs and GPUs to OpenCL programs as one device.", "yoke");
    app.set_version_flag("--version", "yoke " YOKE_VERSION);
    app.require_subcommand(0, 1);

    Variables from_flags;
    CLI::App& run =
        add_command(app, "run", "Run a program with Yoke as its only OpenCL platform", from_flags);
    run.footer("The program comes last: yoke run [OPTIONS] -- COMMAND [ARGUMENTS...]");
    CLI::App& profile = add_command(
        app, "profile", "Run a program, and record its members' speeds for --policy profile",
        from_flags);
    std::string profile_file = runtime::default_profile_file;
    profile.add_option("-o,--output", profile_file, "The profile to write")
        ->type_name("FILE")
        ->capture_default_str();
    profile.remove_option(profile.get_option("--policy"));
    CLI::App& env =
        add_command(app, "env", "Print the same set-up as shell export lines", from_flags);
    CLI::App& devices =
        add_command(app, "devices", "List the devices found, and which are members", from_flags);
    CLI::App& cache = add_command(app, "cache", "Show the cache, or empty it", from_flags);
    std::string cache_action;
    cache.add_option("ACTION", cache_action, "clear removes every entry")
        ->check(CLI::IsMember({"clear"}));
    CLI::App& doctor = add_command(
        app, "doctor", "Test and time every driver, and say what is wrong and how to mend it",
        from_flags);
    bool as_json = false;
    for (CLI::App* command : {&devices, &cache, &doctor})
        command->add_flag("--json", as_json, "Print JSON");

    CLI::App& explanation = add_command(
        app, "explain",
        "Show each kernel's footprints, whether it splits, and how it is compiled for the CPU",
        from_flags);
    ExplainRequest request;
    add_explain_options(explanation, request);

    CLI::App& comparison =
        add_command(app, "compare", "Time a program under several policies", from_flags);
    CompareRequest compare_request;
    add_compare_options(comparison, compare_request);

    ReportRequest report_request;
    const CLI::App& reporting = add_report_command(app, report_request);

    SimulateRequest simulate_request;
    const CLI::App& simulation = add_simulate_command(app, simulate_request);

    add_numerical_commands(app, from_flags);

    // What follows "--" is the program's, and must reach it untouched.
    const auto separator = std::find(arguments.begin(), arguments.end(), std::string_view("--"));
    try {
        app.parse(static_cast<int>(separator - arguments.begin()), arguments.data());
    } catch (const CLI::ExtrasError& error) {
        const char* hint = run.parsed() || profile.parsed() ||
                                   (comparison.parsed() && separator == arguments.end())
                               ? "Put -- before the command."
                               : "Run with --help for the choices.";
        fmt::print(stderr, "yoke: {}\n{}\n", error.what(), hint);
        return usage_status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usage_status;
    }

    if (profile.parsed()) from_flags["YOKE_POLICY"] = "adaptive:record=" + profile_file;
    if (run.parsed() || profile.parsed() || comparison.parsed()) {
        if (arguments.end() - separator < 2) {
            throw std::invalid_argument(
                fmt::format("there is nothing to run; write yoke {} [OPTIONS] -- COMMAND",
                            app.get_subcommands().front()->get_name()));
        }
        const std::span<char*> command(separator + 1, arguments.end());
        return comparison.parsed() ? compare_policies(compare_request, command, from_flags)
                                   : run_command(command, from_flags);
    }
    if (separator != arguments.end())
        throw std::invalid_argument(
            "only 'yoke run', 'yoke profile' and 'yoke compare' take a command");
    for (const CLI::App* chosen : app.get_subcommands()) {
        if (chosen->get_allow_extras()) return run_numerical_command(*chosen, from_flags);
    }
    if (env.parsed()) {
        fmt::print("{}",
                   as_shell_exports(platform_variables(from_flags, adopt_settings(from_flags))));
    } else if (explanation.parsed()) {
        explain(request, adopt_settings(from_flags));
    } else if (reporting.parsed()) {
        report(report_request);
    } else if (simulation.parsed()) {
        simulate(simulate_request);
    } else if (devices.parsed()) {
        list_devices(adopt_settings(from_flags), as_json);
    } else if (doctor.parsed()) {
        return run_doctor(adopt_settings(from_flags), as_json) ? 0 : 1;
    } else if (cache_action == "clear") {
        clear_cache(adopt_settings(from_flags).cache);
    } else if (cache.parsed()) {
        show_cache(adopt_settings(from_flags).cache, as_json);
    } else {
        fmt::print(stderr, "{}", app.help());
        return usage_status;
    }
    return 0;
}

}  // namespace
}  // namespace yoke::cli

int main(int argc, char** argv) {
    try {
        return yoke::cli::run_yoke({argv, static_cast<std::size_t>(argc)});
    } catch (const std::exception& error) {
        fmt::print(stderr, "yoke: {}\n", yoke::cli::printable_lines(error.what()));
        return yoke::cli::usage_status;
    }
}
