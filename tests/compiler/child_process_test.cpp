#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "compiler/client/protocol.hpp"
#include "tests/compiler/compiler_fixture.hpp"

namespace yoke::compiler {
namespace {

class ChildProcess : public CompilerTest {};

/// Far more than a socket's buffer holds.
std::string large_source() {
    return "constant char text[] = \"" + std::string(2 << 20, 'x') + "\";";
}

TEST_F(ChildProcess, MissingCompilerFailsTheBuildAndIsNamed) {
    executable = folder / "absent";
    EXPECT_THAT(failure_log(plain_kernel), HasSubstr("absent: No such file"));
}

TEST_F(ChildProcess, CrashFailsTheBuildWithTheSignalAndLastWords) {
    use_script("echo 'last words' >&2; kill -KILL $$");
    EXPECT_THAT(failure_log(plain_kernel),
                testing::AllOf(HasSubstr("crashed with signal 9"), HasSubstr("last words")));
}

TEST_F(ChildProcess, CompilerThatQuitsWithoutReadingRaisesNoSigpipe) {
    use_script("exit 0");
    EXPECT_THAT(failure_log(large_source()), HasSubstr("before it answered"));
}

TEST_F(ChildProcess, ReplyOfNonsenseFailsTheBuild) {
    use_script("echo 'not a frame at all' >&0");
    EXPECT_THAT(failure_log(plain_kernel), HasSubstr("before it answered"));
}

TEST_F(ChildProcess, DeathIsNoticedWhileAnotherProcessHoldsTheSocket) {
    use_script("exec 3<&0; cat <&3 >/dev/null & exit 5");
    EXPECT_THAT(failure_log(plain_kernel), HasSubstr("status 5"));
}

TEST_F(ChildProcess, LargeSourceAndMuchPrintingDoNotStall) {
    use_script("head -c 1000000 /dev/zero >&2; exec \"$real\" \"$@\"");
    EXPECT_THAT(built(large_source()).whole_source.size(), testing::Gt(2U << 20));
}

TEST_F(ChildProcess, SourcePastTheLimitIsRefused) {
    EXPECT_THAT(failure_log(std::string(max_source_bytes + 1, ' ')), HasSubstr("limit of 64 MiB"));
}

TEST_F(ChildProcess, LeavesNoZombie) {
    built(plain_kernel);
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(ChildProcess, WorksWhenTheApplicationIgnoresSigchld) {
    const auto previous = std::signal(SIGCHLD, SIG_IGN);
    built(plain_kernel);
    use_script("exit 1");
    EXPECT_THAT(failure_log(plain_kernel), HasSubstr("ended before it answered"));
    std::signal(SIGCHLD, previous);
}

TEST_F(ChildProcess, WorksWhenTheApplicationClosedItsStandardStreams) {
    std::array<int, 3> saved{};
    for (int stream = 0; stream < 3; ++stream) saved[stream] = fcntl(stream, F_DUPFD_CLOEXEC, 3);
    for (int stream = 0; stream < 3; ++stream) close(stream);
    const CompiledProgram program = build(plain_kernel);
    for (int stream = 0; stream < 3; ++stream) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    EXPECT_EQ(program.outcome, BuildOutcome::built) << program.log;
}

TEST_F(ChildProcess, InheritsNoPreloadDescriptorOrSignalMask) {
    use_script(
        "echo \"preload=[$LD_PRELOAD]\"; ls -l /proc/$$/fd; exec grep SigBlk /proc/self/status");
    const std::ofstream held("held-open");
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    setenv("LD_PRELOAD", "libm.so.6", 1);
    const std::string log = failure_log(plain_kernel);
    unsetenv("LD_PRELOAD");
    pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
    EXPECT_THAT(log, HasSubstr("preload=[]"));
    EXPECT_THAT(log, HasSubstr("SigBlk:\t0000000000000000"));
    EXPECT_THAT(log, Not(HasSubstr("held-open")));
}

}  // namespace
}  // namespace yoke::compiler
