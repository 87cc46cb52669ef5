// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// The same inputs give the same bits, whether kernels are fused or not, and whatever has been computed before.
exec(%gpu_root() + "tests/support.sci", -1);

wide = "rand(""seed"", 1); A = P(rand(m, k) - 0.5); x = P(rand(k, 1) - 0.5); M = ";
products = [wide + "A + 1", "M * x"
            wide + "A'' + 1", "x'' * M"
            wide + "(A + 1)''; M = M''", "M * x"
            wide + "P(gpuGet(A)'')''", "M * x"
            wide + "-A", "M * x"
            wide + "gpuOnes(m, k)", "M * x"
            wide + "gpuArray(A, ""single"") + 1", "M * gpuArray(x, ""single"")"];
others = ["x = P(sin(1:5000)); M = x(x > 0.2)", "[sum(M), mean(M .^ 2), prod(1 + M / 999)]"
          "rand(""seed"", 2); X = P(rand(9000, 3)); M = gpuOnes(3, 9000)", "M * X"
          "rand(""seed"", 3); B = P(rand(200, 5)); M = (B + 1)''", "(P(rand(5, 5) + 5 * eye(5, 5)) \ M) * B(:, 1)"];
[m, k] = (40, 3000);
check_history([products(1:6, :); others]);
on_posed_device("discrete", ["products = " + sci2exp(products) + ";"
    "[m, k] = (20, 60000); check_history(products); [m, k] = (1000, 1100); check_history(products(1:4, :));"]);

// With fusion off each operation has a kernel, and the results are the same to the bit.
programs = ["exec(%gpu_root() + ""tests/support.sci"", -1);"
    "exec(%gpu_root() + ""tests/random_programs.sci"", -1); warning(""off""); results = list();"
    "lines = ""rand(""""seed"""", 1); A = P(rand(300, 40)); B = P(rand(300, 40)); "" + " + sci2exp([
        "r = sin(A) .* B + A .^ 2 ./ (1 + B .* B) - 0.5 * A"
        "r = sum(A .* B - 0.25) + sum(A .* B + A, ""r"") + max(A - B)"
        "r = A; r(r > 0.5) = log(r(r > 0.5)); r(2:$, :) = r(1:$-1, :) .* B(2:$, :) + 1"
        "r = [A(:, 1) .* B(:, 2) + 1, sqrt(A(:, 3) - 0.5)]'' * (B(:, 1) + 1)"]) + ";"
    "for seed = " + getenv("SCIGPU_SEEDS", "1:12") + ", lines($+1) = random_program(seed, """"); end"
    "for line = lines'', [result, failure] = t_run(line + ""; r = gpuGet(r)"", gpuArray); results($+1) = list(result, failure); end"
    "x = gpuArray(1:9); launches = cost_of(""gpuSync(exp(x + 1) .* x)"").launches;"
    "save(getenv(""RESULTS""), ""results"", ""launches"");"];
outcomes = list();
for fusion = ["on" "off"]
    [output, status] = in_new_scilab(programs, ["SCIGPU_FUSION=" + fusion, "RESULTS=" + TMPDIR + "/results.sod"]);
    if status <> 0 then error(output); end
    load(TMPDIR + "/results.sod");
    assert_checkequal(launches, 1 + 2 * (fusion == "off"));
    outcomes($+1) = results;
end
for k = 1:length(results)
    assert_checkequal([outcomes(1)(k)(2), outcomes(2)(k)(2), t_difference(outcomes(2)(k)(1), outcomes(1)(k)(1), 0)], ["", "", ""]);
end
