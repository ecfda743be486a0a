// A scratch project, and the tool run inside it.
#pragma once

#include "support/Scratch.h"

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

namespace unspill::test {

using testing::HasSubstr;
using testing::Not;

/// Under `fixable` rules this gets an attribute and nothing else.
inline const std::string kernel = "// Scales a vector.\n"
                                  "kernel void scale(global float *x) {\n"
                                  "  x[get_global_id(0)] *= 2.0f;\n"
                                  "}\n";
inline const std::string fixable = "force: true\nonly: [work-group-size]\nwork-group-size: 64\n";
inline const std::string attribute = "reqd_work_group_size(64, 1, 1)";

class Cli : public testing::Test {
protected:
  Cli() { project.write(".unspill.yaml", fixable); }

  Exit unspill(std::vector<std::string> words) const {
    words.insert(words.begin(), unspillPath);
    return project.run(words);
  }

  /// Runs a bash script in which `unspill` is the tool under test.
  Exit shell(const std::string &script) const {
    return project.run({"bash", "-c", "PATH=$0:$PATH; " + script, binaryDir / "bin"});
  }

  static llvm::json::Value json(const std::string &text) {
    llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
    if (value)
      return *value;
    ADD_FAILURE() << toString(value.takeError()) << "\n" << text;
    return nullptr;
  }

  Scratch project;
};

MATCHER_P(Exits, status, "") { return arg.status == status; }

MATCHER_P(FailsSaying, text, "") {
  return arg.status == 2 && arg.err.find(text) != std::string::npos;
}

} // namespace unspill::test
