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

TEST(Faults, EachIncluderOfAHeaderKeepsItsSizeOfATypedef) {
  const std::filesystem::path folder = kernelsDir / "typedef_size_in_shared_header";
  const Scratch scratch;
  std::filesystem::copy(folder, scratch.path());
  const Exit exit = scratch.run({unspillPath, "fix", "."});
  ASSERT_EQ(exit.status, 0) << exit;
  const auto withHeader = [](const std::filesystem::path &from, const std::string &name) {
    const std::string source = readFile(from / name);
    const auto [before, after] = llvm::StringRef(source).split("#include \"common.h\"");
    return before.str() + readFile(from / "common.h") + after.str();
  };
  for (const std::string name : {"one.cl", "two.cl"})
    EXPECT_TRUE(sameResults(withHeader(folder, name), {withHeader(scratch.path(), name)}));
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
