#include "support/Fixture.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

using testing::HasSubstr;
using testing::Not;

namespace unspill::test {
namespace {

namespace fs = std::filesystem;

const std::string loadPlugin = "--load=" + (binaryDir / "lib/libunspill-tidy.so").string();

class Plugin : public testing::Test {
protected:
  Plugin() { scratch.write("k.cl", kernel); }

  Exit tidy(const std::string &checks, const std::vector<std::string> &arguments = {"k.cl", "--"}) {
    std::vector<std::string> command = {"clang-tidy-22", loadPlugin, "--checks=-*," + checks};
    llvm::append_range(command, arguments);
    return scratch.run(command);
  }

  const std::string kernel = "kernel void k(global int *x) {\n  int w[2] = {x[0], x[1]};\n"
                             "  x[0] = w[1] * w[0];\n}\n";
  const std::string bothRules = "force: true\nwork-group-size: 64\n";
  Scratch scratch;
};

TEST_F(Plugin, HasACheckForEachRule) {
  const Exit exit = tidy("unspill-*", {"--list-checks"});
  for (const RuleDescription &rule : builtinRules())
    EXPECT_THAT(exit.out, HasSubstr("unspill-" + std::string(rule.name) + "\n"));
}

TEST_F(Plugin, ASubsetOfChecksEqualsOnly) {
  scratch.write(".unspill.yaml", bothRules);
  for (const std::string rule : {"scalarize-array", "work-group-size"}) {
    scratch.write("k.cl", kernel);
    EXPECT_THAT(tidy("unspill-" + rule, {"--fix", "k.cl", "--"}).out,
                HasSubstr("[unspill-" + rule + "]"));
    EXPECT_EQ(scratch.read("k.cl"), fix(kernel, bothRules + "only: " + rule));
    EXPECT_NE(scratch.read("k.cl"), fix(kernel, bothRules));
  }
}

TEST_F(Plugin, TakesSettingsFromCheckOptions) {
  EXPECT_EQ(tidy("unspill-*").out, "");
  scratch.write(".clang-tidy", "CheckOptions:\n  unspill.force: true\n"
                               "  unspill-work-group-size.work-group-size: 8,4\n");
  tidy("unspill-*", {"--fix", "k.cl", "--"});
  EXPECT_EQ(scratch.read("k.cl"), fix(kernel, "force: true\nwork-group-size: [8, 4]"));
  EXPECT_THAT(tidy("unspill-*", {"--dump-config"}).out,
              HasSubstr("unspill-work-group-size.work-group-size"));
}

TEST_F(Plugin, ReportsABadOptionOrRulesFile) {
  scratch.write(".clang-tidy", "CheckOptions: {unspill.forse: true}");
  EXPECT_THAT(tidy("unspill-*").out, HasSubstr("did you mean 'force'?"));
  scratch.write(".unspill.yaml", "\nform: round\n");
  const Exit exit = tidy("unspill-*");
  EXPECT_NE(exit.status, 0);
  EXPECT_THAT(exit.out, HasSubstr(".unspill.yaml:2:7: "));
}

TEST_F(Plugin, HonoursSuppressionAndExclude) {
  scratch.write(".unspill.yaml", bothRules + "exclude: other.cl");
  scratch.write("other.cl", kernel);
  scratch.write("k.cl", "// NO"
                        "LINTNEXTLINE(unspill-work-group-size)\n" +
                            kernel);
  const Exit exit = tidy("unspill-*", {"k.cl", "other.cl", "--"});
  EXPECT_THAT(exit.out, HasSubstr("k.cl:3:7: warning: "));
  EXPECT_THAT(exit.out, Not(HasSubstr("[unspill-work-group-size]")));
  EXPECT_THAT(exit.out, Not(HasSubstr("other.cl")));
}

TEST_F(Plugin, RunsUsersRulesOnRawStrings) {
  scratch.write(".unspill.yaml", "extends: " + (sourceDir / "rules/examples/square.yaml").string());
  scratch.write("host.cpp", "auto s = R\"(kernel void k(float a) { a = pow(a, 2); })\";\n");
  EXPECT_EQ(tidy("unspill-*,-unspill-square", {"host.cpp", "--"}).out, "");
  EXPECT_THAT(tidy("unspill-custom-rules", {"host.cpp", "--"}).out,
              HasSubstr("[unspill-custom-rules]"));
  EXPECT_THAT(tidy("unspill-*", {"--fix", "host.cpp", "--"}).out, HasSubstr("[unspill-square]"));
  EXPECT_THAT(scratch.read("host.cpp"), HasSubstr("a = a * a;"));
}

TEST_F(Plugin, RefusesAFixThatWouldLoseAComma) {
  scratch.write(".unspill.yaml", "extends: " + (sourceDir / "rules/examples/square.yaml").string());
  const std::string source = "#define SAME(x, more) x more\n"
                             "kernel void k(float a) { a = pow(a, 2) + SAME(a,); }\n";
  scratch.write("k.cl", source);
  EXPECT_THAT(tidy("unspill-*", {"--fix", "k.cl", "--"}).out, HasSubstr("empty macro argument"));
  EXPECT_EQ(scratch.read("k.cl"), source);
}

TEST_F(Plugin, RefusesAFixThatYamlCannotCarry) {
  scratch.write(".unspill.yaml", R"yaml(custom-rules:
    {name: twice, message: m, match: 'unaryOperator(hasUnaryOperand(expr().bind("x")))', replace: '0 - ${x}'})yaml");
  scratch.write("k.cl", "int f(int a) { return 1 + -(a /* \xE9 */); }\n");
  EXPECT_THAT(tidy("unspill-*", {"--fix", "k.cl", "--"}).out, HasSubstr("YAML cannot carry"));
  EXPECT_THAT(scratch.read("k.cl"), HasSubstr("1 + -(a /* \xE9 */)"));
}

/// A copy of every case, workload and sample, with a compilation database from their `// flags:`.
class Kernels : public Scratch {
public:
  explicit Kernels(const std::string &rules) {
    write(".unspill.yaml", rules);
    llvm::json::Array commands;
    for (const char *folder : {"test/cases", "bench/workloads", "samples"})
      for (const fs::path &path : fs::recursive_directory_iterator(sourceDir / folder)) {
        const std::string name = path.lexically_relative(sourceDir);
        if ((path.extension() != ".cl" && path.extension() != ".h") || path.stem() == "reference" ||
            path.stem() == "pragma" || path.stem() == "after")
          continue;
        const std::string bytes = readFile(path);
        write(name, bytes);
        if (path.extension() == ".h")
          continue;
        names.push_back(name);
        const llvm::StringRef flags =
            llvm::StringRef(bytes).split("// flags:").second.split('\n').first;
        commands.push_back(
            llvm::json::Object{{"directory", this->path().string()},
                               {"file", name},
                               {"command", "clang " + flags.trim().str() + " -c " + name}});
      }
    write("compile_commands.json",
          llvm::formatv("{0}", llvm::json::Value(std::move(commands))).str());
    fs::create_directory(path() / "fixes");
  }

  Exit runOnAll(std::vector<std::string> command) const {
    llvm::append_range(command, names);
    return run(command);
  }

  std::vector<std::string> names;
};

class EveryRoute : public testing::TestWithParam<const char *> {};

TEST_P(EveryRoute, WritesTheSameBytes) {
  const Kernels fixed(GetParam()), patched(GetParam()), exported(GetParam());
  const Kernels tidied(GetParam()), tidyExported(GetParam());
  ASSERT_EQ(fixed.runOnAll({unspillPath, "fix", "--quiet"}).status, 0);

  patched.write("patch", patched.runOnAll({unspillPath, "diff"}).out);
  ASSERT_EQ(patched.run({"git", "apply", "patch"}).status, 0);

  const Exit check = exported.runOnAll({unspillPath, "check", "--export-fixes", "fixes/all.yaml"});
  ASSERT_EQ(exported.run({"clang-apply-replacements-22", "fixes"}).status, 0);

  const std::vector<std::string> tidy = {"clang-tidy-22", loadPlugin, "--checks=-*,unspill-*",
                                         "-p=."};
  std::vector<std::string> command = tidy;
  command.emplace_back("--fix");
  const Exit tidyFix = tidied.runOnAll(command);
  ASSERT_EQ(tidyFix.status, 0) << tidyFix.err;
  command.back() = "--export-fixes=fixes/all.yaml";
  tidyExported.runOnAll(command);
  ASSERT_EQ(tidyExported.run({"clang-apply-replacements-22", "fixes"}).status, 0);

  size_t changed = 0;
  for (const std::string &name : fixed.names) {
    SCOPED_TRACE(name);
    const std::string expected = fixed.read(name);
    changed += expected != readFile(sourceDir / name);
    EXPECT_EQ(patched.read(name), expected);
    const bool isRefused = llvm::any_of(llvm::split(check.err, '\n'), [&](llvm::StringRef line) {
      return line.starts_with(name) && line.contains("YAML cannot carry");
    });
    EXPECT_EQ(tidied.read(name), exported.read(name));
    EXPECT_EQ(tidyExported.read(name), exported.read(name));
    EXPECT_EQ(exported.read(name) == expected, !isRefused);
  }
  EXPECT_GT(changed, 10U);
}

INSTANTIATE_TEST_SUITE_P(Plugin, EveryRoute,
                         testing::Values("max-work-group-size: 64", "force: true"));

} // namespace
} // namespace unspill::test
