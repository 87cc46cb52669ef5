// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Long vectors of ones reuse each other's memory while there are GPU values, which must never show.
exec(%gpu_root() + "tests/support.sci", -1);
n = 5000;

// The last GPU value goes while a vector is in use.
assert_checkequal(gpuArray(1:n) * ones(n, 1), sum(1:n));
assert_checkequal(ones(1, n) * gpuGet(gpuArray((1:n)')), sum(1:n));

alive = gpuArray([1 2]);
gpuSync(ones(n, 1) * alive);
[first, second] = (ones(n, 1), ones(n, 1));
first(1) = 7;
second(2) = 8;
assert_checkequal([sum(first), sum(second), sum(-ones(n, 1)), sum(2 * ones(n, 1))], [n + 6, n + 7, -n, 2 * n]);

// A left operand waits while the right one makes and drops other vectors.
assert_checkequal(ones(n, 1) + cumsum(ones(n, 1)), (2:n + 1)');
assert_checkequal([ones(n, 1), cumsum(ones(n, 1))], [first * 0 + 1, (1:n)']);
assert_checkequal(ones(1, n) * (ones(n, 1) * sum(ones(n, 1))), n ^ 2);
check_error("ones(n, 1) * error(""stop"")", "stop");
check_on_device("r = list(ones(300, 1) * (P([1; 2])'' * ones(2, 1) * P(2) * ones(1, 400)), ones(n + 0.5, 1) .* P((1:n)''))");

// An overload may keep its operand and write into it.
deff("kept = %s_m_keeper(a, b)", "kept = list(a)");
kept = ones(n, 1) * mlist("keeper");
kept(1)(3) = 2;
assert_checkequal(gpuGet(kept(1) * alive), kept(1) * [1 2]);
clear kept
check_on_device("r = ones(n, 1) * P([3 4])");
