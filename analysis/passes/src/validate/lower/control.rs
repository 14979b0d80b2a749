//! Cuts blocks into pieces at their branches, and at the calls that may throw.

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{Instruction, Operand, Role, Site};
use mir_model::meaning::{Key, Node, Op};
use mir_model::target::{InstrFlags, Standard};
use mir_syntax::ast::{BlockFlags, RefKind};
use smallvec::SmallVec;

use super::copies::is_copy;
use super::instrs::{Control, physical};
use super::registers::Writer;
use super::{Lowering, TOKEN, does_nothing, pushed_bytes};
use crate::validate::program::{End, PieceId, Step, Temp, decision, world};

/// An edge along which something is copied.
pub(super) struct Edge {
    piece: PieceId,
    from: BlockId,
    to: BlockId,
    /// The call that throws along it.
    call: Option<InstrId>,
}

/// The successors that the block being lowered has been seen to go to.
pub(super) type Reached = SmallVec<[BlockId; 4]>;

impl Lowering<'_, '_> {
    /// Returns `None` at something that cannot be followed.
    pub(super) fn blocks(&mut self) -> Option<()> {
        let function = self.function;
        function.blocks().for_each(|block| _ = self.new_piece(block));
        self.program.entry = self.new_piece(BlockId::new(0));
        self.open(self.program.entry);
        self.anticipate_prologue()?;
        self.close(End::Jump(PieceId::new(0)));
        for block in function.blocks() {
            checkpoint();
            self.open(PieceId::new(block.index()));
            let mut reached = Reached::new();
            self.block(block, &mut reached)?;
            reached.sort_unstable();
            let is_explained = |to: &BlockId| reached.binary_search(to).is_ok() || self.is_pad(*to);
            if function.cfg.is_reachable(block) && !function.cfg.successors(block).iter().all(is_explained) {
                return None;
            }
        }
        std::mem::take(&mut self.edges).iter().try_for_each(|edge| self.fill_edge(edge))
    }

    pub(super) fn block(&mut self, block: BlockId, reached: &mut Reached) -> Option<()> {
        let function = self.function;
        let is_transfer =
            |&it: &InstrId| function.instrs[it].flags.intersects(InstrFlags::TERMINATOR | InstrFlags::CALL);
        // The rest of a bundle, such as a delay slot, is done before control leaves it.
        let in_order = |head| {
            function.bundle(head).filter(move |it| !is_transfer(it)).chain(function.bundle(head).filter(is_transfer))
        };
        let all = function.bundle_heads(block).flat_map(in_order);
        let all = all.filter(|&instr| !does_nothing(function, instr) && !function.is_phi(instr)).collect_vec();
        let throwing = self.throwing_call(block);
        for (position, &id) in all.iter().enumerate() {
            if self.frame.skips_body && self.skip_in_body(id)? {
                continue;
            }
            self.begin(id);
            let instr = Instruction::new(function, id)?;
            let next = all.get(position + 1);
            if instr.desc.flags.contains(InstrFlags::DELAY_SLOT | InstrFlags::TERMINATOR)
                && next.is_some_and(|next| !is_transfer(next))
            {
                return None;
            }
            if function.is_call_frame(id) {
                self.make_room(pushed_bytes(function, id))?;
            } else if is_copy(&instr) {
                self.copy(&instr)?;
            } else if !self.other(&instr, next.is_some(), reached)? {
                // The branches that follow are never run, but their targets are still successors.
                let dead = all[position + 1..].iter().flat_map(|&it| function.operands(it));
                reached.extend(dead.filter_map(|it| if let Operand::Block(to) = *it { to } else { None }));
                return Some(());
            }
            if let Some((_, pad)) = throwing.filter(|&(call, _)| call == id) {
                let after = self.read_whole(world());
                let throws = self.apply(Op::Unknown(Key::of("throws")), 1, &[after]);
                let target = self.edge(block, pad, Some(id));
                self.branch(id, throws, target);
            }
        }
        let next = Some(block.index() + 1).filter(|&next| next < function.cfg.len()).map(BlockId::new);
        let end = match next.filter(|&next| function.cfg.successors(block).contains(&next) && !self.is_pad(next)) {
            Some(next) => End::Jump(self.go(block, next, reached)),
            None => End::Unreachable,
        };
        self.close(end);
        Some(())
    }

    /// Lowers an instruction that is no copy. Returns whether control may go on to the next.
    fn other(&mut self, instr: &Instruction<'_>, has_next: bool, reached: &mut Reached) -> Option<bool> {
        let function = self.function;
        let block = function.parent(instr.id);
        let flags = instr.desc.flags;
        let mut meaning = std::mem::take(&mut self.meaning);
        meaning.read(instr);
        let leaves = meaning.nodes.iter().any(|(node, _)| matches!(node, Node::Return(_) | Node::Dispatch(_)));
        let goes_on = has_next || function.cfg.successors(block).iter().any(|&it| !self.is_pad(it));
        let is_conditional_exit = leaves
            && (meaning.guard.is_some()
                || !flags.intersects(InstrFlags::BARRIER | InstrFlags::INDIRECT_BRANCH)
                    && goes_on
                    && instr.generic.is_none());
        let rest = match is_conditional_exit {
            true => {
                let condition = self.condition_of_exit(instr, &meaning)?;
                let exit = self.new_piece(block);
                let rest = self.branch(instr.id, condition, exit);
                self.open(exit);
                self.begin(instr.id);
                Some(rest)
            }
            false => None,
        };
        let control = self.instruction(instr, &meaning, !leaves)?;
        self.meaning = meaning;
        let is_branch = instr.role == Role::InlineAsm || flags.intersects(InstrFlags::BRANCH | InstrFlags::TERMINATOR);
        let blocks = instr.operands.iter().filter_map(|it| if let Operand::Block(to) = *it { Some(to) } else { None });
        let blocks: SmallVec<[_; 2]> = blocks.filter(|_| is_branch).collect::<Option<_>>()?;
        match (control, &blocks[..]) {
            (Control::Exit(end), _) => self.close(end),
            (Control::Dispatch(address), _) => self.dispatch(instr, address, &blocks, reached)?,
            (Control::Continues | Control::Branch(_), []) => return Some(true),
            (Control::Continues, &[to]) => {
                let target = self.go(block, to, reached);
                self.close(End::Jump(target));
            }
            (Control::Continues, _) => return None,
            (Control::Branch(mut bit), _) => {
                for (position, &to) in blocks.iter().enumerate() {
                    if position > 0 {
                        let last = self.read_whole(world());
                        bit = self.apply(Op::Unknown(Key::of(("target", position))), 1, &[last]);
                    }
                    let target = self.go(block, to, reached);
                    self.branch(instr.id, bit, target);
                }
                return (blocks.len() == 1 || instr.role == Role::InlineAsm).then_some(true);
            }
        }
        Some(rest.map(|rest| self.open(rest)).is_some())
    }

    fn decide(&mut self, value: Temp, end: End) {
        let block = self.program.pieces[self.open.0].block;
        let value = self.fit(value, TOKEN, Op::Const(0));
        self.step(Step::Write(decision(), 0, value), 0);
        let piece = self.new_piece(block);
        self.close(End::Jump(piece));
        self.program.pieces[piece].end = end;
    }

    /// Goes to `target` if `bit` is set, and otherwise on in a new piece, which it returns.
    fn branch(&mut self, instr: InstrId, bit: Temp, target: PieceId) -> PieceId {
        let rest = self.new_piece(self.program.pieces[self.open.0].block);
        self.decide(bit, End::Branch(instr, [rest, target]));
        self.open(rest);
        rest
    }

    /// The targets go by their places in the jump tables that this branch can use, or else by their IR blocks.
    fn dispatch(
        &mut self,
        instr: &Instruction<'_>,
        address: Temp,
        listed: &[BlockId],
        reached: &mut Reached,
    ) -> Option<()> {
        let function = self.function;
        let block = function.parent(instr.id);
        let successors = function.cfg.successors(block).iter().copied().sorted().collect_vec();
        let mut named = listed.iter().enumerate().map(|(position, &to)| (Key::of(position), to)).collect_vec();
        for table in function.syntax.objects.iter().filter(|it| it.kind == RefKind::JumpTable) {
            let references =
                function.syntax.references_in(table.contents).iter().filter(|it| it.kind == RefKind::Block);
            let entry = |it: &mir_syntax::ast::Reference| {
                function.block_numbered(it.number?).filter(|to| successors.binary_search(to).is_ok())
            };
            let entries: Vec<_> = references.map(entry).collect::<Option<_>>().unwrap_or_default();
            named.extend(entries.into_iter().enumerate().map(|(position, to)| (Key::of((table.number, position)), to)));
        }
        let is_taken = |&&to: &&BlockId| {
            function.block_syntax(to).flags.intersects(BlockFlags::ADDRESS_TAKEN | BlockFlags::IR_ADDRESS_TAKEN)
        };
        named.extend(successors.iter().filter(is_taken).map(|&to| (Key::of(function.ir_block_name(to)), to)));
        let pieces: Vec<_> = successors.iter().map(|&to| self.edge(block, to, None)).collect();
        reached.extend(named.iter().map(|&(_, to)| to));
        // The default of a switch that has none stays a successor.
        reached.extend(
            successors
                .iter()
                .filter(|&&to| function.cfg.successors(to).is_empty() && function.span(to).is_empty())
                .copied(),
        );
        let targets = named.into_iter().map(|(key, to)| Some((key, pieces[successors.binary_search(&to).ok()?])));
        let targets = targets.collect::<Option<_>>()?;
        self.decide(address, End::Dispatch(instr.id, targets));
        Some(())
    }

    fn is_pad(&self, block: BlockId) -> bool {
        self.function.block_syntax(block).flags.contains(BlockFlags::LANDING_PAD)
    }

    /// The last call before the block's last label, with its landing pad.
    fn throwing_call(&self, block: BlockId) -> Option<(InstrId, BlockId)> {
        let function = self.function;
        let pad = *function.cfg.successors(block).iter().find(|&&to| self.is_pad(to))?;
        let label = function.instrs_of(block).rfind(|&it| function.instrs[it].standard == Some(Standard::EhLabel));
        let mut calls = function.instrs_of(block).filter(|&it| function.is_call(it));
        Some((calls.clone().rfind(|&call| Some(call) < label).or(calls.next_back())?, pad))
    }

    fn go(&mut self, from: BlockId, to: BlockId, reached: &mut Reached) -> PieceId {
        reached.push(to);
        self.edge(from, to, None)
    }

    fn edge(&mut self, from: BlockId, to: BlockId, call: Option<InstrId>) -> PieceId {
        if call.is_none() && self.phis(to).next().is_none() {
            return PieceId::new(to.index());
        }
        let piece = self.new_piece(to);
        self.edges.push(Edge { piece, from, to, call });
        piece
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = InstrId> + use<'_> {
        let function = self.function;
        function.instrs_of(block).filter(|&it| !does_nothing(function, it)).take_while(|&it| function.is_phi(it))
    }

    fn fill_edge(&mut self, &Edge { piece, from, to, call }: &Edge) -> Option<()> {
        let function = self.function;
        self.open(piece);
        if let Some(call) = call {
            // The unwinder hands over the exception in those of the pad's live-ins that the call does not preserve.
            let mask = self.mask(call)?;
            self.begin(call);
            let cells =
                function.live_ins(to).flat_map(|(reg, _)| function.subtarget.fields(reg)).map(|field| field.cell);
            for cell in cells.filter(|cell| !self.masks[mask].1.cells.contains_key(cell)).collect_vec() {
                let after = self.read_whole(world());
                let value = self.apply(
                    Op::Unknown(Key::of(("exception", cell))),
                    function.subtarget.register_bits(cell),
                    &[after],
                );
                self.write(&physical(cell), value, Writer::Instruction)?;
            }
        }
        let mut copies = Vec::new();
        for phi in self.phis(to).collect_vec() {
            self.begin(phi);
            let result = function.operands(phi).first()?.reg()?;
            let (_, source) = function
                .regs(phi)
                .find(|&(index, _)| index > 0 && function.phi_source(Site::new(phi, index)) == Some(from))?;
            copies.push((result, self.read(source, function.operand_bits(result)?)?));
        }
        copies.into_iter().try_for_each(|(result, value)| self.write(result, value, Writer::Copy))?;
        self.close(End::Jump(PieceId::new(to.index())));
        Some(())
    }
}
