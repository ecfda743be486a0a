#include "device/Oclgrind.h"

#include "device/Runner.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace unspill::device {
namespace {

// The race detector takes some fifty bytes for each byte of memory.
constexpr std::uint64_t mostMegabytes = 8;
constexpr std::uint64_t mostWorkItems = 4096;
constexpr Seconds timeToSimulate{10};

/// A report is a line in the first column, then indented lines.
std::map<std::string, std::string> readFaults(llvm::StringRef log) {
  std::map<std::string, std::string> faults;
  std::string *unplaced = nullptr;
  for (llvm::StringRef line : llvm::split(log, '\n')) {
    if (!line.empty() && !llvm::isSpace(line.front())) {
      if (line.starts_with("Oclgrind: "))
        continue;
      std::string text = line.split(" address 0x").first.str();
      text.front() = llvm::toLower(text.front());
      // A rewrite may change the width of an access without changing its fault.
      std::string kind = text;
      std::erase_if(kind, llvm::isDigit);
      auto [fault, isNew] = faults.try_emplace(kind, text);
      unplaced = isNew ? &fault->second : nullptr;
    } else if (line = line.ltrim(); unplaced && line.consume_front("At line ")) {
      *std::exchange(unplaced, nullptr) += " (" + line.split(" of ").second.rtrim(':').str() + ":" +
                                           line.split(' ').first.str() + ")";
    }
  }
  return faults;
}

} // namespace

Simulation simulate(const Code &code, const Launch &launch, double patience) {
  auto oclgrind = llvm::sys::findProgramByName("oclgrind");
  if (!oclgrind)
    return {"it is not installed"};
  if (memoryBytes(launch) > mostMegabytes << 20)
    return {"the launch has more than " + std::to_string(mostMegabytes) + " MB of memory"};

  TemporaryFolder folder;
  std::string log = folder.path() + "/log";
  // Oclgrind 21.10 miscomputes some select chains once its optimiser has run. The device has
  // already judged the sizes, so Oclgrind's limits are lifted.
  std::vector<std::string> command = {*oclgrind,
                                      "--data-races",
                                      "--uniform-writes",
                                      "--log",
                                      log,
                                      "--build-options",
                                      "-cl-opt-disable",
                                      "--max-errors",
                                      "20000",
                                      "--local-mem-size",
                                      "4194304",
                                      "--constant-mem-size",
                                      "16777216",
                                      "--max-wgsize",
                                      "8192"};
  Simulation result{.isWhole = product(launch.global) <= mostWorkItems};
  if (!result.isWhole)
    command.emplace_back("--quick");
  try {
    Request request{
        .action = Action::SetBaseline, .codes = {code}, .launch = launch, .chooseGroupSize = true};
    result.skipped = Runner("", command).ask(request, timeToSimulate * patience).error;
  } catch (const std::exception &error) {
    return {error.what()};
  }
  if (auto text = llvm::MemoryBuffer::getFile(log)) {
    if ((*text)->getBuffer().contains("OCLGRIND FATAL ERROR"))
      return {"the kernel uses something that it cannot simulate"};
    result.faults = readFaults((*text)->getBuffer());
  }
  return result;
}

} // namespace unspill::device
