// grand(G, law, ...) under the Mersenne Twister. The device computes Scilab's numbers from the generator's
// state, and the generator is then put where Scilab would have left it. A failure leaves it as it was.
function R = %gpu_grand(G, law, varargin)
    state = grand("getsd");
    most_words = 0;
    if law == "exp" then
        // For one number in about ten million, Scilab reads past the end of a table. The count of words that it
        // then draws depends on how it was built, so it is shown such a number: the word 2^32 - 1 comes next.
        grand("setsd", [1; 0; 316513203; state(4:$)]);
        rare = grand(1, 1, "exp", 1);
        most_words = grand("getsd")(1) - 2;
        grand("setsd", state);
    end
    [R, state] = %gpu_twister(state, most_words, G, law, varargin(:));
    grand("setsd", state);
endfunction
