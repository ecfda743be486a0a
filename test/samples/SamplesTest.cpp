#include "support/Fixture.h"

namespace unspill::test {
namespace {

class Sample : public testing::TestWithParam<std::string> {
protected:
  const std::filesystem::path folder = sourceDir / "samples" / GetParam();
  const std::string before = readFile(folder / "before.cl");
  const std::string after = readFile(folder / "after.cl");
};

TEST_P(Sample, IsWhatUnspillWrites) {
  const Scratch copy;
  std::filesystem::copy(folder, copy.path());
  const Exit exit = copy.run({unspillPath, "fix", "before.cl"});
  ASSERT_EQ(exit.status, 0) << exit;
  EXPECT_EQ(copy.read("before.cl"), after) << "scripts/refresh-samples brings it up to date";
}

TEST_P(Sample, ChangesTheCodeButNotTheResults) {
  ASSERT_NE(after, before);
  EXPECT_TRUE(sameResults(before, {after}));
}

std::vector<std::string> sampleNames() {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(sourceDir / "samples"))
    if (std::filesystem::exists(entry.path() / "before.cl"))
      names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Sample, testing::ValuesIn(sampleNames()),
                         [](const auto &info) { return info.param; });

} // namespace
} // namespace unspill::test
