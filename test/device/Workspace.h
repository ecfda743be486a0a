// A folder in which a test runs the real commands on PoCL.
#pragma once

#include "support/Scratch.h"

#include <gmock/gmock.h>

namespace unspill::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline const std::string hostPath = binaryDir / "bin/test-host";

/// Matches a command's status, and its output and errors together.
MATCHER_P2(Exits, status, text,
           "exits with " + std::to_string(status) + " and " +
               testing::DescribeMatcher<std::string>(text)) {
  return arg.status == status &&
         testing::ExplainMatchResult(text, arg.out + arg.err, result_listener);
}

inline std::string replaced(std::string text, const std::string &old, const std::string &fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

/// Each group reverses its inputs through __local memory.
inline const std::string reverse = R"(
kernel void k(global int *in, global int *out, int n) {
  local int tile[64];
  int id = get_local_id(0);
  tile[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_size(0) - 1 - id] * n;
}
)";

class Workspace : public testing::Test {
protected:
  Exit unspill(std::vector<std::string> words) const {
    words.insert(words.begin(), launcher.begin(), launcher.end());
    return folder.run(words);
  }

  /// Records test-host on `source`, which is written to k.cl.
  Exit record(const std::string &scenario, const std::string &source,
              const std::string &options = "") const {
    folder.write("k.cl", source);
    return unspill({"record", "--", hostPath, scenario, options, "k.cl"});
  }

  /// Gives k.cl, which holds `source`, a launch of two groups in the rules file.
  void state(const std::string &source,
             const std::string &arguments = "int[64]<1000 int[64]=0 int=3") const {
    folder.write("k.cl", source);
    folder.write(".unspill.yaml",
                 "launches:\n  - kernel: k\n    global: 64\n    local: 32\n    arguments: " +
                     arguments + "\n");
  }

  Exit verifyAgainst(const std::string &rewritten,
                     const std::vector<std::string> &options = {}) const {
    folder.write("other.cl", rewritten);
    std::vector<std::string> words = {"verify", "k.cl", "other.cl"};
    words.insert(words.end(), options.begin(), options.end());
    return unspill(words);
  }

  Scratch folder;
  /// What comes before the words of a command.
  std::vector<std::string> launcher = {unspillPath};
};

} // namespace unspill::test
