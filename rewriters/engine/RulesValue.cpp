#include "unspill/RulesValue.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <sstream>

namespace unspill {
namespace {

// Aliases can make a short file stand for a huge or endless tree.
constexpr std::size_t maxValues = 1'000'000;
constexpr unsigned maxDepth = 64;

std::string describe(const Message &message) {
  std::string place = message.location.path;
  if (message.location.line != 0)
    place +=
        ":" + std::to_string(message.location.line) + ":" + std::to_string(message.location.column);
  return (place.empty() ? "unspill" : place) + ": error: " + message.text;
}

[[noreturn]] void expected(const RulesValue &value, const std::string &what) {
  std::string found = value.kind == RulesValue::Kind::Null   ? "nothing"
                      : value.kind == RulesValue::Kind::List ? "a list"
                      : value.kind == RulesValue::Kind::Map  ? "a map"
                                                             : "'" + value.scalar + "'";
  value.fail("expected " + what + (value.key.empty() ? "" : " for '" + value.key + "'") +
             ", found " + found);
}

/// yaml-cpp's messages do not name the causes that cannot be seen in an editor.
std::string invisibleCause(llvm::StringRef yaml, int errorLine) {
  for (int i = 0; i < errorLine; ++i)
    yaml = yaml.split('\n').second;
  llvm::StringRef line = yaml.split('\n').first.rtrim('\r');
  if (line.ltrim(' ').starts_with('\t'))
    return "; indent with spaces, not tabs";
  return line.contains("\xC2\xA0") ? "; this line has a no-break space" : "";
}

/// YAML lets CR alone end a line, and yaml-cpp does not. Every byte keeps its offset.
std::string withLineFeeds(std::string yaml) {
  for (std::size_t at = 0; (at = yaml.find('\r', at)) != std::string::npos; ++at)
    // In UTF-16 and UTF-32, null bytes lie between the two.
    if (!llvm::StringRef(yaml).substr(at + 1).ltrim('\0').starts_with('\n'))
      yaml[at] = '\n';
  return yaml;
}

/// YAML::Load ignores what follows the first document, and YAML::LoadAll never returns from a stray
/// comma.
class DocumentScan : YAML::EventHandler {
public:
  std::optional<YAML::Mark> findSecondDocument(const std::string &text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    parser.HandleNextDocument(*this);
    hasContent = false;
    // A closing "---" starts a document with nothing in it.
    if (parser.HandleNextDocument(*this) && (hasContent || parser.HandleNextDocument(*this)))
      return start;
    return std::nullopt;
  }

private:
  using Mark = const YAML::Mark &;
  using Text = const std::string &;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override { start = mark; }
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override { hasContent = true; }
  void OnSequenceStart(Mark, Text, YAML::anchor_t, Style) override { hasContent = true; }
  void OnMapStart(Mark, Text, YAML::anchor_t, Style) override { hasContent = true; }
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnSequenceEnd() override {}
  void OnMapEnd() override {}
  void OnDocumentEnd() override {}

  YAML::Mark start;
  bool hasContent = false;
};

struct Converter {
  const std::string &path;
  std::size_t values = 0;

  Location locate(const YAML::Mark &mark) const {
    if (mark.is_null())
      return {path, 0, 1, 1};
    return {path, std::size_t(mark.pos), unsigned(mark.line + 1), unsigned(mark.column + 1)};
  }

  RulesValue convert(const YAML::Node &node, const std::string &key, unsigned depth) {
    RulesValue value{.key = key, .location = locate(node.Mark())};
    value.keyLocation = value.location;
    if (depth > maxDepth || ++values > maxValues)
      value.fail("the file is nested too deeply or is too large once its aliases are expanded");
    if (node.IsScalar()) {
      value.kind = RulesValue::Kind::Scalar;
      value.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind = RulesValue::Kind::List;
      for (const YAML::Node &item : node)
        value.children.push_back(convert(item, key, depth + 1));
    } else if (node.IsMap()) {
      value.kind = RulesValue::Kind::Map;
      std::set<std::string> seen;
      for (const auto &entry : node) {
        RulesValue name = convert(entry.first, "", depth + 1);
        if (!seen.insert(name.asString()).second)
          name.fail("'" + name.scalar + "' is given twice");
        RulesValue &child =
            value.children.emplace_back(convert(entry.second, name.scalar, depth + 1));
        child.keyLocation = name.location;
        // A missing value is marked at whatever follows it.
        if (child.kind == RulesValue::Kind::Null)
          child.location = name.location;
      }
    }
    return value;
  }
};

} // namespace

RulesError::RulesError(Message message)
    : std::runtime_error(describe(message)), message(std::move(message)) {}

RulesValue RulesValue::parse(std::string_view yaml, const std::string &path) {
  Converter converter{path};
  const std::string text = withLineFeeds(std::string(yaml));
  try {
    if (std::optional<YAML::Mark> rest = DocumentScan().findSecondDocument(text))
      throw RulesError({converter.locate(*rest), "a rules file holds one YAML document, and it "
                                                 "has ended here; is there a stray '---' or ','?"});
    return converter.convert(YAML::Load(text), "", 0);
  } catch (const YAML::Exception &error) {
    throw RulesError({converter.locate(error.mark),
                      "invalid YAML: " + error.msg + invisibleCause(text, error.mark.line)});
  }
}

void RulesValue::fail(const std::string &text) const { throw RulesError({location, text}); }

const std::string &RulesValue::asString() const {
  if (kind != Kind::Scalar)
    expected(*this, "a string");
  return scalar;
}

bool RulesValue::asBool() const {
  bool result = false;
  if (!YAML::convert<bool>::decode(YAML::Node(scalar), result))
    expected(*this, "true or false");
  return result;
}

unsigned RulesValue::asUnsigned() const {
  llvm::StringRef digits = scalar;
  unsigned radix = digits.consume_front("0x") ? 16 : 10;
  unsigned result = 0;
  if (digits.getAsInteger(radix, result))
    expected(*this, "a whole number from 0 to 4294967295");
  return result;
}

double RulesValue::asDouble() const {
  double result = 0;
  if (llvm::StringRef(scalar).getAsDouble(result) || !std::isfinite(result))
    expected(*this, "a number");
  return result;
}

std::array<unsigned, 3> RulesValue::asGroupSize() const {
  std::vector<RulesValue> extents;
  if (kind == Kind::List)
    extents = children;
  if (kind == Kind::Scalar)
    for (llvm::StringRef extent : llvm::split(scalar, ','))
      extents.emplace_back(*this).scalar = extent.trim();
  std::array<unsigned, 3> size = {1, 1, 1};
  if (extents.empty() || extents.size() > size.size())
    expected(*this, "one to three sizes");
  std::uint64_t total = 1;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    size[i] = extents[i].asUnsigned();
    if (size[i] == 0)
      expected(extents[i], "a size of at least 1");
    total *= size[i];
    if (total > std::numeric_limits<int>::max())
      fail("no device has a group of so many work-items");
  }
  return size;
}

std::size_t RulesValue::asChoice(std::span<const std::string_view> choices) const {
  std::string what = "one of " + llvm::join(choices.begin(), choices.end(), ", ");
  if (kind != Kind::Scalar)
    expected(*this, what);
  auto found = std::ranges::find(choices, scalar);
  if (found == choices.end())
    fail("unknown value '" + scalar + "' for '" + key + "'; did you mean '" +
         std::string(nearestName(scalar, choices)) + "'? It must be " + what);
  return found - choices.begin();
}

std::string RulesValue::asPath() const {
  return (std::filesystem::path(location.path).parent_path() / asString()).lexically_normal();
}

std::vector<std::string> RulesValue::asStrings() const {
  std::vector<std::string> strings;
  for (const RulesValue &item : items())
    strings.push_back(item.asString());
  return strings;
}

std::span<const RulesValue> RulesValue::items() const {
  if (kind == Kind::List || kind == Kind::Null)
    return children;
  return {this, 1};
}

std::span<const RulesValue> RulesValue::entries() const {
  if (kind != Kind::Map && kind != Kind::Null)
    expected(*this, "'key: value' pairs");
  return children;
}

const RulesValue *RulesValue::find(std::string_view name) const {
  for (const RulesValue &entry : entries())
    if (entry.key == name)
      return &entry;
  return nullptr;
}

const RulesValue &RulesValue::require(std::string_view name) const {
  const RulesValue *entry = find(name);
  if (!entry)
    fail("missing key '" + std::string(name) + "'");
  return *entry;
}

void RulesValue::allowKeys(const std::vector<std::string_view> &names) const {
  for (const RulesValue &entry : entries())
    if (std::ranges::find(names, entry.key) == names.end())
      throw RulesError({entry.keyLocation, "unknown key '" + entry.key + "'; did you mean '" +
                                               std::string(nearestName(entry.key, names)) + "'?"});
}

std::string_view nearestName(std::string_view word, std::span<const std::string_view> names) {
  auto nearest = std::ranges::min_element(names, {}, [&](llvm::StringRef name) {
    // An abbreviation is nearer than its edit distance says.
    return std::pair(!name.contains_insensitive(word), name.edit_distance_insensitive(word));
  });
  return nearest == names.end() ? "" : *nearest;
}

} // namespace unspill
