//! The OpenCL C of a kernel's outer loops, and of the steps that join a work-group's results.

use super::text::{KernelText, Name, literal};
use crate::elem::Elem;
use crate::schedule::tuning::ELEMENTS_PER_ITEM;
use crate::schedule::{Combiner, MapLoop};

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

impl KernelText {
    pub fn counted_loop(&mut self, pragma: Option<&str>, count: Name) -> Name {
        pragma.map(|pragma| self.statement(pragma, &[]));
        self.statement("for (uint $# = 0; $# < $0; $#++) {", &[count])
    }

    pub fn map_loop(&mut self, shape: MapLoop, sizes: &[Name]) -> Vec<Name> {
        let rounds = literal(ELEMENTS_PER_ITEM);
        match shape {
            MapLoop::Plain => {
                let item = self.uint("get_global_id(0)", &[]);
                self.statement("if ($0 < $1) {", &[item, sizes[0]]);
                vec![item]
            }
            MapLoop::Unrolled(group) => {
                let first = self.uint(
                    "get_group_id(0) * $0 + get_local_id(0)",
                    &[literal(group * ELEMENTS_PER_ITEM)],
                );
                let round = self.counted_loop(Some("#pragma unroll"), rounds);
                vec![
                    self.uint(
                        "min($0 + $1 * $2, $3 - 1)",
                        &[first, round, literal(group), sizes[0]],
                    ),
                ]
            }
            MapLoop::Tiled { crossed, unrolled } => {
                let [row, column] = match crossed {
                    true => [
                        "min($0 * 32 + ($1 & 7) + ($1 >> 2 & 24), $2)",
                        "min($0 * 32 + $1 * 8 + ($2 >> 3 & 3) + ($2 >> 5 & 4), $3)",
                    ],
                    false => {
                        ["min($0 * 32 + ($1 & 31), $2)", "min($0 * 32 + $1 + ($2 >> 5) * 4, $3)"]
                    }
                };
                let [tiles_down, last_row, last_column] = first(sizes);
                let lane = self.uint("get_local_id(0)", &[]);
                let across = self.uint("(uint)get_group_id(0) / $0", &[tiles_down]);
                let down = self.uint("get_group_id(0) - $0 * $1", &[across, tiles_down]);
                let row = self.uint(row, &[down, lane, last_row]);
                let round = self.counted_loop(
                    Some(if unrolled { "#pragma unroll" } else { "#pragma unroll 1" }),
                    rounds,
                );
                vec![row, self.uint(column, &[across, round, lane, last_column])]
            }
        }
    }

    pub fn chunk(&mut self, sizes: &[Name]) -> Vec<Name> {
        let [lane_shift, output_shift, lanes, output_lanes, outputs, len, chunk_len, stride] =
            first(sizes);
        let item = self.uint("get_local_id(0)", &[]);
        let chunk = self.uint("get_group_id(1)", &[]);
        let lane = self.uint("$0 >> $1 & ($2 - 1)", &[item, lane_shift, lanes]);
        let output = self.uint(
            "get_group_id(0) * $2 + ($0 >> $1 & ($2 - 1))",
            &[item, output_shift, output_lanes],
        );
        let end = self
            .uint("$0 < $1 ? min($2 * $3 + $3, $4) : 0", &[output, outputs, chunk, chunk_len, len]);
        // Only with its rounds counted beforehand does a loop unroll with no branch between its loads.
        let first = self.uint("$0 * $1 + $2", &[chunk, chunk_len, lane]);
        let rounds = self.uint("$0 < $1 ? ($1 - $0 - 1) / $2 + 1 : 0", &[first, end, stride]);
        vec![item, chunk, lane, output, first, rounds]
    }

    pub fn chunk_loop(&mut self, unroll: Option<usize>, operands: &[Name]) -> Name {
        let [first, rounds, stride] = first(operands);
        let round = self
            .counted_loop(unroll.map(|times| format!("#pragma unroll {times}")).as_deref(), rounds);
        self.uint("$0 + $1 * $2", &[first, round, stride])
    }

    pub fn combine(&mut self, combiner: Combiner, operands: &[Name]) -> Name {
        let Combiner { reduction, elem, companion } = combiner;
        if companion.is_none() {
            let form =
                reduction.combine.form(&[elem; 2], false).expect("a reduction keeps its type");
            let combined = self.value(form.text, elem, operands);
            return self.statement("$0 = $1;", &[operands[0], combined]);
        } else if reduction.has_reserve {
            return self.statement("$0 += $2; $1 += $3;", operands);
        }
        let [own, position, other, rival] = first(operands);
        let wins = self.apply(reduction.beats, elem, Elem::Bool, &[other, own]);
        let loses = self.apply(reduction.beats, elem, Elem::Bool, &[own, other]);
        // Scilab gives the first of equal numbers, but the last of NaNs. The position for none wraps to 0.
        let template =
            "if ($0 || (!$1 && ($2 == $2 ? $5 < $4 : $5 + 1 > $4 + 1))) { $2 = $3; $4 = $5; }";
        self.statement(template, &[wins, loses, own, other, position, rival])
    }

    /// Combines the lanes of each output into its first, pair by pair.
    pub fn join_lanes(&mut self, group: usize, combiners: &[Combiner], operands: &[Name]) -> Name {
        let ([item, lane, lanes, lane_shift], running) = (first(operands), &operands[4..]);
        let elems: Vec<_> = combiners
            .iter()
            .flat_map(|each| [each.elem].into_iter().chain(each.companion))
            .collect();
        let shared: Vec<_> = elems
            .iter()
            .map(|&elem| self.declare("local $T $#[$0];", elem, &[literal(group)]))
            .collect();
        let gap = self.statement("for (uint $# = $0 / 2; $# > 0; $# /= 2) {", &[lanes]);
        self.statement("if ($0 >= $1 && $0 < 2 * $1) {", &[lane, gap]);
        for (&array, &value) in shared.iter().zip(running) {
            self.statement("$0[$1] = $2;", &[array, item, value]);
        }
        self.close();
        self.statement(BARRIER, &[]);
        self.statement("if ($0 < $1) {", &[lane, gap]);
        let partner = self.uint("$0 + ($1 << $2)", &[item, gap, lane_shift]);
        let mut next = 0;
        for &combiner in combiners {
            let fields = next..next + 1 + usize::from(combiner.companion.is_some());
            next = fields.end;
            let mut operands = running[fields.clone()].to_vec();
            operands.extend(fields.map(|k| self.value("$0[$1]", elems[k], &[shared[k], partner])));
            self.combine(combiner, &operands);
        }
        self.close();
        self.close()
    }
}

/// Returns the first operands of an instruction.
fn first<const COUNT: usize>(operands: &[Name]) -> [Name; COUNT] {
    std::array::from_fn(|k| operands[k])
}
