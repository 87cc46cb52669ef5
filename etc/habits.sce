// Asks the running Scilab each question that versions answer differently, and tells the core
// (rust/src/dialect.rs). A version's number would not do, since builds of one version differ too.

// Whether the expression runs without an error, and is true.
function yes = %gpu_holds(expression)
    if execstr("yes = " + expression, "errcatch") <> 0 then yes = %f; end
endfunction

// Whether the operator makes a square of a row and a column of these types.
function yes = %gpu_expands(operator, left, right)
    [a, b] = (left([1 2]), right([1; 2]));
    yes = %gpu_holds("size(" + operator + ", ""*"") == 4");
endfunction

function %gpu_learn_habits()
    deff("y = boolean(x)", "y = x > 0");
    for operator = "a " + ["+" "-" ".*" "./" ".\" ".^" "==" "<>" "<" ">" "<=" ">=" "&" "|"] + " b"
        expands = %gpu_expands(operator, double, double);
        %gpu_configure("expands " + operator, bool2s(expands));
        expands = expands && %gpu_expands(operator, int8, int8) && %gpu_expands(operator, int8, double) && ..
                  %gpu_expands(operator, boolean, boolean) && %gpu_expands(operator, double, boolean);
        %gpu_configure("expands any type in " + operator, bool2s(expands));
    end

    // Up to 6.1, `nansum` of nothing but NaN is one zero whatever the orientation.
    %gpu_configure("collapses void sums", bool2s(%gpu_holds("isscalar(nansum([%nan %nan], 1))")));
    // Up to 6.1, `^` of a vector and a scalar is `.^`, rather than an error.
    %gpu_configure("raises vectors", bool2s(%gpu_holds("and([1 2] ^ 2 == [1 4])")));
    // From 2025.1, `*` multiplies integers as such. Before, it passes through doubles.
    %gpu_configure("wraps integer products", bool2s(%gpu_holds("int32(65537) * int32(65537) == 131073")));
    // Later versions refuse booleans in `diff`, and do not take a NaN for a small imaginary part.
    %gpu_configure("differs booleans", bool2s(%gpu_holds("diff([%f %t]) == 1")));
    %gpu_configure("tolerates imaginary NaN", bool2s(%gpu_holds("isreal(complex(0, %nan), 1)")));
    // Later versions stop a range at its end, where its last element would pass that by rounding.
    %gpu_configure("clamps ranges", bool2s(%gpu_holds("max(0:0.1:0.3) == 0.3")));
endfunction

%gpu_learn_habits();
