//! The instructions that compute one element of an expression from the elements of its inputs.

use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, Filling, IndexOp, Operand};
use super::snapshot::Id;
use crate::elem::Elem;
use crate::ir::{Expr, Index, Layout, Pick, Speculation};
use crate::ops::{Few, Op};

impl Fuser<'_> {
    pub fn compute(&mut self, id: Id, expr: &Expr<Id>, at: &At) -> Operand {
        let (graph, elem) = (self.graph, self.elem(id));
        match *expr {
            Expr::Const(..) => self.value_as(id, at, elem),
            Expr::Iota => {
                let index = self.body.value_of(&at.index);
                self.body.act(Action::Index(IndexOp::Copy), &[index])
            }
            Expr::Map(op, ref inputs) => self.apply(id, op, inputs, at),
            Expr::Demote(source) if graph[id].ty.speculation != Speculation::Real => {
                self.value(source, at)
            }
            Expr::Cast(source, _) | Expr::Demote(source) => self.value_as(source, at, elem),
            Expr::View(source, ref layout) if layout.is_identity(graph[source].len) => {
                self.value(source, at)
            }
            Expr::View(source, ref layout) => {
                let visits = match graph[source].len {
                    len if len < graph[id].len => Visits::Repeatedly,
                    len if layout.covers(len) => Visits::Once,
                    _ => Visits::AtMostOnce,
                };
                let mut index = self.locate(layout, at);
                index.movable |= visits == Visits::AtMostOnce;
                let at = self.at(index, visits.max(at.visits));
                self.value(source, &at)
            }
            Expr::Pieces(ref extents, ref pieces) => self.choose_piece(elem, extents, pieces, at),
            Expr::Fold(ref fold) => self.fold_in_place(fold, at),
            Expr::Formula(ref formula, ref inputs) => self.follow(formula, inputs, elem, at),
            Expr::Masked(_) | Expr::Custom(..) | Expr::Transform(_) => {
                unreachable!("fusion ends at such a node")
            }
        }
    }

    fn apply(&mut self, id: Id, op: &'static Op, inputs: &[Id], at: &At) -> Operand {
        let speculation = self.graph[id].ty.speculation;
        let types: Few<_> = inputs.iter().map(|&input| self.graph[input].ty).collect();
        let elems: Few<_> = types.iter().map(|ty| ty.elem).collect();
        let is_complex = speculation == Speculation::Complex;
        let form =
            op.form(&elems, is_complex).expect("operand types are checked when a node is built");
        let typed = inputs.iter().zip(form.operands);
        let operands: Few<_> = typed.map(|(&input, elem)| self.value_as(input, at, elem)).collect();
        if speculation.needs_check(op, types.into_iter()) {
            let is_wrong =
                self.body.push(Action::TurnsComplex(op, form.work), Elem::Bool, &operands);
            self.raise_flag(id, is_wrong);
        }
        self.body.push(Action::Apply(op, elems, is_complex), form.result, &operands)
    }

    fn raise_flag(&mut self, id: Id, condition: Operand) {
        let number = self.speculated.iter().position(|&other| other == id).unwrap_or_else(|| {
            self.speculated.push(id);
            self.speculated.len() - 1
        });
        let (flags, token) = (self.bind_flags(), self.filled(Filling::FlagToken, Elem::U64));
        self.body.act(Action::Raise, &[condition, flags, Operand::Literal(number as u32), token]);
    }

    /// Returns the index into a layout's source.
    pub fn locate(&mut self, layout: &Layout<Id>, at: &At) -> Index {
        let coordinates =
            self.body.indices.coordinates(&at.index, layout.axes.iter().map(|axis| axis.len));
        let mut index = Index { offset: layout.offset, ..Index::default() };
        for (axis, coordinate) in layout.axes.iter().zip(coordinates) {
            let position = match axis.pick {
                Pick::Strided => coordinate,
                Pick::Rolled(shift) => {
                    let operands = [
                        self.body.value_of(&coordinate),
                        self.body.word(shift),
                        self.body.word(axis.len),
                    ];
                    self.body.position(IndexOp::Roll, &operands, axis.len)
                }
                Pick::Gathered { list, bound } => {
                    let visits =
                        if axis.len == layout.len() { at.visits } else { Visits::Repeatedly };
                    let entry = self.at(coordinate, visits);
                    let listed = self.value(list, &entry);
                    self.body.position(IndexOp::FromOneBased, &[listed], bound)
                }
            };
            index.add(&position, axis.stride);
        }
        index
    }
}
