// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Scilab's settings that turn a value into an error or a warning: ieee, warning and oldEmptyBehaviour.
exec(%gpu_root() + "tests/support.sci", -1);

// All that a line prints, its error, and its result.
function seen = observe(code, P)
    log_file = tempname();
    id = diary(log_file);
    r = "nothing";
    if execstr(code + ";", "errcatch") <> 0 then r = lasterror(); end
    diary(id, "close");
    seen = list(mgetl(log_file), gpuGet(r));
endfunction

// Gives the count of lines that print something or fail.
function noisy = check_reports(codes)
    noisy = 0;
    for code = codes(:)'
        want = observe(code, t_identity);
        why = t_difference(observe(code, gpuArray), want, 1e-12);
        if why <> "" then error(code + ": " + why); end
        noisy = noisy + (want(1) <> [] | type(want(2)) == 10);
    end
endfunction

// The warning that a device may give as it starts is not among those compared.
gpuDevice();

// Only the call itself may fail: nothing reads its result before r is set.
singular = "y = " + [
    "P([1 2]) ./ [1 0]"; "1 ./ P([-0 1])"; "P([1 2]) / 0"; "0 \ P([1 %i])"; "[1 2] / P(0)"; "P([1 2]) ./ [%t %f]"
    "P(int8([1 2])) ./ int8([0 1])"; "P(uint8([1 2])) ./ 0"; "P(int32([1 2])) / 0"; "P([1 2]) ./ [%i 0]"; "ones(1, 2) ./ P([0 1])"
    "modulo(P([1 2]), [0 1])"; "pmodulo(P(int8([1 2])), int8(0))"; "P(sparse([1 0; 0 1])) / 0"
    ["cotg"; "csc"; "coth"; "csch"; "cotd"; "cscd"; "asec"; "acsc"; "asech"; "acsch"; "asecd"; "acscd"] + "(P([0 1]))"
    "log1p(P([-1 1]))"; "log1p(P([-2 1]))"; "atanh(P([0 -1]))"; "acoth(P([2 1]))"
    "atan(P([1 %i]))"; "acot(P([1 -%i]))"
] + "; r = 1";
values = "r = " + ["P([1 -1 0]) ./ 0"; "log(P([%nan 1]))"; "P([%inf %nan]) ./ 2"; "P([0 1]) .^ -1"; "P([0 1]) .\ 2"; "geomean(P([0 1]))"
    "secd(P([0 90]))"; "variance(P(3))"; "stdev(P([1 2]), 1)"; "nanmean(P([%nan %nan]))"; "sinc(P([0 1]))"; "nextpow2(P([%inf 3]))"
    "correl(P([1 1]), [1 2])"; "meanf(P([1 2]), [0 0])"; "cov(P([1 2]), [1 2])"; "nthroot(P([0 8]), -3)"; "harmean(P([0 0]))"];
logarithms = "y = " + ["log(P([0 1]))"; "log(P([0 %i]))"; "log(P([0 -1]))"; "log10(P([0 1]))"; "log2(P([0 1]))"
    "bitget(P([0 5]), 1)"; "bitset(P([0 5]), 1)"; "bitcmp(P([0 5]), 3)"; "erfinv(P([-1 %inf]))"] + "; r = 1";
masked = ["x = P([0 1 2]); m = x > 0; x(m) = 1 ./ x(m) + log(x(m))"; "x = P([0 1 2]); m = x < 2; x(m) = 1 ./ x(m)"] + "; r = x";
for setting = [0 1]
    ieee(setting);
    assert_checkequal(check_reports(singular), size(singular, "*"));
    check_reports([values; masked]);
    check_on_device("x = P([0.5 2]); r = [1 ./ x, x / 2, 4 \ x, log(x), atan(x), cotg(x), modulo(7, x), mean(x)]");
end
ieee(0);
assert_checkequal(check_reports(logarithms), size(logarithms, "*"));
// The warning of log has stray bytes in Scilab 6.1.1, on which test_run fails. A host call would give it.
ieee(1);
warning("off");
for code = logarithms'
    assert_checkequal(cost_of("P = gpuArray; " + code).host_calls, 1);
end
warning("on");
x = gpuArray([0 1]);
assert_checkequal(cost_of("y = x / 2 + x ./ 3").launches, 0);
ieee(2);
assert_checkequal(check_reports([singular; logarithms]), 0);
assert_checkequal(cost_of("y = log(1 ./ x) + cotg(x) / 0").launches, 0);

// A mask that takes nothing gives [], of which Scilab warns in a sum.
terms = "x = P([1 2 3]); m = x > 5; " + ["x(m) = x(m) + 1; r = x"; "x(m) = 1 - sqrt(x(m)); r = x"; "r = sum(2 * x(m) - 1)"];
for old = ["on" "off"]
    oldEmptyBehaviour(old);
    warning("on");
    assert_checkequal(check_reports(terms), 3);
    assert_checkequal(check_reports(strsubst(terms, "> 5", "> 1")), 0);
    warning("off");
    assert_checkequal(check_reports(terms), 0);
end
assert_checkequal(cost_of("m = x > 0; x = x + 0; x(m) = x(m) + 1").launches, 0);
warning("on");
assert_checkequal(cost_of("m = x > 0; x = x + 0; x(m) = x(m) + 1").launches, 1);
