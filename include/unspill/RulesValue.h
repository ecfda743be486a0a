// A value of a rules file that knows where it was written, so that every error can say so.
#pragma once

#include "unspill/Finding.h"
#include "unspill/Settings.h"

#include <span>
#include <stdexcept>

namespace unspill {

/// A mistake in a rules file or an option. `what()` reads "file:line:column: error: text".
class RulesError : public std::runtime_error {
public:
  explicit RulesError(Message message);
  Message message;
};

/// The accessors throw RulesError if the value is not what they ask for.
struct RulesValue {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  std::string scalar;
  /// The items of a list, or the values of a map in the order of the file.
  std::vector<RulesValue> children;
  /// The key that the value has in its map. The items of a list have the key of the list.
  std::string key;
  Location location;
  Location keyLocation;

  static RulesValue parse(std::string_view yaml, const std::string &path);

  [[noreturn]] void fail(const std::string &text) const;

  const std::string &asString() const;
  bool asBool() const;
  unsigned asUnsigned() const;
  double asDouble() const;
  /// Accepts `64`, `[16, 16]` and `16,16`.
  std::array<unsigned, 3> asGroupSize() const;
  /// The position of the value among `choices`.
  std::size_t asChoice(std::span<const std::string_view> choices) const;
  /// Resolves a relative path against the directory of the rules file.
  std::string asPath() const;
  /// A list of strings, or a single string.
  std::vector<std::string> asStrings() const;

  /// The items of a list. Null has none, and any other value is its own only item.
  std::span<const RulesValue> items() const;
  /// The values of a map, each with its `key`. Null has none.
  std::span<const RulesValue> entries() const;
  const RulesValue *find(std::string_view name) const;
  const RulesValue &require(std::string_view name) const;
  /// Rejects any other key, and names the nearest valid one.
  void allowKeys(const std::vector<std::string_view> &names) const;
};

/// Returns the name that takes the fewest edits to reach from `word`.
std::string_view nearestName(std::string_view word, std::span<const std::string_view> names);

} // namespace unspill
