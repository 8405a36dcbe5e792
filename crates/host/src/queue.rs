//! Streams, and the running of what is queued on them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock};

use asctwin_model::Site;

use crate::acl::{Place, Reply};
use crate::call::Call;
use crate::order::{Clock, Task};
use crate::{Failure, Handle, Status};

/// A launch, a copy or a fill.
pub trait Work: Send + Sync {
    /// For the list of a model's tasks.
    fn name(&self) -> &str;
    /// For a report.
    fn title(&self) -> String;
    fn run(&self, call: &mut Call, turn: &Turn) -> Reply;
}

/// A task's place in the order of things.
#[derive(Clone)]
pub struct Turn {
    pub task: Arc<Task>,
    /// What is complete when it starts.
    pub clock: Clock,
    pub device: u8,
}

/// A point in a stream, such as one record of an event. It is set when the stream gets there.
pub type Mark = Arc<OnceLock<Reached>>;

#[derive(Default)]
pub struct Reached {
    pub clock: Clock,
    /// On the timeline.
    pub microseconds: f64,
}

pub type Callback = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone)]
pub enum Step {
    Work(Site, Arc<dyn Work>),
    Callback(Callback),
    Record(Mark),
    Wait(Site, Mark),
}

#[derive(Default)]
pub struct Stream {
    pub place: Place,
    /// What the next synchronisation returns.
    pub failure: Option<Failure>,
    pub stops_on_failure: bool,
    /// The model that takes this stream's steps.
    pub captured_by: Option<Handle>,
    /// For a branch of a model, the stream that the model runs on, which gets its failures.
    pub parent: Option<Handle>,
    clock: Clock,
    queue: VecDeque<Step>,
    is_in_callback: bool,
}

impl Stream {
    pub fn new(place: Place) -> Self {
        Self { place, ..Self::default() }
    }

    /// What it has completed, if it has no step left.
    pub fn idle_clock(&self) -> Option<&Clock> {
        (self.queue.is_empty() && !self.is_in_callback).then_some(&self.clock)
    }

    /// The call that has made it wait for a record that is still to come.
    pub fn held_at(&self) -> Option<Site> {
        match self.queue.front()? {
            Step::Wait(site, mark) if mark.get().is_none() => Some(*site),
            _ => None,
        }
    }

    fn can_step(&self) -> bool {
        !self.queue.is_empty() && !self.is_in_callback && self.held_at().is_none()
    }

    /// Drops its steps, and lets go whatever waits for them.
    pub fn discard(&mut self) {
        for step in self.queue.drain(..) {
            if let Step::Record(mark) = step {
                mark.get_or_init(|| Reached { clock: self.clock.clone(), ..Reached::default() });
            }
        }
    }
}

#[derive(Default)]
pub struct Streams {
    pub all: BTreeMap<Handle, Stream>,
    /// Those that may have steps left.
    busy: BTreeSet<Handle>,
}

impl Streams {
    /// Queues a step, whether or not the stream is being captured.
    pub fn push(&mut self, handle: Handle, step: Step) {
        if let Some(stream) = self.all.get_mut(&handle) {
            stream.queue.push_back(step);
            self.busy.insert(handle);
        }
    }

    /// A mark behind all that the stream has been given so far.
    pub fn mark(&mut self, handle: Handle) -> Mark {
        let mark = Mark::default();
        self.push(handle, Step::Record(mark.clone()));
        mark
    }

    pub fn end_callback(&mut self, handle: Handle) {
        self.all.entry(handle).and_modify(|stream| stream.is_in_callback = false);
    }

    fn next_ready(&mut self) -> Option<Handle> {
        self.busy.retain(|handle| self.all.get(handle).is_some_and(|stream| !stream.queue.is_empty()));
        self.busy.iter().copied().find(|handle| self.all[handle].can_step())
    }
}

impl Call<'_> {
    /// The stream that the program means by a handle. Null is the context's default stream, which has the context's.
    pub fn stream(&mut self, handle: Handle) -> Reply<(Handle, &mut Stream)> {
        let (place, streams) = (self.place, &mut self.host.streams.all);
        if handle == 0 {
            return Ok((place.context, streams.entry(place.context).or_insert_with(|| Stream::new(place))));
        }
        let unknown = || Status::InvalidStream.because("the stream was never created, or has been destroyed");
        Ok((handle, streams.get_mut(&handle).ok_or_else(unknown)?))
    }

    /// As `stream`, for a call that takes only a stream of the current device.
    pub fn own_stream(&mut self, handle: Handle) -> Reply<(Handle, &mut Stream)> {
        let (here, there) = (self.place, self.stream(handle)?.1.place.device);
        if here.is_chosen && here.device != there {
            let message = format!("the stream belongs to device {there}, but the current device is {}", here.device);
            return Err(self.refuse(Status::InvalidStream, message));
        }
        self.stream(handle)
    }

    /// Gives a step to a stream, or to the model that captures it.
    pub fn submit(&mut self, handle: Handle, step: Step) -> Reply {
        let (handle, stream) = self.stream(handle)?;
        match stream.captured_by.and_then(|model| self.host.models.get_mut(&model)) {
            Some(model) => model.steps.push((handle, step)),
            None => self.host.streams.push(handle, step),
        }
        Ok(())
    }

    /// Runs steps until none can run, or until it is a host function's turn.
    pub fn advance(&mut self) -> Option<(Handle, Callback)> {
        loop {
            let handle = self.host.streams.next_ready()?;
            let stream = self.host.streams.all.get_mut(&handle)?;
            match stream.queue.pop_front()? {
                Step::Work(site, work) => self.run(handle, site, &*work),
                Step::Record(mark) => {
                    let microseconds = self.session.records().timeline.elapsed_us();
                    mark.get_or_init(|| Reached { clock: stream.clock.clone(), microseconds });
                }
                Step::Wait(_, mark) => {
                    stream.clock.join(&mark.get()?.clock);
                    self.host.order.trim(&mut stream.clock);
                }
                Step::Callback(callback) => {
                    stream.is_in_callback = true;
                    // It can tell any thread that the stream has got this far, in ways that are not seen.
                    let clock = stream.clock.clone();
                    self.complete(&clock);
                    return Some((handle, callback));
                }
            }
        }
    }

    /// If the work fails, the stream's next synchronisation says so.
    fn run(&mut self, handle: Handle, site: Site, work: &dyn Work) {
        let Some(stream) = self.host.streams.all.get_mut(&handle) else { return };
        if stream.stops_on_failure && stream.failure.is_some() {
            return;
        }
        let task = self.host.order.begin(handle, &mut stream.clock, work.title(), site);
        let turn = Turn { task, clock: stream.clock.clone(), device: stream.place.device };
        let answerable = stream.parent.unwrap_or(handle);
        let caller = std::mem::replace(&mut self.site, site);
        let result = work.run(self, &turn);
        self.site = caller;
        if let (Err(failure), Some(stream)) = (result, self.host.streams.all.get_mut(&answerable)) {
            stream.failure.get_or_insert(failure);
        }
    }
}
