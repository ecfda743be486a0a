#include "language/HostOptions.h"

#include "source/parse/Files.h"

#include <clang/Basic/CharInfo.h>
#include <filesystem>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/StringSaver.h>

using llvm::StringRef;

namespace unspill {
namespace {

/// A driver compiles as OpenCL C 1.2 unless it is told otherwise.
constexpr unsigned DefaultVersion = 120;
/// A later version is parsed as this one.
constexpr unsigned NewestVersionInClang = 300;

unsigned versionNamed(StringRef name) {
  return llvm::StringSwitch<unsigned>(name.lower())
      .Cases({"cl", "cl1.0"}, 100)
      .Case("cl1.1", 110)
      .Case("cl1.2", 120)
      .Cases({"cl2.0", "cl2.1", "cl2.2"}, 200)
      .Case("cl3.0", 300)
      .Case("cl3.1", 310)
      .Default(0);
}

/// Vendor and compiler options whose value is the next word.
bool takesValue(StringRef option) {
  return llvm::is_contained({"-x", "-s", "-o", "-mllvm", "-Xclang", "-target", "-triple",
                             "-igc_opts", "-cl-intel-reqd-eu-thread-count", "-cl-nv-maxrregcount",
                             "-cl-nv-opt-level", "-cl-nv-arch", "-cl-nv-gpu-name"},
                            option);
}

bool changesMeaning(StringRef option) {
  return llvm::is_contained({"-cl-single-precision-constant", "-cl-fast-relaxed-math",
                             "-cl-finite-math-only", "-cl-uniform-work-group-size"},
                            option);
}

} // namespace

HostOptions::HostOptions(const BuildOptions &options) {
  for (size_t i = 0; i < options.size(); ++i) {
    StringRef option = options[i];
    std::string value;
    const auto is = [&](StringRef flag) {
      if (!option.starts_with(flag))
        return false;
      value = option == flag && i + 1 < options.size() ? options[++i] : option.substr(flag.size());
      if (value.empty())
        errors.push_back("the build option '" + flag.str() + "' needs a value");
      return true;
    };
    if (is("-D") || is("-U")) {
      const StringRef name = StringRef(value).substr(0, value.find_first_of("=("));
      if (clang::isValidAsciiIdentifier(name, /*AllowDollar=*/true))
        definitions.push_back(
            {option[1] == 'D' ? Definition::Define : Definition::Undefine, value});
      else if (!value.empty())
        errors.push_back(llvm::formatv("the build option '{0}{1}' does not name a macro",
                                       option.take_front(2), value));
    } else if (is("-I") || is("-isystem") || is("-iquote")) {
      includeDirectories.push_back(value);
    } else if (is("-include")) {
      definitions.push_back({Definition::Include, value});
    } else if (is("-imacros")) {
      definitions.push_back({Definition::IncludeMacros, value});
    } else if (option.starts_with("-std=c++") || option.starts_with("-std=gnu++")) {
      // That is for the front end of CUDA.
    } else if (option.consume_front("-cl-std=") || option.consume_front("-std=")) {
      version = versionNamed(option);
      if (version == 0)
        errors.push_back("the language version '" + option.str() +
                         "' is not one of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 and CL3.1");
    } else if (changesMeaning(option) || option.starts_with("-cl-ext=")) {
      language.push_back(option.str());
    } else if (option.starts_with("-W") && !option.contains(',') && !option.contains("error") &&
               !option.starts_with("-Wno-")) {
      warnings.push_back(option.str());
    } else if (takesValue(option)) {
      ++i;
    } else if (!option.empty() && !option.starts_with("-")) {
      errors.push_back("'" + option.str() + "' is not a build option");
    }
  }
}

std::string HostOptions::findInclude(const std::string &name, const std::string &directory) const {
  const std::filesystem::path base(directory);
  if (!llvm::sys::fs::exists((base / name).native()))
    for (const std::string &place : includeDirectories)
      if (const std::string path = base / place / name; llvm::sys::fs::exists(path))
        return absolutePath(path);
  return absolutePath((base / name).native());
}

std::string HostOptions::directives() const {
  // Not among Clang's options, because its own headers test for exactly 3.0.
  std::string text = version == 310 ? "#define CL_VERSION_3_1 310\n#undef __OPENCL_C_VERSION__\n"
                                      "#define __OPENCL_C_VERSION__ 310\n"
                                    : "";
  text += "# 1 \"<command line>\" 1\n";
  std::string macros, includes;
  for (const auto &[kind, value] : definitions) {
    const auto [name, body] = StringRef(value).split('\n').first.split('=');
    if (kind == Definition::Include)
      includes += "#include \"" + findInclude(value) + "\"\n";
    else if (kind == Definition::IncludeMacros)
      // As Clang spells -imacros: it discards the tokens up to the ##.
      macros += "#__include_macros \"" + findInclude(value) + "\"\n##\n";
    else if (kind == Definition::Undefine)
      text += "#undef " + name.str() + "\n";
    else
      // The empty line takes up a backslash at the end.
      text += "#define " + name.str() + " " + (name == value ? "1" : body.str()) + "\n\n";
  }
  return text + "# 1 \"<built-in>\" 2\n" + macros + includes;
}

std::map<std::string, std::string> HostOptions::macros() const {
  std::map<std::string, std::string> macros;
  for (const auto &[kind, text] : definitions)
    if (const std::string name = text.substr(0, text.find_first_of("=("));
        kind == Definition::Define)
      macros[name] = text;
    else
      macros.erase(name);
  return macros;
}

std::vector<std::string> dialectArguments(unsigned version) {
  if (version == 0)
    version = DefaultVersion;
  const unsigned known = std::min(version, NewestVersionInClang);
  return {llvm::formatv("-cl-std=CL{0}.{1}", known / 100, known / 10 % 10),
          // Drivers define these, and Clang does not.
          "-D__OPENCL_VERSION__=" + std::to_string(std::max(version, DefaultVersion)),
          "-D__IMAGE_SUPPORT__=1", "-fgnu-keywords", "-w", "-Wno-parentheses",
          "-Wno-incompatible-pointer-types", "-Wno-incompatible-function-pointer-types",
          "-Wno-int-conversion", "-Wno-implicit-int", "-Wno-return-mismatch"};
}

BuildOptions splitBuildOptions(std::string_view options) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(options, saver, words);
  return {words.begin(), words.end()};
}

std::vector<std::string> clangArguments(const BuildOptions &options) {
  const HostOptions host(options);
  std::vector<std::string> arguments = dialectArguments(host.version);
  for (const std::string &option : host.language)
    if (option.starts_with("-cl-ext="))
      arguments.insert(arguments.end(), {"-Xclang", option});
    else
      arguments.push_back(option);
  for (const auto &[kind, text] : host.definitions)
    arguments.insert(arguments.end(), {std::array{"-D", "-U", "-include", "-imacros"}[kind], text});
  for (const std::string &directory : host.includeDirectories)
    arguments.push_back("-I" + directory);
  return arguments;
}

} // namespace unspill
