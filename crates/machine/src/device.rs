//! The chip as the host sees it: global memory, and the observers of all that happens to it.

use std::io;
use std::sync::Arc;

use asctwin_arch::{Chip, Space};
use asctwin_model::{
    Allocation, Clock, Code, Context, Finding, Findings, HostEvent, KernelType, MemoryView, Observer, Schedule, Site,
    Span,
};
use rustc_hash::FxHashSet;

use crate::memory::{Arena, GlobalMemory, POISON, Padding, SparePages};
use crate::scheduler::{Policy, Scheduler};
use crate::{Baton, Memory, Monitor, Options, Printed};

/// The host named bytes that are not all inside one live allocation. A finding says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryError;

pub struct Device {
    pub chip: &'static Chip,
    /// Everything found so far, in an order that is the same on every run.
    pub findings: Findings,
    pub clock: Option<Arc<dyn Clock>>,
    pub(crate) global: Arc<GlobalMemory>,
    pub(crate) options: Options,
    pub(crate) spare_pages: SparePages,
    /// Those that have collided in a run too large to undo. From then on their cores run one at a time.
    pub(crate) serial_kernels: FxHashSet<String>,
    /// Given under a hostile schedule.
    pub(crate) policy: Option<Policy>,
    pub(crate) observers: Vec<Box<dyn Observer>>,
    pub(crate) scheduler: Scheduler,
}

impl Device {
    pub fn new(chip: &'static Chip, options: Options, observers: Vec<Box<dyn Observer>>) -> io::Result<Self> {
        let arena = Arc::new(Arena::new(chip.vector_cores)?);
        let global = Arc::new(GlobalMemory::new(arena.clone(), chip.gm_bytes));
        Ok(Self {
            chip,
            findings: Findings::default(),
            global,
            options,
            spare_pages: SparePages::default(),
            serial_kernels: FxHashSet::default(),
            clock: None,
            policy: match options.schedule {
                Schedule::Program => None,
                Schedule::Hostile { seed } => Some(Policy::new(seed)),
            },
            observers,
            scheduler: Scheduler::new(arena),
        })
    }

    /// Every address that a device pointer can have, and no address of the host's.
    pub fn address_range(&self) -> Span {
        self.global.arena().span()
    }

    /// In a forked child, which has none of the cores' threads. The next launch starts new ones.
    pub fn forget_threads(&mut self) {
        self.scheduler.forget_threads();
    }

    /// The next launch starts new cores, which remember nothing.
    pub fn end_threads(&mut self) {
        self.scheduler.end_threads();
    }

    /// Sets who is shown, between rounds, what cores hand over before the launch ends because it is much.
    pub fn show_early_prints(&mut self, show: fn(&str, KernelType, &[Printed])) {
        self.scheduler.show_early_prints = show;
    }

    pub fn monitor(&self) -> Arc<Monitor> {
        self.scheduler.monitor.clone()
    }

    pub fn baton(&self) -> Arc<Baton> {
        self.scheduler.baton.clone()
    }

    /// The host's view of global memory, which tells no observer. Drop it before the next allocation.
    pub fn memory(&self) -> Memory {
        Memory::of_host(self.global.clone())
    }

    /// The devices of a server take turns on one set of cores, and each has as much memory as the chip.
    pub fn free_bytes(&self, device: u8) -> u64 {
        self.global.free_bytes(device)
    }

    /// The device whose allocation holds the address, or is nearest to it. `None` for the twin's own memory.
    pub fn owner_of(&self, address: u64) -> Option<u8> {
        self.global.owner_of(address)
    }

    /// It hears of what happens from now on.
    pub fn add_observer(&mut self, observer: Box<dyn Observer>) {
        self.observers.push(observer);
    }

    /// Tells the observers of something that the host did.
    pub fn announce(&mut self, event: HostEvent, site: Site) {
        self.notify(site, |observer, cx| observer.host(&event, cx));
    }

    fn notify(&mut self, site: Site, mut tell: impl FnMut(&mut dyn Observer, &mut Context)) {
        let mut cx = Context { site, memory: &self.memory(), findings: &mut self.findings };
        for observer in &mut self.observers {
            tell(observer.as_mut(), &mut cx);
        }
    }

    /// `None` if there is no room. The bytes count as undefined, whatever the `filler`.
    pub fn allocate(&mut self, bytes: u64, filler: u8, site: Site) -> Option<u64> {
        self.allocate_on(None, bytes, Padding::Block, filler, site)
    }

    pub fn allocate_on(
        &mut self,
        owner: Option<u8>,
        bytes: u64,
        padding: Padding,
        filler: u8,
        site: Site,
    ) -> Option<u64> {
        let global = Arc::make_mut(&mut self.global);
        let Allocation { span, padded, .. } = global.allocate(owner, bytes, padding, site)?;
        let unfilled = match filler {
            0 => Span::default(),
            POISON => global.poison(padded),
            _ => padded,
        };
        self.memory().slice_mut(Space::Gm, unfilled).fill(filler);
        self.announce(HostEvent::Allocated { span, padded }, site);
        Some(span.start)
    }

    /// Makes these variables of the program's, and no others, a part of global memory. Each comes with whether it is constant.
    ///
    /// # Safety
    /// Each stays readable for as long as the device is used with it, and writable unless it is constant.
    pub unsafe fn adopt_variables(&mut self, variables: &[(Span, bool)]) {
        // SAFETY: the caller's promise.
        unsafe { Arc::make_mut(&mut self.global).adopt(variables) };
    }

    pub fn free(&mut self, address: u64, site: Site) -> Result<(), MemoryError> {
        if let Some(Allocation { span, .. }) = Arc::make_mut(&mut self.global).free(address, site) {
            self.announce(HostEvent::Freed { span }, site);
            return Ok(());
        }
        let allocation = self.memory().allocation(address).filter(|known| known.padded.contains(Span::at(address, 1)));
        let finding = self.findings.error(Code::GmBadFree, site, || match allocation {
            Some(known) if known.span.start == address => "device memory is freed twice".to_owned(),
            Some(known) => format!("the freed address lies {} bytes inside an allocation", address - known.span.start),
            None => "the freed address is not one of device memory".to_owned(),
        });
        if let (Some(finding), Some(allocation)) = (finding, allocation) {
            relate(finding, allocation);
        }
        Err(MemoryError)
    }

    /// Lets the host fill a span of global memory.
    pub fn write(&mut self, span: Span, site: Site, fill: impl FnOnce(&mut [u8])) -> Result<(), MemoryError> {
        self.check_host_access(span, true, site)?;
        fill(self.memory().slice_mut(Space::Gm, span));
        self.announce(HostEvent::Wrote(span), site);
        Ok(())
    }

    pub fn read(&mut self, span: Span, site: Site, take: impl FnOnce(&[u8])) -> Result<(), MemoryError> {
        self.check_host_access(span, false, site)?;
        self.announce(HostEvent::Read(span), site);
        take(self.memory().slice(Space::Gm, span));
        Ok(())
    }

    pub fn copy(&mut self, to: u64, from: Span, site: Site) -> Result<(), MemoryError> {
        let destination = Span::at(to, from.len());
        self.check_host_access(from, false, site)?;
        self.check_host_access(destination, true, site)?;
        let mut memory = self.memory();
        if let Some((destination, [source])) = memory.split((Space::Gm, destination), [(Space::Gm, from)]) {
            destination.copy_from_slice(source);
        } else {
            let both = from.hull(destination);
            let offset = |address: u64| (address - both.start) as usize;
            memory.slice_mut(Space::Gm, both).copy_within(offset(from.start)..offset(from.end), offset(to));
        }
        self.announce(HostEvent::Copied { from, to }, site);
        Ok(())
    }

    fn check_host_access(&mut self, span: Span, write: bool, site: Site) -> Result<(), MemoryError> {
        let memory = self.memory();
        if memory.bytes(Space::Gm, span).is_some() {
            return Ok(());
        }
        let allocation = memory.allocation(span.start);
        let live = allocation.filter(|allocation| allocation.freed_at.is_none());
        let (verb, code) = match (write, live.is_some()) {
            (true, true) => ("writes", Code::WriteOutOfBounds),
            (true, false) => ("writes", Code::WriteUnallocated),
            (false, true) => ("reads", Code::ReadOutOfBounds),
            (false, false) => ("reads", Code::ReadUnallocated),
        };
        let place = match (live, allocation) {
            (Some(live), _) => {
                format!(
                    "at offset {} of an allocation of {}",
                    span.start.wrapping_sub(live.span.start) as i64,
                    live.span.len()
                )
            }
            (None, Some(_)) => "of device memory that was freed".to_owned(),
            (None, None) => "at an address that is not one of device memory".to_owned(),
        };
        let finding = self.findings.error(code, site, || format!("the host {verb} {} bytes {place}", span.len()));
        if let (Some(finding), Some(allocation)) = (finding, allocation) {
            relate(finding, allocation);
        }
        Err(MemoryError)
    }

    /// Tells the observers that the program has ended.
    pub fn finish(&mut self) {
        self.notify(Site::UNKNOWN, |observer, cx| observer.run_ends(cx));
    }
}

fn relate(finding: &mut Finding, allocation: Allocation) {
    finding.related(allocation.allocated_at, "allocated here");
    if let Some(site) = allocation.freed_at {
        finding.related(site, "freed here");
    }
}
