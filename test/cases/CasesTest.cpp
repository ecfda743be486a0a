// Runs unspill on each kernel in the folders beside this file. Line 1 of a kernel names the
// mistake that it is there to catch; docs/testing.md describes the other comment lines.
#include "cases/PrivateArrays.h"
#include "support/Fixture.h"
#include "unspill/Rules.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace unspill::test {
namespace {

const std::filesystem::path casesDir = sourceDir / "test/cases";

/// Names such as "arrays/union_of_arrays".
std::vector<std::string> casesThatSay(std::string_view text) {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::recursive_directory_iterator(casesDir))
    if (entry.path().extension() == ".cl" && readFile(entry).find(text) != std::string::npos)
      names.push_back(entry.path().lexically_relative(casesDir).replace_extension());
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> casesIn(const std::string &folder) {
  std::vector<std::string> names = casesThatSay("// expect:");
  std::erase_if(names, [&](const std::string &name) { return !name.starts_with(folder + "/"); });
  return names;
}

class Case : public testing::TestWithParam<std::string> {
protected:
  const std::filesystem::path path = casesDir / (GetParam() + ".cl");
  const std::string source = readFile(path);
  const std::vector<BuildOptions> builds = buildsOf(source);

  /// Fixes the case knowing only of `known` builds, and expects a fixed point.
  std::string fixWith(const std::string &settings, const std::vector<BuildOptions> &known) const {
    const auto run = [&](const std::string &text) {
      return optimize({{{.path = path, .text = text}}, known},
                      Rules::parse(settings).settingsFor(path));
    };
    const Result result = run(source);
    EXPECT_TRUE(result.errors.empty()) << settings << result;
    for (const Finding &finding : result.findings)
      if (finding.verdict == Verdict::Refused)
        EXPECT_FALSE(finding.notes.empty()) << "a refusal with no reason: " << result;
    std::string fixed = applyEdits(source, path.string(), result.findings);
    EXPECT_THAT(run(fixed), FixesNothing()) << settings << "on\n" << fixed;
    return fixed;
  }

  /// Settings that state the group size of each kernel whose launches all have the same one.
  std::string launchSizes() const {
    std::map<llvm::StringRef, std::set<llvm::StringRef>> sizes;
    for (llvm::StringRef line : llvm::split(source, '\n'))
      if (line.consume_front("// launch: "))
        sizes[line.split(' ').first].insert(line.split("local=").second.split(' ').first);
    std::string overrides;
    for (const auto &[kernel, seen] : sizes)
      if (seen.size() == 1)
        overrides +=
            ("{kernels: [" + kernel + "], work-group-size: [" + *seen.begin() + "]},").str();
    return "overrides: [" + overrides + "]\n";
  }
};

TEST_P(Case, KeepsItsResults) {
  std::vector<std::string> outputs;
  for (const std::string &sizes : {std::string(), launchSizes()})
    for (const char *mode :
         {"", "force: true\n", "force: true\nform: scalars\n", "force: true\nform: compact\n"}) {
      outputs.push_back(fixWith(sizes + mode, builds));
      // The builds that unspill was not told of must keep working too.
      if (builds.size() > 1)
        for (const BuildOptions &build : builds)
          outputs.push_back(fixWith(sizes + mode, {build}));
    }
  EXPECT_TRUE(sameResults(source, outputs, path.parent_path()));
}

class BuildsCase : public Case {};

TEST_P(BuildsCase, IsRewrittenIfTheModelWantsIt) {
  EXPECT_NE(fixWith("minimum-gain: 0\nminimum-worst-gain: 0", {builds.front()}), source);
}

class RewriteCase : public Case {};

TEST_P(RewriteCase, UsesNoPrivateArray) {
  const llvm::StringRef list = llvm::StringRef(source).split("// expect: rewrite ").second;
  std::vector<std::string> names;
  for (const llvm::StringRef name : llvm::split(list.split('\n').first.trim(), ','))
    names.emplace_back(name);
  const bool isTable = GetParam().starts_with("tables/");
  const std::string settings =
      std::string("force: true\nform: scalars\n") + (isTable ? "" : "only: [scalarize-array]\n");

  for (const BuildOptions &build : builds) {
    ASSERT_GE(findPrivateArrays(source, build, names).declarations, names.size());
    const std::string fixed = fixWith(settings, {build});
    const PrivateArrays left = findPrivateArrays(fixed, build, names);
    EXPECT_TRUE(sameResults(source, {fixed}));
    if (isTable || !build.empty()) {
      // A fallback may remain, as long as this build never enters it.
      std::string oneBuild = "// flags: " + llvm::join(build, " ") + "\n";
      for (const llvm::StringRef line : llvm::split(source, '\n'))
        if (!line.starts_with("// flags:"))
          oneBuild.append(line).append("\n");
      EXPECT_TRUE(sameResults(oneBuild, {left.trapped}));
    } else {
      EXPECT_EQ(left.declarations, 0U) << check(fixed, settings, build) << "\non\n" << fixed;
    }
  }
}

std::string testName(const testing::TestParamInfo<std::string> &info) {
  return std::filesystem::path(info.param).filename();
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::ValuesIn(casesThatSay("// expect:")), testName);
INSTANTIATE_TEST_SUITE_P(, BuildsCase, testing::ValuesIn(casesIn("builds")), testName);
INSTANTIATE_TEST_SUITE_P(, RewriteCase, testing::ValuesIn(casesThatSay("// expect: rewrite")),
                         testName);

} // namespace
} // namespace unspill::test
