#include "unspill/SettingTable.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>

namespace unspill {
namespace {

/// How a rules file spells the values of an enumeration, in the order of their declaration.
template <typename Enum> constexpr std::array<std::string_view, 0> choices = {};
template <>
constexpr auto choices<Form> = std::to_array<std::string_view>({"auto", "scalars", "compact"});
template <>
constexpr auto choices<Home> =
    std::to_array<std::string_view>({"auto", "registers", "local", "split", "private"});

template <typename Type> struct Codec {
  static_assert(!choices<Type>.empty(), "give this type a list of choices or a Codec");
  static constexpr SettingKind kind = SettingKind::Choice;
  static Type read(const RulesValue &value) { return Type(value.asChoice(choices<Type>)); }
  static std::string print(Type value) { return std::string(choices<Type>[std::size_t(value)]); }
};

template <> struct Codec<bool> {
  static constexpr SettingKind kind = SettingKind::Flag;
  static bool read(const RulesValue &value) { return value.asBool(); }
  static std::string print(bool value) { return value ? "true" : "false"; }
};

template <> struct Codec<unsigned> {
  static constexpr SettingKind kind = SettingKind::Count;
  static unsigned read(const RulesValue &value) { return value.asUnsigned(); }
  static std::string print(unsigned value) { return std::to_string(value); }
};

/// Tells the settings that are declared as PositiveCount from the other unsigned ones.
struct Positive;

template <> struct Codec<Positive> : Codec<unsigned> {
  static constexpr SettingKind kind = SettingKind::PositiveCount;
  static unsigned read(const RulesValue &value) {
    if (value.asUnsigned() == 0)
      value.fail("'" + value.key + "' must be at least 1");
    return value.asUnsigned();
  }
};

template <> struct Codec<double> {
  [[maybe_unused]] static constexpr SettingKind kind = SettingKind::Number;
  static double read(const RulesValue &value) { return value.asDouble(); }
  static std::string print(double value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
  }
};

template <> struct Codec<OptionalCount> {
  static constexpr SettingKind kind = SettingKind::OptionalCount;
  static OptionalCount read(const RulesValue &value) {
    return value.kind == RulesValue::Kind::Null ? OptionalCount() : value.asUnsigned();
  }
  static std::string print(OptionalCount value) { return value ? std::to_string(*value) : "null"; }
};

template <> struct Codec<GroupSize> {
  static constexpr SettingKind kind = SettingKind::GroupSize;
  static GroupSize read(const RulesValue &value) {
    return value.kind == RulesValue::Kind::Null ? GroupSize() : value.asGroupSize();
  }
  static std::string print(GroupSize value) {
    if (!value)
      return "null";
    auto [x, y, z] = *value;
    return "[" + std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) + "]";
  }
};

template <> struct Codec<RuleNames> {
  static constexpr SettingKind kind = SettingKind::RuleNames;
  static RuleNames read(const RulesValue &value) { return value.asStrings(); }
  static std::string print(const RuleNames &value) { return "[" + llvm::join(value, ", ") + "]"; }
};

template <bool IsPositive, typename Type>
using CodecFor = Codec<std::conditional_t<IsPositive, Positive, Type>>;
#define UNSPILL_CODEC(Type) CodecFor<std::string_view(#Type) == "PositiveCount", Type>

constexpr SettingDescription table[] = {
#define UNSPILL_SETTING(Type, member, key, meaning)                                                \
  {key,                                                                                            \
   meaning,                                                                                        \
   UNSPILL_CODEC(Type)::kind,                                                                      \
   choices<Type>,                                                                                  \
   [](const RulesValue &value, Settings &into) {                                                   \
     into.member = UNSPILL_CODEC(Type)::read(value);                                               \
   },                                                                                              \
   [](const Settings &from) { return UNSPILL_CODEC(Type)::print(from.member); }},
#include "unspill/Settings.def"
#undef UNSPILL_SETTING
};

} // namespace

std::span<const SettingDescription> settingTable() { return table; }

const SettingDescription *findSetting(std::string_view key) {
  const auto *found = std::ranges::find(table, key, &SettingDescription::key);
  return found == std::end(table) ? nullptr : found;
}

} // namespace unspill
