// Compiled code that writes into the matrix that it is given, whoever else holds that, or reads a variable by name.
#include <wchar.h>

#include "api_scilab.h"
#include "c_gateway_prototype.h"
// It relies on those above.
#include "addfunction.h"

// For call().
void write_routine(double* values) { values[777] += 1; }

// For call(), and for ode(): the number of rows of B, or 0 if it cannot be read.
void read_routine(double* result) {
    int rows = 0, columns = 0;
    *result = readNamedMatrixOfDouble(NULL, "B", &rows, &columns, NULL).iErr ? 0 : rows;
}

void read_slope(int* n, double* t, double* y, double* slope) { read_routine(slope); }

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
