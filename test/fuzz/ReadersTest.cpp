// Keeps the fuzzers' seeds valid, since fuzzing from a rejected seed reaches little.
#include "fuzz/Readers.h"
#include "support/Scratch.h"

#include <gtest/gtest.h>

namespace unspill::test {
namespace {

TEST(Readers, AcceptTheirSeedsAndSurviveEveryTruncation) {
  for (const auto &[name, read] : readers())
    for (const auto &seed :
         std::filesystem::directory_iterator(sourceDir / "test/fuzz/seeds" / name)) {
      const std::string bytes = readFile(seed);
      EXPECT_TRUE(read(bytes)) << seed;
      for (std::size_t size = 0; size < bytes.size(); ++size)
        EXPECT_NO_THROW(read(bytes.substr(0, size))) << seed << " cut at " << size;
    }
}

} // namespace
} // namespace unspill::test
