//! A function's control-flow graph with its loops, costs and findings, for drawing.

pub struct FlowGraph;
