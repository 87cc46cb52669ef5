//! The fusion rules. The fuser follows one element from the roots down to the buffers. At each pending
//! node, `boundary` says whether the kernel ends there, and `is_worth_keeping` whether it stores the node.

use super::body::{Body, Scope};
use super::cost::Graph;
use super::kernel::{Action, Binding, Boundary, Dispatch, Filling, Groups, Operand, ScalarSlot};
use super::snapshot::{Goal, Id, Origin, Snapshot};
use super::split::Limits;
use crate::elem::Elem;
use crate::ir::{Expr, Formula, Index};
use smallvec::SmallVec;

/// This is the element of a node that is being computed.
#[derive(Clone)]
pub struct At {
    pub index: Index,
    /// Equal indices have equal keys.
    key: usize,
    pub visits: Visits,
}

/// This says how often the whole launch visits each element of a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visits {
    Once,
    AtMostOnce,
    Repeatedly,
}

/// A visit is an element that the kernel has computed or loaded.
struct Visit {
    key: usize,
    value: Operand,
    scope: Scope,
    /// This is the number of the previous visit to the same node.
    previous: Option<usize>,
}

/// This is the block of a kernel that runs once for each of `count` rows, with their columns unrolled.
pub struct RowLoop {
    pub index: Index,
    pub count: usize,
    pub scope: Scope,
}

pub struct Fuser<'a> {
    pub graph: &'a Snapshot,
    pub limits: &'a Limits,
    pub body: Body,
    /// These nodes must be materialised before the kernel. If there are any, the body is of no use.
    pub boundaries: Vec<(Id, Boundary)>,
    /// The kernel must store these nodes.
    pub required: SmallVec<[Id; 4]>,
    /// The kernel does store these nodes.
    pub stored: Vec<Id>,
    /// These nodes are worth keeping, but were met where the kernel could not store them.
    pub worth_keeping: Vec<Id>,
    pub rows: Option<RowLoop>,
    pub is_specialised: bool,
    /// The kernel reads the target of its write at these indices.
    pub reads_of_target: Vec<Index>,
    pub speculated: Vec<Id>,
    bindings: SmallVec<[Binding; 8]>,
    fillings: Vec<(ScalarSlot, Filling)>,
    /// Each buffer that is bound for reading has its number in the snapshot, and its type.
    sources: SmallVec<[(usize, Elem, Operand); 8]>,
    keys: SmallVec<[Index; 4]>,
    visits: Vec<Visit>,
    last_visits: Vec<Option<usize>>,
    is_loop_state: Vec<bool>,
    /// The kernel reads half of an array and that half's reflection, which together make one pass.
    is_mirrored: bool,
}

impl<'a> Fuser<'a> {
    pub fn new(graph: &'a Snapshot, limits: &'a Limits) -> Self {
        let reflects =
            |id| matches!(graph.pending(id), Some(Expr::Formula(Formula::Reflection { .. }, _)));
        Self {
            graph,
            limits,
            body: Body::default(),
            boundaries: Vec::new(),
            required: SmallVec::new(),
            stored: Vec::new(),
            worth_keeping: Vec::new(),
            rows: None,
            is_specialised: false,
            reads_of_target: Vec::new(),
            speculated: Vec::new(),
            bindings: SmallVec::new(),
            fillings: Vec::new(),
            sources: SmallVec::new(),
            keys: SmallVec::new(),
            visits: Vec::with_capacity(2 * graph.ids().len()),
            last_visits: vec![None; graph.ids().len()],
            is_loop_state: loop_state(graph),
            is_mirrored: graph.ids().any(reflects),
        }
    }

    /// Returns why a pending node should be materialised before this kernel, if it should. The kernel
    /// has read the node at the indices with the `earlier` keys already.
    fn boundary(&self, id: Id, expr: &Expr<Id>, at: &At, earlier: &[usize]) -> Option<Boundary> {
        let graph = self.graph;
        let is_costly = match expr {
            Expr::Const(..) | Expr::Iota => false,
            _ if graph.needs_own_kernel(expr, self.limits) => return Some(Boundary::OwnKernel),
            // A view computes nothing, so its source is judged in its turn.
            Expr::View(..) if !graph[id].usage.is_live || !graph.mode.fuses => false,
            // A device may have no doubles in which to store a count.
            Expr::Cast(..) if !graph.mode.fuses && self.uncast(id) != id => false,
            _ if !graph.mode.fuses => {
                return (!graph.roots.contains(&id)).then_some(Boundary::FusionOff);
            }
            _ if at.visits == Visits::Repeatedly => !graph.is_cheap(&id),
            _ => {
                let overlaps = |key: &&usize| {
                    !self.body.indices.disjoint(&self.keys[**key], &self.keys[at.key])
                };
                let times = earlier.iter().filter(overlaps).count() >> u8::from(self.is_mirrored);
                !graph.is_cheap_nearby(&id, times)
            }
        };
        is_costly.then_some(Boundary::Reread)
    }

    /// Tells whether the kernel should store a node that it computes on the way to its goal.
    fn is_worth_keeping(&self, id: Id) -> bool {
        let graph = self.graph;
        let may_store =
            graph.mode.fuses && graph.mode.stores_variables && !matches!(graph.goal, Goal::Peek);
        let is_costly =
            || graph.is_worth_storing(&id, &self.stored, graph[id].usage.times_computed > 1);
        // Beside half a spectrum, storing a whole one would take a pass and twice the memory.
        let is_spared = || self.is_mirrored && graph.is_lean(&id);
        may_store
            && graph[id].is_live_out
            && (self.is_loop_state[id] || (is_costly() && !is_spared()))
    }

    pub fn end_at(&mut self, id: Id, reason: Boundary) {
        self.boundaries.push((id, reason));
    }

    /// Has other kernels store what is worth keeping and this one does not store.
    pub fn end_at_unstored_variables(&mut self) {
        let unstored = self.worth_keeping.iter().filter(|id| !self.stored.contains(id));
        self.boundaries.extend(unstored.map(|&id| (id, Boundary::Variable)));
    }

    pub fn finish(self, groups: Groups) -> Dispatch {
        let Self { body, bindings, fillings, speculated, is_specialised, .. } = self;
        let (kernel, arguments) = body.finish();
        Dispatch { kernel, groups, bindings, arguments, fillings, speculated, is_specialised }
    }

    pub fn at(&mut self, index: Index, visits: Visits) -> At {
        let simplest = Index { movable: false, ..self.body.indices.simplest(&index) };
        let key = self.keys.iter().position(|known| *known == simplest).unwrap_or_else(|| {
            self.keys.push(simplest);
            self.keys.len() - 1
        });
        At { index, key, visits }
    }

    pub fn elem(&self, id: Id) -> Elem {
        self.graph[id].ty.elem
    }

    /// Returns the integers that a node was converted from, if any, and otherwise the node.
    fn uncast(&self, id: Id) -> Id {
        match self.graph.pending(id) {
            Some(&Expr::Cast(source, Elem::F64)) if self.elem(source) == Elem::U32 => source,
            _ => id,
        }
    }

    /// Returns a node's element converted to `elem`. The host converts a constant, so that a kernel in
    /// single precision has no double in it.
    pub fn value_as(&mut self, id: Id, at: &At, elem: Elem) -> Operand {
        if self.graph.is_constant_as(id, elem) {
            return self.filled(Filling::Constant(id, elem), elem);
        }
        // Counts and positions become singles without passing through doubles, which a device may lack.
        let id = if elem.is_single() { self.uncast(id) } else { id };
        let value = self.value(id, at);
        self.body.cast(value, self.elem(id), elem)
    }

    /// Returns a node's element. The kernel loads it, computes it, or has done so already.
    pub fn value(&mut self, id: Id, at: &At) -> Operand {
        if self.graph[id].len == 1 && at.index != Index::default() {
            let is_alone = self.body.indices.bounds(&at.index) == (0, 0);
            let only =
                self.at(Index::default(), if is_alone { at.visits } else { Visits::Repeatedly });
            return self.value(id, &only);
        }
        if at.visits != Visits::Once
            && let Some(visits) = self.visits_in_row(id, &self.keys[at.key])
            && visits < at.visits
        {
            return self.value(id, &At { visits, ..at.clone() });
        }

        let (mut earlier, mut next) = (SmallVec::<[usize; 8]>::new(), self.last_visits[id]);
        while let Some(&Visit { key, value, scope, previous }) =
            next.map(|number| &self.visits[number])
        {
            next = previous;
            if key == at.key && self.body.is_open(scope) {
                self.store_if_worthwhile(id, at, value);
                return value;
            } else if key != at.key && !earlier.contains(&key) {
                earlier.push(key);
            }
        }
        let value = match self.graph.pending(id) {
            None => self.load(id, at),
            Some(expr) => self.fuse(id, expr, at, &earlier).unwrap_or(Operand::Literal(0)),
        };
        let previous = self.last_visits[id].replace(self.visits.len());
        self.visits.push(Visit { key: at.key, value, scope: self.body.scope(), previous });
        value
    }

    /// Computes a pending node's element within the kernel, unless the kernel ends there.
    fn fuse(&mut self, id: Id, expr: &Expr<Id>, at: &At, earlier: &[usize]) -> Option<Operand> {
        if self.body.is_too_long() {
            return None;
        } else if let Some(reason) = self.boundary(id, expr, at, earlier) {
            self.end_at(id, reason);
            return None;
        }
        let is_trivial = match expr {
            Expr::View(..) => !self.graph[id].usage.is_live,
            _ => matches!(expr, Expr::Const(..) | Expr::Iota),
        };
        // The node cannot be stored from here, but the kernel may yet pass over all of it.
        if !is_trivial
            && (at.visits != Visits::Once || self.graph[id].ty.may_turn_real)
            && self.is_worth_keeping(id)
        {
            self.worth_keeping.push(id);
        }
        let value = self.compute(id, expr, at);
        self.store_if_worthwhile(id, at, value);
        Some(value)
    }

    fn store_if_worthwhile(&mut self, id: Id, at: &At, value: Operand) {
        if at.visits != Visits::Once
            || self.graph.pending(id).is_none()
            || self.stored.contains(&id)
        {
            return;
        }
        if self.required.contains(&id)
            || (!self.graph[id].ty.may_turn_real && self.is_worth_keeping(id))
        {
            let buffer = self.bind_output(id);
            self.store(buffer, &at.index, value);
        }
    }

    pub fn store(&mut self, buffer: Operand, index: &Index, value: Operand) {
        let operands = [buffer, self.body.value_of(index), value];
        self.body.act(Action::Store, &operands);
    }

    fn load(&mut self, id: Id, at: &At) -> Operand {
        let operands =
            [self.bind_input(id, self.keys[at.key].clone()), self.body.value_of(&at.index)];
        self.body.push(Action::Load, self.elem(id), &operands)
    }

    pub fn filled(&mut self, filling: Filling, elem: Elem) -> Operand {
        let (value, slot) = self.body.scalar(elem);
        self.fillings.push((slot, filling));
        value
    }

    pub fn bind(&mut self, binding: Binding, elem: Elem) -> Operand {
        self.bindings.push(binding);
        self.body.buffer(elem, !matches!(binding, Binding::Input(_)))
    }

    pub fn bind_flags(&mut self) -> Operand {
        match self.bindings.iter().position(|&binding| binding == Binding::Flags) {
            Some(number) => Operand::Buffer(number as u32),
            None => self.bind(Binding::Flags, Elem::U64),
        }
    }

    pub fn bind_output(&mut self, id: Id) -> Operand {
        self.stored.push(id);
        self.bind(Binding::Output(id), self.elem(id))
    }

    /// Binds the target of a write. It must be the first buffer.
    pub fn bind_target(&mut self, elem: Elem) -> Operand {
        let target = self.bind(Binding::Target, elem);
        self.sources.push((0, elem, target));
        target
    }

    /// Returns the buffer of a materialised node, which is to be read at an index in simplest form.
    pub fn bind_input(&mut self, id: Id, read: Index) -> Operand {
        let Origin::Buffer(number) = self.graph[id].source else {
            unreachable!("the node is materialised")
        };
        // Uploads of equal bytes share a buffer whatever their types.
        let elem = self.elem(id);
        let known = self.sources.iter().find(|source| (source.0, source.1) == (number, elem));
        let buffer = known.map(|source| source.2).unwrap_or_else(|| {
            let buffer = self.bind(Binding::Input(id), elem);
            self.sources.push((number, elem, buffer));
            buffer
        });
        if buffer == Operand::Buffer(0) && self.bindings[0] == Binding::Target {
            self.reads_of_target.push(read);
        }
        buffer
    }
}

/// Tells of each node whether it was built on a value that an earlier kernel computed and that no variable
/// holds any more. That is a loop's state: if it stayed pending, each round would need a longer kernel.
fn loop_state(graph: &Snapshot) -> Vec<bool> {
    let mut on_dropped = vec![false; graph.ids().len()];
    for (id, expr) in graph.ids().filter_map(|id| Some((id, graph.pending(id)?))) {
        expr.for_each_input(|&input| {
            let usage = graph[input].usage;
            on_dropped[id] |= !usage.is_held && (usage.times_computed > 0 || on_dropped[input]);
        });
    }
    graph.ids().map(|id| on_dropped[id] && graph[id].usage.times_computed == 0).collect()
}
