#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "compiler/client/compiler_client.hpp"

namespace yoke::compiler {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline const std::string plain_kernel = "kernel void k(global int* a) { a[get_global_id(0)] = 1; }";

/// Runs each test in an empty working folder, with the real compiler and a cache of its own.
class CompilerTest : public testing::Test {
protected:
    void SetUp() override {
        std::string name = fs::temp_directory_path() / "yoke-compiler-test-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        folder = name;
        fs::current_path(folder);
    }

    void TearDown() override {
        fs::current_path(first_folder_);
        fs::remove_all(folder);
    }

    CompilerClient client() const { return {executable, {folder / "cache"}, dialect}; }

    CompiledProgram build(const std::string& source, const std::string& options = "") const {
        return client().build(source, options);
    }

    CompiledProgram built(const std::string& source, const std::string& options = "") const {
        CompiledProgram program = build(source, options);
        EXPECT_EQ(program.outcome, BuildOutcome::built) << program.log;
        return program;
    }

    std::string failure_log(const std::string& source, const std::string& options = "") const {
        const CompiledProgram program = build(source, options);
        EXPECT_EQ(program.outcome, BuildOutcome::failed) << source.substr(0, 200);
        return program.log;
    }

    /// The whole source of a program that must build, without white space.
    std::string resolved(const std::string& source, const std::string& options = "") const {
        std::string text = built(source, options).whole_source;
        std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
        return text;
    }

    void write_file(const fs::path& path, const std::string& text) const {
        fs::create_directories((folder / path).parent_path());
        std::ofstream(folder / path) << text;
    }

    /// Puts a shell script in the compiler's place. It finds the real one in `$real`.
    void use_script(const std::string& commands) {
        write_file("script", "#!/bin/sh\nreal='" YOKE_COMPILE "'\n" + commands + '\n');
        executable = folder / "script";
        fs::permissions(executable, fs::perms::owner_all);
    }

    fs::path folder;
    fs::path executable = YOKE_COMPILE;
    DeviceDialect dialect{{"cl_khr_fp64", "__opencl_c_fp64", "__opencl_c_images"}};

private:
    fs::path first_folder_ = fs::current_path();
};

}  // namespace yoke::compiler
