//! The instructions of a loop or a block as the core sees them, and what each waits for.

use mir_model::dataflow::dependences::{self, Dependence};
use mir_model::graph::CycleId;
use mir_model::ids::{Id, IdVec, InstrId, Lists, id};
use mir_model::ir::{Function, Operand, Pipeline, Role};
use mir_model::target::{InstrFlags, Opcode, ResourceId, SchedClass, Subtarget, Timing};

use super::latencies::{Input, inputs};
use crate::Facts;

id! {
    /// An instruction's position in flow order.
    Node
}

pub(super) struct Body {
    pub(super) steps: Steps,
    pub(super) inputs: Lists<Node, Input>,
    pub(super) is_loop: bool,
}

pub(super) type Steps = IdVec<Node, Step>;

/// When each step last started, and who computes its result: a PHI or a copy that takes no time only hands it on.
pub(super) type Starts = IdVec<Node, (f64, InstrId)>;

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) instr: InstrId,
    /// How often it runs per iteration.
    pub(super) share: f64,
    pub(super) class: Option<SchedClass>,
    /// Zero if the cost is unknown.
    pub(super) timing: Timing,
    /// The model's count, or else one for an instruction that costs anything.
    pub(super) micro_ops: u32,
    /// The part of the latency that a folded load takes. The step is said to start when that is over.
    pub(super) load: f32,
    /// False where it is fused with a branch, or is in a packet.
    needs_units: bool,
    /// The step with which it starts: the first of its packet or of its fused pair, unless it is that.
    pub(super) packet: Option<Node>,
}

impl Body {
    /// A natural loop that holds no other, without the instructions that `is_left_out`; and its dependences.
    pub(super) fn of_loop(
        facts: &Facts,
        pipeline: &Pipeline,
        cycle: CycleId,
        is_left_out: impl Fn(InstrId) -> bool,
    ) -> Option<(Self, Vec<Dependence>)> {
        let function = &facts.function;
        let cycles = facts.cycles();
        if !cycles.children(cycle).is_empty() || !cycles.is_reducible(cycle) || function.subtarget.cost_cpu().is_none()
        {
            return None;
        }
        let iterations = facts.frequency(cycles.header(cycle));
        let mut steps = Steps::default();
        for &block in cycles.blocks(cycle) {
            let share = if iterations > 0.0 { (facts.frequency(block) / iterations).min(1.0) } else { 1.0 };
            for instr in function.instrs_of(block).filter(|&instr| runs(function, instr) && !is_left_out(instr)) {
                steps.push(Step::new(facts, pipeline, instr, share * chance_to_run(function, instr)));
            }
        }
        let all = dependences::in_loop(facts.reaching_defs(), cycles, cycle)?;
        Some((Self::new(facts, pipeline, steps, &all, true), all))
    }

    /// `instrs` lie in one block and are in text order.
    pub(super) fn of_pass(facts: &Facts, instrs: impl Iterator<Item = InstrId>) -> Self {
        let pipeline = facts.function.pipeline();
        let mut steps = Steps::from(Vec::with_capacity(instrs.size_hint().1.unwrap_or(0)));
        instrs.for_each(|instr| _ = steps.push(Step::new(facts, pipeline, instr, 1.0)));
        let all = dependences::in_block(facts.reaching_defs(), steps.iter().map(|step| step.instr));
        Self::new(facts, pipeline, steps, &all, false)
    }

    /// When the last input of `node` arrives, and who computes it.
    pub(super) fn last_input(&self, node: Node, starts: &Starts) -> Option<(f64, InstrId)> {
        let arrivals = self.inputs[node].iter().map(|edge| (starts[edge.from].0 + edge.cycles, starts[edge.from].1));
        arrivals.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Before any step has run.
    pub(super) fn no_starts(&self) -> Starts {
        self.steps.iter().map(|step| (f64::NEG_INFINITY, step.instr)).collect()
    }

    fn new(facts: &Facts, pipeline: &Pipeline, mut steps: Steps, all: &[Dependence], is_loop: bool) -> Self {
        if let Some(fusion) = pipeline.fusion {
            fuse(&facts.function, fusion.rule, &mut steps);
        }
        if pipeline.has_packets && facts.function.has_bundles() {
            form_packets(&facts.function, &mut steps);
        }
        Self { inputs: inputs(facts, pipeline, &steps, all, is_loop), steps, is_loop }
    }
}

impl Step {
    fn new(facts: &Facts, pipeline: &Pipeline, instr: InstrId, share: f64) -> Self {
        let function = &facts.function;
        let is_coalesced = function.instrs[instr].role == Role::Copy
            && function.regs(instr).any(|(_, operand)| operand.vreg().is_some())
            && facts.bank_copies().at(instr).is_none();
        let (class, cost) = function.final_cost(instr);
        let timing = if !is_coalesced && !function.is_call_frame(instr) { cost.timing() } else { None };
        let class = timing.and(class);
        let timing = timing.unwrap_or_default();
        let micro_ops = class.map_or((timing.rthroughput > 0.0).into(), SchedClass::micro_ops);
        let mut step = Self { instr, share, class, timing, micro_ops, load: 0.0, needs_units: true, packet: None };
        if class.is_some() && pipeline.free_moves.is_some_and(|it| is_free_move(function, instr, it.rule)) {
            (step.class, step.timing) = (None, Timing::default());
        }
        if pipeline.halves_latencies && step.timing.latency > 1.0 {
            step.timing.latency = (step.timing.latency / 2.0).floor();
        }
        if pipeline.split_loads.is_some() {
            step.load = step.folded_load(function).unwrap_or(0.0);
        }
        if let Some(waits) = function.waits() {
            if let Some(states) = waits.idle_states(function, instr) {
                step.micro_ops = states;
            } else if waits.is_barrier(function, instr) {
                (step.class, step.timing) = (None, Timing { latency: 1.0, rthroughput: 1.0 });
            }
        }
        step
    }

    /// What the form with a register is faster by, or else how late the model lets a register come.
    fn folded_load(&self, function: &Function) -> Option<f32> {
        let info = &function.instrs[self.instr];
        let (opcode, class) = info.opcode.zip(self.class).filter(|_| info.flags.contains(InstrFlags::MAY_LOAD))?;
        let advance = (0..function.operands(self.instr).len()).map(|index| class.read_advance(index, None, 0)).max()?;
        let by_form = || {
            let plain = function.subtarget.cost(function.target().fold(opcode)?.register_opcode).timing()?;
            Some(self.timing.latency - plain.latency)
        };
        let is_update = info.flags.contains(InstrFlags::MAY_STORE);
        let load = if is_update { None } else { by_form() };
        Some(load.unwrap_or(advance as f32).clamp(0.0, self.timing.latency))
    }

    /// The instruction that computes its result, given its last input.
    pub(super) fn source(&self, input: Option<(f64, InstrId)>) -> InstrId {
        input.filter(|_| self.class.is_none() && self.timing.latency == 0.0).map_or(self.instr, |it| it.1)
    }

    /// From its start until its results are there.
    pub(super) fn latency(&self) -> f64 {
        (self.timing.latency - self.load).into()
    }

    /// The resources that it holds, each with its cycles.
    pub(super) fn resources(&self) -> impl Iterator<Item = (ResourceId, u32)> + Clone + use<> {
        self.class.filter(|_| self.needs_units).into_iter().flat_map(SchedClass::resources)
    }

    /// Whether it runs in this iteration, counting from 1.
    pub(super) fn runs_in(&self, iteration: usize) -> bool {
        (self.share * iteration as f64).round() > (self.share * (iteration - 1) as f64).round()
    }
}

/// A move of a register to itself is there for what it clears.
fn is_free_move(function: &Function, instr: InstrId, is_free: fn(&Subtarget, Opcode) -> bool) -> bool {
    let [Operand::Reg(to), Operand::Reg(from), ..] = function.operands(instr) else { return false };
    to.reg != from.reg && function.final_opcode(instr).is_some_and(|opcode| is_free(&function.subtarget, opcode))
}

/// The pair takes the branch's place on its port, and no place of the branch's in the queue.
fn fuse(function: &Function, fuses: fn(&Function, InstrId, InstrId) -> bool, steps: &mut Steps) {
    for index in 0..steps.len() {
        let branch = steps[Node::new(index)].instr;
        if !function.instrs[branch].flags.contains(InstrFlags::BRANCH) {
            continue;
        }
        let above = (0..index).rev().map(Node::new).find(|&node| steps[node].micro_ops > 0);
        let Some(first) = above.map(|node| &mut steps[node]) else { continue };
        if function.parent(first.instr) == function.parent(branch) && fuses(function, first.instr, branch) {
            first.needs_units = function.instrs[first.instr].flags.contains(InstrFlags::MAY_LOAD);
            let branch = &mut steps[Node::new(index)];
            (branch.micro_ops, branch.packet) = (0, above);
        }
    }
}

/// Once there are bundles, each takes a cycle of its own, and so does an instruction outside any.
fn form_packets(function: &Function, steps: &mut Steps) {
    let mut head = None;
    for node in steps.ids() {
        let bundle = |node: Node| function.instrs[steps[node].instr].bundle_head;
        let packet = head.filter(|&head| bundle(head) == bundle(node));
        let is_code = steps[node].micro_ops > 0 || function.is_bundled(steps[node].instr);
        let micro_ops = if packet.is_none() && is_code { function.subtarget.issue_width() } else { 0 };
        steps[node] = Step { packet, micro_ops, needs_units: false, ..steps[node] };
        head = packet.or(Some(node));
    }
}

/// A jump below a conditional branch runs only when that is not taken.
fn chance_to_run(function: &Function, instr: InstrId) -> f64 {
    let block = function.parent(instr);
    let is_branch = |instr: InstrId| function.instrs[instr].flags.contains(InstrFlags::BRANCH);
    let follows_branch = || function.instrs_of(block).rev().skip_while(|&it| it >= instr).any(is_branch);
    let [Operand::Block(Some(target)), ..] = *function.operands(instr) else { return 1.0 };
    if !function.instrs[instr].flags.contains(InstrFlags::BARRIER) || !follows_branch() {
        return 1.0;
    }
    let edges = function.cfg.successors(block).iter().zip(&function.probabilities[function.cfg.edge_range(block)]);
    edges.filter(|(to, _)| **to == target).map(|(_, probability)| probability).sum()
}

fn runs(function: &Function, instr: InstrId) -> bool {
    !matches!(function.instrs[instr].role, Role::Debug | Role::Bundle)
}
