//! A generated kernel as `gpuProfile` shows it.

use super::node::{Array, Expr};
use super::plan::{Binding, Task};

/// The operations in it with their counts, and the bytes that it moves if it reads nothing twice.
pub(super) fn describe(nodes: &[Array], bindings: &[Binding], task: Task) -> (String, usize) {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for name in nodes.iter().filter_map(operation) {
        match counts.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1 += 1,
            None => counts.push((name, 1)),
        }
    }
    let shown = |(name, count): (&str, usize)| {
        if count > 1 { format!("{name} x{count}") } else { name.into() }
    };
    if counts.is_empty() {
        counts.push(("copy", 1));
    }
    let operations: Vec<_> = counts.into_iter().map(shown).collect();

    let pending = nodes.iter().filter(|node| node.is_pending());
    let (elements, in_place) = match task {
        Task::Peek => (1, 0),
        Task::Write { places, elem, .. } => {
            (pending.map(Array::len).fold(places.len(), usize::max), places.len() * elem.bytes())
        }
        _ => (pending.map(Array::len).max().unwrap_or(1), 0),
    };
    let stored = nodes.iter().filter(|node| !node.is_pending());
    let read: usize = stored.map(|node| node.len().min(elements) * node.elem().bytes()).sum();
    let written = bindings.iter().map(|binding| match binding {
        Binding::Fresh { bytes, .. } => *bytes,
        _ => 0,
    });
    let is_kept = |binding: &&Binding| matches!(binding, Binding::Fresh { node: Some(_), .. });
    let ending = if bindings.contains(&Binding::Target) {
        "in place".into()
    } else {
        format!("{} stored", bindings.iter().filter(is_kept).count())
    };
    (format!("{} [{ending}]", operations.join(", ")), read + in_place + written.sum::<usize>())
}

fn operation(node: &Array) -> Option<&'static str> {
    Some(match &*node.expr()? {
        Expr::Map(op, _) if !op.name.is_empty() => op.name,
        Expr::View(source, layout) if !layout.is_identity(source.len()) => "index",
        Expr::Cast(..) => "convert",
        Expr::Pieces(..) => "assemble",
        Expr::Fold(_) => "reduce",
        Expr::Formula(formula, _) => formula.name(),
        _ => return None,
    })
}
