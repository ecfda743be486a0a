// SARIF 2.1.0, for code scanning and editors.
#include "Reports.h"

#include "unspill/Optimize.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

#include <filesystem>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;
using llvm::json::Array;
using llvm::json::Object;

std::string percentEncoded(llvm::StringRef path) {
  std::string uri;
  for (char c : path)
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return uri;
}

Object artifactLocation(const std::string &path) {
  fs::path absolute = realPathOf(path);
  fs::path relative = absolute.lexically_relative(fs::current_path());
  if (*relative.begin() == "..")
    return Object{{"uri", "file://" + percentEncoded(absolute.native())}};
  return Object{{"uri", percentEncoded(relative.native())}, {"uriBaseId", "SRCROOT"}};
}

/// A message. Single braces would be placeholders.
Object text(llvm::StringRef message) {
  std::string escaped;
  for (char c : asUtf8(message))
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return Object{{"text", escaped}};
}

/// SARIF counts columns in UTF-16 code units, and no byte order mark.
std::size_t columnAt(llvm::StringRef bytes, std::size_t offset) {
  llvm::StringRef line = bytes.take_front(offset);
  line.consume_front("\xEF\xBB\xBF");
  line = line.substr(line.find_last_of("\r\n") + 1);
  std::size_t column = 1;
  for (unsigned char byte : asUtf8(line))
    column += byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80;
  return column;
}

std::size_t lineAt(llvm::StringRef bytes, std::size_t offset) {
  llvm::StringRef before = bytes.take_front(offset);
  return 1 + before.count('\n') + before.count('\r') - before.count("\r\n");
}

/// Says nothing of a place that is in no file, such as the text of a prefix or a preset.
Object locationOf(Batch &batch, const Location &location) {
  if (location.path.empty() ||
      (location.path.ends_with('>') && !batch.sources.get(location.path).problem.empty()))
    return {};
  Object physical{{"artifactLocation", artifactLocation(location.path)}};
  if (location.line != 0)
    physical["region"] =
        Object{{"startLine", location.line},
               {"startColumn", columnAt(batch.sources.get(location.path).bytes, location.offset)}};
  return Object{{"physicalLocation", std::move(physical)}};
}

Object replacementOf(llvm::StringRef bytes, const Edit &edit) {
  Object region{{"byteOffset", edit.offset}, {"byteLength", edit.length}};
  // Characters have no certain place in a file of unknown encoding.
  if (!llvm::json::isUTF8(bytes) || !llvm::json::isUTF8(edit.text))
    return Object{{"deletedRegion", std::move(region)},
                  {"insertedContent", Object{{"binary", llvm::encodeBase64(edit.text)}}}};
  region["startLine"] = lineAt(bytes, edit.offset);
  region["startColumn"] = columnAt(bytes, edit.offset);
  region["endLine"] = lineAt(bytes, edit.offset + edit.length);
  region["endColumn"] = columnAt(bytes, edit.offset + edit.length);
  return Object{{"deletedRegion", std::move(region)},
                {"insertedContent", Object{{"text", edit.text}}}};
}

Object fixOf(Batch &batch, const Finding &finding) {
  std::map<std::string, Array> replacements;
  for (const Edit &edit : finding.edits)
    replacements[edit.path].push_back(replacementOf(batch.sources.get(edit.path).bytes, edit));
  Array changes;
  for (auto &[path, ofFile] : replacements)
    changes.push_back(
        Object{{"artifactLocation", artifactLocation(path)}, {"replacements", std::move(ofFile)}});
  return Object{{"description", text("Apply " + finding.rule)},
                {"artifactChanges", std::move(changes)}};
}

Object resultOf(Batch &batch, const Finding &finding) {
  Object location = locationOf(batch, finding.message.location);
  if (!finding.function.empty())
    location["logicalLocations"] =
        Array{Object{{"name", asUtf8(finding.function)}, {"kind", "function"}}};
  Array related;
  for (const Message &note : finding.notes) {
    Object place = locationOf(batch, note.location);
    place["id"] = related.size();
    place["message"] = text(note.text);
    related.push_back(std::move(place));
  }
  Object result{{"ruleId", "unspill-" + asUtf8(finding.rule)},
                {"level", finding.verdict == Verdict::Fixable ? "warning" : "note"},
                {"message", text(finding.message.text)},
                {"locations", Array{std::move(location)}},
                {"relatedLocations", std::move(related)}};
  if (!finding.edits.empty())
    result["fixes"] = Array{fixOf(batch, finding)};
  return result;
}

/// GitHub's code scanning needs all three texts, and takes 1,024 characters of a description.
Object ruleOf(const std::string &name, llvm::StringRef summary) {
  constexpr std::size_t longestSummary = 400;
  const std::string brief = summary.take_front(longestSummary).str();
  return Object{
      {"id", "unspill-" + asUtf8(name)},
      {"shortDescription", text(brief)},
      {"fullDescription",
       text(brief + "\nA warning can be fixed. A note is a refusal, and gives its cause.")},
      {"help", text(summary.str() + "\n'unspill rules " + name +
                    "' explains the rule, 'unspill diff' shows its edits, and 'unspill fix' "
                    "applies them.")}};
}

Array rulesOf(const Batch &batch) {
  std::map<std::string, std::string> summaries;
  for (const RuleDescription &rule : builtinRules())
    summaries.emplace(rule.name, rule.summary);
  for (const Finding &finding : batch.findings)
    summaries.emplace(finding.rule, finding.message.text);
  Array rules;
  for (const auto &[name, summary] : summaries)
    rules.push_back(ruleOf(name, summary));
  return rules;
}

} // namespace

llvm::json::Value sarifReport(Batch &batch) {
  Array results;
  for (const Finding &finding : batch.findings)
    results.push_back(resultOf(batch, finding));
  Array failures;
  for (const Message &error : batch.errors) {
    Object failure{{"level", "error"}, {"message", text(error.text)}};
    if (Object location = locationOf(batch, error.location); !location.empty())
      failure["locations"] = Array{std::move(location)};
    failures.push_back(std::move(failure));
  }
  Object driver{{"name", "unspill"}, {"version", UNSPILL_VERSION}, {"rules", rulesOf(batch)}};
  std::string root = "file://" + percentEncoded((fs::current_path() / "").native());
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"originalUriBaseIds", Object{{"SRCROOT", Object{{"uri", root}}}}},
             {"columnKind", "utf16CodeUnits"},
             {"newlineSequences", Array{"\r\n", "\n", "\r"}},
             {"invocations", Array{Object{{"executionSuccessful", batch.errors.empty()},
                                          {"toolExecutionNotifications", std::move(failures)}}}},
             {"results", std::move(results)}};
  return Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                            "sarif-schema-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Array{std::move(run)}}};
}

} // namespace unspill::cli
