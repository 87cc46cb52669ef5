//! The outer loop of a kernel that stores or writes: which work-item computes which element.

use super::cost::Graph;
use super::fuse::{At, Fuser, Visits};
use super::kernel::{Action, Boundary, Groups, MapLoop};
use super::snapshot::{Goal, Id};
use super::tuning::{ELEMENTS_PER_ITEM, LIGHT_COST, MAX_UNROLLED_NODES, MIN_TILED_SIDE, TILE};
use crate::elem::Elem;
use crate::ir::{Expr, Index, Layout};

impl Fuser<'_> {
    /// Makes the body of the kernel, and returns its work-groups.
    pub fn meet_goal(&mut self) -> Groups {
        match self.graph.goal {
            Goal::Store | Goal::Peek | Goal::Prepare => self.map(),
            Goal::Write(elem, ref places) => self.scatter(elem, places),
            Goal::Reduce(split, stored) => {
                self.required.extend(stored);
                self.reduce_chunks(split)
            }
        }
    }

    /// Stores the roots, which have equal lengths.
    fn map(&mut self) -> Groups {
        let roots = &self.graph.roots;
        self.required = roots.clone();
        let len = self.graph[roots[0]].len;
        let rows = self.unrolled_column_len(len);
        let items = rows.unwrap_or(len);
        let (at, groups) = self.open_map(items, false);
        if rows.is_some() {
            self.enter_rows(&at.index, items);
        }
        if items == len {
            roots.iter().for_each(|&root| _ = self.value(root, &at));
        } else {
            self.worth_keeping.extend_from_slice(roots);
        }
        self.store_columns();
        self.body.end();
        groups
    }

    /// Writes the first root into the target.
    fn scatter(&mut self, elem: Elem, places: &Layout<Id>) -> Groups {
        let (graph, len, target) = (self.graph, places.len(), self.bind_target(elem));
        let (at, groups) = self.open_map(len, true);
        let written = self.value_as(graph.roots[0], &at, elem);
        let place = Index { movable: true, ..self.locate(places, &at) };
        self.store(target, &place, written);
        self.body.end();
        // A work-item may read the element that it writes, but none that another one writes.
        let place = Index { movable: false, ..self.body.indices.simplest(&place) };
        let is_safe = |read| {
            (read == &place && !places.gathers()) || self.body.indices.disjoint(read, &place)
        };
        if !self.reads_of_target.iter().all(is_safe) {
            let pending = graph.roots.iter().filter(|&&root| graph.pending(root).is_some());
            pending.for_each(|&root| self.end_at(root, Boundary::Overlap));
        }
        groups
    }

    /// Opens a block that runs for each of `len` elements. Unless it must run `exactly_once`, it may
    /// compute the last elements twice.
    fn open_map(&mut self, len: usize, exactly_once: bool) -> (At, Groups) {
        let size = self.limits.group_size;
        let may_repeat = !exactly_once && !self.limits.is_cpu;
        if may_repeat && size * ELEMENTS_PER_ITEM == TILE * TILE {
            let rows = self.graph[self.graph.roots[0]].rows;
            if let Some(rows) = self.transposed_rows(len) {
                return self.open_tiles(rows, len / rows, true);
            } else if self.is_stencil(rows, len) {
                return self.open_tiles(rows, len / rows, false);
            }
        }
        let (shape, per_group) = match may_repeat && self.is_light() {
            true => (MapLoop::Unrolled(size), size * ELEMENTS_PER_ITEM),
            false => (MapLoop::Plain, size),
        };
        let count = self.body.word(len);
        let item = self.body.act(Action::Map(shape), &[count]);
        let index = self.body.indices.given(item, len);
        (self.at(index, Visits::Once), Groups { counts: [len.div_ceil(per_group), 1], size })
    }

    fn open_tiles(&mut self, rows: usize, columns: usize, crossed: bool) -> (At, Groups) {
        let sizes = [rows.div_ceil(TILE), rows - 1, columns - 1].map(|size| self.body.word(size));
        let shape = MapLoop::Tiled { crossed, unrolled: self.is_light() };
        let [row, column] = self.body.push_for(Action::Map(shape), Elem::U32, &sizes);
        let mut index = self.body.indices.given(row, rows);
        index.add(&self.body.indices.given(column, columns), rows as i64);
        let tiles = rows.div_ceil(TILE) * columns.div_ceil(TILE);
        (self.at(index, Visits::Once), Groups { counts: [tiles, 1], size: self.limits.group_size })
    }

    /// Tells whether the kernel has few operations, and none with branches of its own.
    pub fn is_light(&self) -> bool {
        let graph = self.graph;
        let size = |id| match graph.pending(id) {
            Some(Expr::Map(op, _)) => (op.cost <= LIGHT_COST).then_some(1),
            Some(Expr::Pieces(extents, pieces))
                if graph.needs_branches(pieces, extents.iter().product()) =>
            {
                None
            }
            Some(expr @ Expr::Fold(_)) if !graph.needs_own_kernel(expr, self.limits) => None,
            _ => Some(graph.weight(&id)),
        };
        graph
            .ids()
            .map(size)
            .sum::<Option<usize>>()
            .is_some_and(|total| total <= MAX_UNROLLED_NODES)
    }

    /// Returns the rows of a transpose of `len` elements that the kernel reads, if it is worth tiles.
    fn transposed_rows(&self, len: usize) -> Option<usize> {
        let graph = self.graph;
        graph.ids().filter(|&id| graph[id].len == len).find_map(|id| match graph.pending(id)? {
            Expr::View(_, layout) => {
                layout.transposed_rows().filter(|rows| *rows >= 8 && len / rows >= 4)
            }
            _ => None,
        })
    }

    /// Tells whether the kernel reads a large matrix at several shifts, which a tile finds in its cache.
    fn is_stencil(&self, rows: usize, len: usize) -> bool {
        let graph = self.graph;
        let shifts = |id| match graph.pending(id) {
            Some(&Expr::View(source, ref layout)) => {
                usize::from(!layout.is_identity(graph[source].len) && 2 * graph[source].len > len)
            }
            _ => 0,
        };
        rows.min(len / rows) >= MIN_TILED_SIDE
            && len.is_multiple_of(rows)
            && graph.ids().map(shifts).sum::<usize>() >= 2
    }
}
