#include "device/cuda/CodeOptions.h"

#include "language/cuda/Toolkit.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::device {
namespace {

using llvm::StringRef;

// nvcc's options have a short and a long name. These lists are without the dashes.

bool choosesArchitecture(StringRef name) {
  return llvm::is_contained({"arch", "gpu-architecture", "gencode", "generate-code"}, name);
}

bool isNvccSetting(StringRef name) {
  return llvm::is_contained({"maxrregcount", "Xptxas", "ptxas-options", "ftz", "prec-div",
                             "prec-sqrt", "fmad", "ccbin", "compiler-bindir", "rdc",
                             "relocatable-device-code", "dopt"},
                            name);
}

bool isNvccSwitch(StringRef name) {
  return name.starts_with("expt-") ||
         llvm::is_contained({"extended-lambda", "use_fast_math", "restrict", "G", "device-debug",
                             "extra-device-vectorization", "allow-unsupported-compiler"},
                            name);
}

bool isHipOption(StringRef name) {
  return llvm::is_contained(
      {"ffast-math", "ffp-contract", "munsafe-fp-atomics", "gpu-max-threads-per-block"}, name);
}

/// From a value such as "arch=compute_80,code=sm_80". Empty for "all".
std::string architectureIn(StringRef value) {
  for (StringRef prefix : {"sm_", "compute_"})
    if (StringRef number = value.split(prefix).second.take_while(llvm::isAlnum); !number.empty())
      return "sm_" + number.str();
  return value == "native" ? value.str() : "";
}

} // namespace

BuildOptions codeOptions(SourceLanguage language, const BuildOptions &options) {
  BuildOptions kept = plainCudaOptions(options);
  std::erase_if(
      kept, [&](StringRef option) { return option == "-Werror" || option.starts_with("-arch="); });
  std::string architecture;
  for (std::size_t at = 0; at < options.size(); ++at) {
    const std::string &word = options[at];
    auto [flag, value] = StringRef(word).split('=');
    if (!flag.starts_with("-"))
      continue;
    const StringRef name = flag.ltrim('-');
    const bool takesValue = choosesArchitecture(name) || isNvccSetting(name) ||
                            name.starts_with("X") || name.ends_with("-options");
    if (takesValue && flag.size() == word.size() && at + 1 < options.size())
      value = options[++at];
    if (language == SourceLanguage::Hip ? isHipOption(name) : isNvccSwitch(name))
      kept.push_back(word);
    else if (language == SourceLanguage::Hip)
      continue;
    else if (isNvccSetting(name))
      kept.push_back((flag + "=" + value).str());
    else if (name == "dc" || name == "device-c")
      kept.emplace_back("-rdc=true");
    else if (choosesArchitecture(name) && architecture.empty())
      architecture = architectureIn(value);
  }
  if (!architecture.empty())
    kept.push_back("-arch=" + architecture);
  return kept;
}

} // namespace unspill::device
