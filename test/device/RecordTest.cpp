#include "Workspace.h"

namespace unspill::test {
namespace {

namespace fs = std::filesystem;
using Record = Workspace;

const std::string scale = R"(
kernel void k(global int *in, global int *out, int n) {
  out[get_global_id(0)] = in[get_global_id(0)] * n;
}
)";

/// Gives other results unless `condition` holds of the inputs.
std::string scaleIf(const std::string &condition) {
  return replaced(scale, "* n", "* n + !(" + condition + ")");
}

TEST_F(Record, KeepsTheInputsAsTheyWereBeforeTheLaunch) {
  Exit recorded = record("plain", scale);
  EXPECT_THAT(recorded, Exits(0, HasSubstr("1 snapshot of 1 kernel")));
  EXPECT_EQ(recorded.out, "98688\n");
  EXPECT_THAT(verifyAgainst(scaleIf("n == 3 && out[get_global_id(0)] == get_global_id(0) + 1")),
              Exits(0, HasSubstr("passed")));
  EXPECT_THAT(verifyAgainst(scaleIf("in[get_global_id(0)] != 10")),
              Exits(1, HasSubstr("int 9 of 'out' (argument 1) is 31, not 30")));
}

TEST_F(Record, KeepsSubBuffersThatOverlap) {
  record("aliased", scale);
  EXPECT_THAT(verifyAgainst(scaleIf("in + 1024 == out && in[0] == 1025"), {"--no-oclgrind"}),
              Exits(0, HasSubstr("passed")));
}

TEST_F(Record, KeepsImagesSamplersAndLocalSizes) {
  std::string shift = R"(
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler, local float *row) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));
})";
  EXPECT_THAT(record("images", shift), Exits(0, AllOf(HasSubstr("local-argument-bytes: 128"),
                                                      HasSubstr("work-group-size: [8, 4]"))));
  // Only the recorded sampler reads 0 past the edge.
  EXPECT_THAT(verifyAgainst(replaced(shift, "at + (int2)(1, 0)", "min(at + (int2)(1, 0), 15)")),
              Exits(1, HasSubstr("float 15 of 'out' (argument 1) is 16, not 0")));
}

TEST_F(Record, DoesNotBlockALaunchThatWaitsForTheProgram) {
  EXPECT_EQ(record("gated", scale).out, "5376\n");
  EXPECT_THAT(verifyAgainst(scaleIf("in[0] == 7"), {"--no-oclgrind"}),
              Exits(0, HasSubstr("passed")));
}

TEST_F(Record, NeverWaitsForTheQueue) {
  folder.write("k.cl", scale);
  for (const auto &[scenario, snapshots] : {std::pair{"launch-in-callback", "2 snapshots"},
                                            {"lock-in-callback", "2 snapshots"},
                                            {"native-wait", "1 snapshot"}}) {
    // The limit only ends a deadlock.
    Exit recorded = unspill({"record", "--", "timeout", "120", hostPath, scenario, "", "k.cl"});
    EXPECT_THAT(recorded, Exits(0, HasSubstr(snapshots))) << scenario;
    EXPECT_EQ(recorded.out, folder.run({hostPath, scenario, "", "k.cl"}).out) << scenario;
  }
}

TEST_F(Record, KeepsNothingOfALaunchThatTheDriverRejects) {
  EXPECT_THAT(record("probing", scale),
              Exits(0, AllOf(HasSubstr("1 snapshot"), HasSubstr("work-group-size: [64]"))));
  EXPECT_THAT(verifyAgainst(scale, {"--no-oclgrind"}), Exits(0, HasSubstr("local 64")));
}

TEST_F(Record, ReadsSubBuffersAndNotWhatLiesBetweenThem) {
  record("siblings", scale);
  // The memory between the two holds 257 and up.
  EXPECT_THAT(verifyAgainst(scaleIf("in + 512 == out && in[255] == 256 && in[256] == 0"),
                            {"--no-oclgrind"}),
              Exits(0, HasSubstr("passed")));
}

TEST_F(Record, LeavesATaskATask) {
  Exit recorded = record("task", scale);
  EXPECT_THAT(recorded, Exits(0, HasSubstr("1 snapshot")));
  EXPECT_EQ(recorded.out, folder.run({hostPath, "task", "", "k.cl"}).out);
}

TEST_F(Record, KeepsNoSnapshotThatWasNotRead) {
  EXPECT_THAT(record("stuck", scale),
              Exits(0, AllOf(HasSubstr("had not started"), HasSubstr("0 snapshots"))));
}

TEST_F(Record, DoesNotKillAProgramThatHasALimitOnFileSizes) {
  folder.write("k.cl", scale);
  EXPECT_THAT(
      unspill({"record", "--", "prlimit", "--fsize=2000000", hostPath, "large", "", "k.cl"}),
      Exits(0, AllOf(HasSubstr("98688"), HasSubstr("File too large"))));
}

TEST_F(Record, SaysInPlainWordsThatItsFolderIsAFile) {
  folder.write(".unspill", "");
  EXPECT_THAT(record("plain", scale), Exits(2, AllOf(HasSubstr("cannot use '.unspill'"),
                                                     Not(HasSubstr("filesystem error")))));
}

TEST_F(Record, FollowsThreadsAndCapsTheSnapshots) {
  Exit recorded = record("threads", scale);
  EXPECT_EQ(recorded.out, folder.run({hostPath, "threads", "", "k.cl"}).out);
  EXPECT_THAT(recorded, Exits(0, AllOf(testing::ContainsRegex(" [2-8] snapshots"),
                                       HasSubstr("max-work-group-size: 64"))));
}

TEST_F(Record, PassesOnTheExitStatusAndSurvivesAnAbruptExit) {
  EXPECT_THAT(record("abrupt", scale), Exits(42, HasSubstr("1 snapshot")));
  EXPECT_LT(unspill({"record", "--", "sh", "-c", "kill -TERM $$"}).status, 0);
  EXPECT_THAT(folder.run({"sh", "-c", R"("$0" record -- ./missing; echo $?)", unspillPath}),
              Exits(0, AllOf(HasSubstr("127"), HasSubstr("cannot run './missing'"))));
}

TEST_F(Record, KeepsTheOldRecordingIfNothingIsSeen) {
  record("plain", scale);
  std::string before = folder.read(".unspill/recording.json");
  EXPECT_THAT(unspill({"record", "--", "true"}),
              Exits(0, AllOf(HasSubstr("nothing was recorded"), HasSubstr("ocl-icd"))));
  EXPECT_EQ(folder.read(".unspill/recording.json"), before);
}

TEST_F(Record, SaysWhenAProgramCameFromABinary) {
  EXPECT_THAT(record("binary", scale), Exits(0, HasSubstr("clear that cache")));
}

TEST_F(Record, NeverPassesALaunchThatWasOverTheCap) {
  folder.write("k.cl", scale);
  EXPECT_THAT(unspill({"record", "--max-launch-mb", "1", "--", hostPath, "large", "", "k.cl"}),
              Exits(0, HasSubstr("raise --max-launch-mb")));
  EXPECT_THAT(verifyAgainst(scale), Exits(2, HasSubstr("not run")));
}

TEST_F(Record, HidesItselfFromGitAndFromOtherUsers) {
  folder.run({"git", "init", "-q"});
  record("plain", scale);
  EXPECT_EQ(folder.run({"git", "status", "--porcelain"}).out, "?? k.cl\n");
  EXPECT_EQ(fs::status(folder.path() / ".unspill").permissions(), fs::perms::owner_all);
}

TEST_F(Record, TeachesOtherCommandsThePiecesAndOptions) {
  folder.write("lib/factor [1].cl", "int factor(int n) { return n * FROM_HOST * FROM_OPTION; }\n");
  folder.write("k.cl", replaced(scale, "* n", "* factor(n)"));
  EXPECT_EQ(unspill({"check", "k.cl"}).status, 2);
  unspill({"record", "--", hostPath, "plain", "-D FROM_OPTION=2", "lib/factor [1].cl", "k.cl"});
  EXPECT_THAT(unspill({"check", "."}), Exits(0, Not(HasSubstr("error"))));
  EXPECT_THAT(verifyAgainst(replaced(scale, "* n", "* n * 10"), {"--no-oclgrind"}),
              Exits(0, HasSubstr("-DFROM_OPTION=2")));
}

TEST_F(Record, FollowsAHostThatOnlyIncludesItsKernels) {
  folder.write("my kernels/k.cl",
               "#include \"factor.h\"\n" + replaced(scale, "* n", "* n * FACTOR"));
  folder.write("my kernels/factor.h", "#define FACTOR (FROM_HOST + FROM_OPTION)\n");
  Scratch host;
  host.write("stub", "#include \"my kernels/k.cl\"\n");
  unspill({"record", "--", "sh", "-c", R"("$0" plain "-I. -DFROM_OPTION=2" "$1"/stub)", hostPath,
           host.path()});
  EXPECT_THAT(unspill({"check", "."}), Exits(0, Not(HasSubstr("error"))));
  folder.write("other.cl", replaced(scale, "* n", "* n * 7"));
  EXPECT_THAT(unspill({"verify", "my kernels/k.cl", "other.cl"}),
              Exits(0, HasSubstr("clean on Oclgrind")));
}

TEST_F(Record, AnObservedSizeAddsNoAttribute) {
  record("plain", scale);
  EXPECT_THAT(folder.read(".unspill/rules.yaml"), HasSubstr("observed-work-group-size: [32]"));
  EXPECT_EQ(unspill({"diff", "--force", "k.cl"}).out, "");
}

TEST_F(Record, ItsSuggestionIsARulesFile) {
  std::string said = record("plain", scale).err;
  folder.write(".unspill.yaml", said.substr(said.find("overrides:")));
  EXPECT_THAT(unspill({"diff", "--force", "k.cl"}).out,
              HasSubstr("reqd_work_group_size(32, 1, 1)"));
}

TEST_F(Record, RejectsAnotherVersionOrADamagedRecording) {
  record("plain", scale);
  folder.write(".unspill/recording.json", R"({"version": 99})");
  EXPECT_THAT(verifyAgainst(scale), Exits(2, HasSubstr("from another version")));
  folder.write(".unspill/recording.json", "{");
  EXPECT_THAT(verifyAgainst(scale), Exits(2, HasSubstr("run 'unspill record' again")));
}

TEST_F(Record, RejectsALaunchThatNamesMemoryItLacks) {
  record("plain", scale);
  folder.write(".unspill/recording.json",
               replaced(folder.read(".unspill/recording.json"), "\"memory\":1", "\"memory\":7"));
  EXPECT_THAT(verifyAgainst(scale), Exits(2, HasSubstr("run 'unspill record' again")));
}

TEST_F(Record, NeverPassesASnapshotThatWasOverwritten) {
  record("plain", scale);
  for (const fs::path &file : fs::directory_iterator(folder.path() / ".unspill/data"))
    if (file.extension() == ".bin")
      writeFile(file, std::string(fs::file_size(file), '\0'));
  EXPECT_THAT(verifyAgainst(replaced(scale, "* n", "* n * 2")),
              Exits(2, AllOf(HasSubstr("is missing or damaged"), HasSubstr("0 passed"))));
}

TEST_F(Record, SeesAProgramThatLoadsOpenCLAtRunTime) {
  Scratch elsewhere;
  std::string original =
      elsewhere.write("case.cl", "// launch: k global=64 local=32 : int[64] @0 int=3" + scale);
  unspill({"record", "--", "python3", sourceDir / "test/support/clcompare.py", original});
  folder.write("right.cl", scaleIf("in == out"));
  folder.write("wrong.cl", scaleIf("in != out"));
  EXPECT_THAT(unspill({"verify", original, "right.cl"}), Exits(0, HasSubstr("passed")));
  EXPECT_THAT(unspill({"verify", original, "wrong.cl"}), Exits(1, HasSubstr("failed")));
}

} // namespace
} // namespace unspill::test
