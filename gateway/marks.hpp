// Notes in a saved file which of its values were on the GPU. They are HDF5 attributes, which Scilab ignores.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gateway::marks {

// One for each value in a variable that is no container.
using Marks = std::vector<uint8_t>;

// Those of each variable that has any. Scilab's HDF5 module must be linked, as it is during `save` and `load`.
std::map<std::string, Marks> read(const std::string& file);

// False if that fails.
bool write(const std::string& file, const std::string& variable, const Marks& marks);

// Whether it is an HDF5 file that can be opened for writing. Scilab leaves some files open for reading.
bool is_writable(const std::string& file);

}  // namespace gateway::marks
