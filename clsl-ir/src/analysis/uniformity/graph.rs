//! The dependency graph of one function, and searches in that graph.

use clsl_base::Pool;

use super::{Dependencies, Failure, Given, Step, StepKind};

/// A value, or a point of control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

/// The node that depends on nothing, and so is the same for every invocation.
pub(super) const UNIFORM: Node = Node(0);

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Plain,
    Given(Given),
    Step(Step),
}

/// The most steps in a reported path. A longer path is shortened, keeping its start and its source.
const STEPS_TOLD: usize = 7;

const END: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Graph {
    /// Each node's mark, and the index of its newest edge.
    nodes: Vec<(Mark, u32)>,
    /// Each edge's target, and the index of the previous edge from the same node.
    edges: Vec<(Node, u32)>,
    /// The search that last reached each node, and the node that it came from.
    reached: Vec<(u32, Node)>,
    search: u32,
    queue: Vec<Node>,
    spare: Pool<Node>,
}

impl Graph {
    pub fn reset(&mut self, size: usize) {
        self.nodes.clear();
        self.edges.clear();
        self.nodes.reserve(size);
        self.edges.reserve(size * 2);
        self.queue.reserve(32);
        self.nodes.push((Mark::Plain, END));
    }

    #[inline]
    pub fn add(&mut self, mark: Mark) -> Node {
        self.nodes.push((mark, END));
        Node(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn edge(&mut self, from: Node, to: Node) {
        if to != UNIFORM {
            let newest = &mut self.nodes[from.0 as usize].1;
            self.edges.push((to, std::mem::replace(newest, self.edges.len() as u32)));
        }
    }

    pub fn step(&mut self, step: Step, to: Node) -> Node {
        if to == UNIFORM && !matches!(step.kind, StepKind::Source(_)) {
            return UNIFORM;
        }
        let node = self.add(Mark::Step(step));
        self.edge(node, to);
        node
    }

    /// A node that depends on both `a` and `b`. It reuses one of them if that is equivalent.
    #[inline(always)]
    pub fn both(&mut self, a: Node, b: Node) -> Node {
        if a == UNIFORM || a == b {
            return b;
        }
        if b == UNIFORM {
            return a;
        }
        self.join(a, b)
    }

    /// As [`Self::both`], but returns `b` itself if `b` was just built from `a`.
    pub fn merge(&mut self, a: Node, b: Node) -> Node {
        let (mark, newest) = self.nodes[b.0 as usize];
        let edge = |index: u32| self.edges.get(index as usize).copied();
        let mut edges = std::iter::successors(edge(newest), |(_, before)| edge(*before)).take(2);
        if matches!(mark, Mark::Plain) && edges.any(|(to, _)| to == a) {
            b
        } else {
            self.both(a, b)
        }
    }

    /// A new node that depends on `first`, and to which more edges can be added.
    pub fn extensible(&mut self, first: Node) -> Node {
        let node = self.add(Mark::Plain);
        self.edge(node, first);
        node
    }

    fn join(&mut self, a: Node, b: Node) -> Node {
        let node = self.add(Mark::Plain);
        self.edge(node, a);
        self.edge(node, b);
        node
    }

    /// Forgets which nodes have been reached.
    pub fn begin_search(&mut self) {
        self.search += 1;
        self.reached.resize(self.nodes.len(), (0, UNIFORM));
    }

    /// The marked nodes that `start` depends on, nearest first, except those already reached.
    fn reach(&mut self, start: Node) -> Vec<Node> {
        let mut found = self.spare.take();
        self.queue.clear();
        self.visit(start, start);
        let mut next = 0;
        while let Some(&node) = self.queue.get(next) {
            let (mark, mut edge) = self.nodes[node.0 as usize];
            if matches!(mark, Mark::Given(_) | Mark::Step(Step { kind: StepKind::Source(_), .. })) {
                found.push(node);
            }
            while let Some(&(to, before)) = self.edges.get(edge as usize) {
                self.visit(to, node);
                edge = before;
            }
            next += 1;
        }
        found
    }

    fn visit(&mut self, node: Node, from: Node) {
        if self.reached[node.0 as usize].0 != self.search {
            self.reached[node.0 as usize] = (self.search, from);
            self.queue.push(node);
        }
    }

    /// Extends the path of `failure` to `node`, which the last search reached.
    fn extended(&self, failure: &Failure, mut node: Node) -> Failure {
        let mut steps = Vec::new();
        loop {
            if let (Mark::Step(step), _) = self.nodes[node.0 as usize] {
                steps.push(step);
            }
            let from = self.reached[node.0 as usize].1;
            if std::mem::replace(&mut node, from) == from {
                break;
            }
        }
        let mut path = failure.path.clone();
        path.extend(steps.into_iter().rev());
        path.dedup();
        if path.len() > STEPS_TOLD {
            path.drain(STEPS_TOLD - 1..path.len() - 1);
        }
        Failure { path, ..*failure }
    }

    /// Requires `node` to be uniform. A non-uniform source that it depends on is added to `failures`, and a dependency
    /// on the caller is added to `needs`.
    pub fn require(
        &mut self,
        node: Node,
        need: &Failure,
        failures: &mut Vec<Failure>,
        needs: &mut Vec<(Given, Failure)>,
    ) {
        let mut failed = false;
        let reached = self.reach(node);
        for &found in &reached {
            match self.nodes[found.0 as usize].0 {
                Mark::Given(given) => needs.push((given, self.extended(need, found))),
                _ if std::mem::replace(&mut failed, true) => {}
                Mark::Plain | Mark::Step(_) => failures.push(self.extended(need, found)),
            }
        }
        self.spare.give(reached);
    }

    pub fn dependencies(&mut self, node: Node) -> Dependencies {
        self.begin_search();
        let mut dependencies = Dependencies::default();
        for found in self.reach(node) {
            match self.nodes[found.0 as usize].0 {
                Mark::Given(given) => dependencies.given.push(given),
                Mark::Step(step) => _ = dependencies.source.get_or_insert(step),
                Mark::Plain => {}
            }
        }
        dependencies
    }
}
