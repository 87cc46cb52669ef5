// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

// Compares each call with Scilab's, one element at a time, so that a huge value hides no error in
// a small one. The calls share a few kernels. `x` and `y` are their arguments.
function sweep(calls, put, tolerance, x, y)
    if argn(2) < 5 then y = x; end
    [x, y] = (put(x), put(y));
    host_calls = gpuStats().host_calls;
    results = list();
    for call_text = calls, execstr("results($+1) = " + call_text); end
    assert_checkequal(gpuStats().host_calls, host_calls);
    for first = 1:8:length(results)
        execstr("gpuSync(" + strcat("results(" + string(first:min(first + 7, length(results))) + ")", ", ") + ")");
    end
    [x, y] = gpuGet(x, y);
    failures = [];
    for k = 1:length(results)
        [got, want] = (gpuGet(results(k)), evstr(calls(k)));
        why = t_difference(got == got, want == want, 0);
        if typeof(got) <> typeof(want) | isreal(got * 1) <> isreal(want * 1) then why = "another type"; end
        if type(want) == 1 then
            [size_of, got, want] = (abs(want), [real(got); imag(got)], [real(want); imag(want)]);
            size_of(isnan(size_of) | isinf(size_of)) = 0;
            same = got == want | (isnan(got) & isnan(want)) | abs(got - want) <= tolerance * [size_of; size_of];
        else
            same = got == want;
        end
        wrong = find(~and(same, "r"), 3);
        if wrong <> [] then why = "at " + sci2exp([x(wrong); y(wrong)]) + " " + sci2exp(got(:, wrong)) + " instead of " + sci2exp(want(:, wrong)); end
        if why <> "" then failures = [failures; calls(k) + ": " + why]; end
    end
    if failures <> [] then error(failures); end
endfunction

function calls = of_x(names)
    calls = tokens(names)' + "(x)";
endfunction

function [x, y] = all_pairs(a, b)
    [x, y] = ndgrid(a, b);
    [x, y] = (x(:).', y(:).');
endfunction

function z = plane(parts)
    [x, y] = all_pairs([parts, -parts], [parts, -parts]);
    z = complex(x, y);
endfunction

thorough = getenv("SCIGPU_THOROUGH", "") <> "";
entire = of_x("abs real imag conj isnan isinf floor ceil round int fix imult nextpow2 exp sin cos tan sinh cosh tanh sec sech sinc atan asinh");
with_pole = of_x("sign cotg csc coth csch acsch acot");
turning = of_x("sqrt log log10 log2 asin acos acosh atanh acoth");
turning_with_pole = of_x("asec acsc asech");
errors = of_x("erf erfc erfcx");
real_only = of_x("log1p sind cosd tand cotd secd cscd atand acotd gamma gammaln dlgamma erfinv bool2s complex");
anywhere = [entire, with_pole, errors, real_only, turning, turning_with_pole, of_x("asecd acscd")];

// Real arguments, of which some make results complex; then those that leave each result real.
sizes = [0 1e-300 1e-9 0.3 0.5 0.9 0.9990234375 1 1.5 2 7.3 24 30 90 180 270 170.5 200.5 1e10+0.5 1e200 %inf];
sweep(anywhere, gpuArray, 2e-13, [sizes, -sizes, %nan]);
sweep(of_x("sqrt log log10 log2 asin acos atanh asech"), gpuArray, 1e-14, [sizes(1:8), %nan]);
sweep(of_x("asind acosd"), gpuArray, 1e-14, sizes(1:8));
sweep(of_x("acosh acoth asec acsc asecd acscd"), gpuArray, 1e-14, sizes(8:$));
// Scilab's erfinv loses digits near 1, so there its erfc is the judge.
y = 1 - 2 .^ -(1:0.25:53);
assert_checkalmostequal(erfc(gpuGet(erfinv(gpuArray(y)))), 1 - y, 5e-14);
sweep("erfinv(x)", gpuArray, 1e-14, -0.99:0.01:0.99);

// Complex arguments, with both zeros on each cut.
z = plane([0 1e-9 0.3 1 2 5.7 20]);
sweep([entire, errors, turning], gpuArray, 2e-13, z);
sweep([with_pole, turning_with_pole], gpuArray, 2e-13, z(z <> 0));
sweep([entire, turning], gpuArray, 2e-13, complex([%nan %inf -%inf 1e200 -1e200 1], [0 0 0 0 0 1]));
sweep(of_x("abs isnan isinf"), gpuArray, 1e-15, plane([0 1e-200 1e200 %inf %nan]));

sizes = [0.01 0.3 0.6 0.9 1.25 2.5 4.3];
sweep(anywhere(1:2 - thorough:$), t_single, 2e-5, [sizes, -sizes]);
if thorough then sweep([entire, with_pole, errors, turning, turning_with_pole], t_single, 2e-5, plane(sizes)); end

// Two arguments.
[x, y] = all_pairs([0 -0 1 -1 2 -3 0.5 -7.5 1e200 %inf -%inf %nan], [0 -0 1 -1 2 -3 0.5 -7.5 %inf -%inf %nan]);
sweep(["atan(x, y)" "atand(x, y)" "modulo(x, y)" "pmodulo(x, y)" "complex(x, y)" "x ./ y" "abs(x) .^ y"], gpuArray, 1e-14, x, y);
[x, y] = all_pairs([1e-8 0.3 1 2.5 9.9 10 47 300 1e6], [1e-8 0.3 1 2.5 9.9 10 47 300]);
sweep(["beta(x, y)" "nthroot(x, y + 1)" "nthroot(-x, 3)" "nthroot(x, -2)" "factorial(round(y))"], gpuArray, 5e-13, x, y);
[x, y] = all_pairs(plane([0 1 2.5]), plane([0 1 2.5]));
sweep(["x ./ real(y)" "x .^ real(y)"], gpuArray, 1e-14, x, y);
sweep(["y ./ x" "real(y) ./ x" "x .^ y" "real(x + 9) .^ y"], gpuArray, 1e-14, x(x <> 0), y(x <> 0));
// Scilab 6.1.1 divides by a complex zero as it does integers, and so gives 0 or the largest double.
assert_checktrue(isnan(gpuGet(gpuArray([1 %i]) ./ complex(0, 0))));
assert_checkequal(gpuGet(gpuArray([1 -1]) ./ complex(0, 0)), complex([%inf -%inf], 0));

// Integers and bits.
bits = ["bitand(x, y)" "bitor(x, y)" "bitxor(x, y)" "bitand(x, 6)" "bitget(x, 3)" "bitset(x, 2)" "bitset(x, 3, 0)" "bitcmp(x, 5)"];
[x, y] = all_pairs([0 1 6 77 127], [0 3 12 127]);
sweep(bits, gpuArray, 0, x * 1025, y * (2^40 + 1));
types = ["int8" "uint32" "uint8" "int16" "uint16" "int32" "int64" "uint64"];
for name = types(1:2 + 6 * thorough)
    convert = evstr(name);
    sweep([bits, "bitcmp(x)", "bitor(x, uint8(y))", "bitxor(int16(x), y)"], gpuArray, 0, convert(x), convert(y));
    [n, m] = all_pairs([0 1 -1 7 -7 127], [1 3 -3 100]);
    calls = ["modulo(x, y)" "pmodulo(x, y)" "complex(x, y)" "iconvert(x, 12)" "iconvert(x, 0)" of_x("abs sign round real imag isnan isinf")];
    sweep(calls, gpuArray, 0, convert(n), convert(m));
end

check_on_device([
"[f, e] = frexp(P([0 1 -3 0.1 1e-320 %inf %nan])); r = [f; e]"
"[f, e] = log2(P([0 1 -3 0.1 1e-320 %inf %nan])); r = [f; e]"
"a = P([1e-11 1e-9 -1e-3 1e3 %inf %nan]); r = [clean(a); clean(a, 1e-2); clean(a, 0, 0)]"
"r = clean(P([1 + 1e-12*%i, 1e-12 + %i]))"
"z = P([1, 2 + 1e-9*%i]); r = [isreal(z), isreal(z, 1e-8), isreal(z, 0), isreal(real(z), 0)]"
"r = [inttype(P([1 2])), inttype(P(uint16([1 2]))), inttype(P(int64([1 2])))]"
"b = P([%t %f]); r = [bool2s(b), complex(b, 2), iconvert(b, 0), bool2s(isnan(b))]"
"e = P([]); r = list(sind(e), gamma(e), erf(e), clean(e), asind(e), factorial(e), nextpow2(e), bool2s(e))"
]);

// What Scilab refuses is refused on its line, and its answers to odd calls stand.
check_anywhere([
"refused: r = asind(P([0.5 2]))"; "refused by 2024, 2026: r = acosd(P([0.5 %nan]))"
"refused: r = factorial(P([2 2.5]))"; "refused: r = beta(P([1 0]), [1 1])"; "refused: r = nthroot(P([-8 8]), 2)"
"r = nthroot(P([0.5 8]), 0)"; "refused: r = bitand(P([1 -2]), 1)"; "r = bitor(P([1 2^60]), 1)"; "r = bitget(P([5 6]), [1 2])"
"refused: r = bitset(P(int8([5 6])), 8)"; "r = bitcmp(P([5 6]))"; "refused: r = atan(P([1 2]), [1 2 3])"; "refused: r = atan(P([1 2]), [1 %i])"
"refused: r = modulo(P([1 2]), [1 2 3])"; "refused by 2024, 2026: r = modulo(P([1 2]), [])"; "refused: r = modulo(P(int8([1 2])), 2)"; "refused: r = pmodulo(P([1 2]), %i)"
"refused: r = modulo(P([%t %f]), 2)"; "refused: r = sind(P([1 %i]))"; "refused: r = asecd(P([1 %i]))"; "refused: r = sec(P(int8([1 2])))"; "refused: r = cotg(P([%t %f]))"
"refused: r = complex(P([1 %i]), 1)"; "refused: r = frexp(P([1 2]))"; "refused: r = iconvert(P([1 2]), 3)"; "refused: r = gammaln(P(ones(2, 2, 2)))"
"refused: r = clean(P(int8([1 2])))"; "refused: r = bool2s(P(int8([1 2])))"; "refused: r = nextpow2(P(int8([1 2])))"; "[f, p, m] = factorial(P([5 200])); r = p"
]);

// The kernel that checks the operands computes the result too.
[I, X] = (gpuArray(int32([5 6 7])), gpuArray([0.1 0.2 0.3]));
assert_checkequal(cost_of("gpuSync(bitand(I, I), bitget(I, 2), asind(X))").launches, 3);
check_on_device("x = P([0.1 2 0.3]); x(x < 1) = asind(x(x < 1)); r = x");
