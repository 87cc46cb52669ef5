//! The outer loops of generated kernels: which work-item computes which element.

use super::fold::{Fold, Sharing};
use super::formula::Formula;
use super::layout::Layout;
use super::lower::{At, Lowering, Partial, Visits};
use super::node::{Array, Expr};
use super::plan::{Binding, Task};
use super::policy::{needs_branches, stands_alone};
use crate::codegen::Index;
use crate::codegen::Operand::{self, Literal};
use crate::elem::Elem;
use crate::runtime::{Device, Range};
use smallvec::SmallVec;

/// A GPU's memory is saturated only with several loads in flight for each work-item.
const ITEMS: usize = 4;
/// Longer kernels have enough loads of their own, and unrolling them only slows the compiler.
const MAX_UNROLLED_NODES: usize = 24;
const TILE: usize = 32;

impl Lowering<'_> {
    pub fn perform(&mut self, task: Task, roots: &[Array]) -> Range {
        match task {
            Task::Store | Task::Peek | Task::Prepare => self.map(roots),
            Task::Reduce(sharing, required) => {
                self.required.extend(required.cloned());
                let folds: Vec<_> = roots.iter().filter_map(Array::as_fold).collect();
                if sharing.is_thin {
                    return self.fold_thin(sharing, &folds[0]);
                }
                self.fold_chunks(roots[0].device(), sharing, &folds)
            }
            Task::Write { target, elem, places } => {
                let bound = self.bind(Binding::Target, elem, true);
                self.sources.push((target.clone(), elem, bound));
                self.scatter(roots, bound, elem, places)
            }
        }
    }

    fn scatter(&mut self, roots: &[Array], target: Operand, elem: Elem, places: &Layout) -> Range {
        let (at, range) = self.open_map(&roots[0], places.len(), true);
        if self.nodes.iter().any(|node| node.thin_column_len() == Some(places.len()))
            && self.column_len(places.len()) == Some(places.len())
        {
            self.enter_rows(&at.index, places.len());
        }
        let written = self.value_as(&roots[0], &at, elem);
        let place = Index { movable: true, ..self.locate(places, &at) };
        self.write(target, &place, written);
        self.code.close();
        // A work-item may read the element that it writes, but none that another one does.
        let place = Index { movable: false, ..self.code.simplest(&place) };
        let own = |read| read == &place && places.lists().next().is_none();
        if !self.reads_of_target.iter().all(|read| own(read) || self.code.disjoint(read, &place)) {
            let pending = roots.iter().filter(|root| root.is_pending());
            pending.for_each(|root| self.need(root, "it reads what is being overwritten"));
        }
        range
    }

    /// A kernel that stores arrays of equal length.
    fn map(&mut self, roots: &[Array]) -> Range {
        self.required = roots.to_vec();
        let rows = self.column_len(roots[0].len());
        let items = rows.unwrap_or(roots[0].len());
        let (at, range) = self.open_map(&roots[0], items, false);
        if rows.is_some() {
            self.enter_rows(&at.index, items);
        }
        if items == roots[0].len() {
            roots.iter().for_each(|root| _ = self.value(root, &at));
        } else {
            self.worth_keeping.extend_from_slice(roots);
        }
        self.store_columns();
        self.code.close();
        range
    }

    /// Opens a block that runs for each of `len` elements. Unless `exactly_once`, the last
    /// elements may be computed twice, which leaves no branch between a work-item's loads.
    fn open_map(&mut self, root: &Array, len: usize, exactly_once: bool) -> (At, Range) {
        let device = root.device();
        let group = device.group_size();
        let repeats = !exactly_once && !device.info.is_cpu;
        if repeats && group * ITEMS == TILE * TILE {
            if let Some(rows) = self.transposed_rows(len) {
                return self.open_tiles(rows, len / rows, group, true);
            } else if self.is_stencil(root.shape.rows(), len) {
                return self.open_tiles(root.shape.rows(), len / root.shape.rows(), group, false);
            }
        }
        let count = self.code.word(len);
        let (item, items) = if repeats && self.is_light() {
            let first = self
                .code
                .uint("get_group_id(0) * $0 + get_local_id(0)", &[Literal((group * ITEMS) as u32)]);
            let round = self.open_rounds();
            (
                self.code.uint(
                    "min($0 + $1 * $2, $3 - 1)",
                    &[first, round, Literal(group as u32), count],
                ),
                ITEMS,
            )
        } else {
            let item = self.code.uint("get_global_id(0)", &[]);
            self.code.open("if ($0 < $1) {", &[item, count]);
            (item, 1)
        };
        let index = self.code.index(item, len);
        (self.at(index, Visits::Once), Range::covering(len.div_ceil(items), group))
    }

    /// Whether it has few operations, and none with branches of its own.
    pub fn is_light(&self) -> bool {
        let cost = |node: &Array| match node.expr().as_deref() {
            Some(Expr::Map(op, _)) if op.cost > 8 => None,
            Some(Expr::Pieces(extents, pieces))
                if needs_branches(&pieces[..], extents.iter().product()) =>
            {
                None
            }
            Some(expr @ Expr::Fold(_)) if !stands_alone(expr) => None,
            Some(Expr::Formula(..)) => Some(node.own_weight()),
            Some(Expr::Const(..)) => Some(0),
            _ => Some(1),
        };
        self.nodes
            .iter()
            .map(cost)
            .sum::<Option<usize>>()
            .is_some_and(|total| total <= MAX_UNROLLED_NODES)
    }

    fn open_rounds(&mut self) -> Operand {
        self.code
            .statement(if self.is_light() { "#pragma unroll" } else { "#pragma unroll 1" }, &[]);
        self.code.open("for (uint $# = 0; $# < $0; $#++) {", &[Literal(ITEMS as u32)])
    }

    fn transposed_rows(&self, len: usize) -> Option<usize> {
        self.nodes.iter().filter(|node| node.len() == len).find_map(|node| match &*node.expr()? {
            Expr::View(_, layout) => {
                layout.transposed_rows().filter(|rows| *rows >= 8 && len / rows >= 4)
            }
            _ => None,
        })
    }

    /// Whether it reads a large matrix at several shifts, so that a tile finds them in its own cache.
    fn is_stencil(&self, rows: usize, len: usize) -> bool {
        let shifts = |node: &Array| match node.expr().as_deref() {
            Some(Expr::View(source, layout)) => {
                usize::from(!layout.is_identity(source.len()) && 2 * source.len() > len)
            }
            Some(Expr::Formula(Formula::Stencil { taps, .. }, _)) => taps[1],
            _ => 0,
        };
        rows >= 8 * TILE
            && len.is_multiple_of(rows)
            && len / rows >= 8 * TILE
            && self.nodes.iter().map(shifts).sum::<usize>() >= 2
    }

    /// Square tiles. If `crossed`, 32 neighbouring work-items take 8 rows of 4 columns: both a plain
    /// and a transposed access then use whole 32-byte sectors, with no local memory.
    fn open_tiles(
        &mut self,
        rows: usize,
        columns: usize,
        group: usize,
        crossed: bool,
    ) -> (At, Range) {
        let [row_text, column_text] = match crossed {
            true => [
                "min($0 * 32 + ($1 & 7) + ($1 >> 2 & 24), $2)",
                "min($0 * 32 + $1 * 8 + ($2 >> 3 & 3) + ($2 >> 5 & 4), $3)",
            ],
            false => ["min($0 * 32 + ($1 & 31), $2)", "min($0 * 32 + $1 + ($2 >> 5) * 4, $3)"],
        };
        let tiles_down = self.code.word(rows.div_ceil(TILE));
        let lane = self.code.uint("get_local_id(0)", &[]);
        let across = self.code.uint("(uint)get_group_id(0) / $0", &[tiles_down]);
        let down = self.code.uint("get_group_id(0) - $0 * $1", &[across, tiles_down]);
        let [last_row, last_column] = [rows, columns].map(|extent| self.code.word(extent - 1));
        let row = self.code.uint(row_text, &[down, lane, last_row]);
        let round = self.open_rounds();
        let operands = [across, round, lane, last_column];
        let column = self.code.uint(column_text, &operands);
        let mut index = self.code.index(row, rows);
        index.add(&self.code.index(column, columns), rows as i64);
        let tiles = rows.div_ceil(TILE) * columns.div_ceil(TILE);
        (self.at(index, Visits::Once), Range::groups(tiles, group))
    }

    /// A kernel that reduces each chunk of each fold. It writes the values, then any companions,
    /// to new buffers, in which the chunks of one output lie together.
    fn fold_chunks(&mut self, device: &Device, sharing: Sharing, folds: &[Fold]) -> Range {
        let Sharing { lanes, output_lanes, .. } = sharing;
        if sharing.group_size() > device.group_size() {
            self.code.require_group(sharing.group_size());
        }
        let (lane_shift, output_shift) =
            if sharing.inner == 1 { (0, lanes.ilog2()) } else { (output_lanes.ilog2(), 0) };
        let [lane_shift, output_shift] =
            [lane_shift, output_shift].map(|shift| self.code.word(shift));
        let [lanes, output_lanes, outputs, len, chunk_len, chunks] =
            [lanes, output_lanes, sharing.outputs, sharing.len, sharing.chunk_len, sharing.chunks]
                .map(|value| self.code.word(value));
        let item = self.code.uint("get_local_id(0)", &[]);
        let chunk = self.code.uint("get_group_id(1)", &[]);
        let lane = self.code.uint("$0 >> $1 & ($2 - 1)", &[item, lane_shift, lanes]);
        let output = self.code.uint(
            "get_group_id(0) * $2 + ($0 >> $1 & ($2 - 1))",
            &[item, output_shift, output_lanes],
        );
        let end = self
            .code
            .uint("$0 < $1 ? min($2 * $3 + $3, $4) : 0", &[output, outputs, chunk, chunk_len, len]);
        // Only with its rounds counted beforehand does a loop unroll with no branch between its loads.
        let stride = if device.info.is_cpu { Literal(1) } else { lanes };
        let first = self.code.uint("$0 * $1 + $2", &[chunk, chunk_len, lane]);
        let rounds = self.code.uint("$0 < $1 ? ($1 - $0 - 1) / $2 + 1 : 0", &[first, end, stride]);
        let partials: SmallVec<[_; 4]> = folds.iter().map(|fold| self.start_fold(fold)).collect();

        let index = if sharing.outputs == 1 {
            Default::default()
        } else {
            self.code.index(output, sharing.outputs)
        };
        let at = self.at(index, Visits::Once);
        if self.is_light() {
            let is_streamed = |node: &&Array| {
                !node.is_pending() && node.len() > sharing.len * sharing.outputs / 2
            };
            let pragma = match self.nodes.iter().filter(is_streamed).count() {
                _ if self.nodes.iter().map(Array::own_weight).sum::<usize>() <= 6 => {
                    "#pragma unroll 8"
                }
                ..=3 => "#pragma unroll 4",
                _ => "#pragma unroll 2",
            };
            self.code.statement(pragma, &[]);
        }
        let round = self.code.open("for (uint $# = 0; $# < $0; $#++) {", &[rounds]);
        let step = self.code.uint("$0 + $1 * $2", &[first, round, stride]);
        let step = self.code.index(step, sharing.len);
        if sharing.outputs == 1 && self.column_len(sharing.len) == Some(sharing.len) {
            self.enter_rows(&step, sharing.len);
        }
        for (fold, partial) in folds.iter().zip(&partials) {
            self.fold_element(fold, *partial, &at, &step);
        }
        self.store_columns();
        self.code.close();

        if !device.info.is_cpu {
            self.join_lanes(
                folds,
                &partials,
                sharing.group_size(),
                [item, lane, lanes, lane_shift],
            );
        }
        self.code.open("if ($0 == 0 && $1 < $2) {", &[lane, output, outputs]);
        let place = self.code.uint("$0 * $1 + $2", &[output, chunks, chunk]);
        for (fold, partial) in folds.iter().zip(&partials) {
            let value = self.fold_value(fold, *partial);
            for (value, elem) in (Partial { value, ..*partial }).fields(fold) {
                let bytes = sharing.outputs * sharing.chunks * elem.bytes();
                let buffer = self.bind(Binding::Fresh { bytes, node: None }, elem, true);
                self.code.statement("$0[$1] = $2;", &[buffer, place, value]);
            }
            if fold.is_posted(sharing) {
                let elem = fold.source.elem();
                let mailbox =
                    self.bind(Binding::Mailbox(sharing.chunks * elem.bytes()), elem, true);
                self.code.statement("$0[$1] = $2;", &[mailbox, place, partial.value]);
            }
        }
        self.code.close();
        sharing.range()
    }

    /// Combines the lanes of each output into its first, pair by pair.
    fn join_lanes(
        &mut self,
        folds: &[Fold],
        partials: &[Partial],
        group: usize,
        place: [Operand; 4],
    ) {
        let [item, lane, lanes, lane_shift] = place;
        let mut shared = SmallVec::<[_; 4]>::new();
        for (fold, partial) in folds.iter().zip(partials) {
            shared.push(partial.map(fold, |_, elem| {
                self.code.declare("local $T $#[$0];", elem, &[Literal(group as u32)])
            }));
        }
        let gap = self.code.open("for (uint $# = $0 / 2; $# > 0; $# /= 2) {", &[lanes]);
        self.code.open("if ($0 >= $1 && $0 < 2 * $1) {", &[lane, gap]);
        for ((fold, partial), shared) in folds.iter().zip(partials).zip(&shared) {
            for ((value, _), (array, _)) in partial.fields(fold).zip(shared.fields(fold)) {
                self.code.statement("$0[$1] = $2;", &[array, item, value]);
            }
        }
        self.code.close();
        self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);", &[]);
        self.code.open("if ($0 < $1) {", &[lane, gap]);
        let partner = self.code.uint("$0 + ($1 << $2)", &[item, gap, lane_shift]);
        for ((fold, partial), shared) in folds.iter().zip(partials).zip(&shared) {
            let other =
                shared.map(fold, |array, elem| self.code.value("$0[$1]", elem, &[array, partner]));
            self.combine(fold, *partial, other);
        }
        self.code.close();
        self.code.close();
    }
}

impl Partial {
    fn fields(self, fold: &Fold) -> impl Iterator<Item = (Operand, Elem)> + use<> {
        [(self.value, fold.source.elem())]
            .into_iter()
            .chain(self.companion.zip(fold.companion_elem()))
    }

    fn map(self, fold: &Fold, mut each: impl FnMut(Operand, Elem) -> Operand) -> Self {
        Self {
            value: each(self.value, fold.source.elem()),
            companion: self.companion.zip(fold.companion_elem()).map(|pair| each(pair.0, pair.1)),
        }
    }
}
