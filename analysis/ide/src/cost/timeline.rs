//! The timeline of a loop or a block, by instruction and cycle.

use itertools::Itertools;
use mir_model::ids::BlockId;
use mir_passes::cost::{Region, Row};
use mir_syntax::{TextSize, line_at};

use super::{bottleneck, wording};
use crate::json::{Timeline, TimelineRow};
use crate::{Document, Links, View};

/// The block whose label is on the line of `offset`, or the nearest above it. `offset` is the document's.
pub(super) fn block_at(view: &View<'_>, offset: TextSize) -> Option<BlockId> {
    let end = line_at(view.text(), offset.checked_sub(view.start)?).content_range().end();
    view.function.blocks().take_while(|&block| view.function.block_syntax(block).header.start() <= end).last()
}

/// The block that heads the timeline at `offset`. Outside the blocks, that is the hottest loop's or else the entry.
fn head_at(view: &View<'_>, offset: TextSize) -> Option<BlockId> {
    let hottest = || view.costs().hottest_loop().map(|it| view.cycles().header(it));
    let block = block_at(view, offset).or_else(hottest).or_else(|| view.function.blocks().next())?;
    Some(view.timed_loop(block).map_or(block, |cycle| view.cycles().header(cycle)))
}

/// Equal for two offsets in `function` that have the same timeline and the same bottleneck.
pub fn timed_region(document: &Document, function: usize, offset: TextSize) -> Option<TextSize> {
    let view = &document.view(function);
    let block = block_at(view, offset.min(document.function_range(function).end()))?;
    let head = view.timed_loop(block).map_or(block, |cycle| view.cycles().header(cycle));
    Some(view.start + view.function.block_syntax(head).header.start())
}

/// That of the loop or the block at `offset`. `None` without a model.
pub fn timeline(
    document: &Document,
    function: usize,
    offset: TextSize,
    line_of: impl Fn(TextSize) -> u32,
) -> Option<Timeline> {
    let view = &document.view(function);
    of_block(view, head_at(view, offset.min(document.function_range(function).end()))?, &line_of)
}

/// One for each loop that holds no other, or without any, for each block.
pub fn timelines(document: &Document, function: usize, line_of: impl Fn(TextSize) -> u32) -> Vec<Timeline> {
    let view = &document.view(function);
    let is_head = |&block: &BlockId| view.timed_loop(block).is_some_and(|it| view.cycles().header(it) == block);
    let heads = view.function.blocks().filter(is_head).collect_vec();
    let heads = if heads.is_empty() { view.function.blocks().collect() } else { heads };
    heads.into_iter().filter_map(|block| of_block(view, block, &line_of)).filter(|it| !it.rows.is_empty()).collect()
}

fn of_block(view: &View<'_>, block: BlockId, line_of: &dyn Fn(TextSize) -> u32) -> Option<Timeline> {
    let found = view.timeline(block)?;
    let function = &view.function;
    let costs = view.costs();
    let cycle = view.timed_loop(block);
    let region = cycle.map_or(Region::Block(block), Region::Loop);
    let mut caption = wording::time(&costs, region).unwrap_or_else(|| "time unknown".to_owned());
    if let Some((iteration, why)) = cycle.and_then(|it| view.iteration(it).zip(view.explanation(it))) {
        caption += &format!(" ({})", wording::bottleneck(iteration));
        caption.extend(bottleneck::next_bound(iteration, why).map(|next| format!("; {next}")));
    }
    let line = |instr| line_of(view.start + function.instr_syntax(instr).range.start());
    let chain = cycle.and_then(|it| view.iteration(it)).map_or(&[][..], |it| &it.chain);
    let row = |&Row { instr, iteration, dispatch, start, finish, cause }| TimelineRow {
        line: line(instr),
        text: function.instr_name(instr).to_string(),
        iteration,
        dispatch,
        start,
        finish,
        is_on_chain: chain.binary_search(&instr).is_ok(),
        waits_for: cause.map(|it| bottleneck::cause(it, |instr| view.line_name(instr), str::to_owned)),
    };
    Some(Timeline {
        function: view.document.function_label(view.index),
        region: wording::title(&costs, region, |name| name),
        cpu: function.subtarget.cost_cpu()?,
        caption,
        rows: found.rows.iter().map(row).collect(),
        left_out: found.left_out,
    })
}
