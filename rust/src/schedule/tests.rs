//! Each test builds a small graph and asserts its kernels. None needs an OpenCL driver.

use super::snapshot::Id;
use super::*;
use crate::elem::{Elem, Scalar};
use crate::ir::{Axis, Backend, Expr, Fold, Layout, Node, Pick, Piece, Span, next_serial};
use crate::ops::Op;
use crate::ops::functions::{ABS, EXP, SQRT};
use crate::ops::operators::{ADD, MULTIPLY, SUBTRACT};
use crate::ops::reductions::{GREATEST, Reduction, SUM};
use crate::rewrite::{folds, masks, simplify};
use crate::shape::Shape;
use std::cell::Cell;

const GPU: Limits = Limits {
    is_cpu: false,
    compute_units: 132,
    group_size: 256,
    max_group: 1024,
    local_bytes: 48 << 10,
    argument_bytes: 4096,
};
const CPU: Limits = Limits { is_cpu: true, compute_units: 2, argument_bytes: 1024, ..GPU };
const USUAL: Mode = Mode::USUAL;

/// This backend has no device. A node's storage is only a number.
#[derive(Default)]
struct OnPaper(Cell<Usage>);

type Matrix = Node<OnPaper>;

impl Backend for OnPaper {
    type Storage = u64;

    fn fresh(&self) -> Self {
        Self::default()
    }
}

impl Observed for OnPaper {
    fn usage(&self) -> Usage {
        self.0.get()
    }

    fn is_in_demand(&self) -> bool {
        false
    }

    fn is_stored_soon(_: &Matrix) -> bool {
        true
    }

    fn address(storage: &u64) -> usize {
        *storage as usize
    }
}

fn shape(dims: &[usize]) -> Shape {
    Shape::new(dims).unwrap()
}

fn typed_data(dims: &[usize], elem: Elem) -> Matrix {
    Node::materialised(OnPaper::default(), shape(dims), elem, next_serial())
}

fn data(rows: usize, columns: usize) -> Matrix {
    typed_data(&[rows, columns], Elem::F64)
}

fn number(value: f64) -> Matrix {
    OnPaper::default().scalar(Scalar::real(value), Elem::F64)
}

/// Lets a variable that will be read again hold a matrix.
fn variable(matrix: Matrix) -> Matrix {
    matrix.0.set(Usage { is_held: true, is_live: true, ..Usage::default() });
    matrix
}

fn map(op: &'static Op, operands: &[&Matrix]) -> Matrix {
    masks::map(op, operands)
}

fn exp(matrix: &Matrix) -> Matrix {
    map(&EXP, &[matrix])
}

fn add(a: &Matrix, b: &Matrix) -> Matrix {
    map(&ADD, &[a, b])
}

/// Takes a block of this size from this row and column on.
fn block(source: &Matrix, first: [usize; 2], size: [usize; 2]) -> Matrix {
    let rows = source.shape().rows() as i64;
    let offset = first[0] as i64 + first[1] as i64 * rows;
    simplify::view(source, shape(&size), Layout::strided(offset, [(size[0], 1), (size[1], rows)]))
}

fn broadcast(column: &Matrix, columns: usize) -> Matrix {
    simplify::view(
        column,
        shape(&[column.len(), columns]),
        Layout::strided(0, [(column.len(), 1), (columns, 0)]),
    )
}

fn side_by_side(columns: &[Matrix]) -> Matrix {
    let extents = [columns[0].len(), columns.len()];
    let piece = |(k, value): (usize, &Matrix)| Piece {
        spans: [Span::whole(extents[0]), Span::run(k, 1)].into_iter().collect(),
        value: value.clone(),
        partly_hidden: false,
    };
    columns[0].beside(
        shape(&extents),
        Expr::Pieces(extents[..].into(), columns.iter().enumerate().map(piece).collect()),
    )
}

fn reduce(reduction: &'static Reduction, source: &Matrix, axis: usize) -> Matrix {
    let [inner, len, _] = source.shape().around(axis);
    source.beside(
        source.shape().with_dim(axis, 1).unwrap(),
        Expr::Fold(Fold::new(reduction, source.clone(), inner, len)),
    )
}

/// This follows schedules as `run` does, but only notes each kernel, in the words of `gpuProfile`.
struct DryRun {
    limits: Limits,
    mode: Mode,
    kernels: Vec<String>,
    dispatches: Vec<Dispatch>,
}

impl DryRun {
    fn on(limits: Limits, mode: Mode) -> Self {
        Self { limits, mode, kernels: Vec::new(), dispatches: Vec::new() }
    }

    fn materialise(mut self, nodes: &[&Matrix]) -> Self {
        let nodes: Vec<_> = nodes.iter().copied().cloned().collect();
        for node in &nodes {
            while node.is_pending() {
                self.step(node, &nodes, None);
            }
        }
        self
    }

    fn step(&mut self, node: &Matrix, others: &[Matrix], reason: Option<Boundary>) {
        let group = with_siblings(node, others, &self.limits, |_| self.mode.fuses);
        let goal = match Work::of(node, &self.limits) {
            Work::Reduce(split) => Goal::Reduce(split, None),
            _ => Goal::Store,
        };
        self.advance(&group, &goal, None, reason);
    }

    /// Returns whether the goal is met.
    fn advance(
        &mut self,
        roots: &[Matrix],
        goal: &Goal<Matrix>,
        target: Option<u64>,
        reason: Option<Boundary>,
    ) -> bool {
        let (graph, nodes) = Snapshot::take(roots, goal, target.as_ref(), self.mode, None);
        let dispatch = match schedule(&graph, &self.limits) {
            Schedule::Launch(dispatch) => *dispatch,
            Schedule::Materialise(ids, reason) => {
                let needed: Vec<_> = ids.iter().map(|&id| nodes[id].clone()).collect();
                self.step(&needed[0], &needed, Some(reason));
                return false;
            }
            _ => panic!("there is no kernel"),
        };
        let why = reason.map_or(String::new(), |reason| format!(" ({reason:?})"));
        self.kernels.push(describe(&graph, &dispatch.bindings).0 + &why);
        let store = |node: &Matrix| node.materialise(next_serial(), node.elem());
        outputs(&dispatch).into_iter().for_each(|id| store(&nodes[id]));
        if let Goal::Reduce(Split { chunks, outputs, .. }, _) = *goal {
            let second_stage = |root| folds::to_second_stage(root, data(chunks, outputs), None);
            if chunks == 1 {
                roots.iter().for_each(store)
            } else {
                roots.iter().for_each(second_stage)
            }
        }
        self.dispatches.push(dispatch);
        true
    }

    /// Counts the actions of the last kernel that pass a test.
    fn count(&self, test: impl Fn(&Action) -> bool) -> usize {
        self.last().kernel.instructions.iter().filter(|each| test(&each.action)).count()
    }

    fn last(&self) -> &Dispatch {
        self.dispatches.last().unwrap()
    }

    fn has_loop(&self, shape: MapLoop) -> bool {
        self.count(|action| *action == Action::Map(shape)) == 1
    }
}

fn outputs(dispatch: &Dispatch) -> Vec<Id> {
    let output =
        |binding: &Binding| if let Binding::Output(id) = *binding { Some(id) } else { None };
    dispatch.bindings.iter().filter_map(output).collect()
}

fn on_gpu(nodes: &[&Matrix]) -> DryRun {
    DryRun::on(GPU, USUAL).materialise(nodes)
}

/// Writes a value over the rows of a column from `first` on.
fn write(target: &Matrix, first: usize, value: &Matrix) -> DryRun {
    let (mut run, storage) = (DryRun::on(GPU, USUAL), target.storage().as_deref().copied());
    let goal = Goal::Write(Elem::F64, Layout::strided(first as i64, [(value.len(), 1)]));
    while !run.advance(std::slice::from_ref(value), &goal, storage, None) {}
    run
}

fn snapshot(root: &Matrix) -> Snapshot {
    Snapshot::take(std::slice::from_ref(root), &Goal::Store, None, USUAL, None).0
}

#[test]
fn a_chain_of_maps_is_one_kernel() {
    let (a, b) = (data(30, 20), data(30, 20));
    let run = on_gpu(&[&map(&MULTIPLY, &[&exp(&add(&a, &b)), &a])]);
    assert_eq!(run.kernels, ["+, exp, .* [1 stored]"]);
    assert_eq!(run.count(|action| *action == Action::Load), 2);
}

#[test]
fn a_common_subexpression_is_computed_once() {
    let (a, b) = (data(30, 20), data(30, 20));
    let [first, second] = [(); 2].map(|()| exp(&add(&a, &number(1.0))));
    assert!(first.is(&second) && !first.is(&exp(&add(&a, &number(2.0)))));
    assert_eq!(on_gpu(&[&add(&add(&first, &b), &second)]).kernels, ["+ x3, exp [1 stored]"]);
}

#[test]
fn a_materialised_node_is_not_shared() {
    let a = data(30, 20);
    let first = exp(&a);
    on_gpu(&[&first]);
    assert_eq!(on_gpu(&[&exp(&a)]).kernels, ["exp [1 stored]"]);
}

#[test]
fn without_fusion_each_operation_has_a_kernel() {
    let (a, b) = (data(30, 20), data(30, 20));
    let result = map(&MULTIPLY, &[&exp(&add(&a, &b)), &a]);
    let run = DryRun::on(GPU, Mode { fuses: false, ..USUAL }).materialise(&[&result]);
    assert_eq!(
        run.kernels,
        ["+ [1 stored] (FusionOff)", "exp [1 stored] (FusionOff)", ".* [1 stored]"]
    );
}

#[test]
fn other_constants_give_the_same_snapshot_and_other_sizes_the_same_kernel() {
    let scaled = |rows, factor| map(&MULTIPLY, &[&data(rows, 1), &number(factor)]);
    assert!(snapshot(&scaled(99, 2.0)) == snapshot(&scaled(99, 3.0)));
    assert!(snapshot(&scaled(99, 2.0)) != snapshot(&scaled(500, 2.0)));
    assert!(
        on_gpu(&[&scaled(99, 2.0)]).last().kernel == on_gpu(&[&scaled(500, 3.0)]).last().kernel
    );
}

#[test]
fn only_a_constant_that_must_wrap_is_converted_by_the_kernel() {
    let casts = |value| {
        let run = on_gpu(&[&add(&typed_data(&[9, 1], Elem::I8), &number(value))]);
        run.count(|action| matches!(action, Action::Cast(_)))
    };
    assert_eq!([casts(100.0), casts(300.0)], [0, 1]);
}

#[test]
fn a_costly_live_variable_is_stored_on_the_way() {
    let a = data(30, 20);
    let w = variable(exp(&add(&a, &data(30, 20))));
    assert_eq!(on_gpu(&[&add(&w, &a)]).kernels, ["+ x2, exp [2 stored]"]);
    assert!(!w.is_pending());
}

#[test]
fn a_cheap_or_dead_variable_is_not_stored() {
    let a = data(30, 20);
    let (cheap, dead) = (variable(add(&a, &number(1.0))), exp(&add(&a, &data(30, 20))));
    dead.0.set(Usage { is_held: true, ..Usage::default() });
    assert_eq!(on_gpu(&[&add(&cheap, &dead)]).kernels, ["+ x3, exp [1 stored]"]);
}

#[test]
fn when_memory_is_short_only_the_goal_is_stored() {
    let w = variable(exp(&add(&data(30, 20), &data(30, 20))));
    let run =
        DryRun::on(GPU, Mode { stores_variables: false, ..USUAL }).materialise(&[&add(&w, &w)]);
    assert_eq!(run.kernels, ["+ x2, exp [1 stored]"]);
}

#[test]
fn the_state_of_a_loop_is_stored_though_it_is_cheap() {
    let before = add(&data(30, 20), &number(1.0));
    before.0.set(Usage { times_computed: 1, ..Usage::default() });
    let state = variable(add(&before, &number(1.0)));
    assert_eq!(on_gpu(&[&exp(&state)]).kernels, ["+ x2, exp [2 stored]"]);
}

#[test]
fn a_costly_variable_that_is_read_in_part_is_materialised_whole() {
    let w = variable(exp(&add(&data(30, 20), &data(30, 20))));
    let run = on_gpu(&[&block(&w, [0, 3], [30, 1])]);
    assert_eq!(run.kernels, ["+, exp [1 stored] (Variable)", "index [1 stored]"]);
}

#[test]
fn a_stencil_ends_fusion_at_a_costly_source_only() {
    let stencil = |u: &Matrix| {
        let shifted = |row| block(u, [row, 0], [96, 20]);
        on_gpu(&[&(1..5).fold(shifted(0), |sum, row| add(&sum, &shifted(row)))]).kernels
    };
    assert_eq!(stencil(&add(&data(100, 20), &number(1.0))), ["+ x5, index x5 [1 stored]"]);
    assert_eq!(
        stencil(&exp(&exp(&data(100, 20)))),
        ["exp x2 [1 stored] (Reread)", "index x5, + x4 [1 stored]"]
    );
}

#[test]
fn a_broadcast_ends_fusion_at_a_costly_source_only() {
    let spread = |column: &Matrix| on_gpu(&[&add(&data(100, 50), &broadcast(column, 50))]).kernels;
    assert_eq!(spread(&add(&data(100, 1), &number(1.0))), ["+ x2, index [1 stored]"]);
    assert_eq!(
        spread(&exp(&exp(&data(100, 1)))),
        ["exp x2 [1 stored] (Reread)", "index, + [1 stored]"]
    );
}

#[test]
fn a_gather_fuses_with_its_source_and_its_reader() {
    let (source, list) = (exp(&data(100, 1)), typed_data(&[40, 1], Elem::U32));
    let layout =
        Layout::new(0, [Axis { len: 40, stride: 1, pick: Pick::Gathered { list, bound: 100 } }]);
    let gathered = simplify::view(&source, shape(&[40, 1]), layout);
    assert_eq!(on_gpu(&[&add(&gathered, &number(1.0))]).kernels, ["exp, index, + [1 stored]"]);
}

#[test]
fn a_short_reduction_is_a_loop_within_its_reader() {
    let run = on_gpu(&[&exp(&reduce(&SUM, &exp(&data(1000, 12)), 1))]);
    assert_eq!(run.kernels, ["exp x2, reduce [1 stored]"]);
    assert_eq!(run.count(|action| *action == Action::Repeat), 1);
}

#[test]
fn a_long_reduction_has_a_kernel_and_its_second_stage_fuses() {
    let difference = map(&SUBTRACT, &[&data(100_000, 40), &data(100_000, 40)]);
    let run = on_gpu(&[&exp(&reduce(&SUM, &difference, 0))]);
    assert_eq!(run.kernels, ["-, reduce [0 stored] (OwnKernel)", "reduce, exp [1 stored]"]);
}

#[test]
fn reductions_of_the_same_data_share_a_kernel() {
    let a = data(2000, 600);
    let run = on_gpu(&[&reduce(&SUM, &a, 0), &reduce(&GREATEST, &a, 0)]);
    assert_eq!(run.kernels, ["reduce x2 [0 stored]"]);
}

#[test]
fn only_a_gpu_joins_the_lanes_of_a_reduction() {
    let joins = |limits| {
        let run = DryRun::on(limits, USUAL).materialise(&[&reduce(&SUM, &data(1000, 600), 0)]);
        (run.kernels.len(), run.count(|action| matches!(action, Action::JoinLanes(..))))
    };
    assert_eq!([joins(GPU), joins(CPU)], [(1, 1), (1, 0)]);
}

#[test]
fn large_results_share_a_kernel_only_if_they_share_data() {
    let (a, b) = (data(500, 500), data(500, 500));
    assert_eq!(on_gpu(&[&exp(&a), &add(&a, &b)]).kernels, ["exp, + [2 stored]"]);
    assert_eq!(on_gpu(&[&exp(&a), &exp(&b)]).kernels, ["exp [1 stored]"; 2]);
    assert_eq!(on_gpu(&[&exp(&data(9, 9)), &exp(&data(9, 9))]).kernels, ["exp x2 [2 stored]"]);
}

#[test]
fn the_other_field_of_a_simulation_shares_the_kernel() {
    let (u, v) = (data(500, 500), data(500, 500));
    let next_v = variable(exp(&map(&SUBTRACT, &[&v, &u])));
    assert_eq!(on_gpu(&[&add(&u, &v)]).kernels, ["+, -, exp [2 stored]"]);
    assert!(!next_v.is_pending());
}

#[test]
fn a_light_map_is_unrolled_on_a_gpu_alone() {
    let light = || add(&data(3000, 1), &data(3000, 1));
    let run = on_gpu(&[&light()]);
    assert!(run.has_loop(MapLoop::Unrolled(256)) && run.last().groups.counts == [3, 1]);
    assert!(on_gpu(&[&exp(&light())]).has_loop(MapLoop::Plain));
    assert!(DryRun::on(CPU, USUAL).materialise(&[&light()]).has_loop(MapLoop::Plain));
}

#[test]
fn a_transpose_and_a_large_stencil_are_tiled() {
    let a = data(300, 400);
    let transpose =
        simplify::view(&a, shape(&[400, 300]), Layout::strided(0, [(400, 300), (300, 1)]));
    assert!(on_gpu(&[&transpose]).has_loop(MapLoop::Tiled { crossed: true, unrolled: true }));
    let stencil = add(&block(&a, [0, 0], [298, 400]), &block(&a, [2, 0], [298, 400]));
    assert!(on_gpu(&[&stencil]).has_loop(MapLoop::Tiled { crossed: false, unrolled: true }));
}

#[test]
fn a_few_columns_are_unrolled_and_what_they_share_is_computed_once() {
    let columns = || {
        let shared = exp(&data(1000, 1));
        side_by_side(&[1.0, 2.0, 3.0].map(|offset| add(&shared, &number(offset))))
    };
    let run = on_gpu(&[&columns()]);
    assert_eq!(run.kernels, ["exp, + x3, assemble [1 stored]"]);
    assert_eq!(run.count(|action| matches!(action, Action::Apply(op, ..) if **op == EXP)), 1);
    assert_eq!(
        [Action::If, Action::Store].map(|wanted| run.count(|action| *action == wanted)),
        [0, 3]
    );
    let general = DryRun::on(GPU, Mode { specialises: false, ..USUAL }).materialise(&[&columns()]);
    assert!(run.last().is_specialised && !general.last().is_specialised);
}

#[test]
fn many_pieces_are_told_apart_by_branches() {
    let run = on_gpu(&[&side_by_side(&(0..12).map(|_| data(100, 1)).collect::<Vec<_>>())]);
    assert_eq!(run.kernels, ["assemble [1 stored]"]);
    assert_eq!(run.count(|action| *action == Action::If), 11);
}

#[test]
fn a_write_reads_its_own_or_other_places_in_one_kernel() {
    let u = data(100, 2);
    let value = add(&block(&u, [0, 0], [100, 1]), &block(&u, [0, 1], [100, 1]));
    assert_eq!(write(&u, 100, &value).kernels, ["index x2, + [in place]"]);
}

#[test]
fn a_write_that_overlaps_what_it_reads_takes_two_kernels() {
    let u = data(100, 1);
    let run = write(&u, 1, &exp(&block(&u, [0, 0], [99, 1])));
    assert_eq!(run.kernels, ["index, exp [1 stored] (Overlap)", "copy [in place]"]);
}

#[test]
fn a_root_is_checked_unless_its_operand_cannot_be_negative() {
    let flags = |operand: &Matrix| on_gpu(&[&map(&SQRT, &[operand])]).last().speculated.len();
    assert_eq!([flags(&data(9, 9)), flags(&map(&ABS, &[&data(9, 9)]))], [1, 0]);
}

#[test]
fn a_kernel_with_too_many_arguments_is_split() {
    let wide = || {
        (1..71).fold(data(9, 9), |sum, k| {
            add(&sum, &map(&MULTIPLY, &[&data(9, 9), &number(k.into())]))
        })
    };
    assert_eq!(on_gpu(&[&wide()]).kernels, [".* x70, + x70 [1 stored]"]);
    let run = DryRun::on(CPU, USUAL).materialise(&[&wide()]);
    assert_eq!(run.kernels, [".* x35, + x35 [1 stored] (TooLarge)", ".* x35, + x35 [1 stored]"]);
}

#[test]
fn a_donated_node_has_no_schedule() {
    let a = data(9, 9);
    let reader = exp(&a);
    a.donate();
    assert!(matches!(schedule(&snapshot(&reader), &GPU), Schedule::ReadsDonated));
}
