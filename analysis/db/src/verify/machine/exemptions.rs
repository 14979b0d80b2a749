//! The physical registers that may be read without being live: those that the function has reserved, and its pristine
//! ones. Where the text leaves either in doubt, it is overestimated.

use std::cell::{OnceCell, RefCell};

use mir_model::target::PhysReg;
use mir_syntax::ast::MiFlags;
use mir_syntax::module::Attributes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;

/// A larger call frame may need a frame or base pointer, to keep the spill slots in reach.
const SMALL_CALL_FRAME: u32 = 255;

pub(super) struct Exemptions<'a> {
    cx: &'a Context<'a>,
    attributes: Attributes<'a>,
    frame: OnceCell<Frame>,
    /// Registers such as the stack pointer are asked about all the time.
    reserved: RefCell<FxHashMap<PhysReg, bool>>,
    /// `None` if any register may be.
    pristine: OnceCell<Option<FxHashSet<PhysReg>>>,
}

/// What decides the reserved registers, besides the subtarget.
struct Frame {
    is_known: bool,
    may_have_frame_pointer: bool,
    may_have_base_pointer: bool,
    /// By the function's info, or for reasons that the text does not show.
    named: Vec<PhysReg>,
    /// What the prologue writes. A frame or base pointer among these is in use.
    set_up: Vec<PhysReg>,
}

impl<'a> Exemptions<'a> {
    pub(super) fn new(cx: &'a Context<'a>) -> Self {
        let attributes =
            cx.module.and_then(|(module, _)| Some(module.attributes(module.global(&cx.function.syntax.name)?)));
        Self {
            cx,
            attributes: attributes.unwrap_or_default(),
            frame: OnceCell::new(),
            reserved: RefCell::default(),
            pristine: OnceCell::new(),
        }
    }

    pub(super) fn may_be_reserved(&self, reg: PhysReg) -> bool {
        *self.reserved.borrow_mut().entry(reg).or_insert_with(|| self.find_reserved(reg))
    }

    fn find_reserved(&self, reg: PhysReg) -> bool {
        let subtarget = &self.cx.function.subtarget;
        let target = self.cx.target;
        let frame = self.frame.get_or_init(|| self.read_frame());
        let is_among = |all: &[PhysReg]| all.iter().any(|&other| target.overlap(other, reg));
        let of_frame = match frame.is_known {
            true if self.cx.is_reserved_by_info_alone(reg) => false,
            true => {
                subtarget.is_reserved(reg)
                    || (subtarget.is_frame_pointer(reg) && (frame.may_have_frame_pointer || is_among(&frame.set_up)))
                    || (subtarget.is_base_pointer(reg) && frame.may_have_base_pointer)
            }
            false => subtarget.may_be_reserved(reg),
        };
        of_frame || is_among(&frame.named) || target.arch().may_withhold(self.cx.function, reg)
    }

    /// Once the prologue is in place, the callee-saved registers that it does not save are live everywhere.
    pub(super) fn may_be_pristine(&self, reg: PhysReg) -> bool {
        self.pristine.get_or_init(|| self.find_pristine()).as_ref().is_none_or(|all| all.contains(&reg))
    }

    fn is_abi_known(&self) -> bool {
        let function = self.cx.function;
        function.origin.has_known_abi
            && !function.syntax.is_dump
            && !function.syntax.header_is_broken
            && function.subtarget.knows_frames()
    }

    fn read_frame(&self) -> Frame {
        let function = self.cx.function;
        let target = self.cx.target;
        let properties = function.syntax.properties;
        let stack_alignment = u64::from(target.arch().pointer_bits(&function.subtarget, 0) / 4);
        let may_have_base_pointer = properties.has_dynamic_frame
            || properties.max_alignment > stack_alignment
            || properties.max_call_frame_size.is_some_and(|size| size > SMALL_CALL_FRAME)
            || self.attributes.get("stackrealign").is_some()
            || self
                .attributes
                .words()
                .any(|word| matches!(word, "alignstack" | "speculative_load_hardening" | "vscale"));
        let may_have_frame_pointer = may_have_base_pointer
            || self.attributes.get("frame-pointer").is_some_and(|policy| policy != "none")
            || (target.arch_tables().presumes_frame_pointer && properties.max_call_frame_size.is_none());
        let tables = target.arch_tables();
        let is_on = |feature| function.subtarget.has_feature(feature) || self.attributes.get(feature).is_some();
        let of_features = tables.reserved_by_feature.iter().filter(|row| is_on(row.0)).flat_map(|row| row.1);
        let of_arch = tables.sometimes_reserved.iter().chain(of_features).filter_map(|name| target.register(name));
        let prologue =
            function.instrs.ids().filter(|&id| function.instr_syntax(id).flags.contains(MiFlags::FRAME_SETUP));
        let set_up = prologue.flat_map(|id| function.regs(id)).filter(|(_, it)| it.is_def());
        Frame {
            is_known: self.is_abi_known()
                && !function.origin.is_other_version
                && function.subtarget.is_cpu_recognized(),
            may_have_frame_pointer,
            may_have_base_pointer,
            named: of_arch.chain(function.info_registers()).collect(),
            set_up: set_up.filter_map(|(_, operand)| operand.physical()).collect(),
        }
    }

    fn find_pristine(&self) -> Option<FxHashSet<PhysReg>> {
        let function = self.cx.function;
        let syntax = &function.syntax;
        let target = self.cx.target;
        let has_prologue = match syntax.is_dump {
            true => syntax.properties.no_vregs == Some(true),
            false => function.is_callee_saved_info_valid() || syntax.header_is_broken,
        };
        let callee_saved: Vec<_> = match function.listed_callee_saved() {
            _ if !has_prologue => return Some(FxHashSet::default()),
            Some(listed) => listed.collect(),
            None if function.origin.launch.is_some_and(|launch| launch.is_entry) => Vec::new(),
            None if self.is_abi_known() && !self.attributes.has_own_convention() => {
                function.subtarget.callee_saved().collect()
            }
            None => return None,
        };
        let with_parts = |reg| std::iter::once(reg).chain(target.subregs(reg).map(|(_, part)| part));
        let saved: FxHashSet<_> = function.saved_registers().flat_map(with_parts).collect();
        Some(callee_saved.into_iter().filter(|reg| !saved.contains(reg)).flat_map(with_parts).collect())
    }
}
