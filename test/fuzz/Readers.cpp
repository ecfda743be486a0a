#include "fuzz/Readers.h"

#include "device/StatedLaunches.h"
#include "engine/Scan.h"
#include "launch/Encoding.h"
#include "unspill/Programs.h"

#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

namespace unspill::test {
namespace {

bool readRules(std::string_view bytes) {
  try {
    const Rules rules = Rules::parse(bytes);
    rules.settings("kernels/a.cl", "run");
    device::statedLaunches(rules, "kernels/a.cl");
    programsOf({.files = {"kernels/a.cl"}, .read = [](const std::string &) { return "int a;"; }},
               rules);
    return true;
  } catch (const RulesError &) {
    return false;
  }
}

/// The first line is a matcher, and the rest is both its message and its replacement.
bool readTemplate(std::string_view bytes) {
  const auto [matcher, text] = llvm::StringRef(bytes).split('\n');
  const auto quoted = [](llvm::StringRef words) {
    return nlohmann::json(words.str())
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::ignore);
  };
  return readRules("custom-rules: [{name: mine, match: " + quoted(matcher) +
                   ", message: " + quoted(text) + ", replace: " + quoted(text) + "}]");
}

bool readRecording(std::string_view bytes) {
  try {
    for (const device::RecordedBuild &build : device::fromJson(bytes).builds)
      for (const device::Launch &launch : build.launches) {
        device::describeSizes(launch);
        device::memoryBytes(launch);
      }
    return true;
  } catch (const nlohmann::json::exception &) {
    return false;
  }
}

bool readKernelFile(std::string_view bytes) {
  bool hasKernel = false;
  for (const char *path : {"kernels.cl", "kernels.cpp"})
    for (const Piece &piece : piecesOf(path, bytes)) {
      if (bytes.substr(piece.offset, piece.text.size()) != piece.text)
        throw std::logic_error("a piece is not where it says that it is");
      includeLinesOf(piece.text);
      mayDefineFunction(piece.text);
      hasKernel |= declaresKernel(piece.text);
    }
  return hasKernel;
}

} // namespace

const std::map<std::string_view, Reader> &readers() {
  static const std::map<std::string_view, Reader> all = {{"kernel-file", readKernelFile},
                                                         {"recording", readRecording},
                                                         {"rules", readRules},
                                                         {"template", readTemplate}};
  return all;
}

} // namespace unspill::test
