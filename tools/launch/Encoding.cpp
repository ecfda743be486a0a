#include "launch/Encoding.h"

#include <nlohmann/json.hpp>

namespace unspill::device {

// NOLINTBEGIN(bugprone-*): the library's macros.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageShape, type, channelOrder, channelType, width, height,
                                   depth, layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Memory, bytes, image, fill, source, value, seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, kind, value, memory, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, kernel, global, local, offset, arguments, memories,
                                   obstacle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observation, kernel, local, localArgumentBytes, hasOffset,
                                   hasShortGroup)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Segment, path, piece, dropsIncludes, data)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedBuild, source, options, directory, segments,
                                   observations, launches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedFile, path, data)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, version, builds, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, kind, build)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Code, source, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, action, device, codes, launch, tolerance,
                                   chooseGroupSize, packsBits, marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resources, kernel, scratchBytes, registers, localBytes,
                                   occupancy, scratchVariables, whyUnknown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, seconds, noise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, error, device, isGpu, kernels, difference, largestError,
                                   wrote, timings, marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pointer, argument, field, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, variable, pointers, before, after, isWritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, symbol, grid, block, sharedBytes, number, arguments,
                                   regions, marks, obstacle, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, symbol, launches, nanoseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, hasStarted, problem, device, observations, captures,
                                   tallies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Application, version, command, build, status, seconds, launchCap,
                                   totalCap, observations)
// NOLINTEND(bugprone-*)

template <typename Message> std::string encode(const Message &message) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(message), bytes);
  return bytes;
}

template <typename Message> Message decode(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes).get<Message>();
}

template std::string encode(const Request &);
template std::string encode(const Reply &);
template std::string encode(const Event &);
template std::string encode(const Trace &);
template Request decode(std::string_view);
template Reply decode(std::string_view);
template Event decode(std::string_view);
template Trace decode(std::string_view);

namespace {

std::string dump(const nlohmann::json &json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename Stored> Stored parseVersioned(std::string_view text) {
  nlohmann::json json = nlohmann::json::parse(text);
  if (auto version = json.at("version").get<unsigned>(); version != Stored().version)
    return {.version = version};
  return json.get<Stored>();
}

} // namespace

std::string toJson(const Recording &recording) { return dump(recording); }
std::string toJson(const Application &application) { return dump(application); }

Recording fromJson(std::string_view text) { return parseVersioned<Recording>(text); }
Application applicationFromJson(std::string_view text) { return parseVersioned<Application>(text); }

} // namespace unspill::device
