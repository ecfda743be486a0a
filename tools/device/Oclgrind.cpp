#include "device/Oclgrind.h"

#include "device/Runner.h"
#include "launch/Errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace unspill::device {
namespace {

// The race detector takes some fifty bytes for each byte of memory.
constexpr std::uint64_t mostMegabytes = 8;
constexpr std::uint64_t mostWorkItems = 4096;
constexpr const char *mostReports = "20000";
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
      // One bad access of the original's does not excuse another.
      if (line.starts_with("Invalid") && line.contains("global memory"))
        kind += line.split(" address ").second;
      auto [fault, isNew] = faults.try_emplace(kind, text);
      unplaced = isNew ? &fault->second : nullptr;
    } else if (line = line.ltrim(); unplaced && line.consume_front("At line ")) {
      *std::exchange(unplaced, nullptr) += " (" + line.split(" of ").second.rtrim(':').str() + ":" +
                                           line.split(' ').first.str() + ")";
    }
  }
  return faults;
}

/// Adds to `result`. Returns whether Oclgrind stopped reporting before the end.
bool run(std::vector<std::string> command, const Request &request, Seconds limit,
         Simulation &result) {
  TemporaryFolder folder;
  std::string log = folder.path() + "/log";
  // Oclgrind 21.10 miscomputes some select chains once its optimiser has run. The device has
  // already judged the sizes, so Oclgrind's limits are lifted.
  llvm::append_values(command, "--log", log, "--build-options", "-cl-opt-disable",
                      "--local-mem-size", "4194304", "--constant-mem-size", "16777216",
                      "--max-wgsize", "8192");
  if (!result.isWhole)
    command.emplace_back("--quick");
  try {
    result.skipped = Runner("", command).ask(request, limit).error;
  } catch (const std::exception &error) {
    result.skipped = explain(error);
  }
  auto text = llvm::MemoryBuffer::getFile(log);
  llvm::StringRef reports = text ? (*text)->getBuffer() : "";
  if (reports.contains("OCLGRIND FATAL ERROR")) {
    result = {"the kernel uses something that it cannot simulate"};
    return false;
  }
  result.faults.merge(readFaults(reports));
  return reports.contains("suppressing further errors");
}

} // namespace

Simulation simulate(const Code &code, const Launch &launch, double patience) {
  auto oclgrind = llvm::sys::findProgramByName("oclgrind");
  if (!oclgrind)
    return {"it is not installed"};
  if (memoryBytes(launch) > mostMegabytes << 20)
    return {"the launch has more than " + std::to_string(mostMegabytes) + " MB of memory"};

  Simulation result{.isWhole = product(launch.global) <= mostWorkItems};
  const Request request{
      .action = Action::SetBaseline, .codes = {code}, .launch = launch, .chooseGroupSize = true};
  auto overflows = [&](std::vector<std::string> options) {
    options.insert(options.begin(), *oclgrind);
    return run(options, request, timeToSimulate * patience, result);
  };
  // Reports are slow, so there is a limit to them. Where one kind fills it and could hide the
  // others, the kernel runs again without that kind: first races that write one value, then all.
  if (overflows({"--max-errors", mostReports, "--data-races", "--uniform-writes"}) &&
      overflows({"--max-errors", mostReports, "--data-races"})) {
    result.missesRaces = true;
    overflows({"--max-errors", "2000000000"});
  }
  return result;
}

} // namespace unspill::device
