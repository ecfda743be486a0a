#include "Reports.h"

#include "Terminal.h"
#include "fixes/Exportable.h"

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
std::string addEdits(Batch &batch, Finding finding, tooling::DiagnosticMessage &message) {
  for (Edit &edit : finding.edits)
    edit.path = batch.sources.get(edit.path).realPath;
  std::string obstacle = obstacleToExport(finding, [&](const std::string &path) {
    return llvm::StringRef(batch.sources.get(path).bytes);
  });
  if (obstacle.empty())
    for (const Edit &edit : finding.edits)
      llvm::cantFail(message.Fix[edit.path].add(
          tooling::Replacement(edit.path, edit.offset, edit.length, edit.text)));
  return obstacle;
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
