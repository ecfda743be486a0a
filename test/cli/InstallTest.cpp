#include "cli/Cli.h"

namespace unspill::test {
namespace {

TEST_F(Cli, AProjectUsesTheInstalledPackageAfterItHasMoved) {
  ASSERT_THAT(project.run({"cmake", "--install", binaryDir, "--prefix", project.path() / "first"}),
              Exits(0));
  std::filesystem::rename(project.path() / "first", project.path() / "prefix");
  std::filesystem::copy(sourceDir / "packaging/example", project.path() / "my app",
                        std::filesystem::copy_options::recursive);
  ASSERT_THAT(shell("cmake -S 'my app' -B build -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix "
                    "-DWITH_LIBRARY=ON && cmake --build build"),
              Exits(0));
  EXPECT_THAT(project.read("build/kernels/scale.cl"), HasSubstr(attribute));
  EXPECT_EQ(shell("build/rewrite 'my app/kernels/scale.cl'").out,
            project.read("build/kernels/scale.cl"));

  project.write("my app/.unspill.yaml", "{force: true, work-group-size: 32}");
  ASSERT_THAT(shell("cmake --build build"), Exits(0));
  EXPECT_THAT(project.read("build/kernels/scale.cl"), HasSubstr("(32, 1, 1)"));
  EXPECT_THAT(project.read("prefix/share/man/man1/unspill.1"), HasSubstr("\\-\\-output\\-dir"));
}

TEST_F(Cli, TheStandaloneToolFixesAFile) {
  project.write("k.cl", kernel);
  EXPECT_THAT(project.run({binaryDir / "packaging/standalone/unspill", "fix", "k.cl"}), Exits(0));
  EXPECT_THAT(project.read("k.cl"), HasSubstr(attribute));
}

} // namespace
} // namespace unspill::test
