// Fixes each kernel in kernels/ with the options of its `// unspill:` line, which name at most one
// build, and runs the result under every `// flags:` line. Line 1 of a kernel names its hazard.
#include "support/Fixture.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::filesystem::path kernelsDir = sourceDir / "test/faults/kernels";

std::string fixedByItsOptions(const std::string &name) {
  const Scratch scratch;
  const std::string source = readFile(kernelsDir / (name + ".cl"));
  std::vector<std::string> command = {unspillPath, "fix", scratch.write("kernel.cl", source)};
  llvm::append_range(
      command,
      splitBuildOptions(llvm::StringRef(source).split("// unspill:").second.split('\n').first));
  const Exit exit = scratch.run(command);
  EXPECT_EQ(exit.status, 0) << exit;
  std::string fixed = scratch.read("kernel.cl");
  scratch.run(command);
  EXPECT_EQ(scratch.read("kernel.cl"), fixed) << "a second run changes it again";
  return fixed;
}

std::vector<std::string> runnableKernels() {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(kernelsDir))
    if (entry.path().extension() == ".cl")
      names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

class Fault : public testing::TestWithParam<std::string> {};

TEST_P(Fault, KeepsItsResults) {
  const std::string source = readFile(kernelsDir / (GetParam() + ".cl"));
  // The options of `fix` are a build too.
  const llvm::StringRef known =
      llvm::StringRef(source).split("// unspill:").second.split('\n').first.split("-- ").second;
  const std::string flags = "// flags: " + known.str() + "\n";
  const bool isListed = llvm::is_contained(buildsOf(source), buildsOf(flags).front());
  EXPECT_TRUE(sameResults(isListed ? source : source + flags, {fixedByItsOptions(GetParam())}));
}

INSTANTIATE_TEST_SUITE_P(, Fault, testing::ValuesIn(runnableKernels()),
                         [](const auto &info) { return info.param; });

/// The file with each `#include "name"` written out. `folder` is where the names are looked for.
std::string withHeaders(const std::filesystem::path &file, const std::filesystem::path &folder) {
  const std::string source = readFile(file);
  std::string whole;
  for (llvm::StringRef line : llvm::split(source, '\n'))
    whole += line.consume_front("#include \"") ? readFile(folder / line.drop_back().str())
                                               : line.str() + "\n";
  return whole;
}

class SharedHeader : public testing::TestWithParam<std::string> {};

TEST_P(SharedHeader, KeepsTheResultsOfEachIncluder) {
  const std::filesystem::path folder = kernelsDir / GetParam();
  const Scratch scratch;
  std::filesystem::copy(folder, scratch.path());
  const Exit exit = scratch.run({unspillPath, "fix", "."});
  ASSERT_EQ(exit.status, 0) << exit;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".cl")
      EXPECT_TRUE(
          sameResults(withHeaders(entry, folder),
                      {withHeaders(scratch.path() / entry.path().filename(), scratch.path())}));
}

INSTANTIATE_TEST_SUITE_P(, SharedHeader,
                         testing::Values("typedef_size_in_shared_header", "header_included_twice",
                                         "header_includer_macro_names_counter",
                                         "header_includer_redefines_builtin",
                                         "header_new_name_captures"),
                         [](const auto &info) { return info.param; });

TEST(Faults, AnotherIncludeFolderMayHoldAnotherHeader) {
  const std::filesystem::path folder = kernelsDir / "header_variants";
  for (const char *option : {"-Iv1", "-DCONFIG=\"v1/c.h\""}) {
    const Scratch scratch;
    std::filesystem::copy(folder, scratch.path(), std::filesystem::copy_options::recursive);
    const auto replaced = [](const std::string &text, llvm::StringRef from, const std::string &to) {
      const auto [before, after] = llvm::StringRef(text).split(from);
      return before.size() == text.size() ? text : before.str() + to + after.str();
    };
    if (option[1] == 'D')
      scratch.write("a.cl", replaced(scratch.read("a.cl"), "\"c.h\"", "CONFIG"));
    const Exit exit = scratch.run({unspillPath, "fix", "a.cl", "--", option});
    ASSERT_EQ(exit.status, 0) << exit;
    scratch.write("a.cl", replaced(scratch.read("a.cl"), "CONFIG", "\"c.h\""));
    EXPECT_TRUE(sameResults(withHeaders(folder / "a.cl", folder / "v2"),
                            {withHeaders(scratch.path() / "a.cl", folder / "v2")}));
  }
}

// No device here runs the kernels below, so each test says what the result must not hold.

TEST(Faults, AKernelThatABlockCallsGetsNoLocalMemory) {
  for (const char *name : {"block_calls_kernel", "block_divergent_call"}) {
    const std::string fixed = fixedByItsOptions(std::string("not_runnable/") + name);
    EXPECT_THAT(fixed.substr(fixed.find("__kernel")), Not(HasSubstr("__local")));
    EXPECT_THAT(fixed.substr(fixed.find("__kernel")), Not(HasSubstr("barrier")));
  }
}

TEST(Faults, Version10GetsNoLaterBuiltin) {
  const std::string fixed = fixedByItsOptions("not_runnable/cl10");
  EXPECT_THAT(fixed, Not(HasSubstr("atomic_or(")));
  EXPECT_THAT(fixed, Not(HasSubstr("get_global_offset(")));
}

TEST(Faults, AMemberOfASplitStructNamesNoGenericSpace) {
  const std::string fixed = fixedByItsOptions("not_runnable/generic_member");
  EXPECT_THAT(fixed, HasSubstr("int * y_total"));
  EXPECT_THAT(fixed.substr(fixed.find("typedef")), Not(HasSubstr("__generic")));
}

TEST(Faults, EventsStayPrivate) {
  EXPECT_THAT(fixedByItsOptions("not_runnable/events"), Not(HasSubstr("__local event_t")));
}

TEST(Faults, ASamplerStaysInTheOutermostBlock) {
  const std::string fixed = fixedByItsOptions("not_runnable/sampler_scope");
  const llvm::StringRef before = llvm::StringRef(fixed).split("const sampler_t s").first;
  EXPECT_EQ(before.count('{') - before.count('}'), 1U) << fixed;
}

} // namespace
} // namespace unspill::test
