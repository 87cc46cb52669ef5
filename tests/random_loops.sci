// Makes random loop nests, and compares what they do under gpuAuto with what they do in plain Scilab.
// It needs tests/support.sci. The generator draws from grand, since the programs themselves use rand.
//
// The data are small multiples of 1/4, so a sum is the same in any order and no test depends on rounding.
// Functions that round are applied only to what goes into Z, which nothing reads.

function yes = l_chance(share)
    yes = grand(1, 1, "def") < share;
endfunction

function n = l_between(least, most)
    n = grand(1, 1, "uin", least, most);
endfunction

function choice = l_any(choices)
    choice = choices(l_between(1, size(choices, "*")));
endfunction

// Fills in each placeholder of a pattern: @ is a number, # an index, ? a test, ! a counter and ` a small vector.
function text = l_fill(patterns, depth)
    pattern = l_any(patterns);
    [text, from] = ("", 1);
    codes = ascii(pattern);
    for at = find(codes == 64 | codes == 35 | codes == 63 | codes == 33 | codes == 96)
        select codes(at)
        case 64 then filling = l_number(depth - 1);
        case 35 then filling = l_index();
        case 63 then filling = l_test(depth - 1);
        case 33 then filling = l_any(l_counters);
        else filling = l_vector(depth - 1);
        end
        text = text + part(pattern, from:at - 1) + filling;
        from = at + 1;
    end
    text = text + part(pattern, from:length(pattern));
endfunction

function text = l_index()
    if l_chance(l_regularity) then text = l_any(l_counters); return; end
    text = l_fill(["!", "! + 1", "! + 2", "! - 1", "9 - !", "2*! - 1", "p(!)", "q(!)", "1", "2", "3", "$", "$ - ! + 1", "modulo(3*!, 5) + 1", ..
                   "! + !", "n", "! / 2 + 1", "K(!)", "min(!, 3)", "c"], 0);
endfunction

function text = l_number(depth)
    if depth <= 0 | l_chance(0.2) then
        text = l_fill(["!", "!", "x(#)", "y(#)", "A(#, #)", "A(#, #)", "R(#, #)", "R(#, #)", "r(#)", "r(#)", "T(#, 2, #)", "2", "0.5", "3", "0", "h", "n", "s.a", ..
                       "s.v(#)", l_readable], 0);
    elseif l_chance(l_oddness) then
        text = l_fill(["K(#)", "double(K(#))", "W(#)", "%i", "real(W(#) * @)", "imag(@)", "N(#)", "b(#)", "sqrt((@)^2)", "undefined", "length(e)", "size(B, 1)", ..
                       "sum(A(#, :))", "max(u(1:!))", "u(1:20) * w(1:20)", "sum(u(!:! + 18) .* w(2:20)'')", "rand()", "abs(conj(W(#)) - W(#))", "e($)", "outer(@)", ..
                       "int32(@) * 2", "double(uint8(@) + 200)", "sum(e)", "recursive(!)", "sum(grown(!))", "%eps * 0", "[]", "pair(@, @)", "prod(R(#, 1:2))"], depth);
    else
        text = l_fill(["@ + @", "@ - @", "(@ + @)", "@ * @", "-(@)", "(@) / 2", "(@)^2", "abs(@)", "max(@, @)", "min(@, @)", "floor(@)", "modulo(@, 3)", ..
                       "pmodulo(@, 4)", "sign(@)", "round(@)", "bool2s(?)", "(?) * 2", "f(@)", "g(@, @)", "sum(`)", "max(`)", "(`)'' * `", "v(modulo(!, 3) + 1)"], depth);
    end
endfunction

// It is a column of three.
function text = l_vector(depth)
    if depth <= 0 then
        text = l_fill(["v", "R(1:3, #)", "A(#, 2:4)''", "r(!:! + 2)", "T(1:3, 1, #)", "[1; !; 2]", "ones(3, 1)", "r([3 1 2])"], 0);
    else
        text = l_fill(["v", "[@; @; @]", "(` + `)", "(` .* `)", "((@) * `)", "(M * `)", "(diag(`) * `)", "abs(`)", "[@, @, @]''", "rotated(`)", "max(`, 1)", "cross(`, `)"], depth);
    end
endfunction

function text = l_test(depth)
    if depth > 0 & l_chance(0.3) then
        text = l_fill(["(? & ?)", "(? | ?)", "(? && ?)", "(? || ?)", "~(?)", "and(` > 0)", "or(` < 0)"], depth);
    else
        text = l_fill(["@ > @", "@ <= @", "@ == @", "@ <> @", "@ < 1", "modulo(!, 2) == 0", "! > 3", "! == 4", "b(#)"], min(depth, 2));
    end
endfunction

function lines = l_statement(depth)
    kind = grand(1, 1, "def");
    if kind < 0.14 & depth > 0 then
        lines = ["if " + l_test(2) + " then"; l_block(depth - 1, 2)];
        if l_chance(0.25) then lines = [lines; "elseif " + l_test(1) + " then"; l_block(depth - 1, 1)]; end
        if l_chance(0.5) then lines = [lines; "else"; l_block(depth - 1, 2)]; end
        lines = [lines; "end"];
    elseif kind < 0.16 & depth > 0 then
        lines = ["select " + l_fill(["modulo(!, 3)", "@"], 2); "case 0 then"; l_block(depth - 1, 1); "case " + l_number(0) + " then"; l_block(depth - 1, 1)
                 "else"; l_block(depth - 1, 1); "end"];
    elseif kind < 0.26 & depth > 0 & size(l_counters, "*") < 3 then
        lines = l_loop(depth - 1);
    elseif l_chance(l_oddness * 2) then
        lines = l_fill(["if ? then break; end", "if ? then continue; end", "if ? then continue; end", "if ! == 5 & ? then return; end", "if ! == 6 then error(""stop""); end", ..
                        "if ? then said($ + 1) = string(!) + string(size(e, ""*"")); end", "e($ + 1) = @;", "e = [e, @];", "E = [E; @, !];", "E(!, :) = [@, 1];", "fresh(!) = @;", ..
                        "Fresh(!, !) = @;", "x(! + 12) = @;", "B(! + 6, 2) = @;", "e(1) = [];", "W(#) = @;", "K(#) = @;", "b(#) = ?;", "z = z * %i + @;", "z = W(#);", "t = `;", ..
                        "t = [];", "s.a = @;", "s.v(#) = @;", "s.w(!) = @;", "s.in.deep = s.in.deep + @;", "[t, t2] = pair(@, @);", "[t, t2] = (t2, t);", "[t, t2] = max(`);", "y = x;", "x = x + y;", ..
                        "u = u($:-1:1);", "u(2:$) = u(1:$ - 1) + @;", "w(!:! + 17) = w(!:! + 17) / 2 + u(1:18)'';", "A(#, :) = A(#, :) - R(#, :);", "B(:, #) = A(#, 1:size(B, 1))'';", "B = A;", ..
                        "L(#, :) = L(#, :) + L(#, $:-1:1);", "L(!, :) = u(1:20) * !;", "row = L(#, :) - 1; t = sum(row);", "row = zeros(1, ! + 16); row(!) = @; t = row * row'';", ..
                        "Z(#, #) = sqrt(r(#));", "Z(#, #) = log(abs(r(#)));", "t = rand(1, 1, ""normal"") > 0;", "Z(#, 1:2) = rand(1, 2);", "i = i + 1;", "n = n + 0;", "c = modulo(c, 4) + 1;", ..
                        "Z(1:3, #) = [M(1:2, :); R(#, 1:3)] \ `;", "Z(#, 1) = det([R(#, 1:2); R(#, 2:3)]);", "fixed(2) = @;", "h = -h;", "p(#) = #;", "T(:, :, #) = T(:, :, #) + 1;"], 2);
    else
        lines = l_fill(["x(#) = @;", "y(#) = @;", "A(#, #) = @;", "B(#, #) = @;", "B(#, #) = B(#, #) + @;", "t = @;", "t2 = @;", "total = total + @;", "total = total - @;", ..
                        "peak = max(peak, @);", "t = @; if t > best then best = t; at = !; end", "t2 = @; if t2 <= worst then worst = t2; at2 = [!, !]; end", "count = count + 1;", ..
                        "H(q(!)) = H(q(!)) + 1;", "v = `;", "v(modulo(!, 3) + 1) = @;", "V(:, #) = `;", "V(:, !) = `;", "T(1, 2, #) = @;", "product = product * (1 - 2 * bool2s(?));", ..
                        "Z(#, #) = sin(r(#)) + exp(R(#, #) / 4) + r(#)^3;", "Z(1:3, #) = (M + 9 * eye(3, 3)) \ R(1:3, #);", "Z(#, #) = norm(R(#, 1:4)) + rand();"], l_between(1, 3));
    end
endfunction

function lines = l_block(depth, most)
    lines = [];
    for k = 1:l_between(1, most), lines = [lines; l_statement(depth)]; end
endfunction

// The statements of such a body are likely to be independent.
function lines = l_independent(depth)
    [row, column] = (l_counters(1), l_counters($));
    if l_chance(0.5) then [row, column] = (column, row); end
    own = "(" + row + l_any(["", "", "", " + 1"]) + ", " + column + ")";
    lines = "t = " + l_fill(["R(#, #) + r(!)", "! - r(#)", "R" + own + " * h", "f(R(#, #))", "rand() > 0.5"], 0) + " + 0;";
    for k = 1:l_between(1, 3)
        lines = [lines; l_fill(["B" + own + " = t * r(#);", "A" + own + " = A" + own + " + t;", "if t > 0 then B" + own + " = t; else t2 = !; end", ..
                                "if r(!) > 0 then A" + own + " = 1; else A" + own + " = t; end", "Fresh" + own + " = t;", "total = total + t;", "count = count + bool2s(t > 1);", ..
                                "if t >= best then best = t; at = [!, !]; end", "if t < worst then worst = t; at2 = !; end", "peak = min(peak, t);", "H(q(!)) = H(q(!)) + 1;", ..
                                "t2 = 0; while t2 < t, t2 = t2 + 0.75; end", "for m = 1:!, t = t + r(m); if t > 4 then break; end; end", "x(!) = t;", "y(2*! - 1) = y(2*!) + t;", ..
                                "V(:, !) = M * R(1:3, #);", "v = [t; 1; !]; v(2) = r(#);", "L(!, :) = u(1:20) + t;", "fresh(!) = t;", "b(!) = t > 0;", "W(!) = W(!) * t + %i;", ..
                                "K(!) = K(!) + 1;", "if t > 5 then break; end", "if t < 0 then continue; end", "Z" + own + " = sqrt(t + 3);", "A" + own + " = A(#, #);", ..
                                "T(" + row + ", 1, " + column + ") = t;", "B(" + row + " + 9*(" + column + " - 1)) = t;", "z = t + W(!);", "s.v(!) = t;"], 1)];
    end
endfunction

function lines = l_loop(depth)
    counter = ["i", "j", "k"](size(l_counters, "*") + 1);
    outer = [l_counters, "3"]($ - bool2s(l_counters <> []));
    l_counters = [l_counters, counter];
    values = l_any(["1:n", "1:n", "1:n", "2:n", "2:n - 1", "1:4", "n:-1:1", "1:2:n", "2:2:8", "1:9"]);
    if l_chance(l_oddness * 3) then
        values = l_any(["1:" + outer, outer + " + 1:4", "1:0.5:3", "1:0.1:1.7", "[2 4 1]", "p", "1:n / 2", "[1:3]", "4:3", "1:size(A, 1)", "q(1):5", "1:length(x)"]);
    end
    if l_is_independent then
        if depth > 0 & size(l_counters, "*") < 3 & l_chance(0.8 / size(l_counters, "*")^2) then
            body = l_loop(depth - 1);
            if l_chance(0.2) then body = [l_fill(["c = q(!);", "t = r(!);", "total = 0;", "x(!) = 1;"], 0); body]; end
            if l_chance(0.1) then body = [body; l_fill(["y(!) = t;", "count = count + 1;"], 0)]; end
        else
            body = l_independent(depth);
        end
    else
        body = l_block(depth, 3);
    end
    if ~l_is_independent & l_chance(0.15) then
        steps = "steps_" + counter;
        lines = [steps + " = 0; " + counter + " = 1;"; "while " + steps + " < n & (" + steps + " < 2 | " + l_test(1) + ")"
                 steps + " = " + steps + " + 1; " + counter + " = " + steps + ";"; body; "end"];
    else
        lines = ["for " + counter + " = " + values; body; "end"];
    end
endfunction

function text = l_data(sizes)
    numbers = grand(1, prod(sizes), "uin", -12, 12) / 4;
    text = "matrix([" + strcat(string(numbers), " ") + "], " + sci2exp(sizes) + ")";
endfunction

// Returns the lines that make a program's data, and those of its loops.
function [data, loops] = random_loops(seed, l_is_independent)
    grand("setsd", seed);
    [l_oddness, l_regularity] = (l_any([0 0.03 0.08 0.2]), l_any([0.5 0.8 0.95]));
    [l_counters, l_readable] = ([], l_any(["t", "t2", "total", "h", "h", "z"]));
    data = ["n = " + string(l_between(4, 8)) + "; h = 0.25; c = 2; e = []; E = []; said = []; z = 0;"
            "x = " + l_data([1 12]) + "; y = " + l_any(["x", l_data([1 12]), l_data([18 1])]) + "; r = " + l_data([18 1]) + ";"
            "A = " + l_data([9 9]) + "; B = " + l_any(["A", "zeros(9, 9)", "ones(n, n)"]) + "; R = " + l_data([10 9]) + "; Z = zeros(9, 9);"
            "T = " + l_data([9 2 9]) + "; M = " + l_data([3 3]) + "; v = [1; 2; 3]; V = zeros(3, " + l_any(["n", "9"]) + "); H = zeros(1, 4);"
            "u = " + l_data([1 30]) + "; w = " + l_data([30 1]) + "; L = " + l_data([9 20]) + ";"
            "p = " + sci2exp(grand(1, "prm", 1:9)) + "; q = " + sci2exp(grand(1, 12, "uin", 1, 4)) + "; b = x > 0; K = " + l_any(["int8", "uint8", "int32", "uint16"]) + "(q);"
            "W = x + %i * (q - 2); N = [x(1:4), %nan, %inf, -%inf, x]; s = struct(""a"", 1.5, ""v"", x, ""w"", [], ""in"", struct(""deep"", 1)); kept = s;"
            "total = 0; peak = 0; best = 1; worst = 0; count = 0; product = 1;" + l_any(["t = 0; t2 = 1;", "t = 0; t2 = 1;", "t = 0; t2 = 1;", ""])];
    loops = l_loop(2);
    if l_chance(0.2) then loops = [loops; l_loop(1)]; end
endfunction

// These are the functions that the programs call.
function y = f(x)
    y = x * h + n;
endfunction

function y = g(x, t)
    if x > t then y = x; return; end
    for m = 1:2, t = t + m; end
    y = t;
endfunction

function [a, b] = pair(x, y)
    [a, b] = (x + y, x - y);
endfunction

function y = rotated(x)
    y(1) = x(2);
    y(2) = x(3);
    y(3) = x(1);
endfunction

function x = outer(k)
    x(2) = k + i;
    x = sum(x);
endfunction

function y = recursive(k)
    if k <= 1 then y = 1; else y = 1 + recursive(k - 2); end
endfunction

function y = grown(count)
    for m = 1:count, y(m) = m * h; end
endfunction

// Returns the error of a program, its line, the next random numbers, and then each variable's name and value.
function l_state = l_run(l_code, l_seed)
    rand("seed", l_seed);
    l_state = rand(1, modulo(l_seed, 3) + 1, "normal");
    deff("l_variables = l_program()", ["try"; l_code; "catch"; "[l_message, l_line] = l_error();"; "end"; "l_variables = l_gather()"]);
    l_state = lstcat(list(rand(1, 1, "normal")), l_program(), rand(1, 3, "normal"), rand(1, 2));
endfunction

// An error inside an overload has no line here.
function [message, line] = l_error()
    [message, status, line, name] = lasterror();
    if part(name, 1) == "%" then line = -1; end
endfunction

function l_variables = l_gather()
    l_variables = list();
    for l_name = l_names
        if ~isdef(l_name) then continue; end
        l_value = gpuGet(evstr(l_name));
        if isstruct(l_value) then l_value = list(l_value.a, l_value.v, l_value.w, l_value.in.deep); end
        l_variables($ + 1) = list(l_name, l_value);
    end
endfunction

// Compares the programs of these seeds, and returns how many ran in a kernel, in a serial kernel and on the host.
// `l_moved` is code that runs between the data and the loops under gpuAuto alone.
function l_counts = check_random_loops(l_seeds, l_share_independent, l_moved)
    if argn(2) < 3 then l_moved = ""; end
    l_names = tokens("n h c e E said z x y r A B R Z T M v V H u w L p q b K W N s kept total peak best worst count product t t2 i j k m at at2 fresh Fresh " + ..
                     "fixed row steps_i steps_j steps_k l_message l_line")';
    [l_counts, l_failures, l_warnings, l_protection] = ([0 0 0], 0, warning("query"), funcprot(0));
    warning("off");
    setenv("SCIGPU_AUTO_ALL", "1");
    for l_seed = l_seeds
        [l_data_lines, l_loops] = random_loops(l_seed, modulo(l_seed * 0.618, 1) < l_share_independent);
        // A function's variables are gone after its return, so it gathers them first.
        l_loops = strsubst(l_loops, "return;", "l_variables = l_gather(); return;");
        l_want = l_run([l_data_lines; ""; l_loops], l_seed);
        gpuProfile("start");
        l_got = l_run([l_data_lines; "gpuAuto(""on""); " + l_moved; l_loops], l_seed);
        gpuAuto("off");
        gpuProfile("stop");
        l_steps = gpuProfile();
        l_places = "";
        for l_k = 1:size(l_steps, "*")
            if l_steps(l_k).kind == "loop" then l_places($ + 1) = l_steps(l_k).name; end
        end
        l_counts = l_counts + [or(l_places == "kernel"), or(l_places == "serial kernel"), or(l_places == "host")];
        // Plain Scilab gives some bad indices no line of the program, where a placed matrix gives the right one.
        l_last = length(l_want) - 2;
        if isequal(l_want(l_last), list("l_line", -1)) then l_got(l_last) = l_want(l_last); end
        l_why = t_difference(l_got, l_want, 1e-10);
        if l_why <> "" then
            l_item = strtod(part(l_why, 6:$));
            if ~isnan(l_item) && type(l_want(l_item)) == 15 then l_why = l_want(l_item)(1) + ", " + l_why; end
            mprintf("%s\n", ["Seed " + string(l_seed) + ": " + l_why; "    " + l_loops]);
            l_failures = l_failures + 1;
        end
    end
    setenv("SCIGPU_AUTO_ALL", "");
    warning(l_warnings);
    funcprot(l_protection);
    if l_failures > 0 then error(msprintf("%d of %d programs fail.", l_failures, size(l_seeds, "*"))); end
endfunction
