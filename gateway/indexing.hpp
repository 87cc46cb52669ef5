// Extraction and insertion, where a GPU value is the matrix, the new value or an index.
#pragma once

#include "internal.hxx"

namespace gateway {

class GpuValue;

// If the result `is_for_core` alone, its size may be a guess.
types::InternalType* extract_from(GpuValue* source, const types::typed_list& indices, bool is_for_core = false);

// Extraction from a regular matrix, or insertion of a regular value into one. Null unless the core places the
// work, or an index is a GPU matrix of the user's that is not much shorter.
types::InternalType* index_on_device(types::InternalType* regular, const types::typed_list& indices,
                                     types::InternalType* value = nullptr);

// Deletion from a regular matrix. Null unless `gpuAuto` places the work.
types::InternalType* delete_on_device(types::InternalType* regular, const types::typed_list& indices);

// An empty value deletes. `added` is the references that an overload call adds to each argument.
types::InternalType* insert_into(types::InternalType* target, const types::typed_list& indices,
                                 types::InternalType* value, int added);

types::InternalType* insert_into_nothing(const types::typed_list& indices, GpuValue* value);

// Takes over the overloads that Scilab calls when it inserts a GPU matrix into a regular one, or the reverse.
void attach_insertions();

}  // namespace gateway
