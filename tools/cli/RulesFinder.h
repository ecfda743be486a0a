#pragma once

#include "Options.h"
#include "unspill/Rules.h"

namespace unspill::cli {

/// Gives each input its rules, with the command line on top. Reads each rules file once.
class RulesFinder {
public:
  explicit RulesFinder(const Options &options) : options(options) {}

  /// Files with the same rules get the same object. Throws RulesError.
  std::shared_ptr<const Rules> forFile(const std::string &path);

private:
  Rules load(const RulesFiles &files) const;

  const Options &options;
  std::map<std::string, RulesFiles> filesOfDirectory;
  std::map<RulesFiles, std::shared_ptr<const Rules>> rulesOfFiles;
};

} // namespace unspill::cli
