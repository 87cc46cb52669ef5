//! Rules that fold constants, and drop casts and views that change nothing.

use super::masks;
use crate::elem::{Elem, Scalar};
use crate::ir::{Backend, Expr, IndexFacts, Layout, Node};
use crate::shape::Shape;

/// Returns a constant in the same graph as `like`. `value` must be within the range of `elem`.
fn constant<B: Backend>(like: &Node<B>, shape: Shape, value: Scalar, elem: Elem) -> Node<B> {
    match shape.len() {
        1 => B::scalar(like, value, elem),
        _ => like.beside(shape, Expr::Const(value, elem)),
    }
}

/// Converts the elements. A float type sets only the precision, so complex stays complex.
pub fn cast<B: Backend>(source: &Node<B>, elem: Elem) -> Node<B> {
    let elem = if elem.is_float() { elem.complex_like(source.elem()) } else { elem };
    let expr = if elem == source.elem() {
        return source.clone();
    } else if let Some(value) = source.as_constant().and_then(|value| value.convert(elem)) {
        Expr::Const(value, elem)
    } else if let Some(masked) = masks::fusible(source) {
        Expr::Masked(masked.with_full(cast(&masked.full, elem)))
    } else {
        Expr::Cast(source.clone(), elem)
    };
    source.beside(source.shape().clone(), expr)
}

/// Drops the imaginary part if it proves to be all zero, as Scilab's extraction does.
pub fn demote<B: Backend>(source: &Node<B>) -> Node<B> {
    let is_imaginary = |base: Node<B>| base.facts().is_all_imaginary.get();
    let expr = match source.as_constant() {
        _ if !source.elem().is_complex() => return source.clone(),
        Some(value) if value.parts().1 == 0.0 => Expr::Const(value, source.elem().real()),
        None if !materialised_base(source).is_some_and(is_imaginary) => {
            Expr::Demote(source.clone())
        }
        _ => return source.clone(),
    };
    source.beside(source.shape().clone(), expr)
}

/// Returns the materialised matrix of which a node is a view, if there is one.
pub fn materialised_base<B: Backend>(node: &Node<B>) -> Option<Node<B>> {
    match &*node.expr()? {
        Expr::View(base, _) if !base.is_pending() => Some(base.clone()),
        _ => None,
    }
}

/// Takes the elements that a layout picks. The layout has `shape.len()` elements, within the source.
pub fn view<B: Backend>(source: &Node<B>, shape: Shape, layout: Layout<Node<B>>) -> Node<B> {
    if layout.is_identity(source.len()) {
        return reshape(source, shape);
    }
    let as_index = source.facts().as_index.get().map(|facts| {
        let distinct_run = if layout.stays_within(facts.distinct_run) { shape.len() } else { 1 };
        IndexFacts { tight: false, distinct_run, ..facts }
    });
    let view = match source.as_constant() {
        Some(value) => constant(source, shape, value, source.elem()),
        None => source.beside(shape, Expr::View(source.clone(), layout)),
    };
    view.facts().as_index.update(|known| known.or(as_index));
    view
}

/// Gives the same elements, in the same order, a shape that has as many.
pub fn reshape<B: Backend>(source: &Node<B>, shape: Shape) -> Node<B> {
    let expr = if shape == *source.shape() {
        return source.clone();
    } else if let Some(value) = source.as_constant() {
        Expr::Const(value, source.elem())
    } else if let Some(masked) = masks::fusible(source) {
        Expr::Masked(masked)
    } else {
        Expr::View(source.clone(), Layout::dense(source.len()))
    };
    let reshaped = source.beside(shape, expr);
    reshaped.facts().as_index.update(|known| known.or(source.facts().as_index.get()));
    reshaped
}
