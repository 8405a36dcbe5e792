//! A cube core's end of a mixed kernel: it does what its vector cores ask, until all of them have quit.

use asctwin_arch::{CoreKind, Pipe};
use asctwin_isa::copy::to_l1::L1Copy;
use asctwin_isa::{copy, cube};
use asctwin_machine::{Core, call};
use asctwin_model::{Author, Code, CoreId};

use super::client::{Message, Reply, Request};
use super::system_workspace;
use super::task::{Patch, Task};
use super::{state, with_engine};

const API: &str = "REGIST_MATMUL_OBJ";

struct Server {
    clients: Vec<CoreId>,
    /// The client whose sums wait in L0C. No other is served until it has fetched them.
    holder: Option<CoreId>,
}

/// `REGIST_MATMUL_OBJ` on a cube core.
#[call(asctwin_matmul_serve, Mixed)]
pub fn serve(core: &mut Core, workspace: Option<&u64>) {
    let per_cube = core.launch().kernel_type.cores_per_block(CoreKind::Vector) as u16;
    if per_cube == 0 {
        let message = || format!("`{API}` waits for ever for vector cores, and this kernel has none");
        if let Some(finding) = core.error(Code::Deadlock, message) {
            finding.help("define `ASCENDC_CUBE_ONLY` before `#include \"lib/matmul_intf.h\"`");
        }
        return;
    }
    if let Some(&address) = workspace {
        system_workspace::claim(core, address);
    }
    let first = core.id.index * per_cube;
    let clients = (first..first + per_cube).map(|index| CoreId { kind: CoreKind::Vector, index }).collect();
    let (mut server, site) = (Server { clients, holder: None }, core.site());
    while !server.clients.is_empty() {
        core.set_site(site);
        let (client, message) = core.receive(API, |sender, _| server.listens_to(sender));
        server.handle(core, client, message);
    }
    core.set_site(site);
}

impl Server {
    fn listens_to(&self, sender: CoreId) -> bool {
        self.clients.contains(&sender) && self.holder.is_none_or(|holder| holder == sender)
    }

    fn handle(&mut self, core: &mut Core, client: CoreId, message: Message) {
        match message {
            Message::Request(request) if is_shared(&request) => self.serve_both(core, client, *request),
            Message::Request(request) => {
                self.holder = matches!(request.task, Task::Compute { .. }).then_some(client);
                let patches = run(core, &request);
                answer(core, client, &request, patches);
            }
            Message::Copy(site, copy, topic) => {
                core.set_site(site);
                core.handoff(Pipe::Mte1, Pipe::Mte2);
                core.barrier(Pipe::Mte2, Author::Library);
                match *copy {
                    L1Copy::Blocks(copy) => copy::blocks::data_copy(core, &copy).ok(),
                    L1Copy::NdToNz(copy) => cube::nd_to_nz(core, &copy).ok(),
                };
                core.handoff(Pipe::Mte2, Pipe::Mte1);
                if let Some(topic) = topic {
                    core.send(client, &[Pipe::Mte2], Message::Reply(Reply { object: 0, topic, patches: Vec::new() }));
                }
            }
            Message::Quit => {
                self.clients.retain(|&other| other != client);
                self.holder = None;
            }
            Message::Reply(_) => {}
        }
    }

    /// With A and B both shared, the two vector cores call together, and the call of the first one counts.
    fn serve_both(&mut self, core: &mut Core, client: CoreId, request: Request) {
        let mut calls = vec![(client, request)];
        while let Some(&other) = self.clients.iter().find(|&&other| calls.iter().all(|(caller, _)| *caller != other)) {
            core.set_site(calls[0].1.site);
            match core.receive("IterateAll", |sender, _| sender == other).1 {
                Message::Request(request) if is_shared(&request) => calls.push((other, *request)),
                message => self.handle(core, other, message),
            }
        }
        calls.sort_by_key(|(caller, _)| *caller);
        let patches = run(core, &calls[0].1);
        for (caller, request) in &calls {
            answer(core, *caller, request, patches.clone());
        }
    }
}

fn is_shared(request: &Request) -> bool {
    request.job.kind.a.shared && request.job.kind.b.shared && matches!(request.task, Task::Finish(..))
}

fn run(core: &mut Core, request: &Request) -> Vec<Patch> {
    core.set_site(request.site);
    let mut job = request.job.clone();
    // Each pass has its own copy of the kernel's functions, and only the cube pass's may run here.
    if let Some(own) = state(core).objects.get(job.owner.object as usize - 1) {
        job.kind.callbacks = own.job.kind.callbacks;
    }
    with_engine(core, |engine, core| engine.run(core, request.api, &job, &request.task)).unwrap_or_default()
}

fn answer(core: &mut Core, client: CoreId, request: &Request, patches: Vec<Patch>) {
    if let Some(topic) = request.reply {
        let after = if matches!(request.task, Task::Compute { .. }) { Pipe::M } else { Pipe::Fix };
        core.send(client, &[after], Message::Reply(Reply { object: request.job.owner.object, topic, patches }));
    }
}
