//! Matrix products with one long dimension and two short ones.
//!
//! They are bound by memory. A work-item takes one place along the long dimension with all its
//! terms spelt out, so each element of a factor is read, or computed, once.

use super::columns::MAX_COLUMNS;
use super::fold::{Fold, Sharing};
use super::lower::{Lowering, Partial, Visits};
use super::node::{Array, Expr};
use super::plan::Binding;
use crate::codegen::Index;
use crate::codegen::Operand::{self, Literal};
use crate::elem::Elem;
use crate::ops::reductions::SUM;
use crate::runtime::{Device, Range};
use crate::shape::Shape;

/// Shorter factors stay in the cache, and a loop compiles sooner than spelt-out terms do.
const MIN_ROWS: usize = 1 << 13;
/// With no more terms than this, an element costs less to compute than to store and read back.
pub const FEW_TERMS: usize = 4;
/// The sums that pass through local memory together.
const BATCH: usize = 8;
const LEAST_GROUP: usize = 64;

/// Whether a product of these dimensions is one for `Array::sum_thin`.
pub fn is_thin(device: &Device, long: usize, short: [usize; 2]) -> bool {
    long >= MIN_ROWS
        && short.iter().all(|len| (2..=MAX_COLUMNS).contains(len))
        && device.group_size() >= LEAST_GROUP
}

impl Array {
    /// Of terms in three dimensions, the first of them long, the sums along the first or the last.
    /// Each term must be an operation on views of the factors.
    pub fn sum_thin(&self, axis: usize, shape: Shape) -> Self {
        let [inner, len, _] = self.shape.around(axis);
        let fold = Fold { thin_rows: Some(self.shape.rows()), ..Fold::new(&SUM, self, inner, len) };
        Self::pending(&self.device, shape, Expr::Fold(fold))
    }

    /// The rows of a thin product whose sums are short.
    pub(super) fn thin_column_len(&self) -> Option<usize> {
        match &*self.expr()? {
            Expr::Fold(fold) => fold.thin_rows.filter(|&rows| rows != fold.len),
            _ => None,
        }
    }

    /// Whether it is the terms of a thin product, or a factor spread over them: too large to store.
    pub(super) fn is_among_terms(&self) -> bool {
        let is_product = |node: &Self| node.as_fold().is_some_and(|fold| fold.thin_rows.is_some());
        self.any_user(|user| is_product(user) || user.any_user(is_product))
    }
}

impl Fold {
    /// Of a thin product along its long dimension.
    pub fn thin_sharing(&self) -> Option<Sharing> {
        let (len, device) =
            (self.thin_rows.filter(|&rows| rows == self.len)?, self.source.device());
        let outputs = self.source.len() / len;
        let lanes = match device.info.local_bytes >> 10 {
            _ if device.info.is_cpu => 1,
            32.. => device.group_size().min(2 * LEAST_GROUP),
            _ => LEAST_GROUP,
        };
        // As many groups as leave each work-item the registers for its sums.
        let chunks = (128 / outputs).clamp(2, 8) * device.info.compute_units;
        let chunk_len = len.div_ceil(chunks).max(4 * lanes).next_multiple_of(lanes);
        let chunks = len.div_ceil(chunk_len);
        let output_lanes = 1;
        Some(Sharing {
            inner: 1,
            len,
            outputs,
            lanes,
            output_lanes,
            chunks,
            chunk_len,
            is_thin: true,
        })
    }
}

impl Lowering<'_> {
    /// Whether it is a thin product whose left factor this kernel would read again for each column.
    pub fn cannot_spell(&self, node: &Array, fold: &Fold) -> bool {
        fold.thin_rows.is_some()
            && fold.len > FEW_TERMS
            && !self.spells_out(fold)
            && !node.is_among(&self.required)
    }

    /// As `fold_chunks`, with every output in each work-item.
    pub fn fold_thin(&mut self, sharing: Sharing, fold: &Fold) -> Range {
        let (Sharing { lanes, outputs, .. }, elem) = (sharing, fold.source.elem());
        let [len, chunk_len, chunks] =
            [sharing.len, sharing.chunk_len, sharing.chunks].map(|value| self.code.word(value));
        let item = self.code.uint("get_local_id(0)", &[]);
        let chunk = self.code.uint("get_group_id(0)", &[]);
        let end = self.code.uint("min($0 * $1 + $1, $2)", &[chunk, chunk_len, len]);
        let sums: Vec<_> = (0..outputs).map(|_| self.code.value("($T)(0)", elem, &[])).collect();
        let row = self.code.open(
            "for (uint $# = $0 * $1 + $2; $# < $3; $# += $4) {",
            &[chunk, chunk_len, item, end, Literal(lanes as u32)],
        );
        let row = self.code.index(row, sharing.len);
        self.enter_rows(&row, sharing.len);
        for (offset, &value) in (0..).zip(&sums) {
            let at = self.at(Index { offset, ..Index::default() }, Visits::AtMostOnce);
            self.fold_element(fold, Partial { value, companion: None }, &at, &row);
        }
        self.store_columns();
        self.code.close();

        let bytes = outputs * sharing.chunks * elem.bytes();
        let buffer = self.bind(Binding::Fresh { bytes, node: None }, elem, true);
        let write = |this: &mut Self, output, sum| {
            this.code.statement("$0[$1 * $2 + $3] = $4;", &[buffer, output, chunks, chunk, sum]);
        };
        if lanes == 1 {
            (0..).zip(sums).for_each(|(output, sum)| write(self, Literal(output), sum));
        } else {
            self.code.require_group(lanes);
            let shares = self.join_batches(&sums, elem, item, lanes);
            let output = self.code.open(
                "for (uint $# = $0; $# < $1; $# += $2) {",
                &[item, Literal(outputs as u32), Literal(lanes as u32)],
            );
            let sum = self.sum_of(shares, elem, [output, Literal(0), Literal(1)], lanes / BATCH);
            write(self, output, sum);
            self.code.close();
        }
        Range::groups(sharing.chunks, lanes)
    }

    /// A local array with a row for each of the sums, in which `BATCH` lanes have become one.
    fn join_batches(
        &mut self,
        sums: &[Operand],
        elem: Elem,
        item: Operand,
        lanes: usize,
    ) -> Operand {
        let mut rows = |count: usize, len: usize| {
            let extents = [count, len + 1].map(|extent| Literal(extent as u32));
            self.code.declare("local $T $#[$0][$1];", elem, &extents)
        };
        let (batch, shares) = (rows(BATCH, lanes), rows(sums.len(), lanes / BATCH));
        let width = Literal((lanes / BATCH) as u32);
        let row = self.code.uint("$0 / $1", &[item, width]);
        let column = self.code.uint("$0 % $1", &[item, width]);
        for (first, sums) in (0..).step_by(BATCH).zip(sums.chunks(BATCH)) {
            for (row, &sum) in (0..).zip(sums) {
                self.code.statement("$0[$1][$2] = $3;", &[batch, Literal(row), item, sum]);
            }
            self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);", &[]);
            self.code.open("if ($0 < $1) {", &[row, Literal(sums.len() as u32)]);
            let share = self.sum_of(batch, elem, [row, column, width], BATCH);
            self.code
                .statement("$0[$1 + $2][$3] = $4;", &[shares, Literal(first), row, column, share]);
            self.code.close();
            self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);", &[]);
        }
        shares
    }

    /// Of `count` elements in a row of a local array.
    fn sum_of(&mut self, array: Operand, elem: Elem, place: [Operand; 3], count: usize) -> Operand {
        let ([row, first, step], sum) = (place, self.code.value("($T)(0)", elem, &[]));
        self.code.statement(
            "for (uint $# = 0; $# < $5; $#++) $0 += $1[$2][$3 + $# * $4];",
            &[sum, array, row, first, step, Literal(count as u32)],
        );
        sum
    }
}
