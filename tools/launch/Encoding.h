// Bytes for the structures that cross a process boundary. Decoding throws on malformed input.
#pragma once

#include "launch/Protocol.h"
#include "launch/Trace.h"

namespace unspill::device {

/// For Request, Reply, Event and Trace. The encoding is CBOR, since sources need not be UTF-8.
template <typename Message> std::string encode(const Message &message);
template <typename Message> Message decode(std::string_view bytes);

std::string toJson(const Recording &recording);
/// Of a recording in another format, only the version is read.
Recording fromJson(std::string_view text);

std::string toJson(const Application &application);
/// Of a file in another format, only the version is read.
Application applicationFromJson(std::string_view text);

} // namespace unspill::device
