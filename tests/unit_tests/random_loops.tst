// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Random loop nests leave every variable as the interpreter does.
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/random_loops.sci", -1);

// SCIGPU_SEEDS, such as 1000:2000, runs others.
seeds = evstr(getenv("SCIGPU_SEEDS", "1:20"));
assert_checktrue(check_random_loops(seeds, 0.9)(1) >= length(seeds) / 3);

// Rounds that depend on each other stay with a matrix of the user's, in one work-item.
assert_checktrue(check_random_loops(seeds(1:2:$) + 1e6, 0, "R = gpuArray(R); A = gpuArray(A);")(2) > 0);

// A GPU has work-groups of many work-items.
on_posed_device("discrete", ["exec(%gpu_root() + ""tests/random_loops.sci"", -1);"; "check_random_loops(" + sci2exp(seeds + 2e6) + ", 0.9);"]);

// The host takes more of them, since it compiles quickly.
without_device(["exec(%gpu_root() + ""tests/random_loops.sci"", -1);"; "seeds = " + sci2exp(8 * seeds(1):8 * seeds($)) + ";"
                "assert_checktrue(check_random_loops(seeds, 0.2)(3) > 0.7 * length(seeds));"]);
