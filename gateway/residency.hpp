// Where a matrix's elements are: on the device, on the host, or both.
//
// A GPU value may have a host copy, which is a regular matrix with the same elements. Scalar code and host
// functions use that. A regular variable that is uploaded becomes a placed GPU value, whose host copy is the
// matrix that it was. So it is sent once, and its copy on the device goes when the variable does.
#pragma once

#include "bridge.hpp"

namespace gateway {
class GpuValue;
}

namespace gateway::residency {

// Returns the GPU value whose host copy this is, if there is one.
GpuValue* owner_of(Type* regular);

// Gives a GPU value and its clones a host copy, in place of any that they have.
void attach(GpuValue* value, Type* regular);
// Takes the host copy from this value alone.
void detach(GpuValue* value);

// Takes over a new copy on the device of a regular matrix.
void keep(Type* regular, GpuValue* copy);

// Uploads a matrix of the user's that was last changed on the host.
void return_to_device(GpuValue* value);

// Changes a matrix of the user's in its host copy. `change` gets that copy, and returns it or another.
void change_on_host(GpuValue* value, const std::function<Type*(Type*)>& change);

// To be called before a built-in function runs. The user's compiled code may read any variable by name, and write
// into a shared matrix. So placed matrices become regular, and the device gives up its copies of the arguments.
void lend(types::Callable* function, const types::typed_list& arguments, const types::optional_list& named);

// Drops the host copies of the user's matrices that have been freed.
void drop_freed();

// Makes every placed matrix a regular one again.
void make_all_regular();

// To be called between two statements. Lets go of what no running expression can refer to any more.
void tidy();

}  // namespace gateway::residency
