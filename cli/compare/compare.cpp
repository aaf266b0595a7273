#include "cli/compare/compare.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

#include "cli/compare/progress.hpp"
#include "cli/compare/results.hpp"
#include "cli/compare/supervisor.hpp"
#include "cli/output_file.hpp"
#include "cli/printable.hpp"
#include "cli/run.hpp"
#include "runtime/support/text.hpp"
#include "toolkit/process.hpp"

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

/// Statistics slow tiny launches, so they have a round of their own before the timed ones.
constexpr int warm_up_round = 0;
constexpr int counted_round = 1;
constexpr int untimed_rounds = 2;
constexpr std::size_t shown_output_lines = 20;

struct Contender {
    std::string policy;
    Variables variables;
};

std::vector<Contender> checked_contenders(const std::string& list, Variables from_flags) {
    std::vector<Contender> contenders;
    for (const std::string& policy : runtime::split_text(list, ',')) {
        if (policy.empty()) throw std::invalid_argument("--policies: a policy's name is empty");
        from_flags["YOKE_POLICY"] = policy;
        runtime::Settings settings;
        try {
            settings = adopt_settings(from_flags);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(
                fmt::format("--policies, entry {}: {}", contenders.size() + 1, error.what()));
        }
        contenders.push_back({policy, platform_variables(from_flags, settings)});
    }
    return contenders;
}

/// Empty for success.
std::string failure_of(int wait_status) {
    if (WIFSIGNALED(wait_status)) {
        return fmt::format("was ended by signal {} ({})", WTERMSIG(wait_status),
                           strsignal(WTERMSIG(wait_status)));
    }
    const int status = WEXITSTATUS(wait_status);
    return status == 0 ? "" : fmt::format("exited with status {}", status);
}

std::string quoted_output(const std::string& output) {
    if (runtime::trimmed(output).empty()) return "It printed nothing.\n";
    const std::vector<std::string> lines = runtime::split_text(runtime::trimmed(output), '\n');
    const std::size_t first = lines.size() - std::min(lines.size(), shown_output_lines);
    std::string text = first > 0 ? "Its output ends:\n" : "Its output:\n";
    for (std::size_t index = first; index < lines.size(); ++index) {
        text += "  | " + printable_lines(lines[index]) + '\n';
    }
    return text;
}

class Comparison {
public:
    Comparison(std::vector<Contender> contenders, std::span<char*> command, int runs,
               Supervisor& supervisor)
        : contenders_(std::move(contenders)),
          command_(command.begin(), command.end()),
          rounds_(untimed_rounds + runs),
          supervisor_(supervisor),
          progress_(contenders_.size() * rounds_) {
        for (const Contender& contender : contenders_) results_.push_back({contender.policy});
    }

    /// Goes on until all rounds are done, it is interrupted, or the command cannot start.
    void run() {
        for (int round = 0; round < rounds_; ++round) {
            for (std::size_t turn = 0; turn < results_.size(); ++turn) {
                // Each timed round starts one further on, so that none always goes first.
                const std::size_t first = std::max(round - untimed_rounds, 0);
                const std::size_t index = (first + turn) % results_.size();
                if (results_[index].failure.empty()) run_once(index, round);
                if (supervisor_.interruption() != 0 || start_error_ != 0) return;
            }
        }
    }

    const std::vector<PolicyResult>& results() const { return results_; }

    /// Not 0 if the command could not be started.
    int start_error() const { return start_error_; }

private:
    std::string round_name(int round) const {
        if (round < untimed_rounds) return round == warm_up_round ? "warm-up" : "counted run";
        return fmt::format("run {} of {}", round - untimed_rounds + 1, rounds_ - untimed_rounds);
    }

    fs::path stats_folder(std::size_t index, int round) const {
        return scratch_.path() / fmt::format("stats-{}-{}", index, round);
    }

    std::vector<std::string> environment_for(std::size_t index, int round) const {
        Variables variables = contenders_[index].variables;
        if (round < untimed_rounds) {
            fs::create_directory(stats_folder(index, round));
            variables["YOKE_STATS"] = stats_folder(index, round) / "%p.json";
        }
        // What one policy leaves in the cache must neither steer another nor outlast the trial.
        if (const char* chosen = std::getenv("YOKE_CACHE_DIR"); !chosen || *chosen == '\0') {
            variables["YOKE_CACHE_DIR"] = scratch_.path() / fmt::format("cache-{}", index);
        }
        std::vector<std::string> environment = current_environment();
        for (const auto& [name, value] : variables) set_variable(environment, name, value);
        return environment;
    }

    /// Throws std::runtime_error with what was wrong with the run.
    void record(const Run& run, std::size_t index, int round) {
        if (const std::string failure = failure_of(run.wait_status); !failure.empty()) {
            throw std::runtime_error(failure);
        }
        if (round >= untimed_rounds) return results_[index].times_ms.push_back(run.seconds * 1e3);
        const Counts counts = read_counts(stats_folder(index, round));
        if (counts.launches == 0) {
            throw std::runtime_error("launched no kernel on Yoke, or ended without calling exit");
        }
        if (round == counted_round) results_[index].counts = counts;
    }

    void run_once(std::size_t index, int round) {
        PolicyResult& result = results_[index];
        progress_.begin(result.policy + ", " + round_name(round));
        Run run;
        try {
            run = supervisor_.run(command_, environment_for(index, round));
        } catch (const std::system_error& error) {
            start_error_ = error.code().value();
            progress_.end(std::nullopt);
            fmt::print(stderr, "yoke: {}\n", printable(error.what()));
            return;
        }
        if (supervisor_.interruption() != 0) return progress_.end(std::nullopt);
        progress_.end(run.seconds);
        try {
            return record(run, index, round);
        } catch (const std::runtime_error& error) {
            result.failure = fmt::format("{} {}", round_name(round), error.what());
        }
        progress_.drop(rounds_ - round - 1);
        fmt::print(stderr, "yoke: {}: {}. {}", printable(result.policy), printable(result.failure),
                   quoted_output(run.output));
    }

    std::vector<Contender> contenders_;
    std::vector<std::string> command_;
    int rounds_;
    Supervisor& supervisor_;
    ScratchFolder scratch_;
    Progress progress_;
    std::vector<PolicyResult> results_;
    int start_error_ = 0;
};

/// Returns the exit status.
int present(const Comparison& comparison, const std::optional<OutputFile>& csv) {
    const std::vector<PolicyResult>& results = comparison.results();
    if (std::ranges::any_of(results, [](const auto& one) { return one.counts.has_value(); })) {
        // A closed terminal or pipe must not cost the CSV file, so errors are left unchecked.
        std::fputs(results_as_table(results).c_str(), stdout);
        std::fflush(stdout);
        if (csv) csv->write(results_as_csv(results));
    }
    if (comparison.start_error() != 0) return status_for_no_start(comparison.start_error());
    return std::ranges::all_of(results, &std::string::empty, &PolicyResult::failure) ? 0 : 1;
}

}  // namespace

int compare_policies(const CompareRequest& request, std::span<char*> command,
                     const Variables& from_flags) {
    Variables variables = from_flags;
    variables["YOKE_STATS"] = variables["YOKE_TRACE"] = variables["YOKE_POLICY"] = "";
    const runtime::Settings settings = adopt_settings(variables);
    std::vector<Contender> contenders = checked_contenders(request.policies, variables);
    std::optional<OutputFile> csv;
    if (!request.csv_file.empty()) csv.emplace(request.csv_file, "--csv");
    if (!named_hardware_exists(settings)) return usage_status;

    Supervisor supervisor;
    Comparison comparison(std::move(contenders), command, request.runs, supervisor);
    comparison.run();
    if (supervisor.interruption() != 0) {
        std::fputs("yoke: interrupted; only the runs that had ended count\n", stderr);
        // It stays pending until the supervisor goes, after the scratch folder. Dying by it tells
        // a calling script to stop too.
        raise(supervisor.interruption());
    }
    return present(comparison, csv);
}

}  // namespace yoke::cli
