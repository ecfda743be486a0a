#include "EditLedger.h"

#include "ResultBytes.h"

#include <algorithm>

namespace unspill::cli {
namespace {

std::string fingerprint(const Finding &finding) { return packResult({.findings = {finding}}); }

} // namespace

std::vector<Finding> EditLedger::admit(std::vector<Finding> findings) {
  auto rename = [&](std::string &path) {
    if (!path.empty())
      path = sources.get(path).path;
  };
  for (Finding &finding : findings) {
    rename(finding.message.location.path);
    for (Message &note : finding.notes)
      rename(note.location.path);
    for (Edit &edit : finding.edits)
      rename(edit.path);
  }
  // The notes of one and the same fix may point at each program's own callers.
  auto identity = [](Finding finding) {
    if (finding.verdict == Verdict::Fixable)
      finding.notes.clear();
    return fingerprint(finding);
  };
  std::erase_if(findings, [&](const Finding &finding) { return seen.contains(identity(finding)); });

  std::string objection;
  for (const Finding &finding : findings)
    for (const Edit &edit : finding.edits)
      if (objection.empty())
        objection = objectionTo(finding, edit);
  for (Finding &finding : findings) {
    if (!objection.empty() && finding.verdict == Verdict::Fixable) {
      finding.verdict = Verdict::Refused;
      finding.edits.clear();
      finding.notes = {{finding.message.location, objection}};
    }
    seen.insert(identity(finding));
  }
  record(findings);
  return findings;
}

std::string EditLedger::objectionTo(const Finding &finding, const Edit &edit) {
  const SourceFile &file = sources.get(edit.path);
  if (!inputs.contains(&file))
    return "the fix would change '" + file.path + "', which is not among the inputs";
  if (edit.offset + edit.length > file.bytes.size())
    return "'" + file.path + "' changed while it was being read";
  auto index = indexOf.find(&file);
  if (index == indexOf.end())
    return {};
  const EditedFile &edited = files[index->second];
  bool touches = std::ranges::any_of(edited.edits, [&](const Edit &other) {
    return edit.offset <= other.offset + other.length && other.offset <= edit.offset + edit.length;
  });
  if (touches || edited.functions.contains(finding.function))
    return "another program rewrites the same part of '" + file.path +
           "' in another way; run unspill again once that fix is applied";
  return {};
}

void EditLedger::record(const std::vector<Finding> &findings) {
  std::set<std::size_t> sets;
  for (const Finding &finding : findings)
    for (const Edit &edit : finding.edits) {
      const SourceFile *file = &sources.get(edit.path);
      auto [index, isNew] = indexOf.try_emplace(file, files.size());
      if (isNew)
        files.push_back({.file = file, .set = files.size()});
      EditedFile &edited = files[index->second];
      edited.edits.push_back(edit);
      edited.functions.insert(finding.function);
      sets.insert(edited.set);
    }
  if (sets.size() > 1)
    for (EditedFile &edited : files)
      if (sets.contains(edited.set))
        edited.set = *sets.begin();
}

std::vector<ChangeSet> EditLedger::changes() const {
  std::vector<ChangeSet> sets(files.size());
  for (const EditedFile &edited : files) {
    Finding all{.edits = edited.edits};
    std::string after = applyEdits(edited.file->bytes, edited.file->path, {&all, 1});
    if (after != edited.file->bytes)
      sets[edited.set].push_back({edited.file, std::move(after)});
  }
  std::erase_if(sets, [](const ChangeSet &set) { return set.empty(); });
  return sets;
}

} // namespace unspill::cli
