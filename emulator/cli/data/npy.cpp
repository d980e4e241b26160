#include "emulator/cli/data/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emulator/cli/data/npy_dtype.hpp"
#include "emulator/cli/error.hpp"

namespace lockstep::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;
constexpr size_t kHeaderAlignment = 64;
constexpr size_t kLongestHeader = 1 << 20;

std::string to_row_major(const std::string& column_major, const Shape& shape, size_t item_size) {
  std::string result(column_major.size(), '\0');
  for (size_t from = 0; from * item_size < result.size(); ++from) {
    size_t to = 0, rest = from;
    for (const uint64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&result[to * item_size], &column_major[from * item_size], item_size);
  }
  return result;
}

std::string latin1_to_utf8(std::string_view text) {
  std::string converted;
  for (const unsigned char c : text) {
    if (c >= 0x80) converted += static_cast<char>(0xc0 | c >> 6);
    converted += static_cast<char>(c >= 0x80 ? c & 0xbf : c);
  }
  return converted;
}

/// Takes everything before the data off `file`, and returns the header in UTF-8.
std::string take_header(std::string& file) {
  if (file.starts_with("PK")) reject("this is an .npz archive: save one array with numpy.save");
  if (!file.starts_with(kMagic)) reject("this is not a NumPy .npy file");
  const auto require = [&](size_t size) {
    if (file.size() < size) reject("the file is truncated: it ends within its header");
  };
  require(kLengthOffset);
  const int version = static_cast<uint8_t>(file[kMagic.size()]);
  if (version < 1 || version > 3) reject("the .npy format version is {}, and only 1 to 3 are known", version);

  const size_t length_size = version == 1 ? 2 : 4, start = kLengthOffset + length_size;
  require(start);
  size_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], length_size);
  if (length > kLongestHeader) reject("the header is longer than {} bytes", kLongestHeader);
  require(start + length);
  std::string header = file.substr(start, length);
  file.erase(0, start + length);
  return version < 3 ? latin1_to_utf8(header) : header;
}

}  // namespace

Array decode_npy(std::string file) {
  const std::string header_text = take_header(file);
  const PythonLiteral header = parse_python_literal(header_text);
  const Dtype dtype(header.at("descr"));
  const std::string_view fortran_order = header.at("fortran_order").text;
  if (fortran_order != "True" && fortran_order != "False")
    reject("'fortran_order' is neither True nor False");

  Array array{dtype.type(), parse_shape(header.at("shape")), std::move(file), dtype.compound_text()};
  const uint64_t item_size = size_in_bytes(dtype.shape(), dtype.type().size);
  const uint64_t size = size_in_bytes(array.shape, item_size);
  if (array.bytes.size() != size) {
    reject("the file is {}: its header promises {} bytes of data, and it has {}",
           array.bytes.size() < size ? "truncated" : "too long", size, array.bytes.size());
  }
  dtype.make_little_endian(array.bytes);
  if (fortran_order == "True") array.bytes = to_row_major(array.bytes, array.shape, item_size);
  array.shape.insert(array.shape.end(), dtype.shape().begin(), dtype.shape().end());
  return array;
}

std::string encode_npy(const Array& array) {
  const bool compound = !array.compound_dtype.empty();
  const std::string dtype = compound ? array.compound_dtype
                                     : fmt::format("'{}{}{}'", array.type.size == 1 ? '|' : '<',
                                                   static_cast<char>(array.type.kind), array.type.size);
  std::string shape;
  for (size_t axis = 0; axis + (compound ? 1 : 0) < array.shape.size(); ++axis)
    shape += fmt::format("{},", array.shape[axis]);
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", dtype, shape);

  // Version 1 is the most widely read; 3 allows a long header and field names in UTF-8.
  const bool plain = header.size() + kHeaderAlignment <= UINT16_MAX &&
                     std::ranges::all_of(header, [](unsigned char c) { return c < 0x80; });
  const size_t length_size = plain ? 2 : 4;
  header.append(kHeaderAlignment - 1 - (kLengthOffset + length_size + header.size()) % kHeaderAlignment, ' ');
  header += '\n';

  const size_t length = header.size();
  std::string file(kMagic);
  file += {plain ? '\1' : '\3', '\0'};
  file.append(reinterpret_cast<const char*>(&length), length_size);
  return std::move(file) + header + array.bytes;
}

}  // namespace lockstep::cli
