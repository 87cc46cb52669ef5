//! The rule that splits a long reduction into two stages.

use crate::ir::{Backend, Expr, Fold, Node};

/// Makes a fold the second stage of itself. A kernel has reduced its chunks to the columns of
/// `partials`, so what is left is a short fold, which can fuse with whatever reads it.
pub fn to_second_stage<B: Backend>(node: &Node<B>, partials: Node<B>, companions: Option<Node<B>>) {
    let Some(Fold { reduction, yields_position, .. }) = node.as_fold() else { return };
    let chunks = partials.shape().rows();
    node.redefine(Expr::Fold(Fold {
        yields_position,
        companions,
        is_second_stage: true,
        ..Fold::new(reduction, partials, 1, chunks)
    }));
}
