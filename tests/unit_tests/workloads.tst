// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Each program gives plain Scilab's answer within its own tolerance, with no host call or leak.
w_size = getenv("SCIGPU_WORKLOAD_SIZE", "small");
w_failures = [];
w_files = gsort(listfiles(%gpu_root() + "tests/benchmarks/programs/" + getenv("SCIGPU_WORKLOADS", "*") + ".sci"), "g", "i");
// Compiling for all of them takes minutes. A quick run has the ten standard programs and every fifth of all.
if getenv("SCIGPU_THOROUGH", "") + getenv("SCIGPU_WORKLOADS", "") == "" then
    w_standard = ["black_scholes" "conjugate_gradient" "heat2d" "kmeans" "lattice_boltzmann" "least_squares" ..
                  "logistic_regression" "mandelbrot" "nbody" "spectral_poisson"];
    w_files = w_files(members(basename(w_files), w_standard) > 0 | modulo(1:size(w_files, 1), 5)' == 0);
end
for w_file = w_files'
    exec(w_file, -1);
    w_name = basename(w_file);
    w_in = evstr(w_name + "_setup(w_size)");
    w_want = evstr(w_name + "_run(w_in, t_identity)");
    w_host_calls = gpuStats().host_calls;
    w_got = evstr("gpuGet(" + w_name + "_run(w_in, gpuArray))");
    // There is no spec on the device.
    w_host_calls = gpuStats().host_calls - w_host_calls - length(grep(mgetl(w_file), "/\bspec\(/", "r"));
    assert_checkequal(size(w_got), size(w_want));
    w_error = norm(w_got(:) - w_want(:), "inf") / norm(w_want(:), "inf");
    if ~(w_error <= evstr(w_name + "_tolerance()")) | w_host_calls > 0 | gpuStats().matrices > 0 then
        w_failures($+1) = msprintf("%s: error %g, %d host calls, %d matrices left", w_name, w_error, w_host_calls, gpuStats().matrices);
    end
end
if w_failures <> [] then error(w_failures); end
