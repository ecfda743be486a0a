// Combines the edits of all the programs of a run, some of which may share files.
#pragma once

#include "Sources.h"
#include "unspill/Finding.h"

#include <set>

namespace unspill::cli {

struct FileChange {
  const SourceFile *file = nullptr;
  std::string after;
};

/// Files that one program's edits span. They are written all or not at all.
using ChangeSet = std::vector<FileChange>;

class EditLedger {
public:
  EditLedger(Sources &sources, const std::vector<const SourceFile *> &inputs)
      : sources(sources), inputs(inputs.begin(), inputs.end()) {}

  /// Takes the findings of one program, and returns those that no earlier program had. Gives each
  /// file one name. If an edit lies outside the inputs or collides with another program's, all of
  /// the program's fixes are refused, because only their sum is known to parse.
  std::vector<Finding> admit(std::vector<Finding> findings);

  /// In the order in which their files were first edited.
  std::vector<ChangeSet> changes() const;

private:
  struct EditedFile {
    const SourceFile *file;
    std::vector<Edit> edits;
    /// The functions whose findings made them.
    std::set<std::string> functions;
    /// The index of the first file of its change set.
    std::size_t set;
  };

  std::string objectionTo(const Finding &finding, const Edit &edit);
  void record(const std::vector<Finding> &findings);

  Sources &sources;
  std::set<const SourceFile *> inputs;
  std::set<std::string> seen;
  std::vector<EditedFile> files;
  std::map<const SourceFile *, std::size_t> indexOf;
};

} // namespace unspill::cli
