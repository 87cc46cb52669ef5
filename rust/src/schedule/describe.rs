//! A generated kernel as `gpuProfile` shows it.

use super::kernel::Binding;
use super::snapshot::{Goal, Id, Snapshot};
use crate::ir::{Expr, Formula};

/// Returns a kernel's operations with their counts, and the bytes that it moves if it reads nothing twice.
pub fn describe(graph: &Snapshot, bindings: &[Binding]) -> (String, usize) {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for name in graph.ids().filter_map(|id| operation(graph, id)) {
        match counts.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1 += 1,
            None => counts.push((name, 1)),
        }
    }
    if counts.is_empty() {
        counts.push(("copy", 1));
    }
    let shown = |(name, count): (&str, usize)| {
        if count > 1 { format!("{name} x{count}") } else { name.into() }
    };
    let operations: Vec<_> = counts.into_iter().map(shown).collect();

    let (pending, stored): (Vec<_>, Vec<_>) =
        graph.ids().partition(|&id| graph.pending(id).is_some());
    let longest = pending.iter().map(|&id| graph[id].len).max().unwrap_or(1);
    let (elements, in_place) = match &graph.goal {
        Goal::Peek => (1, 0),
        Goal::Write(elem, places) => (longest.max(places.len()), places.len() * elem.bytes()),
        _ => (longest, 0),
    };
    let read = stored.iter().map(|&id| graph[id].len.min(elements) * graph[id].ty.elem.bytes());
    let written = bindings.iter().map(|binding| match *binding {
        Binding::Output(id) => graph[id].len * graph[id].ty.elem.bytes(),
        Binding::Partials(bytes) => bytes,
        Binding::Target => in_place,
        _ => 0,
    });
    let outputs = bindings.iter().filter(|binding| matches!(binding, Binding::Output(_))).count();
    let ending = if bindings.contains(&Binding::Target) {
        "in place".into()
    } else {
        format!("{outputs} stored")
    };
    (format!("{} [{ending}]", operations.join(", ")), read.chain(written).sum())
}

fn operation(graph: &Snapshot, id: Id) -> Option<&'static str> {
    Some(match graph.pending(id)? {
        Expr::Map(op, _) if !op.name.is_empty() => op.name,
        Expr::View(source, layout) if !layout.is_identity(graph[*source].len) => "index",
        Expr::Cast(..) => "convert",
        Expr::Pieces(..) => "assemble",
        Expr::Fold(_) => "reduce",
        Expr::Formula(Formula::Curve { .. }, _) => "interpolate",
        Expr::Formula(..) => "mirror",
        _ => return None,
    })
}
