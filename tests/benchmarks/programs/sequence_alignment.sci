// Smith-Waterman search of a peptide library with affine gap costs, one library sequence a row.

function in = sequence_alignment_setup(scale)
    function u = uniform(m, n, seed)    // integer hash, exact in doubles, in (0, 1)
        k = matrix(1:m*n, m, n);
        p = 67108859;
        h = modulo(48271*k + seed, p);
        h = modulo(h.*h + k, p);
        u = (modulo(h.*h + k, p) + 0.5) / p;
    endfunction

    if scale == "small" then n = 301; len = 13; m = 9; else n = 160000; len = 36; m = 24; end
    in.query = ceil(20*uniform(1, m, 1));
    library = ceil(20*uniform(n, len, 2));
    library(1:37:n, 3:m) = repmat(in.query(2:m-1), length(1:37:n), 1);     // relatives of the query
    library(1:74:n, 6:len) = library(1:74:n, 5:len-1);                     // half of them with an insertion
    in.library = library;
    S = floor(3*uniform(20, 20, 3));
    in.substitution = S + S' - 3 + 7*eye(20, 20);
    in.gap_open = 6;
    in.gap_extend = 1;
endfunction

function out = sequence_alignment_run(in, put)
    library = put(in.library);
    substitution = put(in.substitution);
    [n, len] = size(library);

    H = zeros(library);
    F = zeros(library);
    best = zeros(library(:, 1));
    best_end = best;
    for i = 1:length(in.query)
        scores = substitution(:, in.query(i));
        F = max(F - in.gap_extend, H - in.gap_open);
        diagonal = [zeros(n, 1), H(:, 1:$-1)] + matrix(scores(library), n, len);
        H = max(max(diagonal, F), 0);
        E = zeros(n, 1);
        for j = 2:len
            E = max(E - in.gap_extend, H(:, j-1) - in.gap_open);
            H(:, j) = max(H(:, j), E);
        end
        [top, column] = max(H, "c");
        better = top > best;
        best(better) = top(better);
        best_end(better) = column(better);
    end

    z = (best - mean(best))/stdev(best);
    hits = find(z > 3);
    ranked = gsort(best);
    out = [ranked(1:10); mean(best); stdev(best); 100*length(hits)/n; mean(z(hits)); mean(best_end(hits))];
endfunction

function tol = sequence_alignment_tolerance()
    // Scores are whole numbers, so only the closing statistics are rounded.
    tol = 1e-11;
endfunction
