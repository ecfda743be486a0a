#include "Reports.h"

#include "Terminal.h"

#include <clang/Tooling/DiagnosticsYaml.h>

#include <filesystem>

namespace unspill::cli {
namespace {

namespace tooling = clang::tooling;

tooling::DiagnosticMessage convert(Batch &batch, const Message &message) {
  tooling::DiagnosticMessage converted(asUtf8(message.text));
  if (!message.location.path.empty())
    converted.FilePath = asUtf8(batch.sources.get(message.location.path).realPath);
  converted.FileOffset = message.location.offset;
  return converted;
}

/// Returns why the edits cannot be exported, or an empty string.
std::string addEdits(Batch &batch, const Finding &finding, tooling::DiagnosticMessage &message) {
  for (const Edit &edit : finding.edits) {
    const std::string &path = batch.sources.get(edit.path).realPath;
    if (!llvm::json::isUTF8(edit.text) || !llvm::json::isUTF8(path))
      return "it holds bytes that are not UTF-8, which YAML cannot carry";
    if (llvm::Error error =
            message.Fix[path].add(tooling::Replacement(path, edit.offset, edit.length, edit.text)))
      return llvm::toString(std::move(error));
  }
  return {};
}

} // namespace

std::string exportedFixes(Batch &batch) {
  tooling::TranslationUnitDiagnostics all;
  for (const Finding &finding : batch.findings) {
    tooling::Diagnostic diagnostic("unspill-" + asUtf8(finding.rule),
                                   finding.verdict == Verdict::Fixable
                                       ? tooling::Diagnostic::Warning
                                       : tooling::Diagnostic::Remark,
                                   asUtf8(std::filesystem::current_path().native()));
    diagnostic.Message = convert(batch, finding.message);
    for (const Message &note : finding.notes)
      diagnostic.Notes.push_back(convert(batch, note));
    if (std::string reason = addEdits(batch, finding, diagnostic.Message); !reason.empty()) {
      Message refusal{finding.message.location, "the fix is not exported: " + reason +
                                                    "; use 'unspill fix' or 'unspill diff'"};
      diagnostic.Message.Fix.clear();
      diagnostic.Notes.push_back(convert(batch, refusal));
      printMessage(llvm::errs(), Severity::Warning, refusal);
    }
    all.Diagnostics.push_back(std::move(diagnostic));
  }
  if (batch.plan.inputs.size() == 1)
    all.MainSourceFile = asUtf8(batch.plan.inputs.front()->realPath);
  std::string yaml;
  llvm::raw_string_ostream stream(yaml);
  llvm::yaml::Output output(stream);
  output << all;
  return yaml;
}

} // namespace unspill::cli
