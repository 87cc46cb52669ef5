// Scilab's syntax tree and the visitor that runs it. Include this before any other header of Scilab's
// that needs the tree, since some versions install only a part of the tree's headers.
#pragma once

#include "version.h"

// Scilab 6 lacks the headers for this member of every node. Its size is all that matters here.
#if SCI_VERSION_MAJOR <= 6
#define __DECORATOR_HXX__
namespace analysis {
struct alignas(8) Decorator {
    // Nothing reads it in the nodes that the gateway makes, so it is not even cleared.
    Decorator() {}
    char unknown[152];
};
}  // namespace analysis
#endif

// This header would include every kind of node, and Scilab 2024 lacks two of them.
#define AST_ALL_HXX

#include "context.hxx"
#include "opexp.hxx"
// These need the two above.
#include "assignexp.hxx"
#include "callexp.hxx"
#include "cellcallexp.hxx"
#include "forexp.hxx"
#include "functiondec.hxx"
#include "ifexp.hxx"
#include "listexp.hxx"
#include "logicalopexp.hxx"
#include "macro.hxx"
#include "macrofile.hxx"
#include "matrixexp.hxx"
#include "runvisitor.hxx"
#include "selectexp.hxx"
#include "seqexp.hxx"
#include "simplevar.hxx"
#include "transposeexp.hxx"
#include "whileexp.hxx"
