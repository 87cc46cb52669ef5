// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// While there are GPU values, regular matrices that an operator takes are built late, or on the device.
exec(%gpu_root() + "tests/support.sci", -1);
n = 5000;
row = [3 -1 0.1];
column = sin(1:n)';
X = column * row;
deff("r = %s_m_keeper(a, b)", "r = list(a)");

// Among regular values they are Scilab's own, to the last bit.
lines = ["ones(n, 1) * row"; "X - repmat(row, n, 1) / 3"; "0.1 * eye(40, 30) + 2"; "zeros(n, 3) == X"; "ones(1, n) * X"
         "repmat(row + %i, [n 1]) .* X"; "ones(n, 1) + cumsum(ones(n, 1))"; "2 .^ ones(20, 20)"; "ones(20, 20) ^ 2"
         "ones(n, 1) * (ones(1, 3) * sum(ones(n, 1)))"; "[ones(n, 1), X; zeros(1, 4)]"; "ones(n, 1) * int8(row)"; "ones(n, 1) * %s"
         "eye(30, 30) * sparse(ones(30, 30))"; "eye(30, 30) - eye()"; "ones(n, 1) * []"; "(-ones(n, 1))''"; "ones(n + 0.5, 1) * 2"
         "repmat(row, 2, 200) + 1"; "repmat(X, 2) + 1"; "repmat(row > 0, n, 1) + 1"; "ones(20, 20, 2) + 1"; "{zeros(n, 1), 1}"
         "ones(n, 1) * mlist(""keeper"")"; "ones(n, 1)" + strcat(repmat(" + 1", 1, 100)); "ones(n, 1) ./ zeros(n, 1)"
         "repmat(X, 7, 3)"; "repmat(row, [9 * n, 1])"; "repmat(column, 1, 30)''"; "repmat(X'', 5, 2) - 1"; "ones(9 * n, 1) * row"
         "column * ones(1, 30)"; "0.5 * ones(200, 200)"; "1 ./ (ones(9 * n, 1) * [-0 1])"; "ones(n, 1) * ones(1, 9)"];
// So are large parts of them, which the core copies.
Y = matrix(cos(1:90000), 300, 300); long = Y(:)'; picks = ceil(300 * abs(column));
lines = [lines; "X(:, 2)"; "X(:)"; "X(2:$, [3 1])"; "X($:-1:1, :)"; "Y(2:$-1, 3:2:$)"; "Y(picks, 7)"; "Y(7, picks)"; "Y(picks'', picks(1:40))"
         "Y(picks)"; "Y(picks'')"; "Y(5:9000)"; "long(picks)"; "long(:)"; "long(3:3:$)"; "long(:, :)"; "column(picks'')"; "column(2:$)"
         "long(matrix(picks, 50, -1))"; "column(matrix(picks, 50, -1))"; "Y(matrix(picks, 50, 2, -1))"; "Y(picks + 0.5, 1)"; "Y(1.5:$, :)"
         "long(1:8999.9999999999982)"; "Y(:, :, 1)"; "Y(Y > -0.9)"; "Y(int16(picks), 2)"; "Y(:, $)"; "Y(:, $ - (0:20))"; "Y(5:4, :)"; "Y([], :)"
         "(Y + %i * (Y > 2))(:)"; "matrix(Y, 30, 10, -1)(:, :)"; "Y(:, int8(1):int8(50))"; "int8(99 * Y)(2:$, :)"
         "uint16(999 * Y)(picks, 2)"; "(Y > 0)(:, 300:-2:1)"; "(int64(2) ^ 60 + int64(9 * Y))(:)"; "string(1:n)(2:$)"; "repmat(uint8(0:255), 99, 1)"
         "repmat(Y > 0, [2 1])"; "repmat(int32(row''), 3000, 2)"; "repmat(%t, n, 4)"; "repmat(int16(-7), n, 4) + 1"; "repmat(int64(2) ^ 60 + 1, n, 4)"];
// And the costliest functions of them, which the core shares among threads. The reciprocal shows a zero's sign.
wide = [%nan, %inf, -%inf, 0, -0, 1e-310, 1e300, -745, 710, 37 * long];
lines = [lines; "exp(wide)"; "1 ./ sin(wide)"; "cos(wide'')"; "wide .^ 2"; "1 ./ wide .^ 3"; "Y .^ 41"; "Y .^ -2"; "Y .^ 2.5"; "Y .^ Y"; "Y .^ (2 + %i)"
         "Y .^ int8(2)"; "(Y + %i) .^ 2"; "exp(%i * Y)"; "sin(matrix(Y, 30, 10, -1))"; "Y .^ []"; "(ones(9 * n, 1) * row) .^ 2"; "Y .^ %inf"];
wanted = list();
for line = lines', wanted($+1) = evstr("list(" + line + ")"); end
alive = gpuArray([1 2]);
for k = 1:size(lines, 1)
    got = evstr("list(" + lines(k) + ")");
    assert_checktrue(isequal(got, wanted(k)) || (type(got(1)) == 1 && t_difference(got, wanted(k), 0) == ""));
end
for outside = ["Y(:, 1:301)", "Y(0:299, :)", "Y(picks - 1, 1)", "long([picks; 90001])", "Y(picks * %nan, 1)", "X(:, 3:-2:0)"]
    check_error(outside, "nvalid index");
end
check_error("exp(Y, 2)", "exp");
check_error("[a, b] = sin(Y)", "sin");
check_error("ones(n, 1) * error(""stop"")", "stop");
check_error("ones(n, 2) + ones(n + 1, 2) + error(""too late"")", "dimensions");
check_error("repmat(1:200, [200; 2]) + 1", "dimensions");
ieee(0);
check_error("ones(n, 3) ./ zeros(n, 3) + gpuArray(X)", "zero");
ieee(2);
check_error("gpuArray(X) + ones(n + 1, 3)", "onsistent");

// The core lays out large regular grids. With complex vectors, Scilab's own macros do.
for grid_call = ["ndgrid(a, b)", "meshgrid(a, b)", "ndgrid(b)", "meshgrid(b)", "ndgrid(a(1), 1:5000)", "meshgrid(b, [a; a])"]
    a = [%nan, -%inf, -0, 1:67]; b = sqrt(1:90)';
    execstr("[U, V] = " + grid_call + "; first = " + grid_call);
    a = complex(a, 1); b = complex(b, 1);
    execstr("[CU, CV] = " + grid_call);
    assert_checkequal(list(U, V, first), list(real(CU), real(CV), real(CU)));
end
check_error("[U, V, W] = meshgrid(1:99, 1:99)", "meshgrid");
assert_checkequal(size(ndgrid(1:99, 1:99, 1:2)), [99 99 2]);

// What an operand is made from may change before it is used.
deff("r = changed()", ["r = gpuArray(X)"; "row = resume([0 0 0])"]);
kept = row;
assert_checkequal(gpuGet(repmat(row, n, 1) + changed()), repmat(kept, n, 1) + X);
row = kept;

// A regular scalar that comes from the device leaves them regular.
G = gpuArray(X);
assert_checkfalse(isGpuArray(sum(G) * eye(30, 30)));
assert_checkfalse(isGpuArray([G(1); zeros(n, 1)]));
assert_checkfalse(isGpuArray([G(:, 1)' * G(:, 1); zeros(n, 1)]));
cell_of_both = {G, zeros(n, 1)};
assert_checkfalse(isGpuArray(cell_of_both{2}));

lines = "G = P(X); " + ["r = G - ones(n, 1) * row"; "r = (G - repmat(row, n, 1)) ./ repmat(row + %i, [n, 1])"
    "r = G(1:40, :) * G(1:40, :)'' + 0.5 * eye(40, 40)"; "r = [G; zeros(n, 3)]"; "r = [ones(n, 1), -G(:, 2:3)]"
    "G(:, 2:3) = repmat(row(1:2), n, 1) / 2; r = G"; "r = ones(1, n) * G"; "r = G > ones(n, 1) * row - 1"; "r = ones(2, 1) * G(:, 1)''"];
check_on_device(lines);
check_in_single(lines([1 3 4 6]));
for line = strsubst(lines, "G = P(X); ", "")'
    assert_checktrue(cost_of("G = G; " + line).uploaded <= 3 * 8 * 3);
end
check_anywhere("r = P(X) + ones(n, 1) * row + %s");
check_on_device("r = int32(P(X)) + 2.6 * ones(n, 3)");
// Regular doubles are combined before they are rounded.
assert_checkequal(gpuGet(gpuZeros(n, 1, "single") + (1e9 * ones(n, 1) - repmat(1e9 + 1, n, 1))), -ones(n, 1));

// Of a large operand whose slices along a dimension are all the same, one is sent.
slab = matrix(sin(1:1100), 100, 1, 11);
makers = ["ones(40000, 1) * row"; "column * ones(1, 9)"; "repmat(slab, 1, 70)"; "repmat(slab(:, 1, 1), [1 30 30])"; "ones(40000, 1) * (row + %i)"
          "repmat(column > 0, 1, 99)"; "repmat(int8(1:33)'', 1, 1001)"; "ones(40000, 1) * [%nan 0 1]"];
for maker = makers'
    execstr("R = " + maker);
    check_on_device("r = P(R) - R .* R(1) + R");
    assert_checktrue(cost_of("gpuSync(gpuArray(2) * R)").uploaded <= 8 * (n + 1));
    // One element spoils that, wherever it is.
    for k = [1, 2, 32769, 32770, size(R, "*") - [1 0]]
        spoilt = R; spoilt(k) = ~R(k);
        assert_checktrue(t_difference(gpuGet(gpuArray(spoilt) == spoilt), spoilt == spoilt, 0) == "");
    end
end
R = ones(40000, 1) * (row + %i); R($) = 0.1;
check_on_device("r = P(1) + R");
check_in_single("R = column * ones(1, 9); r = P(R) + R");
for k = [1, 32768 + (0:2), 99999]
    R = -5e4:5e4; R(k) = 0.5;
    check_on_device("r = P(1) + R", 0);
end
R = zeros(40000, 3); R(777, 2) = -0;
check_on_device("r = P(1) ./ R");

// The last GPU value goes while one is deferred.
clear alive G cell_of_both
assert_checkequal(gpuArray(1:n) * ones(n, 1), sum(1:n));
assert_checkequal(gpuGet(gpuArray(2)) * ones(1, n) * gpuGet(gpuArray((1:n)')), 2 * sum(1:n));
assert_checkequal(gpuStats().matrices, 0);
