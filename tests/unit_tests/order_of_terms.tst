// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Sums and products overflow, vanish and move as they do when Scilab takes their terms one by one.
exec(%gpu_root() + "tests/support.sci", -1);

// The lines of the first length fit a work-group's tile, and those of the second are cut into chunks.
code = ["exec(%gpu_root() + ""tests/order_of_terms.sci"", -1); rand(""seed"", 1);"
        "check_order_of_terms(300); check_order_of_terms(20000);"];
execstr(code);
on_posed_device("discrete", code);

check_on_device([
    "r = prod(P(repmat([10; 0.1], 1e5, 1)))"
    "x = P(repmat([10; 0.1; 3], 1e3, 1)); r = prod(x(x <> 3))"
    "r = geomean(P(repmat([1e300; 1e300; 1e-300; 1e-300], 100, 2)), 1)"
    "r = det(P(diag([10 * ones(1, 20), 0.1 * ones(1, 20)] .^ 10)))"
    "r = list(det(P(diag([1e200 1e200 1e-200 1e-200]))), det(P(diag([1e-200 1e-200 1e200 1e200]))))"
], 1e-10);

// Each part of a complex sum keeps its direction too.
parts = "rand(""seed"", 1); a = rand(9000, 1) .^ 40; z = gpuGet(cumsum(gpuArray(complex(a, -a)))); assert_checktrue(and([diff(real(z)), -diff(imag(z))] >= 0));";
execstr(parts);
on_posed_device("discrete", parts);
