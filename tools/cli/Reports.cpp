#include "Reports.h"

#include "Terminal.h"
#include "WriteFiles.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>

namespace unspill::cli {
namespace {

using llvm::json::Array;
using llvm::json::Object;

const char *fixableWord(Fixes fixes) { return fixes == Fixes::Applied ? "fixed" : "fixable"; }

Object toJson(const Message &message) {
  const Location &location = message.location;
  Object object{{"message", asUtf8(message.text)}, {"path", asUtf8(location.path)}};
  if (location.line != 0) {
    object["line"] = location.line;
    object["column"] = location.column;
    object["offset"] = location.offset;
  }
  return object;
}

Object toJson(const Edit &edit) {
  Object object{{"path", asUtf8(edit.path)}, {"offset", edit.offset}, {"length", edit.length}};
  if (llvm::json::isUTF8(edit.text))
    object["text"] = edit.text;
  else
    object["base64"] = llvm::encodeBase64(edit.text);
  return object;
}

template <typename Item> Array toJson(const std::vector<Item> &items) {
  Array array;
  for (const Item &item : items)
    array.push_back(toJson(item));
  return array;
}

} // namespace

llvm::json::Value jsonReport(const Batch &batch, Fixes fixes) {
  Array findings;
  for (const Finding &finding : batch.findings) {
    Object object = toJson(finding.message);
    object["rule"] = asUtf8(finding.rule);
    object["function"] = asUtf8(finding.function);
    object["status"] = finding.verdict == Verdict::Fixable ? fixableWord(fixes) : "refused";
    object["notes"] = toJson(finding.notes);
    object["edits"] = toJson(finding.edits);
    findings.push_back(std::move(object));
  }
  std::size_t fixable = batch.count(Verdict::Fixable);
  return Object{{"version", 1},
                {"findings", std::move(findings)},
                {"errors", toJson(batch.errors)},
                {"summary", Object{{"files", batch.files()},
                                   {"kernels", batch.kernels},
                                   {"findings", batch.findings.size()},
                                   {"fixable", fixes == Fixes::Applied ? 0 : fixable},
                                   {"fixed", fixes == Fixes::Applied ? fixable : 0},
                                   {"refused", batch.count(Verdict::Refused)},
                                   {"failed", batch.failedFiles()}}}};
}

ExitStatus finishBatch(Batch &batch, const Options &options, Fixes fixes) {
  if (!options.exportFixes.empty())
    try {
      writeOutput(options.exportFixes, exportedFixes(batch));
    } catch (const RulesError &error) {
      batch.fail(error.message);
    }
  if (options.format != Format::Text)
    llvm::outs() << llvm::formatv(
        "{0:2}\n", options.format == Format::Json ? jsonReport(batch, fixes) : sarifReport(batch));
  llvm::outs().flush();
  if (!options.quiet)
    llvm::errs() << llvm::formatv(
        "{0}, {1}: {2} {3}, {4} refused, {5} failed\n", countOf(batch.files(), "file"),
        countOf(batch.findings.size(), "finding"), batch.count(Verdict::Fixable),
        fixableWord(fixes), batch.count(Verdict::Refused), batch.failedFiles());
  return batch.errors.empty() ? Success : Failure;
}

} // namespace unspill::cli
