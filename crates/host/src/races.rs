//! Puts into words what `order` finds.

use asctwin_arch::CoreKind;
use asctwin_model::{Access, Code, Finding, MemoryView, Site, Span};

use crate::call::Call;
use crate::order::{Clock, Footprint, Gathering, Race};
use crate::queue::Turn;

/// Who makes the later of two accesses.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// The program's own code, through a pointer.
    Program,
    /// A call that copies or fills at once, by its name.
    Blocking(&'a str),
    /// A call that frees, by its name.
    Freeing(&'a str),
    Stream(&'a Turn),
}

/// As in "reads", "may still be reading" and "read here".
fn verb(access: Access) -> [&'static str; 3] {
    match access {
        Access::Read => ["reads", "reading", "read"],
        Access::Atomic(_) => ["atomically updates", "updating atomically", "updated"],
        _ => ["writes", "writing", "written"],
    }
}

impl Call<'_> {
    /// Reports the first race of an access with unfinished tasks. A stream's access is then one of those.
    pub fn check_order(&mut self, actor: Actor, mut footprint: Footprint) {
        let known = if let Actor::Stream(turn) = actor { &turn.clock } else { &Clock::default() };
        if let Some(race) = self.host.order.race(known, &mut footprint) {
            self.report_race(actor, &race);
        }
        if let Actor::Stream(turn) = actor {
            self.host.order.add(turn.task.clone(), footprint);
        }
    }

    /// Says which bytes of which allocation these are, and gives the line that made it.
    fn describe(&self, span: Span) -> (String, Site) {
        let on_device = || {
            let allocation = self.device.memory().allocation(span.start)?;
            Some(("device", allocation.span, allocation.allocated_at))
        };
        let on_host = self.host.pinned.block(span.start).map(|block| ("host", block.span, block.allocated_at));
        let Some((side, home, site)) = on_host.or_else(on_device) else { return ("memory".to_owned(), Site::UNKNOWN) };
        (format!("bytes {}..{} of a {side} allocation", span.start - home.start, span.end - home.start), site)
    }

    pub fn report_race(&mut self, actor: Actor, race: &Race) {
        let (bytes, allocated_at) = self.describe(race.span);
        let (earlier, task) = (&race.earlier, &race.earlier.task);
        let [does, _, done] = verb(race.access);
        let (action, whose) = match actor {
            Actor::Program => (format!("the host {does}"), ""),
            Actor::Blocking(name) => (format!("`{name}` {does}"), ""),
            Actor::Freeing(name) => (format!("`{name}` frees"), ""),
            Actor::Stream(turn) => (format!("{} {does}", turn.task.title), " on another stream"),
        };
        let is_abandoned = self.host.order.is_abandoned(task);
        let state = if is_abandoned {
            "may never have written".to_owned()
        } else {
            format!("may still be {}", verb(earlier.access)[1])
        };
        let help = self.remedy(actor, race, is_abandoned);
        let message = || format!("{action} {bytes}, which {}{whose} {state}", task.title);
        let Some(finding) = self.device.findings.error(Code::RaceStream, self.site, message) else { return };
        relate(finding, race.site, format!("this launch has {done} them here"));
        relate(finding, Some(task.site), format!("{} is queued here", task.title));
        relate(finding, earlier.site, format!("that launch has {} them here", verb(earlier.access)[2]));
        relate(finding, Some(allocated_at), "allocated here".to_owned());
        finding.help(help);
    }

    fn remedy(&self, actor: Actor, race: &Race, is_abandoned: bool) -> String {
        const WAIT: &str = "call `aclrtSynchronizeStream` on that stream first";
        let device = self.host.streams.all.get(&race.earlier.task.stream).map(|stream| stream.place.device);
        match actor {
            _ if is_abandoned => {
                "call `aclrtSynchronizeStream` before `aclrtDestroyStreamForce`, which drops unfinished work".to_owned()
            }
            Actor::Program => format!("{WAIT}; an `Async` call returns before it has touched the memory"),
            Actor::Blocking(name) | Actor::Freeing(name) => format!("{WAIT}; `{name}` waits for no stream"),
            Actor::Stream(turn) if device.is_some_and(|device| device != turn.device) => WAIT.to_owned(),
            Actor::Stream(_) => {
                format!("call `aclrtRecordEvent` on that stream and then `aclrtStreamWaitEvent` on this one, or {WAIT}")
            }
        }
    }

    /// The first of the crowd is the launch that has just run.
    pub fn report_crowd(&mut self, kind: CoreKind, crowd: &[Gathering]) {
        let [new, others @ ..] = crowd else { return };
        let (needed, cores) =
            (crowd.iter().map(|member| member.cores(kind)).sum::<u32>(), self.device.chip.cores(kind));
        let message = || {
            let (title, count) = (&new.task.title, crowd.len());
            let kind = if kind == CoreKind::Cube { "cube" } else { "vector" };
            format!(
                "{title} can hang: {count} launches on different streams wait at barriers for {needed} {kind} cores, \
                 and each can keep some of the {cores} from the rest"
            )
        };
        let Some(finding) = self.device.findings.error(Code::Deadlock, self.site, message) else { return };
        finding.related(new.barrier, "its blocks wait for each other here");
        for other in others {
            finding.related(other.task.site, format!("{} is queued here, on another stream", other.task.title));
        }
        finding.help(
            "put `__schedmode__(1)` before each kernel, or call `SetScheduleMode(1)` in its tiling function, \
             so that it starts only when all its cores are free",
        );
    }
}

fn relate(finding: &mut Finding, site: Option<Site>, label: String) {
    if let Some(site) = site.filter(|&site| site != Site::UNKNOWN) {
        finding.related(site, label);
    }
}
