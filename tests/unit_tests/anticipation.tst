// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Scalars that a loop asks for one after the other share a kernel, which must never show.
exec(%gpu_root() + "tests/support.sci", -1);
A = 2 + sin(1:3000)';

// From the fifth round on, a round is one launch, and gives the very same sums.
x = gpuArray(A);
round_of = "y = exp(x / k); r = [sum(y), max(y - x), x'' * y, sum(y > 1.2), norm(y)]";
execstr("k = 9; " + round_of);
alone = r;
execstr("for k = 1:6, " + round_of + "; end");
assert_checkequal(cost_of("for k = 7:9, " + round_of + "; end").launches, 3);
execstr("k = 9; " + round_of);
assert_checkequal(r, alone);
clear x y
assert_checkequal(gpuStats().used, 0);

// What was foreseen does not come, changes its numbers, or turns complex.
check_on_device("x = P(A); r = list(); for k = 1:12, y = x * (7 - k); r($+1) = sum(y); " + [
    "if k < 8 then r($+1) = max(y + 1); end"
    "r($+1) = max(y + (k > 8))"
    "r($+1) = sum(sqrt(y))"
    "z = log(y + 0.5); r($+1) = sum(z); r($+1) = max(real(z)); r($+1) = sum(z .* x)"
    "y(5) = k; r($+1) = sum(y .^ 2)"
    "r($+1) = mean(y(x > 2)); r($+1) = length(find(y > 1))"
    "r($+1) = sum(y / r($))"] + "; end");
