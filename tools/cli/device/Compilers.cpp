#include "device/Compilers.h"

#include "Terminal.h"
#include "device/AmdResources.h"
#include "device/cuda/NvidiaResources.h"
#include "launch/Encoding.h"
#include "launch/Errors.h"

namespace unspill::cli {
namespace {

using namespace device;

Reply compileOne(const Code &code, const Processors &processors) {
  try {
    if (code.language == SourceLanguage::Cuda)
      return nvidiaResources(code, processors.nvidia);
    return {.kernels = amdResources(code, processors.amd)};
  } catch (const std::exception &error) {
    const std::string reason = explain(error);
    return {.error = reason.empty() ? "the compiler failed" : reason};
  }
}

} // namespace

Compiled compile(std::span<const BuildPair> pairs, const Processors &processors,
                 const Options &options) {
  Compiled compiled;
  std::vector<const Code *> codes;
  for (const BuildPair &pair : pairs) {
    const SourceLanguage language = pair.before.language;
    const std::string problem =
        language == SourceLanguage::Cuda ? nvidiaToolchainProblem() : amdToolchainProblem(language);
    if (!problem.empty()) {
      compiled.problems[language] = problem;
      continue;
    }
    for (const Code *code : {&pair.before, &pair.after})
      if (!pair.kernels.empty() && compiled.replies.try_emplace(*code).second)
        codes.push_back(code);
  }
  Progress progress(codes.size(), !options.quiet);
  std::size_t done = 0;
  runInWorkers(
      codes.size(), options.limits,
      [&](std::size_t index) { return encode(compileOne(*codes[index], processors)); },
      [&](std::size_t index, const TaskOutcome &outcome) {
        const Code &code = *codes[index];
        Reply &reply = compiled.replies[code] = outcome.fault.empty()
                                                    ? decode<Reply>(outcome.output)
                                                    : Reply{"the compiler " + outcome.fault};
        if (code.language != SourceLanguage::Cuda)
          reply.device = "AMD " + processors.amd;
        else
          reply.device = reply.device.empty() ? "nvcc" : "nvcc " + reply.device;
        progress.show(++done);
      });
  return compiled;
}

} // namespace unspill::cli
