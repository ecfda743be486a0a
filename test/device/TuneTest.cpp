#include "Workspace.h"
#include "device/StatedLaunches.h"
#include "device/Tuner.h"

namespace unspill::test {
namespace {

using namespace device;

/// The kernel's result does not depend on `work`, and its time does by orders of magnitude.
std::string kernelThatDoes(const std::string &work) {
  return "kernel void k(global int *in, global int *out, int n) {\n"
         "  volatile int spin = 0;\n  " +
         work + "\n  out[get_global_id(0)] = n;\n}\n";
}

const std::string slow = kernelThatDoes("while (spin < 100000) spin++;");
const std::string fast = kernelThatDoes("");

class Tune : public Workspace {
protected:
  /// Tunes `original` as if the rules made `rewrites` of it.
  Tuning among(const std::string &original, const std::vector<std::string> &rewrites,
               bool useOclgrind = false) {
    state(original);
    std::string path = realPath(folder.path() / "k.cl");
    Build build = makeBuild({{path}}, {}, folder.path());
    build.statedLaunches = statedLaunches(Rules::load(folder.path() / ".unspill.yaml"), path);
    Round round = [&](const Variation &) { return std::vector<Variation>(rewrites.size()); };
    auto rewriter = [&](const std::vector<Variation> &) {
      std::vector<Files> versions;
      versions.reserve(rewrites.size());
      for (const std::string &rewrite : rewrites)
        versions.push_back({{path, rewrite}});
      return versions;
    };
    Verifier verifier({.timeoutSeconds = 8, .useOclgrind = useOclgrind});
    return tune("k", {&build, 1}, {&round, 1}, rewriter, verifier, Seconds(600));
  }

  static std::string winnerOf(const Tuning &tuning) {
    return tuning.winner.files.empty() ? "the original" : tuning.winner.files.begin()->second;
  }
};

TEST_F(Tune, ACandidateThatHangsCrashesOrLiesCostsOnlyItself) {
  Tuning tuning = among(slow, {kernelThatDoes("while (!spin) {}"),
                               kernelThatDoes("*(volatile global int *)(size_t)n = 1;"),
                               replaced(fast, "= n", "= 0"), fast, fast});
  EXPECT_EQ(winnerOf(tuning), fast);
  ASSERT_EQ(tuning.tried.size(), 4U);
  EXPECT_THAT(tuning.tried[0].problem, HasSubstr("did not end"));
  EXPECT_THAT(tuning.tried[1].problem, HasSubstr("crashed"));
  EXPECT_THAT(tuning.tried[2].problem, HasSubstr("is 0, not 3"));
}

TEST_F(Tune, KeepsTheOriginalOverASlowerRewrite) {
  Tuning tuning = among(slow, {replaced(slow, "100000", "2000000")});
  EXPECT_EQ(tuning.tried.size(), 1U);
  EXPECT_EQ(winnerOf(tuning), "the original");
}

TEST_F(Tune, DropsAFasterRewriteThatOclgrindFaults) {
  // Oclgrind runs the original too, so it is slow on the device alone.
  std::string original =
      kernelThatDoes("\n#ifndef __SPIR__\nwhile (spin < 100000) spin++;\n#endif");
  Tuning tuning = among(original, {kernelThatDoes("spin = in[get_global_id(0) + 1];")}, true);
  EXPECT_EQ(winnerOf(tuning), "the original");
  EXPECT_THAT(tuning.tried.at(0).problem, HasSubstr("invalid read"));
}

TEST_F(Tune, SavesWhatAPlainFixThenWrites) {
  state("kernel void k(global int *in, global int *out, int n) {\n"
        "  volatile int spin = 0;\n  while (spin < 100000)\n    spin++;\n"
        "  int w[40];\n"
        "  for (int i = 0; i < 40; i++)\n    w[i] = in[i] * n;\n"
        "  out[get_global_id(0)] = w[3] + w[39];\n}\n");
  const std::string other = "  - files: [./other.cl]\n    kernels: [k] # kept\n    form: compact\n";
  folder.write(".unspill.tuned.yaml",
               "overrides:\n  - files: [./k.cl]\n    kernels: [k]\n    block-size: 77\n" + other);
  Exit tuned =
      unspill({"tune", "--budget", "0", "--no-oclgrind", "--work-group-size", "32", "k.cl"});
  ASSERT_THAT(tuned, Exits(0, HasSubstr("saved in .unspill.tuned.yaml")));
  std::string saved = folder.read(".unspill.tuned.yaml");
  EXPECT_THAT(saved, AllOf(HasSubstr(other), Not(HasSubstr("77"))));
  // Either may win on a CPU.
  bool originalWon = tuned.out.find("the original wins") != std::string::npos;
  EXPECT_THAT(saved, HasSubstr(originalWon ? "only: [none]" : "work-group-size: [32"));
  EXPECT_EQ(unspill({"diff", "k.cl"}).out.empty(), originalWon);
}

TEST_F(Tune, ClaimsAndSavesNothingForALaunchTooShortToTime) {
  state(fast);
  EXPECT_THAT(unspill({"tune", "--force", "--work-group-size", "32", "k.cl"}),
              Exits(0, AllOf(HasSubstr("too short to time"), Not(HasSubstr("x on")))));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / ".unspill.tuned.yaml"));
}

TEST_F(Tune, WarnsBeforeItSavesACpusWinnersForAGpu) {
  state(slow);
  auto tuneWith = [&](const std::string &option) {
    return unspill({"tune", option, "--device", "pocl", "--budget", "0", "--no-oclgrind", "--force",
                    "--work-group-size", "32", "k.cl"});
  };
  EXPECT_THAT(tuneWith("--target=nvidia"), Exits(0, HasSubstr("these times are a CPU's")));
  for (const char *option : {"--target=no-local", "--dry-run"})
    EXPECT_THAT(tuneWith(option), Exits(0, AllOf(HasSubstr("candidate"), Not(HasSubstr("CPU's")))));
}

TEST_F(Tune, NeedsALaunch) {
  folder.write("k.cl", fast);
  EXPECT_THAT(unspill({"tune", "k.cl"}), Exits(2, HasSubstr("no kernel has a launch")));
}

std::vector<Settings> candidatesFor(const std::string &yaml) {
  Rules rules = Rules::parse(yaml);
  std::vector<Settings> all;
  std::vector<Variation> bases = {{}};
  for (const Round &round : roundsFor(rules.settings(), rules))
    for (const Variation &base : std::vector(bases))
      for (const Variation &variation : round(base)) {
        all.push_back(vary(rules.settings(), variation));
        if (bases.size() < 40)
          bases.push_back(variation);
      }
  return all;
}

TEST(Variations, ForceOnlyWhereNoLaunchCanRunOutOfRegisters) {
  auto isForced = testing::Field(&Settings::force, true);
  EXPECT_THAT(candidatesFor("observed-work-group-size: 64"), Not(testing::Contains(isForced)));
  EXPECT_THAT(candidatesFor("max-work-group-size: 256"), testing::Contains(isForced));
  auto lacksAttribute = testing::Field(
      &Settings::only, AllOf(Not(testing::IsEmpty()), Not(testing::Contains("work-group-size"))));
  EXPECT_THAT(
      candidatesFor("work-group-size: 512"),
      AllOf(testing::Contains(isForced), Not(testing::Contains(AllOf(isForced, lacksAttribute)))));
}

TEST(Variations, KeepWhatTheUserChose) {
  for (const Settings &settings : candidatesFor(
           "{only: [scalarize-array, stage-table], form: compact, work-group-size: 64}")) {
    EXPECT_EQ(settings.form, Form::Compact);
    EXPECT_THAT(settings.only,
                AllOf(Not(testing::IsEmpty()),
                      testing::IsSubsetOf({"scalarize-array", "stage-table", "none"})));
  }
}

} // namespace
} // namespace unspill::test
