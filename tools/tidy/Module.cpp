// The clang-tidy plugin: one check for each rule, on the engine and the rules files of the CLI.
//
// The rules decide together, so the first check that is enabled runs the engine for all of them.
#include "fixes/Exportable.h"
#include "unspill/Optimize.h"
#include "unspill/Programs.h"
#include "unspill/Rules.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;
using namespace clang::tidy;

namespace unspill {
namespace {

/// Checks are registered before any rules file is read, so users' own rules share one.
constexpr std::string_view CustomRules = "custom-rules";

std::string checkNameOf(std::string_view rule) { return "unspill-" + std::string(rule); }

std::vector<std::string> checkNames() {
  std::vector<std::string> names;
  for (const RuleDescription &rule : builtinRules())
    names.push_back(checkNameOf(rule.name));
  names.push_back(checkNameOf(CustomRules));
  return names;
}

/// What the compile command says that a host could pass to clBuildProgram.
BuildOptions buildOptionsOf(const Preprocessor &preprocessor) {
  const LangOptions &language = preprocessor.getLangOpts();
  BuildOptions options;
  for (const auto &[macro, isUndefined] : preprocessor.getPreprocessorOpts().Macros)
    if (!macro.starts_with("__GCC_") && !macro.starts_with("__CUDA_ARCH") &&
        macro != "__clang_analyzer__")
      options.push_back((isUndefined ? "-U" : "-D") + macro);
  for (const std::string &path : preprocessor.getPreprocessorOpts().Includes)
    if (!path.starts_with("opencl-c") && !path.starts_with("__clang_"))
      options.insert(options.end(), {"-include", path});
  for (const std::string &path : preprocessor.getPreprocessorOpts().MacroIncludes)
    options.insert(options.end(), {"-imacros", path});
  // Under /usr are the directories that the driver adds.
  for (const auto &entry : preprocessor.getHeaderSearchInfo().getHeaderSearchOpts().UserEntries)
    if (entry.Group == frontend::Angled || entry.Group == frontend::Quoted ||
        (entry.Group == frontend::System && !StringRef(entry.Path).starts_with("/usr/") &&
         !language.CUDA))
      options.push_back("-I" + entry.Path);
  if (language.CUDA)
    options.insert(
        options.end(),
        {"-x", language.HIP ? "hip" : "cuda",
         std::string("-std=") + LangStandard::getLangStandardForKind(language.LangStd).getName()});
  else if (language.OpenCLVersion != 120)
    options.push_back(llvm::formatv("-cl-std=CL{0}.{1}", language.OpenCLVersion / 100,
                                    language.OpenCLVersion / 10 % 10));
  if (language.SinglePrecisionConstants)
    options.emplace_back("-cl-single-precision-constant");
  if (language.FastRelaxedMath)
    options.emplace_back("-cl-fast-relaxed-math");
  return options;
}

class Check : public ClangTidyCheck {
public:
  Check(StringRef name, ClangTidyContext *context);

  void storeOptions(ClangTidyOptions::OptionMap &map) override;
  void registerPPCallbacks(const SourceManager &, Preprocessor *seen, Preprocessor *) override {
    preprocessor = seen;
  }
  void registerMatchers(ast_matchers::MatchFinder *finder) override {
    if (leads)
      finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }
  void check(const ast_matchers::MatchFinder::MatchResult &) override;

private:
  Rules loadRules(const std::string &path) const;
  /// The check under which a rule reports; empty if it is off.
  std::string checkFor(std::string_view rule) const;
  SourceLocation locate(const std::string &path, size_t offset) const;
  DiagnosticBuilder say(StringRef check, const Message &message, DiagnosticIDs::Level level);
  void report(const Finding &finding);

  ClangTidyContext &context;
  std::string name;
  bool leads = false;
  /// The CheckOptions of every check of the plugin, by their keys.
  std::map<std::string, std::string> options;
  Preprocessor *preprocessor = nullptr;
};

Check::Check(StringRef name, ClangTidyContext *context)
    : ClangTidyCheck(name, context), context(*context), name(name) {
  const std::vector<std::string> names = checkNames();
  const auto first = llvm::find_if(
      names, [&](const std::string &other) { return context->isCheckEnabled(other); });
  leads = first != names.end() && *first == name;
  for (const auto &[key, value] : context->getOptions().CheckOptions)
    if (key.starts_with("unspill.") || (key.starts_with("unspill-") && key.contains('.')))
      options[key.str()] = value.Value;
}

void Check::storeOptions(ClangTidyOptions::OptionMap &map) {
  for (const auto &[key, value] : options)
    map[key] = StringRef(value);
}

std::string Check::checkFor(std::string_view rule) const {
  const bool isBuiltin = std::ranges::count(builtinRules(), rule, &RuleDescription::name) > 0;
  if (context.isCheckEnabled(checkNameOf(rule)))
    return checkNameOf(rule);
  // `unspill-*,-unspill-mine` switches one rule off, and does not ask for it under the shared name.
  const bool isShared = !isBuiltin && context.isCheckEnabled(checkNameOf(CustomRules)) &&
                        !context.isCheckEnabled(checkNameOf("."));
  return isShared ? checkNameOf(CustomRules) : "";
}

Rules Check::loadRules(const std::string &path) const {
  RulesFiles files = findRulesFiles(path);
  std::string target;
  RulesValue settings{.kind = RulesValue::Kind::Map};
  for (const auto &[key, text] : options) {
    const StringRef name = StringRef(key).split('.').second;
    if (name == "rules") {
      files.user = text;
    } else if (name == "target") {
      target = text;
    } else {
      RulesValue &value = settings.children.emplace_back(RulesValue::parse(text, key));
      value.key = name;
      value.keyLocation = {key};
    }
  }
  Rules rules = Rules::load(files, target);
  rules.add(settings);

  // Like --only, this replaces what the rules files say, but only if some check is off.
  RulesValue only{.kind = RulesValue::Kind::List, .key = "only"};
  for (const std::string_view rule : rules.ruleNames())
    if (!checkFor(rule).empty())
      only.children.push_back({RulesValue::Kind::Scalar, std::string(rule)});
  if (only.children.size() == rules.ruleNames().size())
    return rules;
  if (only.children.empty())
    only.children.push_back({RulesValue::Kind::Scalar, "none"});
  rules.add({.kind = RulesValue::Kind::Map, .children = {only}});
  return rules;
}

SourceLocation Check::locate(const std::string &path, size_t offset) const {
  SourceManager &sources = preprocessor->getSourceManager();
  const OptionalFileEntryRef file = sources.getFileManager().getOptionalFileRef(path);
  if (!file || offset > size_t(file->getSize()))
    return sources.getLocForStartOfFile(sources.getMainFileID());
  return sources.getComposedLoc(sources.getOrCreateFileID(*file, SrcMgr::C_User), offset);
}

DiagnosticBuilder Check::say(StringRef check, const Message &message, DiagnosticIDs::Level level) {
  return context.diag(check, locate(message.location.path, message.location.offset), "%0", level)
         << message.text;
}

void Check::report(const Finding &finding) {
  const std::string check = checkFor(finding.rule);
  const std::string obstacle = obstacleToExport(finding, [&](const std::string &path) {
    const SourceManager &sources = preprocessor->getSourceManager();
    return sources.getBufferData(sources.getFileID(locate(path, 0)));
  });
  const bool fits = obstacle.empty();
  {
    const DiagnosticBuilder diagnostic =
        say(check, finding.message,
            finding.verdict == Verdict::Fixable ? DiagnosticIDs::Warning : DiagnosticIDs::Remark);
    for (const Edit &edit : ArrayRef(finding.edits).take_front(fits ? finding.edits.size() : 0)) {
      const SourceLocation start = locate(edit.path, edit.offset);
      diagnostic << FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(start, start.getLocWithOffset(edit.length)), edit.text);
    }
  }
  for (const Message &note : finding.notes)
    say(check, note, DiagnosticIDs::Note);
  if (!fits)
    say(check,
        {finding.message.location, "there is no fix-it: " + obstacle + "; use 'unspill fix'"},
        DiagnosticIDs::Note);
}

void Check::check(const ast_matchers::MatchFinder::MatchResult &) {
  const SourceManager &sources = preprocessor->getSourceManager();
  SmallString<256> absolute = sources.getFileEntryRefForID(sources.getMainFileID())->getName();
  sources.getFileManager().makeAbsolutePath(absolute);
  const std::string path(absolute);

  Inputs inputs;
  inputs.read = [&](const std::string &name) -> std::optional<std::string> {
    if (name == path)
      return sources.getBufferData(sources.getMainFileID()).str();
    const auto buffer = llvm::MemoryBuffer::getFile(name);
    return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
  };
  if (getLangOpts().OpenCL || getLangOpts().CUDA) {
    inputs.files = {path};
    inputs.options = buildOptionsOf(*preprocessor);
  } else if (isKernelFile(path)) {
    inputs.files = {path};
  } else if (StringRef(*inputs.read(path)).contains("R\"")) {
    inputs.candidates = {path};
  } else {
    return;
  }

  try {
    const Rules rules = loadRules(path);
    if (rules.excludes(path))
      return;
    // Clang has said what it thinks of the same text already.
    const bool reportsErrors = !preprocessor->getDiagnostics().hasErrorOccurred();
    for (const Program &program : programsOf(inputs, rules).programs) {
      const Result result = optimize(program, rules);
      for (const Message &error : result.errors)
        if (reportsErrors)
          say(name, error, DiagnosticIDs::Error);
      for (const Finding &finding : result.findings)
        report(finding);
    }
  } catch (const RulesError &error) {
    const Location &at = error.message.location;
    configurationDiag("%0", DiagnosticIDs::Error)
        << (at.line           ? llvm::formatv("{0}:{1}:{2}: ", at.path, at.line, at.column).str()
            : at.path.empty() ? ""
                              : at.path + ": ") +
               error.message.text;
  }
}

class Module : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &factories) override {
    for (const std::string &name : checkNames())
      factories.registerCheck<Check>(name);
  }
};

const ClangTidyModuleRegistry::Add<Module> registration("unspill-module",
                                                        "Rewrites GPU kernels for speed.");

} // namespace
} // namespace unspill
