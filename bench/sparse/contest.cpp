#include "bench/sparse/contest.hpp"

#include <algorithm>

#include "bench/sparse/yoke_contender.hpp"

namespace yoke::bench::spmv {
namespace {

using sparse::Format;

/// A format of so many times CSR's size cannot win a race for bandwidth.
constexpr double hopeless_growth = 6;
/// Formats are timed and released whenever they hold this much together.
constexpr size_t heat_bytes = size_t{4} << 30;

class Contest {
public:
    Contest(const Device& device, const Settings& settings, const Problem& problem)
        : device_(device), settings_(settings), problem_(problem), product_(problem.product()) {}

    Result hold(const std::vector<Peer>& peers, const Statistics& statistics) {
        attempt("auto", [&] {
            enter_automatic();
            for (const Peer& peer : peers) attempt(peer.name, [&] { enter_peer(peer); });
            run_heat();
            if (settings_.times_formats) race_formats(statistics);
        });
        return result_;
    }

private:
    struct Entrant {
        std::unique_ptr<Contender> contender;
        Times* times;
        std::string key;
    };

    void attempt(const std::string& name, const auto& body) {
        try {
            body();
        } catch (const std::exception& error) {
            result_.failures.push_back(name + ": " + error.what());
        }
    }

    void check(Contender& contender) const {
        if (const auto mistake = problem_.find_mistake(contender))
            throw std::runtime_error(*mistake);
    }

    /// The first product starts from a stale y, and the check after timing sees a repeated one.
    void qualify(Contender& contender) const {
        contender.run(1);
        check(contender);
    }

    void enter_automatic() {
        Conversion conversion = measure_conversion(device_, product_);
        result_.conversion_products = conversion.seconds / problem_.serial_seconds();
        result_.conversion_memory = static_cast<double>(conversion.extra_bytes) / csr_bytes();
        automatic_.emplace(device_, product_, Format::automatic, std::move(conversion.matrix));
        result_.cocktail = automatic_->cocktail();
        qualify(*automatic_);
    }

    void enter_peer(const Peer& peer) {
        wait_for_idle_threads();  // A peer may tune itself by timing.
        for (auto& contender : peer.prepare(product_)) {
            attempt(contender->name(), [&] {
                qualify(*contender);
                heat_.push_back({std::move(contender), &result_.peers, peer.name});
            });
        }
    }

    void race_formats(const Statistics& statistics) {
        for (size_t i = 1; i < sparse::format_names.size(); ++i) {
            const std::string name(sparse::format_names[i]);
            const auto format = static_cast<Format>(i);
            if (is_too_padded(format, statistics)) {
                result_.notes.push_back(name + " skipped");
                continue;
            }
            attempt(name, [&] { enter_format(format, name); });
            if (held_bytes_ >= heat_bytes) run_heat();
        }
        if (!heat_.empty()) run_heat();
    }

    /// Judged before converting, since ELL of a power law would take terabytes.
    bool is_too_padded(Format format, const Statistics& statistics) const {
        int64_t width = 0;
        if (format == Format::dia || format == Format::bdia) width = statistics.diagonals;
        if (format == Format::ell || format == Format::bell) width = statistics.longest_row;
        const auto bytes = static_cast<double>(width * product_.y_bytes());
        return bytes > std::max(hopeless_growth * csr_bytes(), settings_.padded_limit_gb * 1e9);
    }

    void enter_format(Format format, const std::string& name) {
        std::unique_ptr<YokeContender> contender;
        try {
            contender = std::make_unique<YokeContender>(device_, product_, format,
                                                        convert(device_, product_, format));
        } catch (const sparse::Error& error) {
            if (error.problem == sparse::Error::Problem::opencl) throw;
            result_.notes.push_back(name + " refused (" + error.reason + ")");
            return;
        }
        qualify(*contender);
        if (static_cast<double>(contender->stored_bytes()) > hopeless_growth * csr_bytes()) {
            contender->run(1);  // The check may have moved y to the host.
            result_.formats[name] = seconds_of([&] { contender->run(1); });
            result_.notes.push_back(name + " timed once");
            return;
        }
        held_bytes_ += contender->stored_bytes();
        heat_.push_back({std::move(contender), &result_.formats, name});
    }

    /// The automatic choice runs in every heat. Later heats are scaled to its first time, so that
    /// each ratio comes from contenders that alternated.
    void run_heat() {
        std::vector<Contender*> contenders{&*automatic_};
        for (const Entrant& entrant : heat_) contenders.push_back(entrant.contender.get());
        const std::vector<double> seconds = time_in_turns(contenders, settings_.schedule);
        check(*automatic_);
        if (result_.seconds == 0) result_.seconds = seconds[0];
        for (size_t i = 0; i < heat_.size(); ++i) {
            const Entrant& entrant = heat_[i];
            attempt(entrant.contender->name(), [&] {
                check(*entrant.contender);
                const double scaled = seconds[i + 1] * result_.seconds / seconds[0];
                double& best = entrant.times->try_emplace(entrant.key, scaled).first->second;
                best = std::min(best, scaled);
            });
        }
        heat_.clear();
        held_bytes_ = 0;
    }

    double csr_bytes() const { return static_cast<double>(product_.csr_bytes()); }

    const Device& device_;
    const Settings& settings_;
    const Problem& problem_;
    const Product& product_;
    Result result_;
    std::optional<YokeContender> automatic_;
    std::vector<Entrant> heat_;
    size_t held_bytes_ = 0;
};

}  // namespace

Result hold_contest(const Device& device, const std::vector<Peer>& peers, const Settings& settings,
                    const Problem& problem, const Statistics& statistics) {
    return Contest(device, settings, problem).hold(peers, statistics);
}

}  // namespace yoke::bench::spmv
