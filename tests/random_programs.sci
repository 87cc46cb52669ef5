// A seeded generator of programs that mix expressions, views, assignments, aliasing and types.
// Each is one line for support.sci. The generator runs each statement on regular matrices as it
// goes, to know the sizes, and keeps values small and exact so that comparisons cannot differ by
// rounding. Its own names start with g_, and the programs' variables are a to d.

// Scilab 6.1.1 concatenates when it adds a complex matrix to a boolean one.
g_protection = funcprot(0);
function r = %b_a_s(b, s)
    r = bool2s(b) + s;
endfunction
funcprot(g_protection);

function k = g_upto(n)
    k = grand(1, 1, "uin", 1, n);
endfunction

function x = g_pick(choices)
    x = choices(g_upto(size(choices, "*")));
endfunction

function shape = g_shape()
    shape = [g_pick([1 1 2 3 5 8 33]), g_pick([1 2 3 4 7 19]), g_pick([1 1 1 1 2 3])];
    if shape(3) == 1 then shape(3) = []; end
endfunction

// The text of a regular matrix of small whole numbers or halves.
function text = g_data(shape, kind)
    text = msprintf("matrix(modulo((1:%d)*%d, %d) - %d, %s)", prod(shape), g_upto(50), 4 + g_upto(9), g_upto(5) - 1, sci2exp(shape));
    select kind
    case "half" then text = text + "/2";
    case "complex" then text = "complex(" + text + ", bool2s(" + g_data(shape, "") + " > 5))";
    case "boolean" then text = "(" + text + " > 1)";
    case "integer" then text = g_integer + "(" + text + ")";
    end
endfunction

// An index that takes `count` of `extent` positions.
function text = g_index(extent, count)
    step = g_upto(max(1, floor((extent - 1) / max(1, count - 1))));
    first = g_upto(max(1, extent - step * (count - 1)));
    last = first + step * (count - 1);
    listed = sci2exp(grand(1, min(count, 40), "uin", 1, extent));
    if count > 40 then listed = msprintf("1 + modulo((1:%d)*%d, %d)", count, g_upto(50), extent); end
    choices = [listed, "P(" + listed + ")"];
    if count <= extent then
        mask = msprintf("modulo((1:%d) + %d, %d) < %d", extent, g_upto(extent), extent, count);
        choices = [choices, mask, "P(" + mask + ")", msprintf("%d:%d:%d", first, step, last), ..
            msprintf("$-%d:-%d:%d", extent - last, step, first), msprintf("%d:%d:$-%d", first, step, extent - last)];
    end
    if count == extent then choices = [choices, ":", ":", ":", ":"]; end
    text = g_pick(choices);
endfunction

function text = g_indices(extents, counts)
    text = [];
    for k = 1:length(counts)
        text = [text, g_index(extents(k), counts(k))];
    end
    text = "(" + strcat(text, ", ") + ")";
endfunction

// The extents that this many indices see in a variable.
function extents = g_extents(name, count)
    dims = [size(evstr(name)), 1, 1];
    extents = [dims(1:count-1), prod(dims(count:$))];
endfunction

function text = g_leaf(shape)
    name = g_pick(g_names);
    dims = size(evstr(name));
    if isequal(dims, shape) & g_upto(4) > 1 then
        text = name;
    elseif prod(dims) == 0 | g_upto(12) == 1 then
        text = g_data(shape, g_pick(g_kinds));
    elseif g_upto(5) == 1 then
        text = "matrix(" + name + g_indices(prod(dims), prod(shape)) + ", " + sci2exp(shape) + ")";
    else
        text = name + g_indices(g_extents(name, length(shape)), shape);
    end
endfunction

function text = g_mask(shape, depth)
    text = "(real(1*" + g_expression(shape, depth) + ") " + g_pick(["<", ">", "<=", ">=", "==", "<>"]) + " " + string(g_upto(5) - 2) + ")";
endfunction

function text = g_expression(shape, depth)
    while length(shape) > 2 & shape($) == 1, shape($) = []; end
    if depth == 0 then text = g_leaf(shape); return; end
    depth = g_upto(depth) - 1;
    axis = g_upto(2);
    other = shape;
    select g_upto(12)
    case 1 then
        text = g_pick(["-", "abs", "real", "imag", "conj", "floor", "round", "double", g_integer]) + "(" + g_expression(shape, depth) + ")";
    case 2 then
        text = "(" + g_expression(shape, depth) + g_pick([" + 1", " * 2", " / 2", " .^ 2", " - 0.5", " * %i"]) + ")";
    case 3 then
        text = "(" + g_mask(shape, depth) + g_pick([" & ", " | ", " & ~"]) + g_mask(shape, depth) + ")";
    case 4 then
        other(1:2) = shape([2 1]);
        text = "(" + g_expression(other, depth) + ")" + g_pick(["''", ".''"]);
    case 5 then
        // Scilab's repmat rounds to doubles, which loses a wrapped uint64.
        if g_integer == "uint64" then text = g_leaf(shape); return; end
        other(axis) = 1;
        text = "repmat(" + g_expression(other, depth) + ", " + sci2exp(shape ./ other) + ")";
    case 6 then
        other(axis) = g_upto(shape(axis));
        text = g_expression(other, depth);
        other(axis) = shape(axis) - other(axis);
        if other(axis) > 0 then text = "[" + text + [";", ","](axis) + " " + g_expression(other, depth) + "]"; end
    case 7 then
        axis = find([shape, 1] == 1, 1);
        other(axis) = g_pick([2 3 17 40]);
        if prod(shape) > 4000 then other(axis) = 2; end
        operand = g_expression(other, depth);
        choices = ["sum", "sum", "or"] + "(" + operand + ", " + string(axis) + ")";
        if axis < 3 then choices = [choices, "max(" + operand + ", " + ["""r""", """c"""](axis) + ")"]; end
        text = g_pick(choices);
    case 8 then
        // A root of a square is exact, and turns complex where the sign is.
        root = "real(1*" + g_expression(shape, depth) + ")";
        text = "sqrt(" + root + ".*abs(" + root + "))";
    case 9 then
        text = g_pick(["max", "min"]) + "(" + g_expression(shape, depth) + ", " + g_expression(shape, depth) + ")";
    else
        text = "(" + g_expression(shape, depth) + g_pick([" + ", " - ", " .* "]) + g_expression(shape, depth) + ")";
    end
endfunction

function text = g_statement()
    name = g_pick(g_names);
    dims = size(evstr(name));
    kind = g_upto(19);
    // Scilab adds no row to a hypermatrix through two indices, and garbles a 1x1xN one. It would take
    // long over many rounds of a large matrix.
    if prod(dims) == 0 | (kind == 14 & prod(dims) > 1e5) | (kind == 7 & length(dims) > 2) then kind = 1; end
    extents = g_extents(name, g_pick([1, 2, length(dims), length(dims)]));
    counts = max(1, ceil(extents .* grand(extents, "def") .^ g_pick([0.3, 2])));
    select kind
    case 1 then
        text = name + " = " + g_expression(g_shape(), 3);
    case 2 then
        text = name + " = " + g_pick(g_names);
    case 3 then
        text = name + g_indices(extents, counts) + " = " + g_expression([1 1], 1);
    case 4 then
        text = name + "(" + g_mask(dims, 1) + ") = " + g_pick(["0", "3", "%i"]);
    case 5 then
        taken = "(" + g_mask(dims, 1) + ")";
        part_text = name + taken;
        text = part_text + " = " + g_pick([part_text + " .^ 2 + 1", "sqrt(" + part_text + " .* abs(real(" + part_text + ")) .* (imag(" + part_text + ") == 0))"]);
    case 6 then
        indices = repmat(":", 1, length(extents));
        axis = g_upto(length(extents));
        indices(axis) = g_index(extents(axis), ceil(counts(axis) / 2));
        text = name + "(" + strcat(indices, ", ") + ") = []";
    case 7 then
        text = name + "($+" + string(g_upto(2)) + ", :) = " + g_expression([1, prod(dims(2:$))], 1);
    case 8 then
        text = "s = " + g_pick(["sum", "or", "isreal"]) + "(" + g_expression(dims, 2) + "); e = [e, double(s)]";
    case 9 then
        text = "t.f = " + name + "; u = list(t); t.f" + g_indices(extents, counts) + " = 1; " + name + " = t.f - u(1).f";
    case 10 then
        text = "for k = 1:3, " + name + " = " + g_expression(dims, 2) + "; end";
    case 11 then
        text = name + " = " + g_expression(dims, 4);
    case 12 then
        text = "for k = 1:4, w = " + g_expression(dims, 2) + "; " + name + " = w - " + g_expression(dims, 1) + "; " ..
            + g_pick(g_names) + " = floor(real(w - circshift(w, 1)) / 2); end";
    case 13 then
        text = "w = [" + g_expression([33 1], 2) + ", " + g_expression([33 2], 2) + "]; for k = 1:3, " ..
            + "w = w - [w(:, 3), sum(w, ""c""), " + g_expression([33 1], 1) + "]" ..
            + g_pick(["", " + repmat(sum(abs(real(w)), 2), 1, 3)", "; e = [e, double(sum(w(:, 2)))]"]) + "; end; " + name + " = w";
    case 14 then
        text = "for k = 1:25, " + name + " = modulo(floor(real(" + name + " + " + g_expression(dims, 1) + ")), 7); end";
    case 15 then
        text = "w = real(1*" + g_expression([33 3], 1) + "); for k = 1:25, w = modulo([w(:, 3), w(:, 1) + w(:, 2), w(:, 2) .* w(:, 1)]" ..
            + g_pick(["", " - w", " + k"]) + ", 5); end; " + name + " = w";
    case 16 then
        text = "w = zeros(P(ones(33, 4)))";
        for g_column = grand(1, g_upto(5), "uin", 1, 4)
            text = text + "; w(:, " + string(g_column) + ") = " + g_pick(["", "w(:, 2) - "]) + g_expression([33 1], 2);
        end
        text = text + "; " + name + " = w";
    else
        text = name + g_indices(extents, counts) + " = " + g_expression([counts, 1], 2);
    end
endfunction

// The paths that only large matrices take, each with a size just beyond the least that takes it.
g_paths = struct("kept", [70 59], "tall", [8193 3], "repmat", [255 129], "patch", [259 254], "stencil", [259 261], ..
    "columns", [1025 512], "peek", [1023 1026]);

// A statement that takes one of those paths.
function text = g_large_statement(path)
    shape = g_paths(path);
    [m, n] = (shape(1), shape(2));
    whole = "P(min(real(double(" + g_expression(shape, 1) + ")), 9))";
    select path
    case "kept" then
        text = "h = " + g_data(shape, g_pick(g_kinds)) + msprintf("; o = 1 + modulo((1:%d)*%d, %d)", m * n, 1 + g_upto(50), m * n) ..
            + "; w = " + whole + "; for k = 1:9, w = modulo(floor(real(double(matrix(w(o), size(w)) + h))), 9); " ..
            + msprintf("if k == %d then h(%d) = h(2); o(%d) = 1; end; end", g_upto(9), g_upto(m * n), g_upto(m * n));
    case "tall" then
        text = "w = " + whole + " * " + g_data([n, 1 + g_upto(8)], "") + "; e = [e, matrix(w'' * (" + whole + " > 0), 1, -1)]";
    case "repmat" then
        copies = g_pick(["[1, " + string(n) + "]", "[" + string(m) + ", 1]"]);
        text = "h = repmat(" + g_data(shape ./ evstr(copies), "half") + ", " + copies + ")" ..
            + g_pick(["", "", msprintf("; h(%d) = 9", g_upto(m * n))]) + "; w = " + whole + " - h";
    case "patch" then
        counts = [g_upto(9), g_upto(n)];
        text = "w = repmat(P(" + g_data([m, 1], "half") + "), 1, " + string(n) + ") + 1; " ..
            + msprintf("w(%d + (1:%d), $ - %d:$) = ", g_upto(m - 9), counts(1), counts(2) - 1) + g_expression(counts, 1);
    case "stencil" then
        text = "w = " + whole + "; for k = 1:2, " + g_pick(["w = circshift(w, 1) - circshift(w, [0, -1]) + w / 2"
            "w(2:$-1, 2:$-1) = w(1:$-2, 2:$-1) + w(3:$, 2:$-1) - w(2:$-1, 3:$)"; "w = conv2(w, [0 1 0; 1 -2 1; 0 -1 0], ""same"")"]) + "; end";
    case "columns" then
        text = "v = " + whole + "; gpuSync(v); w = zeros(P(ones(" + string(m) + ", 3))); " ..
            + "for k = 1:3, w(:, k) = sum(v - k, 2); end; w = modulo(w, 64)";
    case "peek" then
        text = "w = " + whole + " + 1; e = [e, w(" + string(g_upto(m * n)) + ")]";
    end
    text = text + "; " + g_pick(g_names) + " = w";
endfunction

function exact = g_is_exact(x)
    x = [real(double(x(:))); imag(double(x(:)))];
    exact = and(abs(x) < 2000 & x * 64 == round(x * 64));
endfunction

// `g_path` is "" for a program of small matrices. Otherwise its statements take that path in turn with others.
function g_program = random_program(g_seed, g_path)
    grand("setgen", "mt");
    grand("setsd", g_seed);
    P = t_identity;
    g_names = ["a", "b", "c", "d"];
    g_integer = g_pick(["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]);
    g_kinds = ["", "", "", "half", "half", g_pick(["", "complex"]), g_pick(["", "boolean"]), g_pick(["", "", "integer"])];
    g_shared = g_shape();
    g_program = "e = []";
    for g_name = g_names
        if g_upto(3) == 1 then g_shared = g_shape(); end
        if g_path <> "" & g_name == "d" then g_shared = g_paths(g_path); end
        g_text = g_data(g_shared, g_pick(g_kinds));
        // A negative number wraps to a large one, with which no statement would count as exact.
        if ~g_is_exact(evstr(g_text)) then g_text = g_integer + "(abs(" + g_data(g_shared, "") + "))"; end
        g_program = g_program + "; " + g_name + " = P(" + g_text + ")";
    end
    execstr(g_program + ";");
    for g_round = 1:6
        g_before = list(a, b, c, d, e);
        if g_path <> "" & modulo(g_round, 3) == 1 then g_text = g_large_statement(g_path); else g_text = g_statement(); end
        if execstr(g_text + ";", "errcatch") == 0 && g_is_exact(a) && g_is_exact(b) && g_is_exact(c) && g_is_exact(d) then
            g_program = g_program + "; " + g_text;
        else
            [a, b, c, d, e] = g_before(:);
        end
    end
    g_program = g_program + "; r = list(a, b, c, d, e)";
endfunction

// If `g_are_large`, any seven seeds in a row take all the paths.
function check_random_programs(g_seeds, g_are_large)
    g_warnings = warning("query");
    warning("off");
    g_programs = [];
    for g_seed = g_seeds
        g_path = "";
        if g_are_large then g_path = fieldnames(g_paths)(1 + modulo(g_seed, 7)); end
        g_programs($+1) = "seed = " + string(g_seed) + "; " + random_program(g_seed, g_path);
    end
    warning(g_warnings);
    check_anywhere(g_programs);
    if ~g_are_large then check_under_auto(g_programs); end
endfunction
