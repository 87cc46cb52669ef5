//! Writes the lines of a kernel that compute a node's element at a given index.
//!
//! A node that should be computed first is noted in `needs`; the kernel is then abandoned, and
//! written again once those nodes are stored.

use super::columns::Frame;
use super::fold::Fold;
use super::formula::Formula;
use super::layout::{Layout, Pick};
use super::node::{Array, Expr};
use super::plan::{Binding, Filling};
use super::policy;
use super::traits::{Guess, form, open_condition};
use crate::codegen::{Builder, Index, Operand, Scope, Slot};
use crate::elem::{Elem, Scalar};
use crate::ops::Few;
use crate::ops::operators::UNDER_MASK;
use crate::runtime::Buffer;
use smallvec::SmallVec;
use std::rc::Rc;

/// Code is repeated in each branch that reads it, so a small graph can still make a huge kernel.
pub(super) const MAX_LINES: usize = 1200;

/// The element being computed.
#[derive(Clone)]
pub(super) struct At {
    pub index: Index,
    /// Equal for equal indices.
    key: usize,
    pub visits: Visits,
}

/// How often the whole launch visits each element of a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visits {
    Once,
    AtMostOnce,
    Repeatedly,
}

/// The running result of a fold.
#[derive(Clone, Copy)]
pub(super) struct Partial {
    pub value: Operand,
    /// See `Fold::companion_elem`.
    pub companion: Option<Operand>,
}

/// An element that the kernel has computed or loaded.
struct Visit {
    key: usize,
    value: Operand,
    scope: Scope,
    /// The number of the previous visit to the same node.
    previous: Option<usize>,
}

#[derive(Default)]
pub(super) struct Lowering<'a> {
    pub code: Builder,
    pub bindings: SmallVec<[Binding; 8]>,
    pub fillings: Vec<(Slot, Filling)>,
    pub needs: Vec<Array>,
    /// Why the last of them is not computed within this kernel.
    pub reason: &'static str,
    pub guesses: Vec<usize>,
    flags: Option<Operand>,
    /// Every node below the roots, at its place.
    pub nodes: &'a [Array],
    /// Those that the kernel must store.
    pub required: Vec<Array>,
    /// Store nothing else, as memory is short.
    pub frugal: bool,
    /// Leave it to the kernel to find which piece holds an element, and spell out no columns.
    pub is_general: bool,
    /// The kernel does depend on where pieces lie.
    pub is_specialised: bool,
    pub stored: Vec<Array>,
    pub worth_keeping: Vec<Array>,
    pub frame: Option<Frame>,
    /// The buffers that it reads. The first may be a target too, read at `reads_of_target`.
    pub sources: SmallVec<[(Rc<Buffer>, Elem, Operand); 8]>,
    pub reads_of_target: Vec<Index>,
    pub spent: bool,
    keys: SmallVec<[Index; 4]>,
    visits: Vec<Visit>,
    /// For each node.
    last_visits: Vec<Option<usize>>,
    have_grown: Vec<bool>,
    /// It reads half of an array and that half's image, which together make one pass.
    is_mirrored: bool,
    /// The loops so far that found a position, each with the key and scope of its element.
    extremes: Vec<(Fold, usize, Scope, Partial)>,
}

impl<'a> Lowering<'a> {
    /// `nodes` must be the latest walk.
    pub fn new(nodes: &'a [Array]) -> Self {
        Self {
            code: Builder::with_room_for(2 * nodes.len() + 16),
            nodes,
            visits: Vec::with_capacity(2 * nodes.len()),
            last_visits: vec![None; nodes.len()],
            have_grown: policy::have_grown(nodes),
            is_mirrored: nodes
                .iter()
                .any(|node| node.has_formula(|formula| matches!(formula, Formula::Image { .. }))),
            ..Self::default()
        }
    }

    pub fn at(&mut self, index: Index, visits: Visits) -> At {
        let simplest = Index { movable: false, ..self.code.simplest(&index) };
        let key = self.keys.iter().position(|known| *known == simplest).unwrap_or_else(|| {
            self.keys.push(simplest);
            self.keys.len() - 1
        });
        At { index, key, visits }
    }

    pub fn bind(&mut self, binding: Binding, elem: Elem, written: bool) -> Operand {
        self.bindings.push(binding);
        self.code.buffer(elem, written)
    }

    /// The element converted to `elem`. A constant is converted by the host, so that a kernel in
    /// single precision has no double in it.
    pub fn value_as(&mut self, node: &Array, at: &At, elem: Elem) -> Operand {
        if node.constant_as(elem).is_some() {
            return self.filled(Filling::Constant(node.place(), elem), elem);
        }
        // Counts and positions become singles without passing through doubles, which a device may lack.
        let node = &if elem.is_single() { node.uncast() } else { node.clone() };
        let value = self.value(node, at);
        self.code.cast(value, node.elem(), elem)
    }

    fn filled(&mut self, filling: Filling, elem: Elem) -> Operand {
        let (value, slot) = self.code.scalar(elem);
        self.fillings.push((slot, filling));
        value
    }

    pub fn value(&mut self, node: &Array, at: &At) -> Operand {
        if node.len() == 1 && at.index != Index::default() {
            let alone = self.code.bounds(&at.index) == (0, 0);
            let only =
                self.at(Index::default(), if alone { at.visits } else { Visits::Repeatedly });
            return self.value(node, &only);
        }
        if at.visits != Visits::Once
            && let Some(visits) = self.visits_in_frame(node, &self.keys[at.key])
            && visits < at.visits
        {
            return self.value(node, &At { visits, ..at.clone() });
        }

        let mut places = SmallVec::<[usize; 8]>::new();
        let mut next = self.last_visits[node.place()];
        while let Some(seen) = next.map(|number| &self.visits[number]) {
            next = seen.previous;
            if seen.key == at.key && self.code.is_open(seen.scope) {
                let value = seen.value;
                self.store_if_worthwhile(node, at, value);
                return value;
            }
            if seen.key != at.key && !places.contains(&seen.key) {
                places.push(seen.key);
            }
        }
        let value = match node.expr() {
            None => self.load(node, at),
            Some(_) if self.code.line_count() > MAX_LINES => Operand::Literal(0),
            Some(expr) => match self.cut(node, &expr, at, &places) {
                Some(reason) => {
                    self.need(node, reason);
                    Operand::Literal(0)
                }
                None => {
                    let value = self.compute(node, &expr, at);
                    self.store_if_worthwhile(node, at, value);
                    value
                }
            },
        };
        let previous = self.last_visits[node.place()].replace(self.visits.len());
        self.visits.push(Visit { key: at.key, value, scope: self.code.scope(), previous });
        value
    }

    pub fn need(&mut self, node: &Array, reason: &'static str) {
        self.reason = reason;
        if !node.is_among(&self.needs) {
            self.needs.push(node.clone());
        }
    }

    /// Why a pending node should be computed before this kernel, if it should. The kernel has read
    /// it at the `places` with these keys already.
    fn cut(
        &mut self,
        node: &Array,
        expr: &Expr,
        at: &At,
        places: &[usize],
    ) -> Option<&'static str> {
        let costly = match expr {
            Expr::Const(..) | Expr::Iota => return None,
            _ if policy::stands_alone(expr) => return Some("it takes a kernel of its own"),
            Expr::Fold(fold) if self.cannot_spell(node, fold) => {
                return Some("it takes a kernel of its own");
            }
            // A view computes nothing: its source is judged in its turn.
            Expr::View(..) if !node.is_awaited() => return None,
            _ if at.visits == Visits::Repeatedly => !policy::is_cheap(node),
            _ => {
                let overlaps =
                    |key: &&usize| !self.code.disjoint(&self.keys[**key], &self.keys[at.key]);
                let times = places.iter().filter(overlaps).count() >> u8::from(self.is_mirrored);
                !policy::is_cheap_nearby(node, times)
            }
        };
        if costly {
            return Some("each element is read several times");
        }
        // It cannot be stored from here, but the kernel may yet pass over all of it.
        if (at.visits != Visits::Once || node.traits.get().may_turn_real)
            && self.is_worth_keeping(node)
        {
            self.worth_keeping.push(node.clone());
        }
        None
    }

    /// Ends the kernel's text. What is worth keeping and is not stored by it is computed first.
    pub fn finish(&mut self) {
        for node in &std::mem::take(&mut self.worth_keeping) {
            if !node.is_among(&self.stored) {
                self.need(node, "a variable holds it");
            }
        }
    }

    pub fn is_worth_keeping(&self, node: &Array) -> bool {
        // Beside half a spectrum, storing a whole one would take a pass and twice the memory.
        let is_spared = || self.is_mirrored && node.is_lean();
        !self.frugal
            && policy::is_wanted_elsewhere(node)
            && (self.have_grown[node.place()]
                || (policy::is_worth_storing(node, &self.stored) && !is_spared()))
    }

    fn store_if_worthwhile(&mut self, node: &Array, at: &At, value: Operand) {
        if at.visits != Visits::Once || !node.is_pending() || node.is_among(&self.stored) {
            return;
        }
        if node.is_among(&self.required)
            || (!node.traits.get().may_turn_real && self.is_worth_keeping(node))
        {
            let buffer = self.bind_result(node);
            self.write(buffer, &at.index, value);
        }
    }

    /// The buffer in which the kernel stores a node.
    pub fn bind_result(&mut self, node: &Array) -> Operand {
        self.stored.push(node.clone());
        let fresh = Binding::Fresh { bytes: node.bytes(), node: Some(node.place()) };
        self.bind(fresh, node.elem(), true)
    }

    pub fn write(&mut self, buffer: Operand, index: &Index, value: Operand) {
        let operands = [buffer, self.code.emit(index), value];
        self.code.statement("$0[$1] = $2;", &operands);
    }

    fn load(&mut self, node: &Array, at: &At) -> Operand {
        let operands = [self.source(node, self.keys[at.key].clone()), self.code.emit(&at.index)];
        self.code.value("$0[$1]", node.elem(), &operands)
    }

    /// The buffer of a stored node, which is to be read at an index in simplest form.
    pub fn source(&mut self, node: &Array, read: Index) -> Operand {
        let Some(buffer) = node.stored() else {
            self.spent = true;
            return Operand::Literal(0);
        };
        // Uploads of equal bytes share a buffer whatever their types.
        let is_same =
            |source: &&(_, Elem, _)| Rc::ptr_eq(&source.0, &buffer) && source.1 == node.elem();
        let bound = match self.sources.iter().find(is_same) {
            Some(source) => source.2,
            None => {
                let bound = self.bind(Binding::Stored(node.place()), node.elem(), false);
                self.sources.push((buffer, node.elem(), bound));
                bound
            }
        };
        if bound == Operand::Buffer(0) && self.bindings[0] == Binding::Target {
            self.reads_of_target.push(read);
        }
        bound
    }

    fn compute(&mut self, node: &Array, expr: &Expr, at: &At) -> Operand {
        match expr {
            Expr::Const(_, elem) => self.value_as(node, at, *elem),
            Expr::Iota => {
                let index = self.code.emit(&at.index);
                self.code.uint("$0", &[index])
            }
            Expr::Map(op, inputs) if std::ptr::eq(*op, &UNDER_MASK) && !self.is_light() => {
                self.choose_by_mask(node.elem(), inputs, at)
            }
            Expr::Map(op, inputs) => {
                let guess = node.guess.get();
                let form = form(op, inputs, guess);
                let typed = inputs.iter().zip(&form.operands);
                let operands: Few<_> =
                    typed.map(|(input, &elem)| self.value_as(input, at, elem)).collect();
                if let Some(condition) = open_condition(op, inputs, guess) {
                    let wrong = self.code.apply(condition, form.work, Elem::Bool, &operands);
                    self.flag(node, wrong);
                }
                self.code.apply(form.text, form.work, form.result, &operands)
            }
            Expr::Narrow(source) if node.guess.get() != Guess::Real => self.value(source, at),
            Expr::Cast(source, _) | Expr::Narrow(source) => self.value_as(source, at, node.elem()),
            Expr::View(source, layout) if layout.is_identity(source.len()) => {
                self.value(source, at)
            }
            Expr::View(source, layout) => {
                let visits = match node.len() {
                    len if len > source.len() => Visits::Repeatedly,
                    _ if layout.covers(source.len()) => Visits::Once,
                    _ => Visits::AtMostOnce,
                };
                let mut index = self.locate(layout, at);
                index.movable |= visits == Visits::AtMostOnce;
                let at = self.at(index, visits.max(at.visits));
                self.value(source, &at)
            }
            Expr::Pieces(extents, pieces) => self.choose(node.elem(), extents, pieces, at),
            Expr::Fold(fold) if self.spells_out(fold) => self.fold_columns(fold, at),
            Expr::Fold(fold) => {
                let partial = self.fold_serially(fold, at);
                self.fold_result(fold, partial)
            }
            Expr::Formula(formula, inputs) => self.follow(formula, inputs, node.elem(), at),
            Expr::Compact { .. } | Expr::Launched(..) | Expr::Undecided(..) => {
                unreachable!("it stands alone")
            }
        }
    }

    /// One loop gives both results of `[value, position] = max(...)`.
    fn fold_serially(&mut self, fold: &Fold, at: &At) -> Partial {
        let is_known = |known: &&(Fold, usize, Scope, Partial)| {
            known.0.is_twin_of(fold) && known.1 == at.key && self.code.is_open(known.2)
        };
        if let Some(known) = self.extremes.iter().find(is_known) {
            return known.3;
        }
        let mut folds = self.nodes.iter().filter_map(Array::as_fold);
        let twin = folds.find(|other| other.yields_position && other.is_twin_of(fold));
        let fold = twin.as_ref().unwrap_or(fold);
        let partial = self.start_fold(fold);
        let len = self.code.word(fold.len);
        self.code.statement("#pragma unroll 4", &[]);
        let step = self.code.open("for (uint $# = 0; $# < $0; $#++) {", &[len]);
        let step = self.code.index(step, fold.len);
        self.fold_element(fold, partial, at, &step);
        self.code.close();
        self.extremes.extend(twin.map(|twin| (twin, at.key, self.code.scope(), partial)));
        partial
    }

    fn flag(&mut self, node: &Array, wrong: Operand) {
        let slot =
            self.guesses.iter().position(|&other| other == node.place()).unwrap_or_else(|| {
                self.guesses.push(node.place());
                self.guesses.len() - 1
            });
        let flags = self.flags.unwrap_or_else(|| self.bind(Binding::Flags, Elem::U64, true));
        self.flags = Some(flags);
        let token = self.filled(Filling::FlagToken, Elem::U64);
        self.code.statement(
            "if ($0) $1[$2] = $3;",
            &[wrong, flags, Operand::Literal(slot as u32), token],
        );
    }

    /// The index into a layout's source.
    pub fn locate(&mut self, layout: &Layout, at: &At) -> Index {
        let coordinates = self.code.coordinates(&at.index, layout.axes.iter().map(|axis| axis.len));
        let mut index = Index { offset: layout.offset, ..Index::default() };
        for (axis, coordinate) in layout.axes.iter().zip(coordinates) {
            let position = match &axis.pick {
                Pick::Each => coordinate,
                Pick::Turned(shift) => {
                    let operands = [
                        self.code.emit(&coordinate),
                        self.code.word(*shift),
                        self.code.word(axis.len),
                    ];
                    let turned = self.code.uint("min($0 + $1, $0 + $1 - $2)", &operands);
                    self.code.index(turned, axis.len)
                }
                Pick::Listed { list, bound } => {
                    let visits =
                        if axis.len == layout.len() { at.visits } else { Visits::Repeatedly };
                    let entry = self.at(coordinate, visits);
                    let listed = self.value(list, &entry);
                    let position = self.code.uint("(uint)$0 - 1", &[listed]);
                    self.code.index(position, *bound)
                }
            };
            index.add(&position, axis.stride);
        }
        index
    }

    pub fn start_fold(&mut self, fold: &Fold) -> Partial {
        let elem = fold.source.elem();
        let none = if fold.yields_position { Scalar::Whole(u32::MAX.into()) } else { Scalar::ZERO };
        Partial {
            value: self.code.constant((fold.reduction.neutral)(elem), elem),
            companion: fold.companion_elem().map(|elem| self.code.constant(none, elem)),
        }
    }

    pub fn fold_result(&mut self, fold: &Fold, partial: Partial) -> Operand {
        match partial.companion {
            Some(position) if fold.yields_position => position,
            _ => self.fold_value(fold, partial),
        }
    }

    pub fn fold_value(&mut self, fold: &Fold, partial: Partial) -> Operand {
        let Some(reserve) = partial.companion.filter(|_| fold.reduction.has_reserve) else {
            return partial.value;
        };
        let text = "isfinite($0) ? $0 : $1 * 0x1p32f";
        self.code.value(text, fold.source.elem(), &[partial.value, reserve])
    }

    /// Adds the source's element number `step` of the output `at` to a running result.
    pub fn fold_element(&mut self, fold: &Fold, partial: Partial, at: &At, step: &Index) {
        let (mut index, outer) = self.code.split(&at.index, fold.inner);
        index.add(step, fold.inner as i64);
        if fold.inner * fold.len < fold.source.len() {
            index.add(&outer, (fold.inner * fold.len) as i64);
        }
        let entry = self.at(index, at.visits);
        let value = self.value(&fold.source, &entry);
        if let Some(reserve) = partial.companion
            && fold.reduction.has_reserve
            && !fold.is_second_stage
        {
            let text = "mad($0, ($T)(0x1p-32f), $1)";
            let added = self.code.value(text, fold.source.elem(), &[value, reserve]);
            self.code.statement("$0 += $1; $2 = $3;", &[partial.value, value, reserve, added]);
            return;
        }
        let companion = partial.companion.map(|_| match &fold.companions {
            Some(companions) => self.value(companions, &entry),
            None => {
                let step = self.code.emit(step);
                self.code.uint("$0 + 1", &[step])
            }
        });
        self.combine(fold, partial, Partial { value, companion });
    }

    pub fn combine(&mut self, fold: &Fold, into: Partial, other: Partial) {
        let elem = fold.source.elem();
        let companions = into.companion.zip(other.companion);
        if let Some((reserve, more)) = companions.filter(|_| fold.reduction.has_reserve) {
            self.code.statement("$0 += $1; $2 += $3;", &[into.value, other.value, reserve, more]);
        } else if let Some((position, rival)) = companions {
            let wins =
                self.code.apply(fold.reduction.beats, elem, Elem::Bool, &[other.value, into.value]);
            let loses =
                self.code.apply(fold.reduction.beats, elem, Elem::Bool, &[into.value, other.value]);
            let operands = [wins, loses, into.value, other.value, position, rival];
            // Scilab gives the first of equal numbers, but the last of NaNs. "None" wraps to 0.
            let text =
                "if ($0 || (!$1 && ($2 == $2 ? $5 < $4 : $5 + 1 > $4 + 1))) { $2 = $3; $4 = $5; }";
            self.code.statement(text, &operands);
        } else {
            let form = fold.reduction.combine.form(&[elem; 2], false).expect("checked when built");
            let combined = self.code.value(form.text, elem, &[into.value, other.value]);
            self.code.statement("$0 = $1;", &[into.value, combined]);
        }
    }
}
