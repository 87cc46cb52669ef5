#include "marks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

namespace gateway::marks {
namespace {

// These are HDF5's own, from version 1.10 on. Scilab installs no header for its copy of the library.
using Id = int64_t;
using Size = unsigned long long;
constexpr Id DEFAULT = 0;

// An attribute holds less than 64 KB.
constexpr size_t CHUNK_LEN = 60000;
// Spares a search of every variable in a file that has no marks.
constexpr const char* FORMAT_ATTRIBUTE = "scigpu_format";
constexpr uint8_t FORMAT = 3;

void* symbol(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    if (!address) throw std::runtime_error(std::string("Scilab's HDF5 library lacks ") + name + ".");
    return address;
}

template <class Result = int, class... Parameters>
Result call(const char* name, Parameters... arguments) {
    return reinterpret_cast<Result (*)(Parameters...)>(symbol(name))(arguments...);
}

Id byte_type() { return *static_cast<Id*>(symbol("H5T_NATIVE_UCHAR_g")); }

struct Open {
    const Id id;
    const char* const closer;
    ~Open() {
        if (id >= 0) call(closer, id);
    }
};

// Scilab's `h5open` would refuse a file that `load` has left open.
Open open_file(const std::string& file, bool writes) { return {call<Id>("openHDF5File", file.c_str(), int{writes}), "H5Fclose"}; }

std::string chunk_name(size_t start) { return "scigpu_" + std::to_string(start / CHUNK_LEN + 1); }

bool has_attribute(Id file, const std::string& object, const std::string& name) { return call("H5Aexists_by_name", file, object.c_str(), name.c_str(), DEFAULT) > 0; }

bool write_attribute(Id file, const std::string& object, const std::string& name, const uint8_t* bytes, Size len) {
    const Open space{call<Id>("H5Screate_simple", 1, &len, nullptr), "H5Sclose"};
    const Open attribute{call<Id>("H5Acreate_by_name", file, object.c_str(), name.c_str(), byte_type(), space.id, DEFAULT, DEFAULT, DEFAULT), "H5Aclose"};
    return attribute.id >= 0 && call("H5Awrite", attribute.id, byte_type(), bytes) >= 0;
}

Marks read_variable(Id file, const std::string& variable) {
    Marks marks;
    for (size_t start = 0; start == marks.size() && has_attribute(file, variable, chunk_name(start)); start += CHUNK_LEN) {
        const Open attribute{call<Id>("H5Aopen_by_name", file, variable.c_str(), chunk_name(start).c_str(), DEFAULT, DEFAULT), "H5Aclose"};
        const Open space{call<Id>("H5Aget_space", attribute.id), "H5Sclose"};
        const auto len = static_cast<size_t>(call<long long>("H5Sget_simple_extent_npoints", space.id));
        if (len > CHUNK_LEN) return {};
        marks.resize(start + len);
        if (call("H5Aread", attribute.id, byte_type(), marks.data() + start) < 0) return {};
    }
    return marks;
}

}  // namespace

std::map<std::string, Marks> read(const std::string& file) {
    std::map<std::string, Marks> variables;
    const Open opened = open_file(file, false);
    if (opened.id < 0 || !has_attribute(opened.id, "/", FORMAT_ATTRIBUTE)) return variables;
    std::vector<char*> names(static_cast<size_t>(call("getVariableNames6", opened.id, nullptr)));
    call("getVariableNames6", opened.id, names.data());
    for (char* name : names) {
        if (Marks marks = name ? read_variable(opened.id, name) : Marks(); !marks.empty()) variables[name] = std::move(marks);
        free(name);
    }
    return variables;
}

bool write(const std::string& file, const std::string& variable, const Marks& marks) {
    const Open opened = open_file(file, true);
    bool is_written = opened.id >= 0 && (has_attribute(opened.id, "/", FORMAT_ATTRIBUTE) || write_attribute(opened.id, "/", FORMAT_ATTRIBUTE, &FORMAT, 1));
    for (size_t start = 0; is_written && start < marks.size(); start += CHUNK_LEN) {
        is_written = write_attribute(opened.id, variable, chunk_name(start), &marks[start], std::min(CHUNK_LEN, marks.size() - start));
    }
    constexpr int WHOLE_FILE = 1;
    return is_written && call("H5Fflush", opened.id, WHOLE_FILE) >= 0;
}

bool is_writable(const std::string& file) { return open_file(file, true).id >= 0; }

}  // namespace gateway::marks
