// Compiled code that writes into the matrix that it is given, whoever else holds that.
#include <wchar.h>

#include "api_scilab.h"
#include "c_gateway_prototype.h"
// It relies on those above.
#include "addfunction.h"

// For call().
void write_routine(double* values) { values[777] += 1; }

static int write_gateway(scilabEnv env, int inputs, scilabVar* in, int options, scilabOpt named, int outputs, scilabVar* out) {
    double* values;
    scilab_getDoubleArray(env, in[0], &values);
    write_routine(values);
    return 0;
}

// For addinter().
int writer(wchar_t* name) {
    addCFunction(name, write_gateway, L"writer");
    return 1;
}
