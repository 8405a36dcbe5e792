//! Results that are overwritten before anything reads them.
//!
//! Only a result that is lost whole counts, since padding is lost in part as a matter of course. A fill is no result: a
//! buffer is often cleared for the sake of a short tile that this input does not have.

use std::collections::VecDeque;

use asctwin_arch::Space;
use asctwin_model::{Access, Code, Context, Flow, Instruction, Math, Operand, Region, Site, Span, Subject};

struct Write {
    region: Region,
    api: &'static str,
    site: Site,
}

/// The bounds lie apart from the rest, since nearly every search ends with them.
#[derive(Default)]
struct Writes {
    bounds: Vec<Span>,
    all: VecDeque<Write>,
}

impl Writes {
    const REMEMBERED: usize = 12;

    #[inline(always)]
    fn take(&mut self, is_near: impl Fn(Span) -> bool, is_it: impl Fn(&Write) -> bool) -> Option<Write> {
        let index = (0..self.bounds.len()).find(|&index| is_near(self.bounds[index]) && is_it(&self.all[index]))?;
        self.bounds.remove(index);
        self.all.remove(index)
    }

    #[inline(always)]
    fn push(&mut self, bounds: Span, write: Write) {
        if self.all.len() == Self::REMEMBERED {
            self.bounds.remove(0);
            self.all.pop_front();
        }
        self.bounds.push(bounds);
        self.all.push_back(write);
    }
}

#[derive(Default)]
pub struct Unread {
    /// For each memory, the latest results of which no byte has been read.
    writes: [Writes; Space::COUNT],
}

impl Unread {
    #[inline(always)]
    pub fn read(&mut self, space: Space, bounds: Span) {
        let writes = &mut self.writes[space as usize];
        while writes.take(|written| written.overlaps(bounds), |_| true).is_some() {}
    }

    /// Other cores may read global memory from now on.
    pub fn published(&mut self) {
        self.writes[Space::Gm as usize] = Writes::default();
    }

    #[inline]
    pub fn instruction(&mut self, instruction: &Instruction, cx: &mut Context) {
        let mut is_fill = true;
        for operand in instruction.operands.iter().filter(|operand| operand.access.reads()) {
            self.read(operand.space, operand.region.bounds());
            is_fill = false;
        }
        if let Some(result) = instruction.operands.first()
            && matches!(result.access, Access::Write | Access::Update)
            && !result.region.is_empty()
        {
            self.write(instruction, result, is_fill, cx);
        }
    }

    fn write(&mut self, instruction: &Instruction, result: &Operand, is_fill: bool, cx: &mut Context) {
        let Operand { space, ref region, name, .. } = *result;
        let bounds = region.bounds();
        let writes = &mut self.writes[space as usize];
        let is_covered = |write: &Write| region.as_span().is_some() || *region == write.region;
        while let Some(lost) = writes.take(|written| bounds.contains(written), is_covered) {
            let by = Subject {
                api: instruction.name,
                parameter: name,
                is_element: false,
                pipe: instruction.pipe,
                write: true,
                space,
                span: bounds,
            };
            if space != Space::Gm || lost.site == cx.site {
                // In global memory, clearing an output and then storing to it is usual.
                report(&lost, by, cx.site, cx);
            }
        }
        // A reduction leaves its result in a register too, and a kernel may read only that.
        if is_fill || matches!((instruction.math, instruction.flow), (Math::Sum | Math::Max | Math::Min, Flow::Mixed)) {
            return;
        }
        writes.push(bounds, Write { region: region.clone(), api: instruction.name, site: cx.site });
    }
}

#[cold]
fn report(lost: &Write, by: Subject, site: Site, cx: &mut Context) {
    let is_repeat = lost.site == site;
    let message = || {
        let earlier = if is_repeat { "its own earlier result".into() } else { format!("the result of `{}`", lost.api) };
        format!("`{}` writes `{}` over {earlier}, which nothing has read", by.api, by.parameter)
    };
    let Some(finding) = cx.findings.report(Code::WriteUnread, site, message) else { return };
    finding.subject = Some(by);
    if is_repeat {
        finding.help("the destination is the same each time: check that its offset advances with the loop");
    } else {
        finding.related(lost.site, "this result is lost");
        finding.help("check the operands of both calls, or drop the first");
    }
}
