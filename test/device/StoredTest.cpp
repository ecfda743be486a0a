// What users have stored keeps working: elsewhere, and under a later version.
#include "Workspace.h"

namespace unspill::test {
namespace {

namespace fs = std::filesystem;

class Stored : public Workspace {
protected:
  void copyFrom(const fs::path &project) const {
    fs::copy(project, folder.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }

  /// The project's kernel multiplies by FACTOR, which its header makes 7.
  void expectRecordingWorks() const {
    EXPECT_THAT(unspill({"check", "--only", "group-index", "."}),
                Exits(0, Not(HasSubstr("error"))));
    const std::string kernel = folder.read("kernels/k.cl");
    auto verifyWith = [&](const std::string &factor) {
      folder.write(".other.cl", replaced(kernel, "* FACTOR", "* " + factor));
      return unspill({"verify", "--no-oclgrind", "kernels/k.cl", ".other.cl"});
    };
    EXPECT_THAT(verifyWith("7"), Exits(0, HasSubstr("passed (global 256, local 32")));
    EXPECT_THAT(verifyWith("8"), Exits(1, HasSubstr("of 'out' (argument 1)")));
  }
};

/// Commit 940dd7d made this project's recording and tuned rules, in /tmp/project. Never make them
/// again.
const fs::path version1 = sourceDir / "test/device/stored/version-1";

TEST_F(Stored, ARecordingOfVersion1Opens) {
  copyFrom(version1);
  fs::remove(folder.path() / ".unspill.tuned.yaml");
  expectRecordingWorks();
  EXPECT_THAT(unspill({"rules", "--file", "kernels/k.cl", "--kernel", "k"}),
              Exits(0, HasSubstr("observed-work-group-size: [32")));
  folder.write("kernels/k.cl", replaced(folder.read("kernels/k.cl"), "* FACTOR", "+ FACTOR"));
  EXPECT_THAT(unspill({"verify", "kernels"}), Exits(1, HasSubstr("changed since it was recorded")));
}

TEST_F(Stored, TunedRulesOfVersion1Open) {
  copyFrom(version1);
  EXPECT_THAT(unspill({"rules", "--file", "kernels/k.cl", "--kernel", "k"}),
              Exits(0, AllOf(HasSubstr("force: true"), HasSubstr("form: scalars"),
                             HasSubstr("block-size: 4"), HasSubstr(" work-group-size: [32"))));
  EXPECT_THAT(unspill({"diff", "kernels/k.cl"}),
              Exits(0, HasSubstr("reqd_work_group_size(32, 1, 1)")));
}

TEST_F(Stored, ACopyOfAProjectUsesItsOwnHeaders) {
  Scratch first;
  first.write("kernels/k.cl", readFile(version1 / "kernels/k.cl"));
  first.write("my headers/factor.clh", "#define FACTOR (FROM_HOST + 2)\n");
  fs::create_directory_symlink("my headers", first.path() / "include");
  ASSERT_THAT(first.run({unspillPath, "record", "--", hostPath, "plain",
                         "-I" + (first.path() / "include").string(), "kernels/k.cl"}),
              Exits(0, HasSubstr("1 snapshot")));
  copyFrom(first.path());
  first.write("my headers/factor.clh", "#error this is the other copy\n");
  expectRecordingWorks();
}

} // namespace
} // namespace unspill::test
