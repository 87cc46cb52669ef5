// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

exec(%gpu_root() + "tests/random_programs.sci", -1);

// SCIGPU_SEEDS, such as 1000:2000, runs others. A third of them also give programs of large matrices.
seeds = evstr(getenv("SCIGPU_SEEDS", "1:21"));
share = seeds(1:ceil(length(seeds) / 3));
check_random_programs(seeds, %f);
check_random_programs(share, %t);
assert_checkequal(gpuStats().matrices, 0);

// A GPU takes other kernels than a CPU does.
on_posed_device("discrete", ["exec(%gpu_root() + ""tests/random_programs.sci"", -1);"
    "check_random_programs(" + sci2exp(share + length(seeds)) + ", " + ["%f"; "%t"] + ");"]);
