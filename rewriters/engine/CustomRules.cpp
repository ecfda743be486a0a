#include "engine/CustomRules.h"

#include "rules/custom/Matchers.h"
#include "unspill/Optimize.h"

#include <llvm/Support/MemoryBuffer.h>

using llvm::StringRef;

namespace unspill {
namespace {

/// Fails at byte `offset` of a scalar, whatever quotes and indentation the file gives it.
[[noreturn]] void failAt(const RulesValue &value, size_t offset, const std::string &text) {
  Location location = value.location;
  const auto buffer = llvm::MemoryBuffer::getFile(location.path);
  if (!buffer)
    value.fail(text);
  const StringRef file = (*buffer)->getBuffer();
  size_t next = location.offset;
  for (const char c : StringRef(value.scalar).take_front(offset + 1)) {
    if (llvm::isSpace(c))
      continue;
    next = file.find(c, next) + 1;
    if (next == 0)
      value.fail(text);
  }
  if (next > location.offset) {
    const StringRef before = file.take_front(next - 1);
    location = {location.path, before.size(), unsigned(before.count('\n') + 1),
                unsigned(before.size() - before.rfind('\n'))};
  }
  throw RulesError({location, text});
}

void requireBound(const RulesValue &value, size_t offset, const std::string &name,
                  const std::vector<std::string> &bound) {
  if (llvm::is_contained(bound, name))
    return;
  const std::vector<std::string_view> names(bound.begin(), bound.end());
  failAt(value, offset,
         "the matcher binds no node to '" + name + "'; " +
             (names.empty() ? "add .bind(\"" + name + "\") to one"
                            : "did you mean '" + std::string(nearestName(name, names)) + "'?"));
}

Template readTemplate(const RulesValue &value, const std::vector<std::string> &bound) {
  const StringRef text = StringRef(value.asString()).rtrim();
  Template result;
  size_t done = 0;
  for (size_t open = 0; (open = text.find("${", done)) != StringRef::npos;) {
    const size_t close = text.find('}', open);
    if (close == StringRef::npos)
      failAt(value, open, "'${' has no '}'");
    result.texts.push_back(text.slice(done, open).str());
    requireBound(value, open, result.names.emplace_back(text.slice(open + 2, close)), bound);
    done = close + 1;
  }
  result.texts.push_back(text.substr(done).str());
  return result;
}

CustomRule readRule(const RulesValue &value) {
  value.allowKeys({"name", "match", "at", "message", "replace"});
  const RulesValue &name = value.require("name");
  CustomRule rule{name.asString()};
  if (rule.name.empty() ||
      !llvm::all_of(rule.name, [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; }))
    name.fail("a rule's name is made of letters, digits, '-' and '_'");
  if (rule.name == "none" || rule.name == "custom-rules" ||
      std::ranges::count(builtinRules(), rule.name, &RuleDescription::name) > 0)
    name.fail("the name '" + rule.name + "' is taken");

  const RulesValue &match = value.require("match");
  rule.matcher = match.asString();
  const MatcherCheck checked = checkMatcher(rule.matcher);
  if (!checked.error.empty())
    failAt(match, checked.errorOffset, "bad matcher: " + checked.error);
  if (const RulesValue *target = value.find("at"))
    requireBound(*target, 0, rule.target = target->asString(), checked.bound);
  rule.message = readTemplate(value.require("message"), checked.bound);
  if (const RulesValue *replacement = value.find("replace"))
    rule.replacement = readTemplate(*replacement, checked.bound);
  return rule;
}

} // namespace

void readCustomRules(const RulesValue &section, std::vector<CustomRule> &rules) {
  for (const RulesValue &value : section.items()) {
    CustomRule rule = readRule(value);
    const auto same = std::ranges::find(rules, rule.name, &CustomRule::name);
    (same == rules.end() ? rules.emplace_back() : *same) = std::move(rule);
  }
}

} // namespace unspill
