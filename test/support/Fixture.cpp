#include "support/Fixture.h"

#include "unspill/Rules.h"

#include <algorithm>

namespace unspill {

std::ostream &operator<<(std::ostream &stream, const Result &result) {
  const auto print = [&](std::string_view kind, const Message &message) {
    stream << '\n'
           << message.location.line << ':' << message.location.column << ": " << kind << ": "
           << message.text;
  };
  stream << result.errors.size() << " errors, " << result.findings.size() << " findings";
  for (const Message &error : result.errors)
    print("error", error);
  for (const Finding &finding : result.findings) {
    print(finding.verdict == Verdict::Fixable ? "fixable" : "refused", finding.message);
    stream << " [" << finding.rule << ']';
    for (const Message &note : finding.notes)
      print("note", note);
  }
  return stream;
}

namespace test {
namespace {

MATCHER_P2(ResultThat, description, holds, description) { return holds(arg); }

bool mentions(const std::vector<Message> &messages, std::string_view text) {
  return std::ranges::any_of(messages, [&](const Message &message) {
    return message.text.find(text) != std::string::npos;
  });
}

/// An empty `rule` stands for any.
bool hasFinding(const Result &result, Verdict verdict, std::string_view rule,
                std::string_view text) {
  return std::ranges::any_of(result.findings, [&](const Finding &finding) {
    return finding.verdict == verdict && (rule.empty() || finding.rule == rule) &&
           (mentions({finding.message}, text) || mentions(finding.notes, text));
  });
}

} // namespace

Result check(std::string_view source, std::string_view settings, const BuildOptions &options) {
  Program program{{{.path = kernelPath, .text = std::string(source)}}, buildsOf(source)};
  for (BuildOptions &build : program.builds)
    build.insert(build.end(), options.begin(), options.end());
  return optimize(program, Rules::parse(settings).settingsFor(kernelPath));
}

std::string fix(std::string_view source, std::string_view settings, const BuildOptions &options) {
  const Result result = check(source, settings, options);
  EXPECT_TRUE(result.errors.empty()) << result;
  return applyEdits(source, kernelPath, result.findings);
}

testing::AssertionResult isFixedPoint(std::string_view fixed, std::string_view settings,
                                      const BuildOptions &options) {
  const Result again = check(fixed, settings, options);
  if (FixesNothing().Matches(again))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a second run gives " << again << "\n--- on\n" << fixed;
}

testing::AssertionResult keepsResults(std::string_view source, std::string_view settings) {
  const std::string fixed = fix(source, settings);
  const testing::AssertionResult stable = isFixedPoint(fixed, settings);
  return stable ? sameResults(source, {fixed}) : stable;
}

testing::AssertionResult rewrites(std::string_view source, std::string_view settings) {
  if (fix(source, settings) == source)
    return testing::AssertionFailure() << "nothing was rewritten: " << check(source, settings);
  return keepsResults(source, settings);
}

testing::Matcher<const Result &> RefusedBecause(std::string_view text) {
  const std::string reason(text);
  return ResultThat("is refused because \"" + reason + '"', [=](const Result &result) {
    return result.errors.empty() && hasFinding(result, Verdict::Refused, "", reason);
  });
}

testing::Matcher<const Result &> Fixes(std::string_view rule, std::string_view text) {
  const std::string name(rule), words(text);
  return ResultThat(
      "has a fix by " + name + " that says \"" + words + '"', [=](const Result &result) {
        return result.errors.empty() && hasFinding(result, Verdict::Fixable, name, words);
      });
}

testing::Matcher<const Result &> FixesNothing() {
  return ResultThat(std::string("has nothing to fix"), [](const Result &result) {
    return result.errors.empty() && !hasFinding(result, Verdict::Fixable, "", "");
  });
}

testing::Matcher<const Result &> FindsNothing() {
  return ResultThat(std::string("has no finding"), [](const Result &result) {
    return result.errors.empty() && result.findings.empty();
  });
}

testing::Matcher<const Result &> FailsWith(std::string_view text) {
  const std::string words(text);
  return ResultThat("has an error that says \"" + words + '"',
                    [=](const Result &result) { return mentions(result.errors, words); });
}

} // namespace test
} // namespace unspill
