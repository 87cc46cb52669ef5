// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// rand(G) gives Scilab's numbers, and leaves its generator where Scilab would.
exec(%gpu_root() + "tests/support.sci", -1);

// What follows shows the seed, a held normal number, and whether a new seed is about to drop it.
start = "rand(""uniform""); rand(""seed"", 5); rand(1, 1); ";
sequel = "; r = list(r, rand(""seed""), rand(""info""), rand(), rand(1, 3, ""normal""), rand(1, 2))";
states = [
    ""
    "rand(1, 3, ""normal""); "
    "rand(1, 1, ""normal""); rand(1, 1001); "
    "rand(1, 1, ""normal""); rand(""seed"", 2^31 - 1); "
    "rand(""normal""); rand(""seed"", 0); rand(); "
    "rand(""normal""); rand(1, 1); "
];
[A, B] = (zeros(7, 3, 5), zeros(300, 100));
uniform = ["r = rand(P(A), ""uniform"")"; "r = rand(P(1), ""u"")"; "r = [rand(P(B), ""u""), rand(P(B), ""u"")]"];
others = [
    "r = rand(P(A), ""normal"")"
    "r = rand(P(B), ""n"")"
    "r = list(rand(P(1), ""n""), rand(P(1), ""n""), rand(P([1 2]), ""n""))"
    "r = list(rand(P(A)), rand(P(A + %i)), rand(P(A + %i), ""normal""), rand(P(A > 0)), rand(P(int8(A))))"
    "r = list(rand(P(A), ""u""), rand(1, 1, ""n""), rand(P(A), ""u""), rand(1, 9), rand(P(A), ""u""), rand(P(A), ""n""))"
    "r = rand(P(A), ""u""); rand(""seed"", 8); r = r + rand(P(A), ""u"")"
];
for state = states'
    check_on_device(start + state + uniform + sequel, 0);
    check_on_device(start + state + others + sequel, 1e-14);
end
check_in_single(start + states(2) + [uniform(1); others(1:2)] + sequel, 1e-6);
check_anywhere(start + ["r = rand(P([]))"; "r = rand(P(2), P(3))"; "r = rand(P(2), 3, ""normal"")"] + sequel);
check_error("rand(gpuArray(A), ""poisson"")", "rand");
assert_checkequal(%gpu_precision(rand(gpuZeros(2, 2, "single"))), "single");
assert_checkequal(%gpu_precision(rand(gpuZeros(2, 2, "single"), "normal")), "single");

// Uniform numbers are an expression, and normal ones cost the search for the pairs that are kept.
execstr(start);
G = gpuZeros(1000, 1000);
gpuTrim();
cost = cost_of("s = sum(rand(G).^2 + rand(G).^2 < 1); assert_checkalmostequal(s / 1e6, %pi / 4, 0, 2e-3)");
assert_checktrue(cost.launches <= 2 & cost.uploaded == 0 & cost.used + cost.cached < 1e6);
cost = cost_of("rand(G, ""normal""); clear ans");
assert_checktrue(cost.launches <= 3 & cost.uploaded == 0 & cost.matrices == 0);

// Far into the stream, every bit of a draw's number counts. Scilab's generator has a period of 2^31.
rand("seed", 3);
first = rand(1, 5);
rand("seed", 3);
for k = 1:64, far = rand(gpuZeros(2^25, 1, "single")); end
assert_checkequal([rand("seed"), rand(1, 5)], [3, first]);
assert_checkalmostequal(far($), 3 / 2^31, 1e-7);

// A call that runs out of memory leaves the generator as it was.
failing = "if isGpuArray(P(1)) then check_error(normal, ""memory""); end; r = 0";
on_posed_device("plain", ["[G, filler] = (gpuZeros(300, 400), gpuArray(rand(300, 400))); normal = ""rand(G, """"n"""")"";"
                          "check_on_device(" + sci2exp(start + states(1:3) + failing + sequel, 0) + ", 0)"], "SCIGPU_MEMORY_LIMIT=1100000");

on_posed_device("weak", "check_in_single(" + sci2exp(start + "A = P(zeros(99, 99)); r = list(rand(A), rand(A, ""n""))" + sequel) + ", 1e-6)");
